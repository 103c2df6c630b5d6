//go:build unix

package documents

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"forage/core/document"
)

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// cpuTime is what work costs this process and its children, which other load disturbs less than the clock.
func cpuTime(work func()) time.Duration {
	used := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			_ = syscall.Getrusage(who, &usage)
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	runtime.GC()
	before := used()
	work()
	return used() - before
}

// compare reports our CPU time, our allocation, and our time as a multiple of the baseline's.
func compare(b *testing.B, converter *document.Converter, format document.Format, body []byte, baseline func()) (doc *document.Document) {
	var ours, theirs time.Duration
	var before, after runtime.MemStats
	for b.Loop() {
		theirs += cpuTime(baseline)
		runtime.ReadMemStats(&before)
		ours += cpuTime(func() {
			var err error
			doc, err = converter.Convert(b.Context(), format, body, document.Options{})
			check(b, err)
		})
		runtime.ReadMemStats(&after)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "alloc-MB")
	b.ReportMetric(float64(ours)/float64(theirs), "x-baseline")
	return doc
}

// BenchmarkPDF compares with pdftotext, on the files that DOCUMENT_PDFS matches.
func BenchmarkPDF(b *testing.B) {
	names, _ := filepath.Glob(os.Getenv("DOCUMENT_PDFS"))
	if len(names) == 0 {
		names = []string{"../../core/document/testdata/chromium-report.pdf"}
	}
	cache, err := os.UserCacheDir()
	check(b, err)
	converter := document.NewConverter(filepath.Join(cache, "forage-test", "pdf"))
	defer converter.Close()
	check(b, converter.Warm(b.Context()))
	for _, name := range names {
		b.Run(filepath.Base(name), func(b *testing.B) {
			body, err := os.ReadFile(name)
			check(b, err)
			doc := compare(b, converter, document.PDF, body, func() { check(b, exec.Command("pdftotext", "-q", name, "-").Run()) })
			b.ReportMetric(float64(doc.PageCount), "pages")
		})
	}
}

// BenchmarkFormats compares each reader, at a usual size and at ten times that, with a library
// that only reads the file and builds nothing.
func BenchmarkFormats(b *testing.B) {
	for _, c := range []struct {
		format   document.Format
		usual    int
		build    func(*testing.B, int) []byte
		baseline func(*testing.B, []byte)
	}{
		{document.CSV, 20_000, csvOf, readCSV},
		{document.XLSX, 5000, xlsxOf, readRows},
		{document.DOCX, 2000, docxOf, scanZip},
		{document.PPTX, 100, pptxOf, scanZip},
		{document.Feed, 200, feedOf, func(b *testing.B, body []byte) { scanXML(b, bytes.NewReader(body)) }},
	} {
		for _, size := range []int{c.usual, 10 * c.usual} {
			b.Run(fmt.Sprint(c.format, "/", size), func(b *testing.B) {
				body := c.build(b, size)
				compare(b, document.NewConverter(""), c.format, body, func() { c.baseline(b, body) })
			})
		}
	}
}

func BenchmarkDetectHTML(b *testing.B) {
	page := []byte(`<!DOCTYPE html><html lang="en"><body>` + strings.Repeat("<p>"+sentence(1, 50), 500))
	for b.Loop() {
		document.Detect(page, "text/html; charset=utf-8", "/news/tides")
	}
}

func readCSV(b *testing.B, body []byte) {
	_, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	check(b, err)
}

func readRows(b *testing.B, body []byte) {
	book, err := excelize.OpenReader(bytes.NewReader(body))
	check(b, err)
	defer book.Close()
	_, err = book.GetRows("Sheet1")
	check(b, err)
}

func scanZip(b *testing.B, body []byte) {
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	check(b, err)
	for _, file := range archive.File {
		part, err := file.Open()
		check(b, err)
		scanXML(b, part)
	}
}

func scanXML(b *testing.B, source io.Reader) {
	for decoder := xml.NewDecoder(source); ; {
		_, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		}
		check(b, err)
	}
}
