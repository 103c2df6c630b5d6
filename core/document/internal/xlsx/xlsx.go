// Package xlsx reads Excel workbooks: each visible sheet is a heading and a table of the values shown.
package xlsx

import (
	"bytes"
	"context"
	"net/url"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/atom"

	"forage/core/document/internal/grid"
	"forage/core/document/internal/ooxml"
	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/fault"
)

// maxPositions bounds the cells, empty ones included, that are stepped over to reach those in use.
const maxPositions = 100_000_000

type reader struct {
	file                   *ooxml.Package
	book                   *excelize.File
	doc                    *tree.Document
	base                   *url.URL
	cells, positions, text int
}

// Convert reads body. Links resolve against base, which may be nil.
func Convert(ctx context.Context, body []byte, base *url.URL) (*tree.Document, error) {
	doc, parent := tree.New()
	file := ooxml.Open(ctx, body, "XLSX")
	main := file.Main(doc, "xl/workbook.xml")
	parts, sheets := file.Relations(main, nil).Parts, file.Root(main).Child("sheets")
	checkSize(file)
	if err := file.Err(); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(body), excelize.Options{
		// With equal limits nothing is unpacked to disk.
		UnzipSizeLimit: ooxml.MaxUnzipped, UnzipXMLSizeLimit: ooxml.MaxUnzipped,
		// Excel shows this format in the reader's locale, and only ISO 8601 reads alike in all.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return nil, file.Broken("its workbook cannot be read").WithCause(err)
	}
	defer book.Close()
	r := reader{file: file, book: book, doc: doc, base: base}
	var tables grid.Writer
	for sheet := range sheets.All("sheet") {
		if state := sheet.Attr("state"); state != "" && state != "visible" {
			continue
		}
		rows := r.readSheet(ctx, sheet.Attr("name"), parts[sheet.PrefixedAttr("id")])
		if len(rows) > 0 {
			tree.AddText(tree.Add(parent, atom.H2), sheet.Attr("name"))
			file.Fail(tables.Write(parent, rows))
		}
	}
	if parent.FirstChild == nil {
		doc.Warn("The workbook has no values on its visible sheets.")
	}
	return doc, file.Err()
}

// checkSize refuses what excelize would unpack, or load into memory, without bounds.
func checkSize(file *ooxml.Package) {
	if file.Size() > ooxml.MaxUnzipped {
		file.Fail(file.TooLarge())
	}
	elements := 0
	for name := range file.Names() {
		if path.Ext(name) == ".xml" && !strings.HasPrefix(name, "xl/worksheets/") && !strings.HasPrefix(name, "xl/pivotcache/") {
			elements += countElements(file.Read(name))
		}
	}
	if elements > xmltree.MaxNodes {
		file.Fail(fault.New(fault.ContentTooComplex, "the workbook has more than %d XML nodes outside its sheets", xmltree.MaxNodes))
	}
}

func countElements(source string) int {
	return strings.Count(source, "<") - strings.Count(source, "</")
}

func (r *reader) readSheet(ctx context.Context, name, part string) []grid.Row {
	source := r.file.Read(part)
	dataEnd := strings.LastIndex(source, "sheetData")
	if !strings.HasSuffix(strings.TrimRight(source, "> \r\n\t"), "sheet") {
		r.file.Fail(r.file.Broken("a sheet is cut short"))
	}
	if dataEnd < 0 || r.file.Err() != nil {
		return nil // A sheet that is one chart has no cells.
	}
	// Counting is far quicker than reading, so a sheet past the limit is refused at once.
	if strings.Count(source, "</c>") > grid.MaxCells-r.cells || countElements(source) > 8*grid.MaxCells {
		r.file.Fail(grid.TooManyCells())
		return nil
	}
	if count := uncomputedFormulas(source); count > 0 {
		r.doc.Warn("Sheet %q has formulas that were saved without a value, whose cells are empty: %d.", name, count)
	}
	rows, err := r.readValues(name)
	if r.file.Fail(err); err == nil {
		r.file.Fail(annotate(ctx, rows, source[dataEnd:], r.file.Relations(part, r.base).Links))
	}
	return rows
}

func (r *reader) readValues(sheet string) ([]grid.Row, error) {
	source, err := r.book.Rows(sheet)
	if err != nil {
		return nil, r.file.Broken("a sheet cannot be read").WithCause(err)
	}
	defer source.Close()
	var rows []grid.Row
	for index := 0; source.Next() && r.file.Err() == nil; index++ {
		values, err := source.Columns()
		if err != nil {
			return nil, r.file.Broken("a row cannot be read").WithCause(err)
		}
		row := grid.Row{Index: index}
		for column, text := range values {
			row.Add(column, text)
			r.text += len(text)
		}
		if len(row.Cells) > 0 {
			rows = append(rows, row)
		}
		if r.cells += len(row.Cells); r.cells > grid.MaxCells {
			return nil, grid.TooManyCells()
		}
		if r.text > tree.MaxText {
			return nil, tree.TooMuchText()
		}
		if r.positions += len(values) + 1; r.positions > maxPositions {
			return nil, fault.New(fault.ContentTooComplex, "the workbook's values are spread over more than %d cells", maxPositions)
		}
	}
	if err := source.Error(); err != nil {
		return nil, r.file.Broken("a sheet cannot be read").WithCause(err)
	}
	return rows, nil
}

// uncomputedFormulas counts formulas without a stored result, as libraries write them. An empty
// result in a cell of type str is a real one.
func uncomputedFormulas(source string) (count int) {
	for {
		before, rest, found := strings.Cut(source, "</f>")
		if !found {
			return count
		}
		source = rest
		hasValue := strings.HasPrefix(strings.TrimSpace(rest), "<v>") && !strings.HasPrefix(rest, "<v></v>")
		if !hasValue && !strings.Contains(before[max(strings.LastIndex(before, "<c "), 0):], `t="str"`) {
			count++
		}
	}
}
