// Command dump serves the trainer: it labels the corpora and computes features with the code that
// the server runs. It reads one JSON request a line and answers each with named arrays.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"forage/core/extract/model"
)

type request struct {
	// Want is "tokens" or "rows".
	Want string `json:"want"`
	// Model is the file of a model, whose linear part the rows build on.
	Model string `json:"model"`
	Pages []int  `json:"pages"`
}

func main() {
	if err := serve(os.Stdin, bufio.NewWriter(os.Stdout)); err != nil {
		fmt.Fprintln(os.Stderr, "dump:", err)
		os.Exit(1)
	}
}

func serve(in io.Reader, out *bufio.Writer) error {
	samples, err := loadSamples()
	if err != nil {
		return err
	}
	if err := json.NewEncoder(out).Encode(map[string]any{"width": model.Width, "types": model.PageTypes, "pages": samples}); err != nil {
		return err
	}
	for requests := json.NewDecoder(in); ; {
		if err := out.Flush(); err != nil {
			return err
		}
		var r request
		if err := requests.Decode(&r); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		answer, err := r.answer(samples)
		if err != nil {
			return err
		}
		if err := answer.write(out); err != nil {
			return err
		}
	}
}

func (r request) answer(samples []*sample) (arrays, error) {
	file, err := os.ReadFile(r.Model)
	if err != nil {
		return nil, err
	}
	learned, err := model.Parse(file)
	if err != nil {
		return nil, err
	}
	answer := arrays{}
	var scorer model.Scorer
	for _, number := range r.Pages {
		s := samples[number]
		scorer.Score(learned, &s.page, s.meta)
		if r.Want == "tokens" {
			answer.addTokens(s, &scorer)
		} else {
			answer.addRows(s, &scorer)
		}
	}
	return answer, nil
}
