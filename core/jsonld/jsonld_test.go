package jsonld

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"forage/core/dom"
)

func TestBrokenScriptsAreRepaired(t *testing.T) {
	for script, want := range map[string]string{
		`{"a":[1,2,],,"b":2,}`:                        `[{"a":[1,2],"b":2}]`,
		"//<![CDATA[\n{\"a\":1}\n//]]>":               `[{"a":1}]`,
		`/*<![CDATA[*/{"a":1}/*]]>*/`:                 `[{"a":1}]`,
		`<!-- {"a":1}; -->`:                           `[{"a":1}]`,
		"{\"a\":\"x\" // y\n, /* z */ \"b\":2}":       `[{"a":"x","b":2}]`,
		"{\"a\":\"one\ntwo\"}":                        `[{"a":"one\ntwo"}]`,
		`{"a":"a 24" desk, "solid", they say","b":1}`: `[{"a":"a 24\" desk, \"solid\", they say","b":1}]`,
		"{\"a\":\"x\"\n\"b\":\"y\"}":                  `[{"a":"x","b":"y"}]`,
		`{a: 'it\'s', b: 007, "c": , d: undefined}`:   `[{"a":"it's","b":"007","c":null,"d":null}]`,
		`{"a":"C:\dir \ud83d\ude00"}`:                 `[{"a":"C:\\dir 😀"}]`,
		`{&quot;a&quot;:1}`:                           `[{"a":1}]`,
		`{"a":1}{"b":{"c":2`:                          `[{"a":1},{"b":{"c":2}}]`,
		`[[{"@context":"x","@graph":[{"a":1},{}]}]]`:  `[{"a":1}]`,
	} {
		graph := Parse(script)
		if got, _ := json.Marshal(graph.Things); string(got) != want || graph.Unreadable != 0 {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestUnreadableScriptsAreCounted(t *testing.T) {
	graph := Parse(`{"a" 1}`, strings.Repeat("[", 1<<20), "words", " ", `{"a":1}`)
	if graph.Unreadable != 3 || len(graph.Things) != 1 {
		t.Errorf("%d unreadable and %d things, want 3 and 1", graph.Unreadable, len(graph.Things))
	}
}

func TestReferencesAreFollowedAcrossScripts(t *testing.T) {
	root, err := dom.Parse([]byte(`<script type="application/LD+JSON; charset=utf-8">
		{"@type":"WebPage","mainEntity":{"@type":["Thing","https://schema.org/NewsArticle"],"@id":"#a","Author":[{"@id":"#p"}],"image":{"url":"/i?a=1&copy=2"}}}</script>
		<script type="application/ld+json">{"@id":"#p","name":{"@value":"Tom &amp;amp; Jo"},"wrote":{"@id":"#a"}}</script>`))
	if err != nil {
		t.Fatal(err)
	}
	article := Read(root).FindFunc((*Value).IsArticle)
	if got := article.Get("author").Get("wrote").Get("author").Name(); got != "Tom & Jo" {
		t.Errorf("author %q", got)
	}
	if got := article.Get("image").URL(); got != "/i?a=1&copy=2" {
		t.Errorf("image %q", got)
	}
	if got := article.Get("none").Get("deeper"); got.Text() != "" || got.Is("Thing") {
		t.Errorf("a missing value is %v", got)
	}
}

func randomValue(random *rand.Rand, depth int) any {
	pieces := []string{`"`, `\`, ",", ":", "}", "]", " ", "\n", "//", "/*", "'", "é", "😀", "<![CDATA[", "a"}
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	if depth == 0 {
		return []any{text.String(), random.NormFloat64() * 1e25, true, nil}[random.IntN(4)]
	}
	inner := func() any { return randomValue(random, random.IntN(depth)) }
	return map[string]any{text.String(): inner(), "list": []any{inner(), inner()}}
}

func checkUnchanged(t *testing.T, document []byte) {
	t.Helper()
	var want, got any
	var p parser
	documents, ok := p.parseScript(string(document))
	if !ok || len(documents) != 1 {
		t.Fatalf("could not read %s", document)
	}
	encoded, _ := documents[0].MarshalJSON()
	if json.Unmarshal(document, &want) == nil && (json.Unmarshal(encoded, &got) != nil || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%s became %s", document, encoded)
	}
}

func TestRepairNeverChangesValidJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		document, _ := json.MarshalIndent(randomValue(random, 4), "", " ")
		checkUnchanged(t, document)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"@id":"a","b":[{"@id":"a"},1e5,"\u00e9\"",],'c':"x "y" z"}`)
	f.Add(`{"a":["b",{"c":-0.5}]}`)
	f.Fuzz(func(t *testing.T, script string) {
		for _, thing := range Parse(script).Things {
			if encoded, _ := thing.MarshalJSON(); !json.Valid(encoded) {
				t.Fatalf("wrote %s", encoded)
			}
		}
		if strings.HasPrefix(script, "{") && len(script) < maxDepth && utf8.ValidString(script) && json.Valid([]byte(script)) {
			checkUnchanged(t, []byte(script))
		}
	})
}
