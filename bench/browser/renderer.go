package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"forage/browserpool"
	"forage/e2e/harness"
)

// renderer returns the text of a page. An error that is not errNoAnswer was the service's answer.
type renderer func(ctx context.Context, url string, timeout time.Duration) (string, error)

var errNoAnswer = errors.New("no answer")

func serverRenderer(server string) renderer {
	return func(ctx context.Context, url string, timeout time.Duration) (string, error) {
		body, _ := json.Marshal(map[string]any{"url": url, "render_js": "always", "include_replies": true, "timeout_ms": timeout.Milliseconds()})
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, server+"/v1/fetch", bytes.NewReader(body))
		if err != nil {
			return "", err
		}
		req.Header.Set("Content-Type", "application/json")
		if token := os.Getenv("FORAGE_API_TOKEN"); token != "" {
			req.Header.Set("Authorization", "Bearer "+token)
		}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return "", errors.Join(errNoAnswer, err)
		}
		defer resp.Body.Close()
		if body, err = io.ReadAll(resp.Body); err != nil {
			return "", errors.Join(errNoAnswer, err)
		}
		var page struct{ Markdown string }
		if json.Unmarshal(body, &page) != nil || resp.StatusCode != http.StatusOK || page.Markdown == "" {
			return "", fmt.Errorf("%s: %.300s", resp.Status, body)
		}
		return page.Markdown, nil
	}
}

// fetchBatch renders the pages in one request.
func fetchBatch(o options, urls []string) (texts []string, err error) {
	var reply struct{ Results []struct{ Markdown string } }
	request := map[string]any{"urls": urls, "render_js": "always", "include_replies": true, "batch_concurrency": o.concurrency}
	if status, err := harness.Post(o.server+"/v1/fetch", request, &reply); err != nil || status != http.StatusOK {
		return nil, errors.Join(err, fmt.Errorf("status %d", status))
	}
	for _, result := range reply.Results {
		texts = append(texts, result.Markdown)
	}
	return texts, nil
}

// poolRenderer gives HTML, and so leaves out the server's extraction.
func poolRenderer(chromium, site string) (render renderer, stop func()) {
	pool := browserpool.New(browserpool.Config{Path: chromium, IdleTimeout: 30 * time.Second})
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if address != site {
			return nil, fmt.Errorf("%s is not the test site", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return func(ctx context.Context, url string, timeout time.Duration) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		result, err := pool.Render(ctx, browserpool.Request{URL: url, Dial: dial, BlockTrackers: true})
		if err != nil {
			return "", err
		}
		return result.HTML, nil
	}, pool.Close
}
