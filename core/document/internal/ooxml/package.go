// Package ooxml opens the zip package that Word, Excel and PowerPoint files share.
package ooxml

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"net/url"
	"path"
	"strings"

	"forage/core/document/internal/tree"
	"forage/core/document/internal/xmltree"
	"forage/core/dom"
	"forage/core/fault"
	"forage/core/textenc"
)

// MaxUnzipped bounds the bytes that are unpacked from one file.
const MaxUnzipped = 256 << 20

// Package is an open file. It keeps its first failure, after which every part reads as empty, so
// readers check Err once, at the end.
type Package struct {
	ctx      context.Context
	kind     string
	files    map[string]*zip.File
	unzipped uint64
	err      error
}

// Open reads the directory of body. kind names the format in messages.
func Open(ctx context.Context, body []byte, kind string) *Package {
	p := &Package{ctx: ctx, kind: kind, files: map[string]*zip.File{}}
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		p.Fail(p.Broken("it is cut short or is no zip archive").WithCause(err))
		return p
	}
	for _, file := range archive.File {
		p.files[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	return p
}

// Err is the first failure, or the context's.
func (p *Package) Err() error {
	if p.err == nil {
		return p.ctx.Err()
	}
	return p.err
}

// Fail records err, unless there was a failure before or the context has ended.
func (p *Package) Fail(err error) {
	if p.Err() == nil {
		p.err = err
	}
}

// Broken is the error for a damaged file.
func (p *Package) Broken(why string) *fault.Error {
	return fault.New(fault.BrokenDocument, "the %s file is damaged: %s", p.kind, why)
}

// TooLarge is the refusal of a file past MaxUnzipped.
func (p *Package) TooLarge() error {
	return fault.New(fault.ContentTooComplex, "the %s file unpacks to more than %d MB", p.kind, MaxUnzipped>>20)
}

// Size is what the whole package unpacks to, counted as far as just past MaxUnzipped per part.
func (p *Package) Size() (size uint64) {
	for _, file := range p.files {
		size += min(file.UncompressedSize64, MaxUnzipped+1)
	}
	return size
}

// Names are those of the parts, in lower case.
func (p *Package) Names() iter.Seq[string] { return maps.Keys(p.files) }

// Has reports whether the part exists.
func (p *Package) Has(name string) bool { return p.files[strings.ToLower(name)] != nil }

// Read unpacks a part, which must exist, as UTF-8.
func (p *Package) Read(name string) string {
	file := p.files[strings.ToLower(name)]
	if file == nil {
		p.Fail(p.Broken("a part is missing"))
	} else if p.unzipped += min(file.UncompressedSize64, MaxUnzipped+1); p.unzipped > MaxUnzipped {
		p.Fail(p.TooLarge())
	}
	if p.Err() != nil {
		return ""
	}
	// archive/zip fails on a part that is longer than it claims to be.
	var text strings.Builder
	text.Grow(int(file.UncompressedSize64))
	reader, err := file.Open()
	if err == nil {
		defer reader.Close()
		_, err = io.Copy(&text, reader)
	}
	if err != nil {
		p.Fail(p.Broken("a part does not unpack").WithCause(err))
		return ""
	}
	if source := text.String(); strings.HasPrefix(source, "\xFF\xFE") || strings.HasPrefix(source, "\xFE\xFF") {
		return string(textenc.Decode([]byte(source), ""))
	}
	return strings.ToValidUTF8(text.String(), "\uFFFD")
}

// Root is the root element of a part, which must exist.
func (p *Package) Root(name string) *xmltree.Node {
	top, complete, err := xmltree.Parse(p.ctx, p.Read(name))
	if err != nil {
		p.Fail(err)
	} else if !complete {
		p.Fail(p.Broken("its XML is cut short"))
	}
	return top.First()
}

// OptionalRoot is Root, or nil if there is no such part.
func (p *Package) OptionalRoot(name string) *xmltree.Node {
	if !p.Has(name) {
		return nil
	}
	return p.Root(name)
}

// Relations are what a part refers to.
type Relations struct {
	// Parts and Links go from an id to the name of a part, or to an address.
	Parts, Links map[string]string
	// ByType goes from the last word of a type, in lower case, to the name of a part.
	ByType map[string]string
}

// Relations reads what the part refers to; with "", what the package does. Links resolve against base.
func (p *Package) Relations(part string, base *url.URL) Relations {
	folder, name := path.Split(part)
	relations := Relations{map[string]string{}, map[string]string{}, map[string]string{}}
	for relation := range p.OptionalRoot(folder + "_rels/" + name + ".rels").Children() {
		id, target := relation.Attr("id"), relation.Attr("target")
		if strings.EqualFold(relation.Attr("targetmode"), "external") {
			relations.Links[id] = tree.Target(base, target)
			continue
		}
		target = strings.ReplaceAll(target, `\`, "/")
		if !strings.HasPrefix(target, "/") {
			target = "/" + folder + target
		}
		target = path.Clean(target)[1:]
		if unescaped, err := url.PathUnescape(target); err == nil && !p.Has(target) {
			target = unescaped
		}
		relations.Parts[id] = target
		relations.ByType[strings.ToLower(path.Base(relation.Attr("type")))] = target
	}
	return relations
}

// Main fills in doc's properties and names the main part, which is at usual unless the package says otherwise.
func (p *Package) Main(doc *tree.Document, usual string) string {
	parts := p.Relations("", nil).ByType
	core := p.OptionalRoot(parts["core-properties"])
	property := func(name string) string { return dom.FoldSpace(core.Child(name).Text()) }
	doc.Title, doc.Author, doc.Language = property("title"), property("creator"), property("language")
	doc.Created, doc.Modified = tree.Date(property("created")), tree.Date(property("modified"))
	if doc.Description = property("description"); doc.Description == "" {
		doc.Description = property("subject")
	}
	if main := parts["officedocument"]; p.Has(main) {
		return main
	}
	return usual
}

// Alternative picks one branch of an AlternateContent element, whose branches repeat each other.
func Alternative(n *xmltree.Node) *xmltree.Node {
	for branch := range n.Children() {
		if branch.Find("t") != nil {
			return branch
		}
	}
	return n.First()
}

// IsOn reads a boolean attribute's value.
func IsOn(value string) bool { return value == "1" || value == "true" || value == "on" }
