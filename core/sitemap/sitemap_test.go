package sitemap

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"testing"
)

const urlset = `<?xml version="1.0" encoding="ISO-8859-1"?><s:urlset xmlns:s="x"><s:url><s:loc> http://a/1?a=1&amp;b=2&c </s:loc>
	<image:image><image:loc>http://a/1.png</image:loc></image:image></s:url><url><LOC><![CDATA[http://a/2]]></LOC></url></s:urlset>`

func TestEveryFormIsRead(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(urlset))
	writer.Close()
	for file, want := range map[string]string{
		"\ufeff\n" + urlset: "{[http://a/1?a=1&b=2&c http://a/2] [] false}",
		packed.String():     "{[http://a/1?a=1&b=2&c http://a/2] [] false}",
		"<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>":                         "{[] [/a.xml] false}",
		"<rss><channel><link>/</link><item><link>/1</link></item></channel></rss>":                  "{[/1] [] false}",
		`<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="/1"/></entry></feed>`: "{[/1] [] false}",
		"# pages\r\nHTTP://a/1\r\n\r\nhttps://a/2":                                                  "{[HTTP://a/1 https://a/2] [] false}",
	} {
		if found, err := Parse([]byte(file)); err != nil || fmt.Sprint(*found) != want {
			t.Errorf("%q gave %v, %v", file, found, err)
		}
	}
	for _, file := range []string{"", "Not found", "<!doctype html><html><a>\nhttp://a/1"} {
		if _, err := Parse([]byte(file)); !errors.Is(err, ErrNotSitemap) {
			t.Errorf("%q gave %v", file, err)
		}
	}
}

func TestAFileCutAnywhereGivesOnlyWholeAddresses(t *testing.T) {
	whole, _ := Parse([]byte(urlset))
	for end := range len(urlset) {
		if found, err := Parse([]byte(urlset[:end])); err == nil && (!found.Cut || !slices.Equal(found.Pages, whole.Pages[:len(found.Pages)])) {
			t.Errorf("cut at %d it gave %v", end, found)
		}
	}
}
