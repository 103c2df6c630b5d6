// Package apps serves a React and a Vue shop whose HTML is an empty shell.
// Build them first with `npm ci && npm run build` in this folder.
package apps

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Frameworks are the first path segment of the pages: /react/ID and /vue/ID.
var Frameworks = []string{"react", "vue"}

const (
	products = 40
	apiDelay = 20 * time.Millisecond

	shell = `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shop</title>` +
		`<script defer src="/assets/%s.js"></script></head>` +
		`<body><noscript>You need to enable JavaScript to run this app.</noscript><div id="app"></div></body></html>`
	picture = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>`
)

// Content returns texts that the finished page ID shows. The last arrives last.
func Content(id string) []string {
	texts := []string{"Catalogue " + id}
	for i := range products {
		texts = append(texts, description(id, i))
	}
	return append(texts, review(id))
}

func description(id string, i int) string {
	return fmt.Sprintf("Lamp %d of catalogue %s has a brass stem, a linen shade and a cord long enough to reach across a room.", i, id)
}

func review(id string) string {
	return "A reader of catalogue " + id + " wrote that the lamps arrived early and have worked every evening since."
}

// Handler serves the apps, or says how to build them.
func Handler() (http.Handler, error) {
	_, source, _, _ := runtime.Caller(0)
	mux := http.NewServeMux()
	for _, framework := range Frameworks {
		bundle, err := os.ReadFile(filepath.Join(filepath.Dir(source), "dist", framework+".js"))
		if err != nil {
			return nil, fmt.Errorf("run `npm ci && npm run build` in bench/browser/apps: %w", err)
		}
		mux.Handle("GET /assets/"+framework+".js", asset("text/javascript", bundle))
		mux.Handle("GET /"+framework+"/{id}", asset("text/html; charset=utf-8", fmt.Appendf(nil, shell, framework)))
	}
	mux.Handle("GET /images/", asset("image/svg+xml", []byte(picture)))
	mux.Handle("GET /api/review/{id}", api(func(id string) any { return review(id) }))
	mux.Handle("GET /api/catalogue/{id}", api(func(id string) any {
		list := make([]map[string]string, products)
		for i := range list {
			list[i] = map[string]string{"name": fmt.Sprint("Lamp ", i), "description": description(id, i), "price": fmt.Sprintf("$%d", 20+i)}
		}
		return map[string]any{"title": "Catalogue " + id, "products": list}
	}))
	return mux, nil
}

func asset(contentType string, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Cache-Control", "max-age=3600")
		_, _ = w.Write(body)
	}
}

func api(answer func(id string) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(apiDelay)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer(r.PathValue("id")))
	}
}
