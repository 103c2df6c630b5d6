package document

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"forage/core/fault"
)

// pdfOf has a page for each content stream. Fonts F, B and M are plain, bold and monospace.
// The objects in more are numbered from 3, and catalog is added to the catalog's entries.
func pdfOf(catalog string, more []string, contents ...string) []byte {
	objects, kids := append([]string{"<</Type/Catalog/Pages 2 0 R" + catalog + ">>", ""}, more...), ""
	for _, content := range contents {
		objects = append(objects, stream("", content))
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/Contents %d 0 R>>", len(objects)))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	font := func(name string) string { return "<</Type/Font/Subtype/Type1/BaseFont/" + name + ">>" }
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]/MediaBox[0 0 600 800]/Resources<</XObject<</X 3 0 R>>/Font<</F%s/B%s/M%s>>>>>>",
		len(contents), kids, font("Helvetica"), font("Helvetica-Bold"), font("Courier"))
	body := bytes.NewBufferString("%PDF-1.4\n")
	index := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		index += fmt.Sprintf("%010d 00000 n \n", body.Len())
		fmt.Fprintf(body, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(body, "%strailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF\n", index, len(objects)+1, body.Len())
	return body.Bytes()
}

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// at sets lines of 10-point text, 12 points apart, from a distance below the top of the page.
func at(font string, x, y int, lines ...string) string {
	return fmt.Sprintf("BT /%s 10 Tf 12 TL %d %d Td (%s) Tj ET\n", font, x, 800-y, strings.Join(lines, ") Tj T* ("))
}

func TestPDFLayouts(t *testing.T) {
	const head = "<table><tbody><tr><th>Post</th><th>Height</th></tr><tr><td>North</td><td>4</td></tr>"
	const draft = "BT /B 60 Tf .7 .7 -.7 .7 100 400 Tm (DRAFT) Tj ET"
	row := func(y int, left, right string) string { return at("F", 50, y, left) + at("F", 200, y, right) }
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"ligatures and hyphens": {
			[]string{at("F", 50, 100, `The \256rst \257ood reached the har-`, "bour wall soon after the pre-", "and post-war dykes of Anglo-", "Saxon days gave way.")},
			"<p>The first flood reached the harbour wall soon after the pre- and post-war dykes of Anglo-Saxon days gave way.</p>",
		},
		"indents part paragraphs": {
			[]string{at("F", 50, 100, "The tide came in at dawn and it", "went out again soon after noon.") + at("F", 65, 124, "Nobody was there to see it go") + at("F", 50, 136, "out.")},
			"<p>The tide came in at dawn and it went out again soon after noon.</p><p>Nobody was there to see it go out.</p>",
		},
		"a number that begins a line is no item": {
			[]string{at("F", 50, 100, "The heights are all given in table", "3. They were read at every dawn", "for a year.")},
			"<p>The heights are all given in table 3. They were read at every dawn for a year.</p>",
		},
		"a table goes on under its repeated header": {
			[]string{row(100, "Post", "Height") + row(114, "North", "4") + row(128, "East", "5"), row(100, "Post", "Height") + row(114, "South", "3") + row(128, "West", "2")},
			head + "<tr><td>East</td><td>5</td></tr><tr><td>South</td><td>3</td></tr><tr><td>West</td><td>2</td></tr></tbody></table>",
		},
		"a list beside a table is no part of it": {
			[]string{at("F", 10, 200, "1") + at("F", 25, 200, "a") + at("F", 10, 214, "2") + at("F", 25, 214, "b") + row(234, "Post", "Height") + row(248, "North", "4")},
			"<p>1 a</p><p>2 b</p>" + head + "</tbody></table>",
		},
		"the unseen text of a recognised scan": {[]string{"3 Tr " + at("F", 50, 300, "Recognised.")}, "<p>Recognised.</p>"},
		"a watermark": {
			[]string{at("F", 50, 300, "The first page.") + draft, at("F", 50, 300, "The second page.") + draft},
			"<p>The first page.</p><p>The second page.</p>",
		},
		"tall cells are no columns": {
			[]string{row(100, "Pro", "Con") + at("F", 50, 114, "The water is calm on most days", "and the quay is wide", "enough for carts") +
				at("F", 200, 114, "The channel silts up", "and has to be dredged", "every other year") + row(152, "Cheap", "Remote")},
			"<table><tbody><tr><th>Pro</th><th>Con</th></tr><tr><td>The water is calm on most days and the quay is wide enough for carts</td>" +
				"<td>The channel silts up and has to be dredged every other year</td></tr><tr><td>Cheap</td><td>Remote</td></tr></tbody></table>",
		},
		"a table written by columns": {
			[]string{at("F", 50, 100, "Post", "North", "South") + at("F", 200, 100, "Height", "4", "3")},
			head + "<tr><td>South</td><td>3</td></tr></tbody></table>",
		},
		"the right column comes first in the file": {
			[]string{at("F", 320, 100, "and the second column ends", "the sentence.") + at("F", 50, 100, "The first column begins it", "and runs on for two lines")},
			"<p>The first column begins it and runs on for two lines and the second column ends the sentence.</p>",
		},
		"headers that name the section": {
			[]string{
				at("F", 50, 40, "Tides") + at("F", 540, 40, "11") + at("F", 50, 100, "One."), at("F", 50, 40, "Winds") + at("F", 540, 40, "12") + at("F", 50, 100, "Two."),
				at("F", 50, 40, "Rains") + at("F", 540, 40, "13") + at("F", 50, 100, "Three."),
			},
			"<p>One.</p><p>Two.</p><p>Three.</p>",
		},
		"copies of one ticket keep their text": {[]string{at("F", 50, 40, "Admit one."), at("F", 50, 40, "Admit one.")}, "<p>Admit one.</p><p>Admit one.</p>"},
		"text printed twice, or off the page":  {[]string{at("F", 50, 100, "Once.") + at("F", 50, 100, "Once.") + at("F", 900, 100, "Outside")}, "<p>Once.</p>"},
	} {
		t.Run(name, func(t *testing.T) { wantHTML(t, convert(t, PDF, pdfOf("", nil, c.pages...), origin), c.want) })
	}
}

