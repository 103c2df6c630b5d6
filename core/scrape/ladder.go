package scrape

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"forage/browserpool"
	"forage/core/cache"
	"forage/core/fault"
	"forage/core/fetch"
	"forage/core/hurdle"
	"forage/core/page"
)

// climb takes the cheapest rung that gives the page, and goes higher only on evidence.
func (s *Service) climb(ctx context.Context, p *plan, previous *cache.Entry) (*pageCopy, error) {
	if p.UseAuth {
		if err := s.logIn(ctx, p); err != nil {
			return nil, err
		}
	}
	known, challenged := s.recall(p)
	if p.Render == RenderAlways || (p.Render == RenderAuto && challenged && known.cookies == nil) {
		return s.inBrowser(ctx, p)
	}
	plain, obstacle, err := s.overHTTP(ctx, p, known, previous)
	switch {
	case err != nil:
		return nil, err
	case obstacle.challenger != "":
		return s.pastChallenge(ctx, p, obstacle.challenger, challenged)
	case obstacle.shell == hurdle.NoShell || p.Render == RenderNever:
		return plain, nil
	}
	rendered, err := s.inBrowser(ctx, p)
	if err == nil {
		rendered.escalated = true
		return rendered, nil
	}
	failure := fault.From(err)
	if failure.Reason != fault.BrowserUnavailable {
		return nil, err
	}
	if obstacle.shell == hurdle.Empty && plain.Status != http.StatusNotFound {
		return nil, fault.New(failure.Reason, "scripts build this page, and %s", failure.Message).WithHint("%s", failure.Hint)
	}
	plain.warnings = append(plain.warnings, "Scripts seem to build part of this page, and "+failure.Message+". "+failure.Hint)
	return plain, nil
}

// obstacle is what stands between a response and the page's content.
type obstacle struct {
	challenger string
	shell      hurdle.Shell
}

func obstacleOf(status int, header http.Header, opened *page.Page) (found obstacle) {
	if opened.Kind != page.HTML {
		return obstacle{challenger: hurdle.Challenger(status, header, nil)}
	}
	root, _ := opened.Tree()
	// Single-page apps on static hosts answer their own routes with a 404 and the shell.
	if found.challenger = hurdle.Challenger(status, header, root); status < http.StatusBadRequest || status == http.StatusNotFound {
		found.shell = hurdle.IsShell(root)
	}
	if status == http.StatusNotFound && found.shell == hurdle.Thin {
		found.shell = hurdle.NoShell
	}
	return found
}

func (s *Service) pastChallenge(ctx context.Context, p *plan, challenger string, cookiesFailed bool) (*pageCopy, error) {
	if p.Render == RenderNever {
		return nil, blocked(challenger).WithHint("With render_js auto, the browser tries to pass it.")
	}
	rendered, err := s.inBrowser(ctx, p)
	if fault.Is(err, fault.BrowserUnavailable) {
		return nil, blocked(challenger).WithHint("A browser may pass it. %s", fault.From(err).Hint)
	}
	if err == nil && !p.personal {
		if cookiesFailed {
			rendered.pass = pass{}
		}
		rendered.pass.expires = time.Now().Add(passLife)
		s.passes.Put(passKeyOf(p), rendered.pass, 1)
	}
	return rendered, err
}

func blocked(challenger string) *fault.Error {
	return fault.New(fault.Blocked, "%s answered with a bot check in place of the page", challenger)
}

const (
	passLife   = 30 * time.Minute
	passesKept = 4096
)

// pass is what got past a host's challenge: these cookies with this agent, or else only the browser.
type pass struct {
	cookies   []*http.Cookie
	userAgent string
	expires   time.Time
}

type passKey struct{ host, variant, owner string }

func passKeyOf(p *plan) passKey { return passKey{p.target.Host, p.key.Variant, p.key.Owner} }

func (s *Service) recall(p *plan) (pass, bool) {
	known, ok := s.passes.Get(passKeyOf(p))
	if !ok || p.personal || time.Now().After(known.expires) {
		return pass{}, false
	}
	return known, true
}

// clearancePrefixes name the cookies that say only "this client passed". No other cookie outlives a request.
var clearancePrefixes = []string{
	"cf_clearance", "__cf_bm", "datadome", "aws-waf-token", "_px", "incap_ses_", "visid_incap_", "reese84", "__ddg",
	"_vcrcs", "sucuri_cloudproxy_", "techaro.lol-anubis", "_fs_ch_",
}

func clearances(cookies []browserpool.Cookie) []browserpool.Cookie {
	return slices.DeleteFunc(slices.Clone(cookies), func(cookie browserpool.Cookie) bool {
		return !slices.ContainsFunc(clearancePrefixes, func(prefix string) bool { return strings.HasPrefix(cookie.Name, prefix) })
	})
}

// download fetches over HTTP a file that the browser was led to.
func (s *Service) download(ctx context.Context, p *plan, file *browserpool.DownloadError) (*pageCopy, error) {
	found, obstacle, err := s.overHTTP(ctx, p, pass{cookies: httpCookies(file.Cookies), userAgent: file.UserAgent}, nil)
	switch {
	case err != nil:
		return nil, err
	case obstacle.challenger != "":
		return nil, blocked(obstacle.challenger)
	case obstacle.shell != hurdle.NoShell:
		// The page's script, not a redirect, led to the file.
		onward := *p
		if onward.target, err = fetch.ParseURL(file.URL, "https"); err != nil || *onward.target == *p.target {
			return nil, errors.Join(err, fault.New(fault.FetchFailed, "the page starts a download that only a browser gets"))
		}
		onward.options.Scope = p.options.Scope.After(found.Trail[len(found.Trail)-1])
		if onward.target.Host != p.target.Host {
			onward.options.Header = nil
		}
		first := found.Trail
		if found, err = s.download(ctx, &onward, file); err != nil {
			return nil, err
		}
		found.Trail = slices.Concat(first, found.Trail)
		return found, nil
	}
	if len(p.Actions) > 0 || p.Screenshot != nil {
		found.warnings = append(found.warnings, "The address leads to a file, so no action was run and no screenshot taken.")
	}
	return found, nil
}
