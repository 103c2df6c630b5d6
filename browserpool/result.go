package browserpool

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// Result is a rendered page.
type Result struct {
	// URL is where the page ended up, after redirects by status or by script.
	URL string
	// Status and Header are those of the last main document, as the server sent them.
	Status int
	Header http.Header
	// HTML is the page as displayed, always UTF-8 whatever Header says: shadow roots are flattened,
	// each frame's content follows its iframe element, and what styles hide has an inline display:none.
	HTML    string
	Cookies []Cookie
	// UserAgent is the agent that the site saw, to which it may have tied Cookies.
	UserAgent  string
	Screenshot *File
	// Actions has one entry for each action of the request.
	Actions []ActionResult
	// StillPending reports that Request.Pending held to the end. The actions were then not run.
	StillPending bool
	Warnings     []string

	// blank marks a page with next to no text.
	blank bool
}

// File is a screenshot or a PDF.
type File struct {
	ContentType string
	Data        []byte
}

// ActionResult is the outcome of one Action.
type ActionResult struct {
	Index int
	Type  ActionType
	// Err is set when an Optional action failed.
	Err error
	// File comes from ActionScreenshot and ActionPDF.
	File *File
	// URL and HTML come from ActionScrape.
	URL, HTML string
	// ValueType (JavaScript's typeof) and Value come from ActionScript.
	ValueType string
	Value     json.RawMessage
}

// Errors of Render, besides those of its context and the types below.
var (
	ErrNoBrowser = errors.New("no Chromium found: install it (apt install chromium), " +
		"set the path of the browser, or run `forage warmup`")
	ErrLaunch         = errors.New("the browser did not start")
	ErrQueueFull      = errors.New("too many pages are waiting for the browser")
	ErrClosed         = errors.New("the browser pool is closed")
	ErrInvalidRequest = errors.New("invalid browser request")
	ErrTooLarge       = errors.New("the rendered page is too large")
	ErrCrashed        = errors.New("the browser crashed while rendering the page")
	ErrUnresponsive   = errors.New("the page's scripts keep the browser from answering")
)

// NavigationError reports that the main document could not be loaded.
type NavigationError struct {
	URL string
	// Code is Chromium's name for the failure, such as ERR_CERT_AUTHORITY_INVALID.
	Code string
	// Certificate reports that SkipTLSVerify would get past the failure.
	Certificate bool
	// Err is the error of Request.Dial, if that was the cause.
	Err error
}

func (e *NavigationError) Error() string {
	if e.Err != nil {
		return "the browser could not load the page: " + e.Err.Error()
	}
	return "the browser could not load the page: " + e.Code
}

func (e *NavigationError) Unwrap() error { return e.Err }

// DownloadError reports that the main document is no web page, and is better fetched over HTTP.
type DownloadError struct {
	URL         string
	ContentType string
	// Cookies and UserAgent are those with which the browser got this far.
	Cookies   []Cookie
	UserAgent string
}

func (e *DownloadError) Error() string {
	return fmt.Sprintf("the address leads to a file (%s), not a web page", e.ContentType)
}

// ActionError reports the action that failed.
type ActionError struct {
	Index int
	Type  ActionType
	Err   error
}

func (e *ActionError) Error() string {
	return fmt.Sprintf("action %d (%s): %v", e.Index, e.Type, e.Err)
}

func (e *ActionError) Unwrap() error { return e.Err }
