package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"forage/core/dom"
	"forage/core/fault"
	"forage/core/guard"
)

// Visit is the way from the URL that a caller named to the page, through every kind of redirect.
// Only Dial is safe for concurrent use.
type Visit struct {
	// Trail lists every place that answered, in order.
	Trail []guard.Hop
	// Unverified is the host whose certificate was bad, if the visit went on regardless.
	Unverified string

	client    *Client
	options   Options
	path      path
	start     *url.URL
	scope     guard.Scope
	jar       http.CookieJar
	redirects int
}

// Validators make a request for URL conditional.
type Validators struct {
	URL, ETag, LastModified string
}

// Get fetches the start URL and follows its redirects.
func (v *Visit) Get(ctx context.Context, known Validators) (*Response, error) {
	return v.get(ctx, v.start, known)
}

// Follow goes on to a reference that the page at from redirects to in its own markup.
func (v *Visit) Follow(ctx context.Context, from *url.URL, reference string, known Validators) (*Response, error) {
	target, err := v.redirect(from, reference)
	if err != nil {
		return nil, err
	}
	return v.get(ctx, target, known)
}

func (v *Visit) get(ctx context.Context, target *url.URL, known Validators) (*Response, error) {
	for {
		response, err := v.withRetries(ctx, target, known)
		if err != nil {
			return nil, explain(ctx, err, target.Hostname())
		}
		if !isRedirect(response.Status) || v.options.Method != "" {
			return response, nil
		}
		location := response.Header.Get("Location")
		if location == "" {
			return nil, fault.New(fault.FetchFailed, "%s answered %d without saying where to go", target.Hostname(), response.Status).
				WithStage(fault.StageResponse)
		}
		if target, err = v.redirect(response.URL, location); err != nil {
			return nil, err
		}
	}
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

func (v *Visit) redirect(from *url.URL, reference string) (*url.URL, error) {
	if v.redirects++; v.redirects > v.client.config.MaxRedirects {
		return nil, fault.New(fault.TooManyRedirects, "the page redirects more than %d times", v.client.config.MaxRedirects).
			WithHint("The site probably loops. FORAGE_MAX_REDIRECTS sets the limit.")
	}
	target, err := ParseURL(dom.Resolve(from, reference), from.Scheme)
	switch {
	case fault.Is(err, fault.UnsupportedScheme):
		return nil, fault.New(fault.BadRedirectScheme, "the page redirects away from the web: %v", err)
	case err != nil:
		return nil, fault.New(fault.FetchFailed, "the page redirects to an invalid URL").WithStage(fault.StageResponse)
	case v.options.Admit != nil:
		return target, v.options.Admit(target)
	}
	return target, nil
}

// once makes one request, and another without verification if the caller allows that and it is needed.
func (v *Visit) once(ctx context.Context, target *url.URL, known Validators) (*Response, error) {
	bare := WithoutCredentials(target)
	request := &http.Request{Method: cmp.Or(v.options.Method, http.MethodGet), URL: bare, Header: v.header(target, known)}
	request.Host = request.Header.Get("Host")
	if body := v.options.Body; len(body) > 0 {
		request.ContentLength = int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	send := func() (*http.Response, guard.Hop, error) {
		return v.client.route(v.path, v.scope, v.options.Profile, v.Unverified == bare.Host).send(ctx, request)
	}
	answer, hop, err := send()
	if _, bad := errors.AsType[*certificateError](err); bad && v.options.AllowBadCertificate {
		v.Unverified = bare.Host
		answer, hop, err = send()
	}
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	if len(v.Trail) == 0 || v.Trail[len(v.Trail)-1] != hop {
		v.Trail = append(v.Trail, hop)
	}
	v.scope = v.scope.After(hop)
	if cookies := answer.Cookies(); len(cookies) > 0 {
		v.cookieJar().SetCookies(bare, cookies)
	}
	response := &Response{URL: bare, Status: answer.StatusCode, Header: answer.Header}
	if isRedirect(answer.StatusCode) || answer.StatusCode == http.StatusNotModified {
		drain(answer)
		return response, nil
	}
	response.Body, err = readBody(answer, cmp.Or(v.options.MaxBytes, v.client.config.MaxBytes), func(head []byte) error {
		if v.options.Screen == nil || answer.StatusCode >= http.StatusBadRequest {
			return nil
		}
		return v.options.Screen(head, answer.Header.Get("Content-Type"), bare)
	})
	return response, err
}

// harmlessHeaders describe the client, so they follow a redirect to any site.
var harmlessHeaders = []string{"User-Agent", "Accept", "Accept-Language"}

func (v *Visit) header(target *url.URL, known Validators) http.Header {
	header := v.options.Profile.header(target, v.options.Header.Get("User-Agent") == "")
	if v.options.Plain {
		header = http.Header{"User-Agent": {"forage"}, "Accept-Encoding": {"gzip, br, zstd"}}
	}
	user := target.User
	if SameOrigin(v.start, target) {
		maps.Copy(header, v.options.Header)
		if user == nil {
			user = v.start.User
		}
	}
	for _, name := range harmlessHeaders {
		if values := v.options.Header[name]; values != nil {
			header[name] = values
		}
	}
	request := http.Request{Header: header}
	if user != nil && header.Get("Authorization") == "" {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if v.jar != nil {
		// Request.AddCookie would strip the quotes from values that browsers send as they are.
		pairs := slices.Clone(header["Cookie"])
		for _, cookie := range v.jar.Cookies(target) {
			if cookie.Quoted {
				cookie.Value = `"` + cookie.Value + `"`
			}
			pairs = append(pairs, cookie.Name+"="+cookie.Value)
		}
		setIfAny(header, "Cookie", strings.Join(pairs, "; "))
	}
	if known.URL != "" && known.URL == target.String() {
		setIfAny(header, "If-None-Match", known.ETag)
		setIfAny(header, "If-Modified-Since", known.LastModified)
	}
	return header
}

func setIfAny(header http.Header, name, value string) {
	if value != "" {
		header.Set(name, value)
	}
}

// SameOrigin reports whether a caller's headers and credentials for start may go to target. It also
// holds for the upgrade from http to https on the default ports.
func SameOrigin(start, target *url.URL) bool {
	return start.Host == target.Host && (start.Scheme == target.Scheme || (target.Scheme == "https" && target.Port() == ""))
}

// AddCookies gives the visit a browser's cookies. As there, a leading dot in Domain includes subdomains.
func (v *Visit) AddCookies(cookies []*http.Cookie) {
	for _, cookie := range cookies {
		scoped := *cookie
		if !strings.HasPrefix(cookie.Domain, ".") {
			scoped.Domain = ""
		}
		site := &url.URL{Scheme: "https", Host: strings.TrimPrefix(cookie.Domain, "."), Path: "/"}
		v.cookieJar().SetCookies(site, []*http.Cookie{&scoped})
	}
}

// cookieJar lasts for this visit only: some sites set a cookie and redirect to check it.
func (v *Visit) cookieJar() http.CookieJar {
	if v.jar == nil {
		v.jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List})
	}
	return v.jar
}
