package markdown_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/markdown"
)

var base = &url.URL{Scheme: "https", Host: "example.com", Path: "/docs/page"}

var formats = []markdown.Format{markdown.Markdown, markdown.Text, markdown.HTML}

func parse(t testing.TB, page string) *html.Node {
	t.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// omitted is the elements marked data-omit.
func omitted(root *html.Node) dom.Omitted {
	omit := dom.Omitted{}
	dom.Walk(root, func(n *html.Node) bool {
		if _, marked := dom.LookupAttr(n, "data-omit"); marked {
			omit[n] = true
		}
		return true
	})
	return omit
}

func render(t testing.TB, page string, opts markdown.Options) markdown.Result {
	t.Helper()
	root := parse(t, page)
	opts.Base, opts.Omit = base, omitted(root)
	result, err := markdown.Render(root, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

const article = `<h1>Tea <em>time</em> <a href="#t">#</a></h1>
<p>Brew<sup><a href="#n">1</a></sup> <a href="/a">green</a> <b>t</b>ea, <a href="a">twice</a> <a href="/a">*again*</a>.
<a href="#top">Top</a> <a href="javascript:x()">no</a><img src="/cup.png" alt="A cup"></p>
<p data-omit><a href="/hidden">Advert</a></p>
<ul><li>one</li><li>two<ol><li>お茶です</li></ol></li></ul>
<table><tr><th colspan="2">Cups</th><th>Pots</th></tr><tr><td>1</td><td>2<br>3</td><td>4</td></tr></table>
<pre>a  b</pre><ol data-omit><li id="n">Gently.</li></ol>`

func TestTextHasTheSameBlocksWithoutMarkup(t *testing.T) {
	want := "Tea time\n\nBrew green tea, twice *again*. Top no\n\none\ntwo\nお茶です\n\nCups\t\tPots\n1\t2 3\t4\n\na  b\n\nGently."
	if got := render(t, article, markdown.Options{Format: markdown.Text}).Content; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestEveryFormatListsTheSameLinksImagesHeadingsAndWords(t *testing.T) {
	links := []string{"https://example.com/a", "https://example.com/docs/a"}
	for _, format := range formats {
		result := render(t, article, markdown.Options{Format: format})
		if !slices.Equal(result.Links, links) || !slices.Equal(result.Images, []string{"https://example.com/cup.png"}) {
			t.Errorf("format %d: links %q, images %q", format, result.Links, result.Images)
		}
		if len(result.Headings) != 1 || result.Headings[0].Text != "Tea time" || result.Headings[0].Level != 1 || result.Words != 24 {
			t.Errorf("format %d: headings %v, %d words", format, result.Headings, result.Words)
		}
	}
	root := parse(t, article)
	if got := markdown.Links(root, base, omitted(root)); !slices.Equal(got, links) {
		t.Errorf("Links = %q", got)
	}
}

func TestHTMLKeepsContentAndNothingThatRuns(t *testing.T) {
	page := `<div class="a" onclick="x()" style="color:red"><!-- c --><script>x()</script><style>p{}</style>
<p title='"><b>'>1 &lt; 2<sup><a href="#n">1</a></sup> <a href=" JaVa&#10;Script:x()">no</a> <x-y>kept</x-y><span data-omit>gone</span></p>` +
		`<img data-src="i.png" onerror="x()"><noscript><img src="i.png"></noscript><iframe srcdoc="x"></iframe><svg onload="x()"></svg>` +
		`<math><mi>x</mi></math><pre class="language-go"><span class="ln">1</span>a&lt;b</pre>` +
		`<table><tr><td data-omit>x</td><td>y</td></tr></table></div><ol data-omit><li id="n">Note</li></ol>`
	want := `<div class="a">
<p title="&quot;&gt;&lt;b&gt;">1 &lt; 2<sup><a href="https://example.com/docs/page#n">1</a></sup> <a>no</a> kept</p>` +
		`<img src="https://example.com/docs/i.png"><span class="math inline">\(x\)</span><pre><code class="language-go">a&lt;b</code></pre>` +
		`<table><tbody><tr><td></td><td>y</td></tr></tbody></table></div> <div role="doc-footnote"><sup>1</sup> <div id="n">Note</div></div>`
	if got := render(t, page, markdown.Options{Format: markdown.HTML}).Content; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestImageOptions(t *testing.T) {
	const page = `<p>a<img src="data:image/png;base64,AAAA" alt="D"> <img src="/r.png">b</p>`
	const linked = "![](https://example.com/r.png)b"
	for want, opts := range map[string]markdown.Options{
		"a " + linked: {},
		"a![D](data:image/png;base64,AAAA) " + linked: {KeepDataImages: true},
		"a![D](removed) " + linked:                    {DataImagePlaceholder: "removed"},
		"a![D](<Image-Removed>) " + linked:            {DataImagePlaceholder: "<Image-Removed>"},
		"a b":                                         {RemoveImages: true, KeepDataImages: true},
	} {
		result := render(t, page, opts)
		if result.Content != want || (len(result.Images) == 1) == opts.RemoveImages {
			t.Errorf("%+v: got %q with images %q, want %q", opts, result.Content, result.Images, want)
		}
	}
	img := dom.FindTag(parse(t, `<img src="/blank.gif" data-src="r.png">`), atom.Img)
	if got := markdown.ImageURL(img, base); got != "https://example.com/docs/r.png" {
		t.Errorf("ImageURL = %q", got)
	}
}

func TestAnyElementMayBeTheRoot(t *testing.T) {
	root := parse(t, `<main><p>Text<sup><a href="#n">1</a></sup> <a href="rel">link</a></p></main><table><tr><td>a<td>b</table><p id="n">Outside.</p>`)
	for tag, want := range map[atom.Atom]string{atom.Main: "Text[^1] [link](rel)\n\n[^1]: Outside.", atom.Tr: "a b", atom.Td: "a"} {
		if result, err := markdown.Render(dom.FindTag(root, tag), markdown.Options{}); err != nil || result.Content != want {
			t.Errorf("%s: got %q, %v", tag, result.Content, err)
		}
	}
}

func TestDeepNestingKeepsItsTextWithBoundedIndentation(t *testing.T) {
	for _, opening := range []string{"<blockquote>x ", "<ul><li>x ", "<table><tr><td>x "} {
		content := render(t, strings.Repeat(opening, 120), markdown.Options{}).Content
		if strings.Count(content, "x") != 120 || len(content) > 120*110 {
			t.Errorf("%s: %d words in %d bytes", opening, strings.Count(content, "x"), len(content))
		}
	}
}

func TestAbsurdExpansionIsRefusedByName(t *testing.T) {
	const head = "<table><tr><th>a<th>b"
	for name, page := range map[string]string{
		"spans":       head + strings.Repeat("<tr><td colspan=1000>x<td>y", 2000),
		"many tables": strings.Repeat(head+"<tr><td colspan=1000 rowspan=0>x<td>y"+strings.Repeat("<tr>", 900), 12),
		"repeats":     head + "<tr><td rowspan=0>" + strings.Repeat("word ", 40_000) + strings.Repeat("<tr><td>y", 1000),
		"indentation": strings.Repeat("<ol start=999999999><li>", 24) + "<pre>a" + strings.Repeat("\n", 600_000) + "b",
	} {
		if _, err := markdown.Render(parse(t, page), markdown.Options{}); !fault.Is(err, fault.ContentTooComplex) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
