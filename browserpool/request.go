package browserpool

import (
	"context"
	"net"
	"net/http"
	"time"
)

// DialFunc opens a connection to an unresolved "host:port".
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// Request is one page to render.
type Request struct {
	// URL must be http or https.
	URL string
	// Dial makes every connection of the page, its frames and its workers. It is required.
	Dial DialFunc
	// Headers go to the origin of URL only. User-Agent and Accept-Language also fill in the Identity.
	Headers http.Header
	// Storage is a stored login. Each cookie and each localStorage item reaches only its own site.
	Storage  StorageState
	Identity Identity
	// Viewport defaults to the screen of the Identity.
	Viewport      Viewport
	SkipTLSVerify bool
	BlockTrackers bool
	// WaitFor is the least time between the arrival of the document and the actions or the capture.
	WaitFor time.Duration
	Actions []Action
	// Screenshot, if set, is taken after the actions.
	Screenshot *Screenshot
	// MaxBytes caps the captured HTML. Zero means 32 MiB.
	MaxBytes int
	// Pending says that a settled page is not the content yet, such as a challenge that may clear.
	// It sees URL, Status, Header and HTML, and is asked again whenever the page changes,
	// for at most PendingTimeout (zero means 10 s).
	Pending        func(*Result) bool
	PendingTimeout time.Duration
	// Batch, if set, lets pages with the same value use a context one after another. They must have one
	// caller and, within an origin, differ only in URL, Dial and Pending.
	Batch string
}

// Identity is what the browser claims to be, alike in headers, client hints and navigator.
type Identity struct {
	// OS is windows (the default), macos, linux or android.
	OS string
	// Mobile asks for a phone, which implies android.
	Mobile bool
	// Languages are BCP 47 tags, best first. The default is en-US, en.
	Languages []string
	// UserAgent replaces the agent string. The platform and client hints then follow it.
	UserAgent string
}

// Viewport is a size in CSS pixels.
type Viewport struct{ Width, Height int }

// Screenshot describes a picture of the page.
type Screenshot struct {
	FullPage bool
	// Quality from 1 to 100 gives a JPEG; zero gives a PNG.
	Quality int
	// Viewport, if set, resizes the page for this picture.
	Viewport Viewport
}

// PDF describes a print of the page.
type PDF struct {
	// Format is A0 to A6, Letter (the default), Legal, Tabloid or Ledger.
	Format    string
	Landscape bool
	// Scale is from 0.1 to 2. Zero means 1.
	Scale float64
}

// ActionType names what an Action does.
type ActionType string

// The actions, with the fields of Action that each reads.
const (
	ActionClick      ActionType = "click"      // Selector, All, Duration (how long to wait for the element)
	ActionWrite      ActionType = "type"       // Text, into Selector or else the focused element
	ActionPress      ActionType = "press"      // Key, such as "Enter" or "Control+a"
	ActionWait       ActionType = "wait"       // Duration
	ActionWaitFor    ActionType = "wait_for"   // Selector, Duration (the timeout; zero means 5 s)
	ActionScroll     ActionType = "scroll"     // Direction, Amount, Selector (default: the page)
	ActionScreenshot ActionType = "screenshot" // Screenshot
	ActionScrape     ActionType = "scrape"
	ActionScript     ActionType = "javascript" // Script
	ActionPDF        ActionType = "pdf"        // PDF
)

// Action is one step on a settled page.
type Action struct {
	Type     ActionType
	Selector string
	// All clicks every match, and accepts none.
	All      bool
	Text     string
	Key      string
	Duration time.Duration
	// Direction is down (the default), up, left or right.
	Direction string
	// Amount is in pixels. Zero means one viewport.
	Amount int
	// Script is an expression, or a function body with a return statement. It may await.
	Script     string
	Screenshot Screenshot
	PDF        PDF
	// Optional records a failure in the ActionResult and goes on, instead of failing the render.
	Optional bool
}

// StorageState is a login in the JSON shape of Playwright's storage state.
type StorageState struct {
	Cookies []Cookie        `json:"cookies"`
	Origins []OriginStorage `json:"origins"`
}

// Cookie is a browser cookie. A Domain with a leading dot covers subdomains; one without is a single host.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix seconds; zero or less marks a session cookie.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
}

// OriginStorage is the localStorage of one origin.
type OriginStorage struct {
	Origin       string        `json:"origin"`
	LocalStorage []StorageItem `json:"localStorage"`
}

// StorageItem is one entry of localStorage.
type StorageItem struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
