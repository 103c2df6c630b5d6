package pdf

import (
	"bytes"
	"strconv"
	"strings"

	"forage/core/document/internal/tree"
	"forage/core/fault"
)

// report fails if there is no text to give, and otherwise warns of what is missing.
func (j *job) report(doc *tree.Document) error {
	numbers := map[pageState][]int{}
	for index, state := range j.states {
		numbers[state] = append(numbers[state], index+1)
	}
	const hint = "Run the file through OCR first."
	partial := len(j.pages) < doc.PageCount
	subject := "the PDF has"
	if partial {
		subject = "the first " + strconv.Itoa(len(j.pages)) + " of the PDF's " + strconv.Itoa(doc.PageCount) + " pages have"
	}
	cutShort := !bytes.Contains(j.body[max(len(j.body)-4096, 0):], []byte("%%EOF"))
	// Such as "Scanned with ..." on each page.
	const stampWords = 6
	words := int(j.words.Load())
	onlyStamps := len(numbers[scanned]) == len(j.pages) && words <= stampWords*len(j.pages)
	switch {
	case words > 0 && !onlyStamps:
	case len(numbers[garbled]) > 0:
		return fault.New(fault.NoTextLayer, "%s no readable text: its fonts do not say which letters they draw", subject).WithHint(hint)
	case len(numbers[scanned]) > 0:
		return fault.New(fault.NoTextLayer, "%s no text, only scans or pictures", subject).WithHint(hint)
	case len(j.pages) == 0 || len(numbers[unopened]) > 0 || cutShort:
		return fault.New(fault.BrokenDocument, "the PDF is damaged or cut short: no page can be read")
	default:
		return fault.New(fault.NoTextLayer, "%s no text: the pages are blank", subject)
	}
	if len(numbers[scanned]) > 0 {
		doc.Warn("Scans or pictures, whose text was not read, fill %s.", pageList(numbers[scanned]))
	}
	if len(numbers[garbled]) > 0 {
		doc.Warn("The fonts of %s do not say which letters they draw, so that text was left out.", pageList(numbers[garbled]))
	}
	if len(numbers[unopened]) > 0 {
		doc.Warn("The file is damaged: %s could not be read.", pageList(numbers[unopened]))
	}
	if cutShort {
		doc.Warn("The file is cut short, so text may be missing.")
	}
	if partial {
		doc.Warn("Only the first %d of %d pages were read.", len(j.pages), doc.PageCount)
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
