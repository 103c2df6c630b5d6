// Package embedded builds a tree from the text that a page carries only as data for its scripts.
package embedded

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"forage/core/dom"
)

// Page is a page with the given headline and text, which is HTML or plain lines. It is nil if the
// HTML nests too deeply.
func Page(headline, text string) *html.Node {
	var page strings.Builder
	writeElement(&page, "h1", headline)
	if strings.Contains(text, "</") || strings.Contains(text, "<br") {
		page.WriteString(text)
	} else {
		for line := range strings.Lines(text) {
			writeElement(&page, "p", line)
		}
	}
	return parse(page.String())
}

type discourseTopic struct {
	Title  string `json:"title"`
	Stream struct {
		Posts []struct {
			Username string `json:"username"`
			Cooked   string `json:"cooked"`
		} `json:"posts"`
	} `json:"post_stream"`
}

// Discourse is the thread that a Discourse forum preloads into its empty page, or nil.
func Discourse(root *html.Node) *html.Node {
	holder := dom.Find(root, func(n *html.Node) bool { return dom.Attr(n, "id") == "data-preloaded" })
	if holder == nil {
		return nil
	}
	data := dom.Attr(holder, "data-preloaded")
	if holder.DataAtom == atom.Script && holder.FirstChild != nil {
		data = holder.FirstChild.Data
	}
	// Each value is JSON again, in a string.
	var preloaded map[string]string
	if json.Unmarshal([]byte(data), &preloaded) != nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(preloaded)) {
		var topic discourseTopic
		if strings.HasPrefix(key, "topic_") && json.Unmarshal([]byte(preloaded[key]), &topic) == nil && len(topic.Stream.Posts) > 0 {
			return topic.page()
		}
	}
	return nil
}

func (t *discourseTopic) page() *html.Node {
	var page strings.Builder
	writeElement(&page, "h1", t.Title)
	for _, post := range t.Stream.Posts {
		page.WriteString("<article>")
		writeElement(&page, "p", post.Username)
		page.WriteString(post.Cooked)
		page.WriteString("</article>")
	}
	return parse(page.String())
}

func writeElement(page *strings.Builder, tag, text string) {
	if text = strings.TrimSpace(text); text != "" {
		page.WriteString("<" + tag + ">" + html.EscapeString(text) + "</" + tag + ">")
	}
}

func parse(page string) *html.Node {
	root, err := dom.Parse([]byte(page))
	if err != nil {
		return nil
	}
	return root
}
