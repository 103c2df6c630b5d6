//go:build linux

package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/core/extract"
	"forage/core/page"
	"forage/core/textenc"
)

//go:embed rs_trafilatura_peer.py
var peerScript string

// rsTrafilatura returns the peer's text for each page, and the time spent inside its extractor. It is given
// each page's real URL, which its classifier uses and forage never sees.
func (b *bench) rsTrafilatura(pages []corpus.Page, asMarkdown bool) (texts []string, seconds float64, err error) {
	var input bytes.Buffer
	for _, one := range pages {
		if err := json.NewEncoder(&input).Encode([]string{one.URL, string(textenc.Decode(one.HTML, ""))}); err != nil {
			return nil, 0, err
		}
	}
	command := exec.Command(b.python, "-c", peerScript, strconv.FormatBool(asMarkdown))
	command.Stdin, command.Stderr = &input, os.Stderr
	output, err := command.Output()
	var result struct {
		Texts   []string
		Seconds float64
	}
	if err == nil {
		err = json.Unmarshal(output, &result)
	}
	return result.Texts, result.Seconds, err
}

// extraction times bytes to markdown and metadata on one core, with no server and no cache.
func extraction(b *bench) error {
	if b.python == "" {
		return errors.New("extraction needs -python")
	}
	pages, err := corpus.Load("pages")
	if err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	reader, address := &page.Reader{Select: extract.Main}, &url.URL{Scheme: "http", Host: "localhost", Path: "/"}
	var ours, theirs []float64
	for range b.rounds {
		started := time.Now()
		for _, one := range pages {
			opened, err := reader.Open(context.Background(), page.Source{URL: address, ContentType: "text/html", Body: one.HTML})
			if err == nil {
				_, err = opened.Render(page.View{})
			}
			if err != nil {
				return fmt.Errorf("page %s: %w", one.ID, err)
			}
		}
		ours = append(ours, time.Since(started).Seconds())
		_, seconds, err := b.rsTrafilatura(pages, true)
		if err != nil {
			return err
		}
		theirs = append(theirs, seconds)
	}
	perPage := 1000 / float64(len(pages))
	fmt.Printf("ms/page: forage %.2f, rs-trafilatura %.2f; forage is %.1f times as fast\n",
		score.Median(ours)*perPage, score.Median(theirs)*perPage, score.Median(theirs)/score.Median(ours))
	return nil
}
