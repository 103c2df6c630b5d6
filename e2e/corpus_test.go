package e2e

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"forage/bench/corpus"
)

func TestEveryRealPageIsRead(t *testing.T) {
	corpus.Require(t)
	pages, err := corpus.Load("pages")
	if err != nil {
		t.Fatal(err)
	}
	forage, web := start(t), newSite(t)
	var next, read atomic.Int64
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(pages)); i = next.Add(1) {
				page := pages[i-1]
				switch result := forage.fetch(web.page("/"+page.ID, string(page.HTML)), "render_js", "never"); {
				case result.status == http.StatusOK:
					read.Add(1)
				case result.get("error_reason") == "blocked_by_challenge" && len(page.MainContent) < 1500:
					t.Logf("page %s is a saved bot check", page.ID)
				default:
					t.Errorf("page %s: %d %s", page.ID, result.status, result.raw)
				}
			}
		})
	}
	workers.Wait()
	if 100*read.Load() < 99*int64(len(pages)) {
		t.Errorf("only %d of %d pages were read", read.Load(), len(pages))
	}
}
