// Package csv reads text tables whose fields are parted by commas, semicolons, tabs or bars.
package csv

import (
	"bytes"
	"context"

	"forage/core/document/internal/grid"
	"forage/core/document/internal/tree"
	"forage/core/fault"
	"forage/core/textenc"
)

// Convert reads body, in any encoding, as one table.
func Convert(ctx context.Context, body []byte, contentType string) (*tree.Document, error) {
	text, delimiter := prepare(body, contentType)
	records := newRecords(text, delimiter)
	var rows []grid.Row
	fieldCount := 0
	for fields := records.next(); fields != nil; fields = records.next() {
		if fieldCount += len(fields); fieldCount > maxFields {
			return nil, grid.TooManyCells()
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := grid.Row{Index: records.index, Cells: make([]grid.Cell, 0, len(fields))}
		for column, field := range fields {
			row.Add(column, field)
		}
		if len(row.Cells) > 0 {
			rows = append(rows, row)
		}
	}
	if records.tooWide {
		return nil, fault.New(fault.ContentTooComplex, "a line of the CSV file has more than %d fields", maxColumns)
	}
	doc, parent := tree.New()
	if records.strayQuoteLine > 0 {
		doc.Warn("Line %d has a quotation mark that does not close its field; such marks were read as text.", records.strayQuoteLine)
	}
	if len(rows) == 0 {
		doc.Warn("The file has no values.")
	}
	return doc, new(grid.Writer).Write(parent, rows)
}

// LooksTabular reports whether the lines at the start of body have the same several fields.
func LooksTabular(body []byte, contentType string) bool {
	text, delimiter := prepare(body[:min(len(body), sampleBytes)], contentType)
	agreeing, total := agreement(text, delimiter)
	return agreeing >= 2 && agreeing*2 > total
}

const (
	maxFields   = grid.MaxCells
	maxColumns  = 100_000
	sampleBytes = 64 << 10
	sampleLines = 200
)

func prepare(body []byte, contentType string) ([]byte, byte) {
	text := textenc.Decode(body, contentType)
	// DOS ends a file with control-Z, and the classic Mac ends a line with a lone return.
	text = bytes.TrimRight(text, "\x1a\x00")
	if head := text[:min(len(text), sampleBytes)]; bytes.Count(head, []byte("\r")) > 2*bytes.Count(head, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	first, rest, _ := bytes.Cut(text, []byte("\n"))
	first = bytes.Trim(first, "\"\r ")
	const hint = "sep="
	if len(first) == len(hint)+1 && bytes.EqualFold(first[:len(hint)], []byte(hint)) && first[len(hint)] >= '\t' && first[len(hint)] != '\r' {
		return rest, first[len(hint)]
	}
	return text, guessDelimiter(text)
}

// guessDelimiter picks the delimiter under which most lines agree on their width. The comma loses
// ties, since it also occurs in prose and numbers.
func guessDelimiter(text []byte) byte {
	best, bestScore, lines := byte(','), 0, 0
	for _, delimiter := range []byte("\t;|,") {
		agreeing, total := agreement(text, delimiter)
		if agreeing > bestScore {
			best, bestScore, lines = delimiter, agreeing, total
		}
	}
	if bestScore*4 < lines {
		return ','
	}
	return best
}

// agreement counts the sampled records that have the commonest width above one, and all of them.
func agreement(text []byte, delimiter byte) (agreeing, total int) {
	records := newRecords(text[:min(len(text), sampleBytes)], delimiter)
	widths := map[int]int{}
	for fields := records.next(); fields != nil && total < sampleLines; fields = records.next() {
		total++
		if len(fields) > 1 {
			widths[len(fields)]++
			agreeing = max(agreeing, widths[len(fields)])
		}
	}
	return agreeing, total
}
