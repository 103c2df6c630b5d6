package extract_test

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"forage/core/dom"
	"forage/core/extract"
	"forage/core/markdown"
)

const (
	harbour = "The harbour was dredged in 1911, and for the first time ocean steamers could tie up at the town quay instead of anchoring in the bay."
	trade   = "Trade doubled within a decade. Wool and timber went out, while machinery, tea and printed cloth came in from three continents."
	decline = "By the sixties the ships had outgrown the channel again, and the council chose to build a marina rather than dig any deeper."
	menu    = `<nav><ul><li><a href="/">Home</a></li><li><a href="/a">Archive</a></li><li><a href="/c">Contact us</a></li></ul></nav>`
	footer  = `<footer><p>© 2026 Quay Press. All rights reserved.</p><a href="/privacy">Privacy policy</a></footer>`
)

func paragraphs(texts ...string) string {
	return "<p>" + strings.Join(texts, "</p><p>") + "</p>"
}

func render(tb testing.TB, selection extract.Selection) string {
	tb.Helper()
	result, err := markdown.Render(selection.Root, markdown.Options{Omit: selection.Omit})
	if err != nil {
		tb.Fatal(err)
	}
	return result.Content
}

func mainOf(tb testing.TB, page string, opts extract.Options) string {
	tb.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		tb.Fatal(err)
	}
	return render(tb, extract.Main(root, opts))
}

func requireOnly(t *testing.T, got string, with, without []string) {
	t.Helper()
	for _, phrase := range with {
		if !strings.Contains(got, phrase) {
			t.Errorf("lost %q", phrase)
		}
	}
	for _, phrase := range without {
		if strings.Contains(got, phrase) {
			t.Errorf("kept %q", phrase)
		}
	}
	if t.Failed() {
		t.Logf("selected:\n%s", got)
	}
}

// template wraps content in the markup of a large site, so that the model and not the rules for
// plain pages decides.
func template(title, content string) string {
	var links strings.Builder
	for name := range strings.FieldsSeq("world politics business markets science health climate sport travel culture books film music " +
		"food style opinion letters video audio puzzles weather jobs events offers archive help") {
		fmt.Fprintf(&links, `<li class="menu-%s"><a href="/%[1]s"><span>%[1]s</span></a><ul><li><a href="/">Latest</a></li></ul></li>`, name)
	}
	return `<html><head><title>` + title + `</title></head><body><div class="site-header"><ul class="menu">` + links.String() + `</ul></div>
<div class="page"><div class="post"><h1 class="entry-title">` + title + `</h1><div class="entry-content">` + content + `</div></div>
<div class="sidebar"><div class="widget"><h3>Most read</h3><ul><li><a href="/1">Ten ferries to ride before you die</a></li>
<li><a href="/2">Why the lighthouse went dark</a></li></ul></div></div></div>
<div class="site-footer"><p class="copyright">© 2026 Quay Press. All rights reserved.</p></div></body></html>`
}

