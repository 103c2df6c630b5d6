//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"forage/bench/corpus"
	"forage/bench/score"
	"forage/e2e/harness"
)

// shapes are pages that grow in one way each: an opening, and a part to repeat with a counter.
var shapes = [][3]string{
	{"prose", "<article><h1>Title</h1>", "<h2>Part %d</h2><p>The ferry leaves at <b>noon</b>, and <a href=/p%[1]d>the timetable</a> says that it returns by dusk, weather allowing.</p>"},
	{"table", "<table><tr><th>n<th>name<th>price", "<tr><td>%d</td><td>Brass lamp with a linen shade</td><td>12.50</td></tr>"},
	{"nesting", "<main>", strings.Repeat("<div><ul><li>", 100) + "Item %d, deep down." + strings.Repeat("</li></ul></div>", 100)},
	{"attribute", `<p>Text<p class="`, "name%d "},
}

// scale compares a 20 MB page with a 2 MB one, each in a fresh server.
func scale(b *bench) error {
	fmt.Printf("%-10s %8s %8s %6s %8s %8s %6s\n", "", "2 MB ms", "20 MB ms", "ratio", "peak MB", "peak MB", "ratio")
	for _, shape := range shapes {
		var times, peaks [2][]float64
		for size, megabytes := range []int{2, 20} {
			markup := bytes.NewBufferString(shape[1])
			for i := 0; markup.Len() < megabytes<<20; i++ {
				fmt.Fprintf(markup, shape[2], i)
			}
			markup.WriteString(`">`)
			for range b.rounds {
				took, peak, err := b.scrapeOnce(markup.Bytes())
				if err != nil {
					return fmt.Errorf("%s: %w", shape[0], err)
				}
				times[size], peaks[size] = append(times[size], took), append(peaks[size], peak)
			}
		}
		fmt.Printf("%-10s %8.0f %8.0f %6.1f %8.0f %8.0f %6.1f\n", shape[0], score.Median(times[0]), score.Median(times[1]), score.Median(times[1])/score.Median(times[0]),
			score.Median(peaks[0]), score.Median(peaks[1]), score.Median(peaks[1])/score.Median(peaks[0]))
	}
	return nil
}

func (b *bench) scrapeOnce(markup []byte) (milliseconds, peakMegabytes float64, err error) {
	web := newSite([]corpus.Page{{HTML: markup}, {HTML: []byte(strings.Repeat("<p>A page to load the model and the tokenizer with.", 3000))}})
	defer web.Close()
	server, err := b.serve()
	if err != nil {
		return 0, 0, err
	}
	defer server.Stop() //nolint:errcheck // the figures are in by then
	var started time.Time
	for _, index := range []int{1, 0} {
		started = time.Now()
		if status, err := harness.Post(server.URL+"/v1/fetch", object{"url": web.url(index)}, nil); status != http.StatusOK {
			return 0, 0, fmt.Errorf("status %d: %w", status, err)
		}
	}
	milliseconds = since(started)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.Process.Pid))
	if err != nil {
		return 0, 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	return milliseconds, kilobytes / 1024, err
}

func since(started time.Time) float64 { return time.Since(started).Seconds() * 1000 }
