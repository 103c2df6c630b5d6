package browserpool

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"testing"
	"time"
)

func TestActionsFillAndSubmitAForm(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{
		"/": filler + `<form action=/found><input name=q value=old><input name=r onkeydown="this.form.k.value = event.key"><input type=hidden name=k><button>Go</button></form>`,
		"/found": filler + `<p style="height:4000px"></p><button id=more onclick="fetch('/data').then(r => r.text()).then(t => this.after(t + event?.isTrusted))">More</button>
			<i onclick="this.append('opened')">a</i><i onclick="this.append('opened')">b</i>`,
		"/data": delayed(100*time.Millisecond, "Fetched"),
	})
	result := s.render(t, shared, Request{Actions: []Action{
		{Type: ActionClick, Selector: "[name=q]"}, {Type: ActionPress, Key: "Control+a"}, {Type: ActionWrite, Text: "Né 1+"},
		{Type: ActionWrite, Selector: "[name=r]", Text: "x"}, {Type: ActionPress, Key: "Enter"},
		{Type: ActionWaitFor, Selector: "#more"}, {Type: ActionScrape},
		{Type: ActionScroll, Amount: 300}, {Type: ActionScript, Script: "scrollY"},
		{Type: ActionClick, Selector: "#more"}, {Type: ActionClick, Selector: "i", All: true}, {Type: ActionWait, Duration: time.Millisecond},
	}})
	expect(t, result.URL, "/found?q=N%C3%A9+1%2B&r=x&k=Enter")
	expect(t, result.HTML, "</button>Fetched", "aopened", "bopened")
	expect(t, result.Actions[6].URL+result.Actions[6].HTML, "/found", "More", "!Fetched")
	expect(t, string(result.Actions[8].Value), "300")
}

func TestScriptsReturnTypedValues(t *testing.T) {
	t.Parallel()
	cases := [][2]string{
		{"own + 1;", "number 2"}, {"{a: [1]}", `object {"a":[1]}`}, {"const x = 'a'; x + '%s'", `string "a%s"`},
		{"const x = await Promise.resolve(2); return x > 1 // note", "boolean true"}, {"void 0", "undefined null"}, {"0 / 0", `number "NaN"`},
		{"own++; return own", "number 2"},
	}
	var actions []Action
	for _, c := range cases {
		actions = append(actions, Action{Type: ActionScript, Script: c[0]})
	}
	result := newSite(t, routes{"/": filler + "<script>let own = 1</script>"}).render(t, shared, Request{Actions: actions})
	for i, c := range cases {
		if got := result.Actions[i].ValueType + " " + string(result.Actions[i].Value); got != c[1] {
			t.Errorf("%s: got %s", c[0], got)
		}
	}
}

func TestFailedActionNamesItsIndexAndCause(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": filler})
	failing := []Action{
		{Type: ActionClick, Selector: "#none", Duration: time.Millisecond, Optional: true}, {Type: ActionWaitFor, Selector: "a[", Optional: true},
		{Type: ActionWrite, Text: "x", Optional: true}, {Type: ActionScript, Script: "throw new Error('boom')", Optional: true},
	}
	for i, action := range s.render(t, shared, Request{Actions: failing}).Actions {
		expect(t, fmt.Sprint(action.Err), []string{"no element matches #none", "not a CSS selector", "focus", "boom"}[i])
	}
	failing[1].Optional = false
	_, err := s.try(shared, Request{Actions: failing})
	if failure, ok := errors.AsType[*ActionError](err); !ok || failure.Index != 1 {
		t.Errorf("got %v", err)
	}
}

func TestPicturesHaveTheAskedSizeAndFormat(t *testing.T) {
	t.Parallel()
	s := newSite(t, routes{"/": `<!doctype html><body style="margin:0"><div style="height:1500px;background:#00f;overflow:hidden">` + filler})
	result := s.render(t, shared, Request{
		Screenshot: &Screenshot{FullPage: true, Viewport: Viewport{400, 300}},
		Actions: []Action{
			{Type: ActionScreenshot, Screenshot: Screenshot{Quality: 50, Viewport: Viewport{200, 100}}},
			{Type: ActionScreenshot}, {Type: ActionPDF, PDF: PDF{Format: "Legal", Landscape: true}},
		},
	})
	for want, file := range map[string]*File{"png (400,1500)": result.Screenshot, "jpeg (200,100)": result.Actions[0].File, "png (400,300)": result.Actions[1].File} {
		picture, format, err := image.Decode(bytes.NewReader(file.Data))
		if err != nil {
			t.Fatal(err)
		}
		size := picture.Bounds().Max
		red, _, blue, _ := picture.At(size.X-1, size.Y-1).RGBA()
		if got := fmt.Sprint(format, " ", size); got != want || file.ContentType != "image/"+format || red > blue/2 {
			t.Errorf("got %s (red %d, blue %d), want %s", got, red, blue, want)
		}
	}
	if !bytes.Contains(result.Actions[2].File.Data, []byte("/MediaBox [0 0 1008 612]")) {
		t.Error("the PDF is not Legal landscape")
	}
}
