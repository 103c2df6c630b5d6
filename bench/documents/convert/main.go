// Command convert prints a document as markdown, to look at what the readers make of a file.
//
//	go run ./bench/documents/convert [-pages N] [-type MEDIA_TYPE] FILE
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"forage/core/document"
	"forage/core/markdown"
)

func main() {
	var options document.Options
	flag.IntVar(&options.MaxPages, "pages", 0, "pages of a PDF to read; 0 is all")
	flag.StringVar(&options.ContentType, "type", "", "the content type that a server would send")
	flag.Parse()
	if err := convert(flag.Arg(0), options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if cause := errors.Unwrap(err); cause != nil {
			fmt.Fprintln(os.Stderr, "cause:", cause)
		}
		os.Exit(1)
	}
}

func convert(name string, options document.Options) error {
	body, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	format, ok := document.Detect(body, options.ContentType, name)
	if !ok {
		return errors.New("not a document")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	converter := document.NewConverter(filepath.Join(cache, "forage-test", "pdf"))
	defer converter.Close()
	doc, err := converter.Convert(context.Background(), format, body, options)
	if err != nil {
		return err
	}
	for _, warning := range doc.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
	result, err := markdown.Render(doc.Root, markdown.Options{})
	if err != nil {
		return err
	}
	_, err = fmt.Println(result.Content)
	return err
}
