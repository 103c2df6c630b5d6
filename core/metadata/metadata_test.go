package metadata

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"forage/core/dom"
)

func read(t *testing.T, page string) *Metadata {
	t.Helper()
	root, err := dom.Parse([]byte(page))
	if err != nil {
		return &Metadata{}
	}
	return Read(root, &url.URL{Scheme: "https", Host: "site.example", Path: "/a/b"})
}

func jsonLD(body string) string { return `<script type="application/ld+json">` + body + `</script>` }

func TestEveryFieldIsRead(t *testing.T) {
	got, _ := json.Marshal(read(t, `<html lang="pt_br"><base href="/base/"><noscript><img src=x></noscript><svg><title>Icon</title></svg>
		<title> Marés | Mar </title><meta NAME="Description" property="og:description" content="A &amp;amp;  B"><meta name="keywords" content="a, b,A,">
		<meta property="og:image" content="i.png"><meta property="og:type" content="article"><link rel="Shortcut Icon" href="/f.ico"><link rel=canonical href=c>`+
		jsonLD(`{"@type":"Article","author":[{"name":"Ana"},{"name":"By Rui Sá"}],"datePublished":"2020-01-02T03:04:05Z","dateModified":"03/02/2020"}`)))
	want := `{"title":"Marés","document_title":"Marés | Mar","description":"A \u0026 B","author":"Ana, Rui Sá","published":"2020-01-02T03:04:05Z",` +
		`"modified":"2020-02-03","language":"pt-BR","site_name":"Mar","canonical":"https://site.example/base/c","favicon":"https://site.example/f.ico",` +
		`"og_image":"https://site.example/base/i.png","og_type":"article","keywords":["a","b"],"tags":[{"name":"Description","content":"A \u0026amp;  B"},` +
		`{"name":"og:description","content":"A \u0026amp;  B"},{"name":"keywords","content":"a, b,A,"},{"name":"og:image","content":"i.png"},{"name":"og:type","content":"article"}]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if empty, _ := json.Marshal(read(t, `<link rel=canonical href="javascript:x()"><html lang="{{lang}}">`)); string(empty) != "{}" {
		t.Errorf("an empty page gave %s", empty)
	}
}

func TestTitleIsTheHeadline(t *testing.T) {
	for page, want := range map[string]string{
		`<title>Tides - and why - Sea News</title><h1><a href="/">Sea News</a></h1><h1>Tides - and why</h1>`: "Tides - and why",
		`<title>Sea News » Tides</title><meta property="og:site_name" content="Sea News"><h1>Sea News</h1>`:  "Tides",
		`<title>Spring tides explained | Sea</title><article><h1>Why spring tides happen, explained</h1>`:    "Why spring tides happen, explained",
		`<title>Payroll software | Acme</title><h1>Sleep well tonight</h1>`:                                  "Payroll software",
		`<title>Tides</title><h1>Tides<a class="headerlink" href="#t">¶</a><span hidden>x</span></h1>`:       "Tides",
		`<title>Tides of May</title><h1><time>1 May</time> Tides of May</h1>`:                                "Tides of May",
		`<title>潮汐的成因_海洋网</title>`:                                                                           "潮汐的成因",
		`<h1>Only a heading</h1>`: "Only a heading",
		`<title>Tides | Sea</title><meta property="og:title" content="Sea"><meta property="og:site_name" content="Sea">`: "Tides",
	} {
		if got := read(t, page).Title; got != want {
			t.Errorf("%s: got %q, want %q", page, got, want)
		}
	}
}

func TestAuthorAndDate(t *testing.T) {
	prose := strings.Repeat("<p>"+strings.Repeat("Words of the story. ", 12)+"</p>", 4)
	for _, c := range []struct{ name, page, author, published, modified string }{
		{"plain byline", `<h1>T</h1><p>By Ann Lee and Bo Ray on May 1, 2020</p>`, "Ann Lee and Bo Ray", "2020-05-01", ""},
		{"german byline", `<html lang=de><h1>T</h1><p>Veröffentlicht am 01.02.2020 von <a>Jörg Maß</a></p>`, "Jörg Maß", "2020-02-01", ""},
		{"above the headline", `<article><p class=date>1 May 2020</p><h1>T</h1><div class=author><p>Ann Lee</p><p>Editor</p></div>`, "Ann Lee", "2020-05-01", ""},
		{"below the text", `<article><h1>T</h1>` + prose + `<p>Written by Ann Lee</p><p>Published 1 May 2020</p>`, "Ann Lee", "2020-05-01", ""},
		{"only updated", `<h1>T</h1><p>Last updated: <time datetime="2021-01-01">then</time></p>`, "", "", "2021-01-01"},
		{"forum", `<h1>T</h1><a class=username>kat_9</a><p>Joined: 1 May 2010</p><time datetime="2020-05-01">x</time>`, "kat_9", "2020-05-01", ""},
		{"shown byline beats the account", `<meta name=author content=webteam><h1>T</h1><p>By Ann Lee</p>`, "Ann Lee", "", ""},
		{"rebuilt site", `<meta name=date content=2025-01-01><h1>T</h1><p>1 May 2020</p>`, "", "2020-05-01", ""},
		{"canonical address", `<link rel=canonical href="/2020/05/01/t"><h1>T</h1>`, "", "2020-05-01", ""},
		{"a sentence", `<h1>T</h1><p>By Friday it was over.</p>`, "", "", ""},
		{"comments", `<article><h1>T</h1>` + prose + `<div id=comments><b class=author>Troll</b><i class=published>1 May 2020</i></div>`, "", "", ""},
		{"a list", `<h1>News</h1><h2><a href=/x>The first of many stories</a></h2><p>By Ann Lee, 1 May 2020</p>`, "", "", ""},
		{"a product's reviews", `<meta property=og:type content=product><h1>T</h1><b itemprop=author>Ann</b><meta itemprop=datePublished content=2020-05-01>`, "", "", ""},
		{"placeholders", `<meta name=author content="https://x.example/me"><meta name=date content="1970-01-01">` + jsonLD(`{"@type":"Article","author":"admin"}`), "", "", ""},
		{"ambiguous", `<html lang=en><h1>T</h1><p class=date>01/02/2024</p>`, "", "", ""},
		{"region from open graph", `<html lang=en><meta property=og:locale content=en_GB><h1>T</h1><p>01/02/2024</p>`, "", "2024-02-01", ""},
	} {
		if m := read(t, c.page); m.Author != c.author || m.Published != c.published || m.Modified != c.modified {
			t.Errorf("%s: got %q, %q, %q", c.name, m.Author, m.Published, m.Modified)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<title>a | b - c</title><meta property=og:site_name content=b><link rel=canonical href=//a.b/2020/01/02/><h1>a</h1><p class=author>By A B, 1 May 2020<img class=avatar>C D`)
	f.Fuzz(func(t *testing.T, page string) {
		if m := read(t, page); utf8.ValidString(page) && !utf8.ValidString(m.Title+m.Author+m.SiteName) {
			t.Errorf("cut within a character: %+v", m)
		}
	})
}
