package cache

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/goccy/go-json"
	"github.com/klauspost/compress/s2"

	"forage/core/cache/shelf"
	"forage/core/guard"
	"forage/core/page"
)

// Key names what was asked for.
type Key struct {
	URL string
	// Variant is whatever else changes the response, such as the device and the locale.
	Variant string
	// Owner is the name of the API key that asks.
	Owner string
}

// Origin says which copies of a page will do.
type Origin int

// Any is the newest copy that has the page's content, which an unrendered shell has not.
const (
	Any Origin = iota
	Unrendered
	Rendered
)

// Entry is a stored response, without its body. Entries are shared and never changed.
type Entry struct {
	Key
	Facts
	Rendered bool
	Shared   bool
	Shell    bool
	// FetchedAt is when the site last sent or confirmed this copy.
	FetchedAt time.Time
	// Rendering is the default view, kept to make hits cheap.
	Rendering *page.Rendering

	id int64
}

// Facts is what is known of a response beside its body.
type Facts struct {
	FinalURL     string `json:"final_url"`
	Status       int    `json:"status"`
	ContentType  string `json:"content_type,omitempty"`
	ETag         string `json:"etag,omitempty"`
	LastModified string `json:"last_modified,omitempty"`
	// Trail is every address that the content came through, for the guard to judge a hit by.
	Trail       []guard.Hop `json:"trail"`
	ContentHash string      `json:"content_hash"`
	// Renderer identifies the code and model that made the Rendering.
	Renderer string `json:"renderer"`
}

// S2 stores a page in 40% more space than zstd, whose compression took a tenth of a scrape's time.
func compress(plain []byte) []byte { return s2.Encode(nil, plain) }

func decompress(packed []byte) ([]byte, error) { return s2.Decode(nil, packed) }

// renderingRest hides the content from the JSON.
type renderingRest struct {
	*page.Rendering
	Content string `json:"content,omitempty"`
}

// packRendering writes the title and the content as they are, so that indexing need not read JSON.
func packRendering(rendering *page.Rendering) ([]byte, error) {
	rest, err := json.MarshalWithOption(renderingRest{Rendering: rendering}, json.DisableHTMLEscape())
	plain := make([]byte, 0, len(rendering.Meta.Title)+len(rendering.Content)+len(rest)+8)
	for _, text := range []string{rendering.Meta.Title, rendering.Content} {
		plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(text))), text...)
	}
	return compress(append(plain, rest...)), err
}

func unpackText(packed []byte) (title, content string, rest []byte, err error) {
	rest, err = decompress(packed)
	for _, text := range []*string{&title, &content} {
		if len(rest) < 4 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-4) {
			return "", "", nil, errors.Join(errors.New("a stored page is damaged"), err)
		}
		end := 4 + binary.LittleEndian.Uint32(rest)
		*text, rest = string(rest[4:end]), rest[end:]
	}
	return title, content, rest, err
}

func unpackRendering(packed []byte) (*page.Rendering, error) {
	_, content, rest, err := unpackText(packed)
	if err != nil {
		return nil, err
	}
	rendering := &page.Rendering{Content: content}
	return rendering, json.Unmarshal(rest, rendering)
}

// entryOf leaves the Rendering nil.
func entryOf(head shelf.Head) (*Entry, error) {
	entry := &Entry{
		Key:      Key{URL: head.URL, Variant: head.Variant, Owner: head.Owner},
		Rendered: head.Rendered, Shared: head.Shared, Shell: head.Shell, FetchedAt: time.UnixMilli(head.FetchedAt), id: head.ID,
	}
	return entry, json.Unmarshal([]byte(head.Facts), &entry.Facts)
}

func (o Origin) accepts(head shelf.Head) bool {
	if o == Any {
		return !head.Shell
	}
	return head.Rendered == (o == Rendered)
}
