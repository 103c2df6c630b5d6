package document

import (
	"strings"
	"testing"

	"forage/core/document/internal/tree"
	"forage/core/fault"
)

var feedCases = map[string]struct{ body, want string }{
	"RSS 2": {
		`<rss><channel><image><title>Logo</title></image><title>News</title><atom:link rel="self" href="/feed"/><description>All of it</description>
		<item><media:title>Other</media:title><title>Using Vec&lt;T&gt;</title><link>/posts/1/</link><author>a@example.com (Ann Lee)</author>
		<pubDate>Sun, 3 Mar 2024 09:00:00 EST</pubDate><description>Short</description>
		<content:encoded><![CDATA[<h1>Part</h1><p>A &amp;lt; <a href="more">b</a><script>x()</script></p>]]></content:encoded>
		<enclosure url="/a.mp3?x=1" type="audio/mpeg"/></item></channel></rss>`,
		`<h1>News</h1><p>All of it</p><h2><a href="https://example.com/posts/1/">Using Vec&lt;T&gt;</a></h2><p>2024-03-03T09:00:00-05:00 · Ann Lee</p>` +
			`<div><h3>Part</h3><p>A &amp;lt; <a href="https://example.com/posts/1/more">b</a></p></div><p><a href="https://example.com/a.mp3?x=1">a.mp3</a> (audio/mpeg)</p>`,
	},
	"RSS 1": {
		`<rdf:RDF><channel><title>News</title><items><rdf:Seq><rdf:li/></rdf:Seq></items></channel>
		<item rdf:about="https://example.org/1"><title>One</title><dc:date>2024-03-03</dc:date><dc:creator>Ann</dc:creator><description>Text</description></item></rdf:RDF>`,
		`<h1>News</h1><h2><a href="https://example.org/1">One</a></h2><p>2024-03-03 · Ann</p><p>Text</p>`,
	},
	"Atom": {
		`<feed xml:base="https://example.org/blog/"><title type="html">A &lt;b&gt;B&lt;/b&gt;</title>
		<entry><title>One</title><link rel="edit" href="x"/><link href="1"/><author><name>Ann</name><email>a@b</email></author>
		<content type="xhtml"><div><p>Hi <img src="a.png"/></p></div></content></entry>
		<entry><title>Two</title><summary>1 &lt;b&gt; 2</summary></entry></feed>`,
		`<h1>A B</h1><h2><a href="https://example.org/blog/1">One</a></h2><p>Ann</p><div><div><p>Hi <img src="https://example.org/blog/a.png"/></p></div></div>` +
			`<h2>Two</h2><p>1 &lt;b&gt; 2</p>`,
	},
	"sloppy": {
		"\n<?xml version='1.0' encoding='ISO-8859-1'?><rss><channel><title>Caf\xE9 & bar&nbsp;&eacute;</title><item><title>1 < 2</title>" +
			"<link>https://example.org/?a=1&copy=2</link><description>One<br>two <p>three</description></item></channel></rss>",
		`<h1>Café &amp; bar é</h1><h2><a href="https://example.org/?a=1&amp;copy=2">1 &lt; 2</a></h2><div>One<br/>two <p>three</p></div>`,
	},
	"declared entities are not expanded": {
		`<!DOCTYPE rss [<!ENTITY x SYSTEM "notes.txt">]><rss><channel><title>&x;</title><item><title>a</title><link>javascript:x()</link></item></channel></rss>`,
		"<h1>&amp;x;</h1><h2>a</h2>",
	},
}

func TestFeeds(t *testing.T) {
	for name, c := range feedCases {
		t.Run(name, func(t *testing.T) {
			doc := convert(t, Feed, []byte(c.body), origin)
			wantHTML(t, doc, c.want)
			wantWarning(t, doc, "")
		})
	}
}

func TestACutFeedSaysSo(t *testing.T) {
	const start = "<rss><channel><title>News</title><language>de</language>"
	doc := convert(t, Feed, []byte(start+"<item><title>a</title></item><item><title>b"), origin)
	wantHTML(t, doc, "<h1>News</h1><h2>a</h2>")
	wantWarning(t, doc, "cut short")
	if doc.Title != "News" || doc.Language != "de" {
		t.Errorf("got %+v", *doc)
	}
	wantFault(t, Feed, []byte(start), fault.BrokenDocument, "ends before")
}

func TestDeepEntriesStayWithinTheDepth(t *testing.T) {
	body := "<rss><channel><item><description><![CDATA[" + strings.Repeat("<div>", 509) + "core]]></description></item></channel></rss>"
	if !strings.Contains(blocks(convert(t, Feed, []byte(body), origin), ""), "core") {
		t.Error("the innermost text is lost")
	}
}

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"So, 03 Mar 2024 09:00:00 +0100": "2024-03-03T09:00:00+01:00", "3 Mar 24 09:00 GMT": "2024-03-03T09:00:00Z",
		"2024-03-03T09:00:00.123Z": "2024-03-03T09:00:00Z", "2024-03-03 09:00:00": "2024-03-03T09:00:00",
		"3 Mar 2024 09:00:00 IST": "", "03/04/2024": "",
	} {
		if got := tree.Date(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
