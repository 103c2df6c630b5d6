package pdf

import (
	"context"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"forage/core/document/internal/layout"
	"forage/core/document/internal/tree"
	"forage/core/fault"
)

const (
	maxPageCount = 10_000
	maxWords     = 5_000_000
	maxBookmarks = 20_000
)

// file is a PDF that is open in one sandbox.
type file struct {
	*sandbox
	*job
	document  handle
	fonts     map[string]*layout.Font
	keptPages int
}

// job is what the sandboxes that read one PDF share. Each takes the next page that is unread.
type job struct {
	body        []byte
	base        *url.URL
	pages       []layout.Page
	states      []pageState
	next, words atomic.Int64
	sharedFonts sync.Map
}

// Convert reads the first maxPages pages of body, or all with 0. Links resolve against base, which may be nil.
func (e *Engine) Convert(ctx context.Context, body []byte, base *url.URL, maxPages int) (*tree.Document, error) {
	doc, parent := tree.New()
	j := &job{body: body, base: base}
	err := e.withSandbox(ctx, func(box *sandbox) error {
		f := j.open(box)
		f.readProperties(doc)
		count := max(doc.PageCount, 0)
		if maxPages > 0 {
			count = min(count, maxPages)
		}
		if count > maxPageCount {
			return fault.New(fault.ContentTooComplex, "the PDF has %d pages, and at most %d are read", count, maxPageCount)
		}
		j.pages, j.states = make([]layout.Page, count), make([]pageState, count)
		e.readPages(f)
		f.beginStep()
		f.readBookmarks(0, 1, map[handle]bool{0: true})
		return f.err
	})
	if err == nil {
		err = j.report(doc)
	}
	if err != nil {
		return nil, err
	}
	return doc, layout.Write(ctx, parent, j.pages)
}

// readPages shares a long file with the sandboxes that are free, until another file wants them.
func (e *Engine) readPages(f *file) {
	const pagesPerSandbox, largestShared = 12, 32 << 20
	helpers, ctx := errgroup.WithContext(f.ctx)
	for i := 1; i < min(len(f.pages)/pagesPerSandbox, runtime.GOMAXPROCS(0), cap(e.slots)) && len(f.body) <= largestShared; i++ {
		helpers.Go(func() error {
			return e.withSpareSandbox(ctx, func(box *sandbox) error {
				helper := f.open(box)
				helper.readPages(func() bool { return e.waiting.Load() == 0 })
				return helper.err
			})
		})
	}
	if f.readPages(func() bool { return ctx.Err() == nil }); f.err != nil {
		f.stop(f.err)
	}
	f.stepTimer.Stop()
	f.fail(helpers.Wait())
}

func (f *file) readPages(mayGoOn func() bool) {
	for f.err == nil && mayGoOn() {
		index := int(f.next.Add(1)) - 1
		if index >= len(f.pages) {
			return
		}
		f.beginStep()
		f.pages[index], f.states[index] = f.readPage(index)
		if f.words.Add(int64(len(f.pages[index].Words))) > maxWords {
			f.fail(fault.New(fault.ContentTooComplex, "the PDF has more than %d words", maxWords))
		}
	}
}

func (j *job) open(box *sandbox) *file {
	f := &file{sandbox: box, job: j, fonts: map[string]*layout.Font{}}
	address := f.allocate(len(j.body) + 1)
	if f.err != nil {
		return f
	}
	copy(f.bytes(address, len(j.body)), j.body)
	if f.document = f.call("FPDF_LoadMemDocument", address, handle(len(j.body)), 0); f.document != 0 {
		return f
	}
	const needsPassword, unknownSecurity = 4, 5
	switch f.callInt("FPDF_GetLastError") {
	case needsPassword:
		f.fail(fault.New(fault.EncryptedDocument, "the PDF is encrypted and needs a password").WithHint("Save a copy without the password."))
	case unknownSecurity:
		f.fail(fault.New(fault.EncryptedDocument, "the PDF is encrypted for a certificate or a rights management system"))
	default:
		f.fail(fault.New(fault.BrokenDocument, "the PDF is damaged or cut short, and cannot be opened"))
	}
	return f
}

func (f *file) readProperties(doc *tree.Document) {
	key := f.allocate(32)
	if f.err != nil {
		return
	}
	property := func(name string) string {
		copy(f.bytes(key, len(name)+1), name+"\x00")
		return f.wideString("FPDF_GetMetaText", f.document, key)
	}
	doc.Title, doc.Author, doc.Description = property("Title"), property("Author"), property("Subject")
	doc.Created, doc.Modified = isoDate(property("CreationDate")), isoDate(property("ModDate"))
	doc.Language = f.wideString("FPDFCatalog_GetLanguage", f.document)
	doc.PageCount = f.callInt("FPDF_GetPageCount", f.document)
}

// isoDate rewrites a date such as D:20240131120000+01'00'.
func isoDate(text string) string {
	compact := strings.ReplaceAll(strings.TrimPrefix(text, "D:"), "'", "")
	if before, _, isUTC := strings.Cut(compact, "Z"); isUTC {
		compact = before + "Z"
	}
	for _, layout := range [][2]string{
		{"20060102150405Z0700", time.RFC3339}, {"20060102150405Z07", time.RFC3339}, {"200601021504Z0700", time.RFC3339},
		{"20060102150405", "2006-01-02T15:04:05"}, {"200601021504", "2006-01-02T15:04"}, {"20060102", time.DateOnly},
	} {
		if date, err := time.Parse(layout[0], compact); err == nil {
			return date.Format(layout[1])
		}
	}
	return tree.Date(text)
}

func (f *file) readBookmarks(parent handle, depth int, seen map[handle]bool) {
	const deepest = 6
	mark := f.call("FPDFBookmark_GetFirstChild", f.document, parent)
	for ; !seen[mark] && len(seen) < maxBookmarks; mark = f.call("FPDFBookmark_GetNextSibling", f.document, mark) {
		seen[mark] = true
		if target := f.call("FPDFBookmark_GetDest", f.document, mark); target != 0 {
			if index := f.callInt("FPDFDest_GetDestPageIndex", f.document, target); index >= 0 && index < len(f.pages) {
				title := f.wideString("FPDFBookmark_GetTitle", mark)
				f.pages[index].Bookmarks = append(f.pages[index].Bookmarks, layout.Bookmark{Title: title, Depth: depth})
			}
		}
		if depth < deepest {
			f.readBookmarks(mark, depth+1, seen)
		}
	}
}
