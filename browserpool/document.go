package browserpool

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"
)

// document is a response for the main frame. It no longer changes once it is the current one.
type document struct {
	request  proto.NetworkRequestID
	loader   proto.NetworkLoaderID
	url      string
	status   int
	header   http.Header
	mimeType string
	// failure is Chromium's error code.
	failure string
	// empty marks a response with no body, for which Chromium shows nothing or a page of its own.
	empty    bool
	download bool
}

func (d *document) result() *Result { return &Result{URL: d.url, Status: d.status, Header: d.header} }

func (d *document) forbidsScripts() bool {
	for directive := range strings.SplitSeq(strings.Join(d.header.Values("Content-Security-Policy"), ";"), ";") {
		if words := strings.Fields(directive); len(words) > 0 && words[0] == "sandbox" && !slices.Contains(words, "allow-scripts") {
			return true
		}
	}
	return false
}

// failNext ends a navigation that brought no page.
func (t *traffic) failNext(errorText string) {
	doc := t.next
	t.next = nil
	switch code := strings.TrimPrefix(errorText, "net::"); {
	case code == "ERR_ABORTED" && doc.status != 0 && doc.status != http.StatusNoContent && doc.status != http.StatusResetContent:
		doc.download, t.refused = true, doc
	case doc.status != 0 && (code == "ERR_ABORTED" || code == "ERR_HTTP_RESPONSE_CODE_FAILURE" || code == "ERR_INVALID_AUTH_CREDENTIALS"):
		doc.empty = true
	default:
		doc.failure = code
	}
	// An aborted navigation leaves the page as it was.
	if t.current == nil || errorText != "net::ERR_ABORTED" {
		t.current = doc
	}
}

// failFirst covers a first navigation whose failure no event has reported yet.
func (t *traffic) failFirst(url, errorText string) {
	if t.current == nil {
		t.next = cmp.Or(t.next, &document{url: url})
		t.failNext(errorText)
	}
}

// commit notes that the main frame shows a new document.
func (t *traffic) commit(loader proto.NetworkLoaderID, url, unreachableURL string) {
	t.activity++
	t.drop(func(q *request) bool { return q.loader != loader })
	switch {
	case unreachableURL != "":
		if t.current == nil || t.current.loader != loader {
			t.next = cmp.Or(t.next, &document{url: unreachableURL, loader: loader})
			t.failNext("ERR_FAILED")
		}
	case t.next != nil && t.next.loader == loader:
		t.current, t.next, t.refused = t.next, nil, nil
	case t.current != nil && !strings.HasPrefix(url, "http"):
		t.current = &document{url: url, failure: "ERR_DISALLOWED_URL_SCHEME"}
	}
}

func (r *render) document() *document {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.traffic.current
}

func (r *render) refusedDownload() *DownloadError {
	r.mu.Lock()
	defer r.mu.Unlock()
	if doc := r.traffic.refused; doc != nil {
		return &DownloadError{URL: doc.url, ContentType: doc.mimeType}
	}
	return nil
}

// documentError says why the main frame holds nothing to capture.
func (r *render) documentError() error {
	doc := r.document()
	isHTML := doc.mimeType == "text/html" || doc.mimeType == "application/xhtml+xml"
	switch {
	case doc.failure != "":
		cause := r.tab.gate.Failure(addressOf(doc.url))
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](cause)
		return &NavigationError{URL: doc.url, Code: doc.failure, Err: cause, Certificate: untrusted || strings.HasPrefix(doc.failure, "ERR_CERT_")}
	case doc.empty:
		return nil
	// Text and images are shown in a wrapper, which is of use only to look at or act on.
	case doc.download || doc.mimeType == "application/pdf" || !isHTML && !r.plan.needsWindow():
		return &DownloadError{URL: doc.url, ContentType: doc.mimeType}
	}
	return nil
}