func TestPlainPagesComeOutWhole(t *testing.T) {
	const mixed = `<h1>Guide</h1><p>Short intro.</p><h2>Steps</h2><ul><li>One</li><li><a href="/two">Two</a></li></ul>
<table><tr><th>Key</th><th>Value</th></tr><tr><td>port</td><td>3333</td></tr></table><pre><code>make run</code></pre>
<hr><figure><img src="https://x.test/a.png" alt="Plan"><figcaption>The plan</figcaption></figure><p>Done.</p><p><img src="https://x.test/z.png"></p>`
	mixedParts := []string{"# Guide", "Short intro.", "## Steps", "One", "Two", "3333", "make run", "---\n", "a.png", "The plan", "Done.", "z.png"}
	chrome := []string{"Archive", "All rights reserved", "Privacy"}
	for name, c := range map[string]struct {
		page          string
		with, without []string
	}{
		"one line":   {page: "ok", with: []string{"ok"}},
		"an image":   {page: `<img src="https://x.test/a.png">`, with: []string{"a.png"}},
		"only a nav": {page: menu, with: []string{"Home", "Archive", "Contact us"}},
		"example": {page: `<div><h1>Example Domain</h1><p>This domain is for use in examples in documents.</p><p><a href="https://x.test">More information...</a></p></div>`,
			with: []string{"# Example Domain", "for use in", "More information"}},
		"links": {page: `<h1>Index</h1><div><a href="/a">Alpha</a> <a href="/b">Beta</a></div><ul><li><a href="/c">Gamma</a></li></ul>`,
			with: []string{"Index", "Alpha", "Beta", "Gamma"}},
		"text and links": {page: menu + `<h1>Port</h1>` + paragraphs(harbour, trade) + `<a href="/next">Next page</a>` + footer,
			with: []string{"# Port", harbour, trade, "Next page"}, without: chrome},
		"in body":    {menu + mixed + footer, mixedParts, chrome},
		"in main":    {"<header>" + menu + "</header><main>" + mixed + "</main>" + footer, mixedParts, chrome},
		"in a div":   {menu + `<div id="content">` + mixed + "</div>" + footer, mixedParts, chrome},
		"in article": {menu + "<article>" + mixed + "</article><aside><p>Buy our calendar</p></aside>" + footer, mixedParts, append(chrome, "calendar")},
		"folds": {page: `<h1>Help</h1><button>Is it deep?</button><div hidden>Nine metres.</div><details><summary>Fees</summary>None at all.</details>`,
			with: []string{"Is it deep?", "Nine metres.", "Fees", "None at all."}},
		"repeats": {page: "<h1>Echo</h1>" + paragraphs(harbour, harbour), with: []string{harbour + "\n\n" + harbour}},
		"product": {menu + `<main><h1>Brass lamp</h1><span class="price">$49.00</span><p class="stock">In stock</p><div class="description">Hand polished.</div></main>` + footer,
			[]string{"Brass lamp", "49.00", "In stock", "Hand polished."}, chrome},
		"named clutter": {`<div class="cookie-banner"><p>We use cookies to improve your experience. By using this site you accept our cookie policy.</p><button>Accept</button></div>
<div class="menu"><a href="/">Home</a> <a href="/a">Archive</a></div><article><h1>Port</h1>` + paragraphs(harbour, trade) +
			`<div class="ad">Advertisement</div>` + paragraphs(decline) + `<div class="share"><a href="/t">Share on Twitter</a></div>
<div class="newsletter"><p>Subscribe to our newsletter and get the latest stories delivered to your inbox every week.</p><form><input><button>Sign up</button></form></div>
<div class="related"><h3>Related posts</h3><ul><li><a href="/f">Ferries of old</a></li></ul></div></article><div class="footer">© 2026 Quay Press. All rights reserved.</div>`,
			[]string{"# Port", harbour, trade, decline}, []string{"cookies", "Archive", "Advertisement", "Twitter", "Subscribe", "Related", "Ferries", "All rights"}},
	} {
		t.Run(name, func(t *testing.T) { requireOnly(t, mainOf(t, c.page, extract.Options{}), c.with, c.without) })
	}
}

func TestANameAloneRemovesNoProse(t *testing.T) {
	const aside = "Earlier surveys of the estuary, made by the navy in 1870 and 1894, had found a bar of hard clay across the mouth. " +
		"Both concluded that no dredger of the day could cut through it, and the scheme was shelved for a generation as a result."
	for name := range strings.FieldsSeq("related-work sidebar-history social-policy share-prices cookie-recipe promo-history footer-design menu ad-hoc banner") {
		content := paragraphs(harbour, trade) + `<section class="` + name + `"><h2>Surveys</h2><p>` + aside + `</p></section><h2>Decline</h2>` + paragraphs(decline)
		for _, page := range []string{template("The port", content), menu + "<article><h1>The port</h1>" + content + "</article>"} {
			t.Run(name, func(t *testing.T) {
				requireOnly(t, mainOf(t, page, extract.Options{}), []string{"## Surveys", aside}, nil)
			})
		}
	}
}

