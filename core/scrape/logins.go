package scrape

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"time"

	"forage/browserpool"
	"forage/core/fault"
	"forage/core/textenc"
)

// Logins says where use_auth finds the user's sessions. Either may be empty.
type Logins struct {
	// File is a Playwright storage state. It is read for each request, so it can be replaced at any time.
	File string
	// Browser is the DevTools address of a browser that the user is logged in to.
	Browser string
}

// Load reads the sessions from both places.
func (l Logins) Load(ctx context.Context) (state browserpool.StorageState, err error) {
	if l.File == "" && l.Browser == "" {
		return state, fault.New(fault.InvalidInput, "use_auth needs a stored login, and none is set up").
			WithHint("Set FORAGE_AUTH_STATE_FILE or FORAGE_AUTH_BROWSER_URL; `forage auth discover` looks for a browser.")
	}
	if l.File != "" {
		if state, err = readStorageState(l.File); err != nil {
			return state, fault.New(fault.InvalidInput, "the stored login cannot be read: %v", err).WithHint("Check FORAGE_AUTH_STATE_FILE.")
		}
	}
	if l.Browser != "" {
		cookies, err := browserpool.AttachedCookies(ctx, l.Browser)
		if err != nil {
			return state, fault.New(fault.BrowserUnavailable, "the browser that holds the login does not answer").
				WithHint("Start it with --remote-debugging-port, and check FORAGE_AUTH_BROWSER_URL.").WithCause(err)
		}
		state.Cookies = append(state.Cookies, cookies...)
	}
	return state, nil
}

func readStorageState(path string) (state browserpool.StorageState, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return state, err
	}
	// The decoder's message could quote a cookie.
	if json.Unmarshal(textenc.Decode(data, ""), &state) != nil || (state.Cookies == nil && state.Origins == nil) {
		return state, fmt.Errorf(`%s is not a storage state: a JSON object with "cookies" and "origins"`, path)
	}
	return state, nil
}

func (s *Service) logIn(ctx context.Context, p *plan) (err error) {
	if p.login, err = s.Logins.Load(ctx); err != nil {
		return err
	}
	p.options.Cookies = httpCookies(p.login.Cookies)
	// A token in localStorage reaches the site only through the page's scripts.
	origin := p.target.Scheme + "://" + p.target.Host
	if p.Render == RenderAuto && slices.ContainsFunc(p.login.Origins, func(stored browserpool.OriginStorage) bool {
		return stored.Origin == origin && len(stored.LocalStorage) > 0
	}) {
		p.Render = RenderAlways
	}
	return nil
}

func httpCookies(cookies []browserpool.Cookie) (converted []*http.Cookie) {
	for _, cookie := range cookies {
		one := &http.Cookie{Name: cookie.Name, Value: cookie.Value, Domain: cookie.Domain, Path: cookie.Path, Secure: cookie.Secure}
		if cookie.Expires > 0 {
			one.Expires = time.Unix(int64(cookie.Expires), 0)
		}
		converted = append(converted, one)
	}
	return converted
}
