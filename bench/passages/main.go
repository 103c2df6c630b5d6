// Command passages measures highlights through /v1/fetch on the built binary, and the speed of ranking.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"forage/bench/passages/questions"
	"forage/e2e/harness"
)

func main() {
	modelsDir := flag.String("models", "", "a folder with the models; without it, ranking is by words alone")
	languages := flag.String("languages", "en,de,ru,zh,es", "the sets of questions")
	speed := flag.Bool("speed", false, "time ranking instead of scoring it")
	flag.Parse()
	var err error
	if *speed {
		err = timeRanking(*modelsDir)
	} else {
		err = score(strings.Split(*languages, ","), *modelsDir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func score(languages []string, modelsDir string) (err error) {
	dir, err := os.MkdirTemp("", "forage-passages")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "forage")
	if err := harness.Build("forage", binary); err != nil {
		return err
	}
	server, err := harness.Serve(binary, dir, "FORAGE_ALLOW_TARGETS=127.0.0.1", "FORAGE_MODELS_DIR="+modelsDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	fmt.Println("language  questions  answered  (even articles, odd articles)")
	for _, language := range languages {
		articles, err := questions.Load(language)
		if err != nil {
			return err
		}
		var halves [2]questions.Tally
		for i, article := range articles {
			site := httptest.NewServer(article)
			err := halves[i%2].Ask(server.URL, site.URL+"/"+language+"/"+article.Title, article)
			if site.Close(); err != nil {
				return err
			}
		}
		all := questions.Tally{Asked: halves[0].Asked + halves[1].Asked, Answered: halves[0].Answered + halves[1].Answered}
		fmt.Printf("%-8s  %9d  %7.1f%%  (%.1f%%, %.1f%%)\n", language, all.Asked, all.Percent(), halves[0].Percent(), halves[1].Percent())
	}
	return nil
}
