package browserpool

import (
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// networkEvent has what we read of the events of the Network domain.
type networkEvent struct {
	RequestID proto.NetworkRequestID
	LoaderID  proto.NetworkLoaderID
	FrameID   proto.PageFrameID
	Type      string
	ErrorText string
	Request   struct{ URL string }
	Response  struct {
		URL, MimeType string
		Status        int
		Headers       map[string]string
	}
}

// request is a load in flight that may yet bring content.
type request struct {
	url    string
	frame  proto.PageFrameID
	loader proto.NetworkLoaderID
	// heard is when it began or last brought data.
	heard time.Time
	// blocking marks scripts and style sheets, which can hold up the parser.
	blocking bool
	// grace, if set, is how long to wait for something that has no end: a socket, a stream or a worker.
	grace time.Duration
}

const (
	streamGrace = time.Second
	workerGrace = 250 * time.Millisecond
)

// traffic follows the page's requests and its main document.
type traffic struct {
	requests map[proto.NetworkRequestID]*request
	// activity grows whenever a request begins or ends, or a document arrives.
	activity int
	// current is the document on display, and next the one on its way.
	current, next *document
	// refused is the last navigation that turned out to be a download.
	refused *document
}

func (t *traffic) observe(method string, event networkEvent, inMainFrame, pixels bool) {
	id, next := event.RequestID, t.next
	if next != nil && next.request != id {
		next = nil
	}
	switch method {
	case "Network.requestWillBeSent":
		if inMainFrame && event.Type == "Document" {
			t.next = &document{request: id, loader: event.LoaderID, url: event.Request.URL}
		}
		t.begin(event, pixels)
	case "Network.webSocketCreated":
		t.add(id, &request{grace: streamGrace})
	case "Network.responseReceived":
		if next != nil {
			next.url, next.status, next.mimeType = event.Response.URL, event.Response.Status, event.Response.MimeType
			next.header = toHeader(event.Response.Headers)
		}
		// Scripts seldom read these bodies, and then Chromium reports no end.
		if status := event.Response.Status; event.Type == "Fetch" && (status == http.StatusNoContent || status >= 400) {
			t.end(id)
		}
	case "Network.dataReceived":
		if q := t.requests[id]; q != nil {
			q.heard = time.Now()
		}
	case "Network.loadingFailed":
		if next != nil {
			t.failNext(event.ErrorText)
		}
		t.end(id)
	default:
		t.end(id)
	}
}

func (t *traffic) begin(event networkEvent, pixels bool) {
	q := &request{url: event.Request.URL, frame: event.FrameID, loader: event.LoaderID}
	switch event.Type {
	case "Script", "Stylesheet":
		q.blocking = true
	case "EventSource":
		q.grace = streamGrace
	case "Image", "Font":
		if !pixels {
			return
		}
	case "Document", "XHR", "Fetch":
	default:
		return
	}
	if strings.HasPrefix(q.url, "http") {
		t.add(event.RequestID, q)
	}
}

// workerStarted takes the place of the request for the worker's script, which has the worker's id.
func (t *traffic) workerStarted(id proto.TargetTargetID) {
	t.end(proto.NetworkRequestID(id))
	t.add("worker "+proto.NetworkRequestID(id), &request{grace: workerGrace})
}

func (t *traffic) add(id proto.NetworkRequestID, q *request) {
	q.heard, t.requests[id] = time.Now(), q
	t.activity++
}

func (t *traffic) end(id proto.NetworkRequestID) {
	if t.requests[id] != nil {
		delete(t.requests, id)
		t.activity++
	}
}

func (t *traffic) drop(match func(*request) bool) {
	maps.DeleteFunc(t.requests, func(_ proto.NetworkRequestID, q *request) bool { return match(q) })
}

// wait returns how much longer the requests in flight deserve, and those that have used up their patience.
func (t *traffic) wait(patience time.Duration) (longest time.Duration, stalled []request) {
	for _, q := range t.requests {
		silence := time.Since(q.heard)
		switch {
		case q.grace > 0:
			longest = max(longest, q.grace-silence)
		case silence < patience:
			longest = max(longest, patience-silence)
		default:
			stalled = append(stalled, *q)
		}
	}
	if t.next != nil {
		longest = max(longest, patience)
	}
	return longest, stalled
}

func toHeader(fields map[string]string) http.Header {
	header := http.Header{}
	for name, joined := range fields {
		for value := range strings.SplitSeq(joined, "\n") {
			header.Add(name, value)
		}
	}
	return header
}
