// Package extract chooses which parts of a page are its content.
//
// A learned model scores each block of text, and rules then make the choice whole: see docs/extraction.md.
package extract

import (
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"sync"

	"golang.org/x/net/html"

	"forage/core/dom"
	"forage/core/extract/model"
	"forage/core/extract/visibility"
	"forage/core/metadata"
)

// Options describe the page and what the caller wants of it.
type Options struct {
	// URL is where the page was fetched from. It may be nil.
	URL *url.URL
	// Meta is what the page says about itself. It is read from the tree when nil.
	Meta *metadata.Metadata
	// IncludeReplies keeps readers' comments under an article.
	IncludeReplies bool
	// KeepHeadline keeps an article's headline even where it only repeats the title.
	KeepHeadline bool
}

// Selection is everything below Root but the nodes in Omit.
type Selection struct {
	// Root is the page's own root, or a new tree when the page holds its text only as data.
	Root *html.Node
	Omit dom.Omitted
	// PageType is one of model.PageTypes. Visible leaves it empty.
	PageType string
	// Headline is the h1 that was left out because the page's title says the same, or nil.
	Headline *html.Node
}

// Model selects main content. It is safe for concurrent use.
type Model struct {
	learned *model.Model
}

//go:embed model.bin
var builtInFile []byte

var builtIn = sync.OnceValue(func() *Model {
	learned, err := model.Parse(builtInFile)
	if err != nil {
		panic("extract: the built-in model does not fit this build: " + err.Error())
	}
	return &Model{learned}
})

// LoadModel reads a model that the trainer wrote.
func LoadModel(path string) (*Model, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("content selection model: %w", err)
	}
	learned, err := model.Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Model{learned}, nil
}

// Main selects the main content with the built-in model.
func Main(root *html.Node, opts Options) Selection {
	return builtIn().Main(root, opts)
}

// mostBlocks is far beyond any page that was written to be read. Such a page is a dump of data: it is
// kept whole but for its chrome, without the time and memory that scoring would take.
const mostBlocks = 200_000

var choosers = sync.Pool{New: func() any { return new(chooser) }}

// Main selects the main content.
func (m *Model) Main(root *html.Node, opts Options) Selection {
	if opts.Meta == nil {
		opts.Meta = metadata.Read(root, opts.URL)
	}
	c := choosers.Get().(*chooser)
	defer c.release()
	hidden := visibility.Hidden(root)
	c.page.Read(root, hidden, model.Site(opts.Meta))
	if len(c.page.Blocks) > mostBlocks {
		c.plain = true
		c.keepAnything()
		return Selection{Root: root, Omit: c.omitted(hidden), PageType: "listing"}
	}
	c.scorer.Score(m.learned, &c.page, opts.Meta)
	c.choose(opts.IncludeReplies)
	if built, pageType := c.fromData(root, opts.Meta); built != nil {
		selection := Visible(built)
		selection.PageType = pageType
		return selection
	}
	selection := Selection{Root: root, PageType: c.scorer.PageType}
	if !opts.KeepHeadline {
		selection.Headline = c.liftHeadline(opts.Meta.Title)
	}
	selection.Omit = c.omitted(hidden)
	return selection
}

// Visible selects all that a visitor can see or open.
func Visible(root *html.Node) Selection {
	hidden := visibility.Hidden(root)
	omit := make(dom.Omitted, len(hidden))
	for _, n := range hidden {
		omit[n] = true
	}
	return Selection{Root: root, Omit: omit}
}
