package csv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"strings"
)

// records reads strictly, and forgives quotation marks one line at a time. A reader that is lax
// throughout would let one stray mark swallow the rest of the file.
type records struct {
	text      []byte
	delimiter byte
	buffer    *bufio.Reader
	reader    *csv.Reader
	// start is where reader began, and offset is where the next record does.
	start, offset int
	// index numbers the last record, with a gap for blank lines.
	index          int
	strayQuoteLine int
	tooWide        bool
}

func newRecords(text []byte, delimiter byte) *records {
	r := &records{text: text, delimiter: delimiter, buffer: bufio.NewReader(nil)}
	for line := range bytes.Lines(text) {
		if len(line) > maxColumns && bytes.Count(line, []byte{delimiter}) > maxColumns {
			r.text, r.tooWide = nil, true
		}
	}
	r.restart()
	return r
}

func (r *records) restart() {
	r.start = r.offset
	r.reader = r.newReader(r.text[r.offset:])
}

func (r *records) newReader(text []byte) *csv.Reader {
	r.buffer.Reset(bytes.NewReader(text))
	reader := csv.NewReader(r.buffer)
	reader.Comma = rune(r.delimiter)
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = r.delimiter != '\t'
	return reader
}

// next returns the next record, which is valid until the next call, or nil at the end.
func (r *records) next() []string {
	rest := bytes.TrimLeft(r.text[r.offset:], "\r\n")
	if len(rest) == 0 {
		return nil
	}
	r.index++
	if len(rest) < len(r.text)-r.offset {
		r.index++
	}
	fields, err := r.reader.Read()
	end := r.start + int(r.reader.InputOffset())
	if err == nil {
		r.offset = end
		return fields
	}
	begin := len(r.text) - len(rest)
	defer r.restart()
	if errors.Is(err, csv.ErrBareQuote) {
		lax := r.newReader(r.text[begin:end])
		lax.LazyQuotes = true
		if fields, err = lax.Read(); err == nil {
			r.offset = end
			return fields
		}
	}
	line, after, _ := bytes.Cut(rest, []byte("\n"))
	r.offset = len(r.text) - len(after)
	return r.splitPlainly(string(line), begin)
}

// splitPlainly reads a line whose quotation marks do not all stand at the ends of fields.
func (r *records) splitPlainly(line string, begin int) []string {
	var fields []string
	delimiter := string(r.delimiter)
	for more := true; more; {
		var field string
		if quoted, rest, ok := cutQuoted(line, delimiter); ok {
			field = quoted
			line, more = strings.CutPrefix(rest, delimiter)
		} else {
			field, line, more = strings.Cut(line, delimiter)
			if r.strayQuoteLine == 0 && strings.Count(field, `"`)%2 == 1 {
				r.strayQuoteLine = 1 + bytes.Count(r.text[:begin], []byte("\n"))
			}
		}
		fields = append(fields, field)
	}
	return fields
}

// cutQuoted takes a field in quotation marks, with any spaces around them, from the start of line.
func cutQuoted(line, delimiter string) (field, rest string, ok bool) {
	inner, ok := strings.CutPrefix(strings.TrimLeft(line, " "), `"`)
	if !ok {
		return "", "", false
	}
	for at := 0; at < len(inner); at++ {
		switch {
		case inner[at] != '"':
		case strings.HasPrefix(inner[at:], `""`):
			at++
		default:
			rest = strings.TrimLeft(inner[at+1:], " \r")
			return strings.ReplaceAll(inner[:at], `""`, `"`), rest, rest == "" || strings.HasPrefix(rest, delimiter)
		}
	}
	return "", "", false
}
