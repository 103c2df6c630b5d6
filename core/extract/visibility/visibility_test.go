package visibility_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/extract/visibility"
)

const page = "<h1>Tides</h1><p>The tide turns twice a day, a little later each time, because the moon moves on.</p>"

func shows(t *testing.T, markup, text string) bool {
	t.Helper()
	root, err := dom.Parse([]byte(markup))
	if err != nil {
		t.Fatal(err)
	}
	hidden, found := visibility.Hidden(root), false
	dom.Walk(root, func(n *html.Node) bool {
		found = found || (n.Type == html.TextNode && strings.Contains(n.Data, text))
		return !slices.Contains(hidden, n)
	})
	return found
}

func TestWhatCannotBeSeenIsHidden(t *testing.T) {
	for _, markup := range []string{
		`<p hidden>MARK</p>`,
		`<p style="color:red; DISPLAY : None !important">MARK</p>`,
		`<p style="visibility:hidden">MARK</p>`,
		`<p style="opacity: 0.0">MARK</p>`,
		`<span style="font-size:0px">MARK</span>`,
		`<div style="height:0;overflow:hidden">MARK</div>`,
		`<div style="position:absolute;left:-9999px">MARK</div>`,
		`<span style="clip: rect(1px, 1px, 1px, 1px)">MARK</span>`,
		`<span class="a sr-only">MARK</span>`,
		"<span class=\"a\n\tvisually-hidden\">MARK</span>",
		`<p class="d-none">MARK</p>`,
		`<p class="block md:hidden">MARK</p>`,
		`<p class="hidden print:block">MARK</p>`,
		`<style>/* x */ .a, .gone { display: none } @media print { .b { color: red } }</style><p class="gone">MARK</p>`,
		`<style>@media print { p { color: red } } #gone{visibility:hidden}</style><p id="gone">MARK</p>`,
		`<dialog>MARK</dialog>`,
		`<div role="dialog" aria-hidden="true">MARK</div>`,
		`<noscript>MARK: please enable JavaScript.</noscript>`,
		`<div class="table-wrap"><p hidden>MARK</p></div>`,
		`<div class="tab-pane"><p hidden>MARK</p></div>`,
		`<h2>Notes</h2><div style="display:none">` + strings.Repeat("<p>MARK and more words.</p>", 20) + `</div>`,
	} {
		if shows(t, page+markup, "MARK") {
			t.Errorf("shown: %s", markup)
		}
	}
}

func TestWhatCanBeSeenOrOpenedIsShown(t *testing.T) {
	for _, markup := range []string{
		`<p aria-hidden="true">MARK</p>`,
		`<p class="hidden md:block">MARK</p>`,
		`<p class="d-none d-lg-flex">MARK</p>`,
		`<p class="overflow-hidden hidden-xs">MARK</p>`,
		`<p class="hidden" style="display:block">MARK</p>`,
		`<p style="opacity:0.5">MARK</p>`,
		`<p style="opacity:0;transform:translateY(9px)">MARK</p>`,
		`<div style="font-size:0"><p style="font-size:14px">MARK</p></div>`,
		`<div style="height:0;overflow:hidden;padding-bottom:56%">MARK</div>`,
		`<style>@media (max-width:600px){.wide{display:none}}</style><p class="wide">MARK</p>`,
		`<style>.wide{display:none} @media (min-width:600px){.wide{display:block}}</style><p class="wide">MARK</p>`,
		`<style>.card .wide{display:none}</style><p class="wide">MARK</p>`,
		`<details><summary>More</summary>MARK</details>`,
		`<style>.body{display:none}</style><div class="body">` + strings.Repeat("<p>MARK, and the rest of a long line.</p>", 80) + `</div>`,
		`<dialog open>MARK</dialog>`,
		`<div hidden="until-found">MARK</div>`,
		`<div role="tabpanel" hidden>MARK</div>`,
		`<div class="accordion-body" style="display:none">MARK</div>`,
		`<button aria-controls="x">Why?</button><p>or</p><div id="x" hidden>MARK</div>`,
		`<button>Read more</button> <div class="hidden">MARK</div>`,
		`<h3>Why does it turn?</h3><div class="hidden">MARK</div>`,
		`<span style="clip: rect(0.5em, 9em, 2em, 0em)">MARK</span>`,
		`<div hidden id="S:1">MARK</div>`,
		`<noscript>` + strings.Repeat("<p>MARK: a post about JavaScript.</p>", 20) + `</noscript>`,
	} {
		if !shows(t, page+markup, "MARK") {
			t.Errorf("hidden: %s", markup)
		}
	}
}

func TestAPageThatWaitsForItsScriptsIsShown(t *testing.T) {
	for _, markup := range []string{
		`<body style="display:none">` + page,
		`<p>Loading…</p><div id="app" class="hidden">` + page + `</div>`,
		`<style>#app{visibility:hidden}</style><div id="app">` + page + `</div>`,
	} {
		if markup += `<p hidden>MARK</p>`; !shows(t, markup, "tide turns") || shows(t, markup, "MARK") {
			t.Errorf("wrong for %s", markup)
		}
	}
}