func TestTheOutlineNamesHeadingsEvenIfItLoops(t *testing.T) {
	outline := []string{"<</First 4 0 R>>", "<</Title(Tides)/Dest[7 0 R/Fit]/First 5 0 R/Next 4 0 R>>", "<</Title(Spring)/Dest[7 0 R/Fit]/First 4 0 R>>"}
	page := at("F", 50, 100, "1 Tides") + at("F", 50, 130, "Spring") + at("F", 50, 160, "They are the highest of the month.")
	wantHTML(t, convert(t, PDF, pdfOf("/Outlines 3 0 R", outline, page), origin), "<h1>1 Tides</h1><h2>Spring</h2><p>They are the highest of the month.</p>")
}

func TestLongPDFsKeepTheirOrderUnderConcurrentUse(t *testing.T) {
	var pages []string
	want := ""
	for i := range 60 {
		pages, want = append(pages, at("F", 50, 400, fmt.Sprint("Reading ", i, "."))), want+fmt.Sprint("<p>Reading ", i, ".</p>")
	}
	body := pdfOf("", nil, pages...)
	wantHTML(t, convert(t, PDF, body, origin), want)
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if doc, err := shared().Convert(t.Context(), PDF, body, origin); err != nil || blocks(doc, "") != want {
				t.Errorf("the result differs (error: %v)", err)
			}
		})
	}
	all.Wait()

	doc := convert(t, PDF, body, Options{MaxPages: 2})
	wantHTML(t, doc, "<p>Reading 0.</p><p>Reading 1.</p>")
	wantWarning(t, doc, "first 2 of 60 pages")
	if doc.PageCount != 60 {
		t.Errorf("counted %d pages", doc.PageCount)
	}
}

func TestBadPDFsAreNamed(t *testing.T) {
	wantFault(t, PDF, fixture(t, "locked.pdf"), fault.EncryptedDocument, "password")
	wantFault(t, PDF, fixture(t, "scan.pdf"), fault.NoTextLayer, "scans")
	picture := []string{stream("/Subtype/Image/Width 1/Height 1/BitsPerComponent 8/ColorSpace/DeviceGray", "a")}
	wantFault(t, PDF, pdfOf("", picture, "q 600 0 0 800 0 0 cm /X Do Q "+at("F", 50, 780, "Scanned with a phone")), fault.NoTextLayer, "scans")
	wantFault(t, PDF, pdfOf("", nil, ""), fault.NoTextLayer, "blank")
	wantFault(t, PDF, pdfOf("", nil, at("F", 50, 100, strings.Repeat(`\003\004\005\006`, 10))), fault.NoTextLayer, "fonts")
	wantFault(t, PDF, fixture(t, "chromium-report.pdf")[:20_000], fault.BrokenDocument, "cut short")
	wantFault(t, PDF, []byte("%PDF-1.7\nnothing"), fault.BrokenDocument, "damaged")
	wantFault(t, PDF, bytes.Replace(pdfOf("", nil, ""), []byte("/Count 1"), []byte("/Count 99999"), 1), fault.ContentTooComplex, "pages")
}

// endlessPDF has forms that each draw the next ten times, down to a trillion calls.
func endlessPDF() []byte {
	var forms []string
	for i := range 12 {
		forms = append(forms, stream(fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", i+4), strings.Repeat("/X Do ", 10)))
	}
	return pdfOf("", forms, "/X Do")
}

func TestAnEndlessPDFCanBeStoppedAndHarmsNoOther(t *testing.T) {
	if err := shared().Warm(t.Context()); err != nil {
		t.Fatal(err)
	}
	for range 10 { // More than there are sandboxes, in case one leaked.
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		// A collection has to stop every goroutine, the sandbox's too.
		collect := time.AfterFunc(20*time.Millisecond, runtime.GC)
		if _, err := shared().Convert(ctx, PDF, endlessPDF(), origin); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		collect.Stop()
		cancel()
	}
	wantHTML(t, convert(t, PDF, pdfOf("", nil, at("F", 50, 100, "Still here.")), origin), "<p>Still here.</p>")
}

func TestAnEndlessPDFMeetsALimit(t *testing.T) {
	converter := NewConverter(cacheDir())
	defer converter.Close()
	converter.pdf.StepTime = 200 * time.Millisecond
	if _, err := converter.Convert(t.Context(), PDF, endlessPDF(), origin); !fault.Is(err, fault.ContentTooComplex) {
		t.Errorf("got %v", err)
	}
}

func TestCloseStopsConversions(t *testing.T) {
	if err := errors.Join(NewConverter("").Close(), shared().Warm(t.Context())); err != nil {
		t.Fatal(err)
	}
	converter := NewConverter(cacheDir())
	if err := converter.Warm(t.Context()); err != nil {
		t.Fatal(err)
	}
	closing := make(chan error)
	time.AfterFunc(30*time.Millisecond, func() { closing <- converter.Close() })
	for _, body := range [][]byte{endlessPDF(), fixture(t, "reportlab.pdf")} {
		if _, err := converter.Convert(t.Context(), PDF, body, origin); err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("got %v", err)
		}
	}
	if err := errors.Join(<-closing, converter.Close()); err != nil {
		t.Error(err)
	}
}
