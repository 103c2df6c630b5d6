package pdf

import (
	"context"
	"net/url"
	"strconv"
	"strings"
	"time"

	"forage/core/document/internal/layout"
	"forage/core/document/internal/tree"
	"forage/core/fault"
)

const (
	maxPageCount = 10_000
	maxWords     = 5_000_000
	maxBookmarks = 20_000
)

// file is an open PDF.
type file struct {
	*sandbox
	document handle
	base     *url.URL
	fonts    map[string]*layout.Font
}

// Convert reads the first maxPages pages of body, or all with 0. Links resolve against base, which may be nil.
func (e *Engine) Convert(ctx context.Context, body []byte, base *url.URL, maxPages int) (*tree.Document, error) {
	doc, parent := tree.New()
	var content content
	err := e.withSandbox(ctx, func(box *sandbox) error {
		f := &file{sandbox: box, base: base, fonts: map[string]*layout.Font{}}
		f.open(body)
		f.readProperties(doc)
		content = f.readPages(doc.PageCount, maxPages)
		return f.err
	})
	if err == nil {
		err = content.report(doc, body)
	}
	if err != nil {
		return nil, err
	}
	return doc, layout.Write(ctx, parent, content.pages)
}

func (f *file) open(body []byte) {
	address := f.allocate(len(body) + 1)
	if f.err != nil {
		return
	}
	copy(f.bytes(address, len(body)), body)
	if f.document = f.call("FPDF_LoadMemDocument", address, handle(len(body)), 0); f.document != 0 {
		return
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

// content is the pages that were read, and the numbers of those that gave no text, by cause.
type content struct {
	pages                      []layout.Page
	words                      int
	scanned, garbled, unopened []int
}

func (f *file) readPages(count, limit int) (c content) {
	if limit > 0 {
		count = min(count, limit)
	}
	if count > maxPageCount {
		f.fail(fault.New(fault.ContentTooComplex, "the PDF has %d pages, and at most %d are read", count, maxPageCount))
	}
	for index := 0; index < count && f.err == nil; index++ {
		f.beginStep()
		page, state := f.readPage(index)
		switch state {
		case scanned:
			c.scanned = append(c.scanned, index+1)
		case garbled:
			c.garbled = append(c.garbled, index+1)
		case unopened:
			c.unopened = append(c.unopened, index+1)
		}
		c.pages = append(c.pages, page)
		if c.words += len(page.Words); c.words > maxWords {
			f.fail(fault.New(fault.ContentTooComplex, "the PDF has more than %d words", maxWords))
		}
	}
	f.beginStep()
	f.readBookmarks(c.pages, 0, 1, map[handle]bool{0: true})
	return c
}

func (f *file) readBookmarks(pages []layout.Page, parent handle, depth int, seen map[handle]bool) {
	const deepest = 6
	mark := f.call("FPDFBookmark_GetFirstChild", f.document, parent)
	for ; !seen[mark] && len(seen) < maxBookmarks; mark = f.call("FPDFBookmark_GetNextSibling", f.document, mark) {
		seen[mark] = true
		if target := f.call("FPDFBookmark_GetDest", f.document, mark); target != 0 {
			if index := f.callInt("FPDFDest_GetDestPageIndex", f.document, target); index >= 0 && index < len(pages) {
				title := f.wideString("FPDFBookmark_GetTitle", mark)
				pages[index].Bookmarks = append(pages[index].Bookmarks, layout.Bookmark{Title: title, Depth: depth})
			}
		}
		if depth < deepest {
			f.readBookmarks(pages, mark, depth+1, seen)
		}
	}
}

// report fails if there is no text to give, and otherwise warns of what is missing.
func (c content) report(doc *tree.Document, body []byte) error {
	const hint = "Run the file through OCR first."
	partial := len(c.pages) < doc.PageCount
	subject := "the PDF has"
	if partial {
		subject = "the first " + strconv.Itoa(len(c.pages)) + " of the PDF's " + strconv.Itoa(doc.PageCount) + " pages have"
	}
	cutShort := !strings.Contains(string(body[max(len(body)-4096, 0):]), "%%EOF")
	switch {
	case c.words > 0:
	case len(c.garbled) > 0:
		return fault.New(fault.NoTextLayer, "%s no readable text: its fonts do not say which letters they draw", subject).WithHint(hint)
	case len(c.scanned) > 0:
		return fault.New(fault.NoTextLayer, "%s no text, only scans or pictures", subject).WithHint(hint)
	case len(c.pages) == 0 || len(c.unopened) > 0 || cutShort:
		return fault.New(fault.BrokenDocument, "the PDF is damaged or cut short: no page can be read")
	default:
		return fault.New(fault.NoTextLayer, "%s no text: the pages are blank", subject)
	}
	if len(c.scanned) > 0 {
		doc.Warn("Scans or pictures, whose text was not read, fill %s.", pageList(c.scanned))
	}
	if len(c.garbled) > 0 {
		doc.Warn("The fonts of %s do not say which letters they draw, so that text was left out.", pageList(c.garbled))
	}
	if len(c.unopened) > 0 {
		doc.Warn("The file is damaged: %s could not be read.", pageList(c.unopened))
	}
	if cutShort {
		doc.Warn("The file is cut short, so text may be missing.")
	}
	if partial {
		doc.Warn("Only the first %d of %d pages were read.", len(c.pages), doc.PageCount)
	}
	return nil
}

// pageList writes ascending numbers as "pages 2, 5-7".
func pageList(numbers []int) string {
	if len(numbers) == 1 {
		return "page " + strconv.Itoa(numbers[0])
	}
	var ranges []string
	for len(numbers) > 0 {
		end := 1
		for end < len(numbers) && numbers[end] == numbers[0]+end {
			end++
		}
		text := strconv.Itoa(numbers[0])
		if end > 1 {
			text += "-" + strconv.Itoa(numbers[end-1])
		}
		ranges, numbers = append(ranges, text), numbers[end:]
	}
	return "pages " + strings.Join(ranges, ", ")
}
