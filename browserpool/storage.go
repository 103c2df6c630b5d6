package browserpool

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"forage/browserpool/devtools"
)

func (c Cookie) param() *proto.NetworkCookieParam {
	param := &proto.NetworkCookieParam{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: "/" + strings.TrimPrefix(c.Path, "/"),
		Secure: c.Secure, HTTPOnly: c.HTTPOnly, Expires: proto.TimeSinceEpoch(max(0, c.Expires)),
	}
	// Chromium drops SameSite=None without Secure, which Playwright writes for "unspecified".
	if c.SameSite != "None" || c.Secure {
		param.SameSite = proto.NetworkCookieSameSite(c.SameSite)
	}
	return param
}

// splitCookies is as lenient as browsers are; net/http refuses values with quotes or JSON in them.
func splitCookies(header string) []*http.Cookie {
	var cookies []*http.Cookie
	for pair := range strings.SplitSeq(header, ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			cookies = append(cookies, &http.Cookie{Name: name, Value: value})
		}
	}
	return cookies
}

func (r *render) setCookies(ctx context.Context) error {
	var params []*proto.NetworkCookieParam
	for _, cookie := range r.plan.Storage.Cookies {
		params = append(params, cookie.param())
	}
	for _, cookie := range r.plan.headerCookies {
		params = append(params, &proto.NetworkCookieParam{Name: cookie.Name, Value: cookie.Value, URL: r.plan.origin, Path: "/"})
	}
	set := func(cookies ...*proto.NetworkCookieParam) error {
		return r.tab.browser.root.Do(ctx, proto.StorageSetCookies{Cookies: cookies, BrowserContextID: r.tab.contextID})
	}
	if len(params) == 0 || set(params...) == nil {
		return nil
	}
	// One bad cookie fails the whole list.
	refused := 0
	for _, param := range params {
		if set(param) != nil {
			refused++
		}
	}
	r.warn(fmt.Sprintf("the browser refused %d of the given cookies as malformed", refused))
	return ctx.Err()
}

// readCookies leaves out partitioned cookies of embedded sites, which would be set again without their partition.
func readCookies(ctx context.Context, root devtools.Session, contextID proto.BrowserBrowserContextID) ([]Cookie, error) {
	var jar struct {
		Cookies []struct {
			Cookie
			PartitionKey struct{ HasCrossSiteAncestor bool }
		}
	}
	if err := root.Call(ctx, proto.StorageGetCookies{BrowserContextID: contextID}, &jar); err != nil {
		return nil, err
	}
	var cookies []Cookie
	for _, entry := range jar.Cookies {
		if !entry.PartitionKey.HasCrossSiteAncestor {
			cookies = append(cookies, entry.Cookie)
		}
	}
	return cookies, nil
}
