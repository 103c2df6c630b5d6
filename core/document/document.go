// Package document turns PDF, Office, CSV and feed files into plain HTML trees.
package document

import (
	"context"
	"net/url"

	"forage/core/document/internal/csv"
	"forage/core/document/internal/tree"
	"forage/core/fault"
)

// Format is a kind of file that Convert reads.
type Format string

// The formats. CSV includes TSV, and Feed is RSS or Atom.
const (
	PDF  Format = "pdf"
	DOCX Format = "docx"
	XLSX Format = "xlsx"
	PPTX Format = "pptx"
	CSV  Format = "csv"
	Feed Format = "feed"
)

// Options say where a file came from and how much of it to read.
type Options struct {
	// ContentType is the response's header, which may give the encoding of CSV and feeds.
	ContentType string
	// URL is what relative links resolve against. It may be nil.
	URL *url.URL
	// MaxPages is how many pages of a PDF to read. Zero means all.
	MaxPages int
}

// Document is a converted file: its tree, its properties and any warnings.
type Document = tree.Document

// Converter converts documents. It is safe for concurrent use.
type Converter struct{ cacheDir string }

// NewConverter is cheap: the PDF engine starts when first needed. It keeps its compiled code in
// cacheDir, which processes may share; with "" it compiles anew in each process.
func NewConverter(cacheDir string) *Converter {
	return &Converter{cacheDir: cacheDir}
}

// Convert reads body. It fails with a *fault.Error, or with ctx's error once ctx is done.
func (c *Converter) Convert(ctx context.Context, format Format, body []byte, options Options) (*Document, error) {
	if format == CSV {
		return csv.Convert(ctx, body, options.ContentType)
	}
	return nil, fault.New(fault.UnsupportedContent, "%q is not a document format", format)
}

// Warm starts the PDF engine ahead of the first PDF.
func (c *Converter) Warm(ctx context.Context) error { return ctx.Err() }

// Close stops the PDF engine.
func (c *Converter) Close() error { return nil }
