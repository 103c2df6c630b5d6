// Command metadata scores forage's title, author and date against Trafilatura's on the same pages.
//
//	python bench/metadata/peer.py $EVAL_DATA_DIR/corpus/pages > peer.jsonl
//	go run ./bench/metadata -peer peer.jsonl
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"net/url"
	"os"
	"strings"
	"time"

	"forage/bench/corpus"
	"forage/core/dom"
	"forage/core/metadata"
	"forage/core/textenc"
)

// answer is what an extractor, or the truth, says of one page.
type answer struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Author string `json:"author"`
	Date   string `json:"date"`
}

func main() {
	peerFile := flag.String("peer", "", "the output of peer.py")
	half := flag.String("half", "", `"tuning" or "held-out" scores half of the domains`)
	misses := flag.String("misses", "", `fields whose wrong answers to list, from "title,author,date"`)
	flag.Parse()
	if err := run(*peerFile, *half, *misses); err != nil {
		log.Fatal(err)
	}
}

func run(peerFile, half, misses string) error {
	peer, err := readAnswers(peerFile)
	if err != nil {
		return err
	}
	pages, err := corpus.Load("pages")
	if err != nil {
		return err
	}
	var ours, theirs scores
	var parsing, reading time.Duration
	for _, page := range pages {
		if half != "" && half != halfOf(page.URL) {
			continue
		}
		text := textenc.Decode(page.HTML, "text/html")
		start := time.Now()
		root, err := dom.Parse(text)
		if err != nil {
			return fmt.Errorf("page %s: %w", page.ID, err)
		}
		parsed := time.Now()
		found := metadata.Read(root, nil)
		parsing, reading = parsing+parsed.Sub(start), reading+time.Since(parsed)

		truth := answer{page.ID, page.Title, page.Author, page.PublishDate}
		got := answer{page.ID, found.Title, found.Author, found.Date()}
		ours.add(truth, got)
		theirs.add(truth, peer[page.ID])
		for _, f := range fields {
			if strings.Contains(misses, f.name) && f.normal(truth) != f.normal(got) {
				fmt.Printf("%s %s %s: want %q, got %q\n", page.ID, page.Type, f.name, f.value(truth), f.value(got))
			}
		}
	}
	printScores(ours, theirs)
	count := time.Duration(ours[0].pages)
	fmt.Printf("\n%d pages; Read takes %v a page, %.2f of the time to parse it\n", count, reading/count, float64(reading)/float64(parsing))
	return nil
}

func halfOf(address string) string {
	parsed, err := url.Parse(address)
	if err == nil && crc32.ChecksumIEEE([]byte(strings.TrimPrefix(parsed.Hostname(), "www.")))%2 == 0 {
		return "tuning"
	}
	return "held-out"
}

func readAnswers(path string) (map[string]answer, error) {
	lines, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("-peer must name the output of peer.py: %w", err)
	}
	answers := map[string]answer{}
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var a answer
		if err := decoder.Decode(&a); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		answers[a.ID] = a
	}
	return answers, nil
}