func TestTemplatedArticleKeepsItsPartsWhole(t *testing.T) {
	content := paragraphs(harbour, trade, decline) + `<figure><img src="https://x.test/quay.jpg"><figcaption>The quay in 1912</figcaption></figure>
<h2>Share</h2><p>Each merchant house held a share of the wharf, in proportion to the tonnage that it had landed in the year before.</p>
<table><tr><th>Year</th><th>Ships</th></tr><tr><td>1912</td><td><a href="/s">Log in</a></td></tr></table><hr><img src="https://x.test/map.png">
<ul><li>Wool was pressed into bales on the quay, and loaded by steam crane.</li><li><a href="/t">Timber</a></li></ul>
<div><math display="block"><mi>q</mi><mo>=</mo><mn>77</mn></math></div><pre>tail -f log</pre><div class="ad"><img src="https://x.test/buy.gif"></div>
<p>The last crane was taken down in 1974, and its boiler now stands outside the museum on the north side of the square.</p>
<h3>Related articles</h3><ul class="related-posts"><li><a href="/x">The ferry that never sailed</a></li><li><a href="/y">A winter of storms</a></li></ul>`
	requireOnly(t, mainOf(t, template("How the port grew", content), extract.Options{KeepHeadline: true}),
		[]string{"# How the port grew", harbour, "quay.jpg", "The quay in", "## Share", "1912", "Log in", "map.png", "Timber", "77", "tail -f log", "last crane"},
		[]string{"politics", "Most read", "lighthouse", "Related articles", "never sailed", "buy.gif", "All rights"})
}

func TestAnArticlesHeadlineIsGivenApartWhenItIsTheTitle(t *testing.T) {
	content := `<meta property="og:type" content="article"><script type="application/ld+json">{"@type":"NewsArticle"}</script>` +
		strings.Repeat(paragraphs(harbour, trade, decline), 4)
	selection := extract.Main(parse(t, []byte(template("How the port grew", content))), extract.Options{})
	requireOnly(t, render(t, selection), []string{harbour}, []string{"How the port grew"})
	if selection.Headline == nil || dom.Text(selection.Headline) != "How the port grew" {
		t.Errorf("the headline of this %s is %v", selection.PageType, selection.Headline)
	}
}

func TestRepliesAreKeptOnRequestAndOnForums(t *testing.T) {
	const reply = "My grandfather worked on that dredger, and he always said that the clay was the easy part of the job."
	thread := `<div id="comments"><h2>2 comments</h2><div class="comment"><b>Ann</b><p>` + reply + `</p></div><div class="comment"><b>Bo</b><p>Thanks!</p></div>
<form><label>Your email</label><input></form></div>`
	post := paragraphs(harbour, trade, decline)
	for _, page := range []string{
		`<article class="has-comments"><h1>Port</h1>` + post + "</article>" + thread,
		strings.Replace(template("Port", post), `<div class="sidebar">`, thread+`<div class="sidebar">`, 1),
	} {
		requireOnly(t, mainOf(t, page, extract.Options{}), []string{harbour}, []string{reply, "Thanks!", "2 comments"})
		requireOnly(t, mainOf(t, page, extract.Options{IncludeReplies: true}), []string{harbour, reply, "Ann", "Thanks!"}, []string{"Your email"})
	}
	forum := menu + `<div class="topic"><h1>Who dredged the port?</h1><div class="post">` + paragraphs(harbour) + "</div>" + thread + "</div>"
	requireOnly(t, mainOf(t, forum, extract.Options{}), []string{harbour, reply, "Thanks!"}, []string{"Archive"})
}

