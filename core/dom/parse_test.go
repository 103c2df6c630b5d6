package dom

import (
	"fmt"
	"strings"
	"testing"

	"forage/core/fault"
)

func TestPagesThatWouldExplodeAreRefusedByName(t *testing.T) {
	var unclosed strings.Builder
	for i := range 400 {
		fmt.Fprintf(&unclosed, "<b id=%d>", i)
	}
	for name, page := range map[string]string{
		"deep":     strings.Repeat("<div>", 600),
		"reopened": "<p>" + unclosed.String() + "</p>" + strings.Repeat("<p>x", 100_000),
		"many":     strings.Repeat("<p>", maxNodes+1),
	} {
		if _, err := Parse([]byte(page)); !fault.Is(err, fault.ContentTooComplex) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALongPageOfOldMarkupIsRead(t *testing.T) {
	root, err := Parse([]byte("<table>" + strings.Repeat(`<tr><td><FONT face=Arial><b>cell</b></td></tr>`, 20_000)))
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(Text(root), "cell"); got != 20_000 {
		t.Errorf("got %d cells", got)
	}
}