func TestScriptsWithoutSpacesAreContentToo(t *testing.T) {
	for language, texts := range map[string][]string{
		"zh": {"港口的历史", "港口于一九一一年完成疏浚，远洋轮船第一次可以直接停靠在镇上的码头，而不必在海湾里抛锚。", "十年之内贸易额翻了一番。羊毛和木材运往海外，机器、茶叶和印花布则从三大洲运来。", "到了六十年代，航道又显得太浅了。"},
		"ja": {"港の歴史", "港は一九一一年に浚渫され、外洋の汽船が初めて湾内に停泊せずに町の岸壁へ着けられるようになった。", "貿易は十年で倍増した。羊毛と木材が輸出され、機械や茶や布が三つの大陸から届いた。", "六十年代には航路がまた浅くなった。"},
		"th": {"ประวัติท่าเรือ", "ท่าเรือได้รับการขุดลอกเมื่อกว่าร้อยปีก่อน และเป็นครั้งแรกที่เรือกลไฟเดินสมุทรสามารถเข้าเทียบท่าของเมืองได้โดยไม่ต้องทอดสมอในอ่าว", "การค้าเพิ่มขึ้นเป็นสองเท่าภายในสิบปี ขนแกะและไม้ถูกส่งออกไป ขณะที่เครื่องจักรและใบชาถูกนำเข้ามาจากสามทวีป", "ต่อมาร่องน้ำก็ตื้นเกินไปอีกครั้ง"},
	} {
		t.Run(language, func(t *testing.T) {
			requireOnly(t, mainOf(t, template(texts[0], paragraphs(texts[1:]...)), extract.Options{}), texts, []string{"politics", "lighthouse", "All rights"})
		})
	}
}

func TestTextThatIsOnlyDataIsFound(t *testing.T) {
	article := `<script type="application/ld+json">{"@type":"NewsArticle","headline":"Port","articleBody":"` + harbour + `\n1 <b 2"}</script>`
	requireOnly(t, mainOf(t, article+menu+`<div id="app">Loading</div>`, extract.Options{}), []string{"# Port", harbour, "b 2"}, []string{"Loading"})
	requireOnly(t, mainOf(t, article+paragraphs(harbour, trade), extract.Options{}), []string{harbour, trade}, []string{"b 2"})

	preloaded := `{"topic_7":"{\"title\":\"Dredging\",\"post_stream\":{\"posts\":[{\"username\":\"ann\",\"cooked\":\"<p>How <b>deep</b>?</p>\"}]}}"}`
	for _, page := range []string{
		`<div class="hidden" id="data-preloaded" data-preloaded="` + html.EscapeString(preloaded) + `"></div>`,
		`<script type="application/json" id="data-preloaded">` + preloaded + `</script>`,
	} {
		requireOnly(t, mainOf(t, page, extract.Options{}), []string{"# Dredging", "ann", "How **deep**?"}, nil)
	}
}

func TestVisibleKeepsTheChrome(t *testing.T) {
	root, err := dom.Parse([]byte(menu + paragraphs(harbour) + `<p hidden>Draft</p>` + footer))
	if err != nil {
		t.Fatal(err)
	}
	requireOnly(t, render(t, extract.Visible(root)), []string{"Archive", harbour, "Privacy"}, []string{"Draft"})
}

func TestLoadModel(t *testing.T) {
	loaded, err := extract.LoadModel("model.bin")
	if err != nil {
		t.Fatal(err)
	}
	page := template("Port", paragraphs(harbour, trade))
	root, _ := dom.Parse([]byte(page))
	if got, want := render(t, loaded.Main(root, extract.Options{})), mainOf(t, page, extract.Options{}); got != want {
		t.Errorf("the loaded model gave %q, the built-in one %q", got, want)
	}

	file, _ := os.ReadFile("model.bin")
	path := filepath.Join(t.TempDir(), "bad.bin")
	for want, bad := range map[string][]byte{"not a content selection model": []byte("hello"), "wrong length": file[:len(file)-9]} {
		if err := os.WriteFile(path, bad, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := extract.LoadModel(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error saying %q", err, want)
		}
	}
}

func TestAHugeDumpIsKeptButForItsChrome(t *testing.T) {
	root, err := dom.Parse([]byte(menu + strings.Repeat("<p>7", 200_001)))
	if err != nil {
		t.Fatal(err)
	}
	if omit := extract.Main(root, extract.Options{}).Omit; len(omit) != 1 {
		t.Errorf("%d nodes are left out, want only the menu", len(omit))
	}
}
