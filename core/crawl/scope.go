package crawl

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"forage/core/fault"
)

type patterns []*regexp.Regexp

func (p patterns) match(texts ...string) bool {
	return slices.ContainsFunc(p, func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(texts, pattern.MatchString) })
}

type filter struct{ include, exclude patterns }

func (f filter) pass(spellings ...string) bool {
	return (f.include == nil || f.include.match(spellings...)) && !f.exclude.match(spellings...)
}

// filters are the patterns of a Scope.
type filters struct {
	urls, paths, hosts filter
	external           patterns
}

func compile(scope Scope) (_ *filters, err error) {
	all := func(sources []string) (compiled patterns) {
		for _, source := range sources {
			if strings.TrimSpace(source) == "" {
				continue
			}
			pattern, failure := regexp.Compile(source)
			if failure != nil {
				err = fault.New(fault.InvalidInput, "the pattern %q is not a regular expression: %v", source, failure).
					WithHint("Patterns have RE2's syntax, without look-around, and are not globs: write .* for any text.")
			}
			compiled = append(compiled, pattern)
		}
		return compiled
	}
	compiled := &filters{
		urls:     filter{all(scope.IncludeURLs), all(scope.ExcludeURLs)},
		paths:    filter{all(scope.IncludePaths), all(scope.ExcludePaths)},
		hosts:    filter{all(scope.IncludeHosts), all(scope.ExcludeHosts)},
		external: all(scope.ExcludeExternal),
	}
	return compiled, err
}

// pass matches an address both as it is sent and as it is read.
func (f *filters) pass(target *url.URL) bool {
	if f.urls.include != nil || f.urls.exclude != nil {
		address := target.String()
		if readable, _ := url.PathUnescape(address); !f.urls.pass(address, cmp.Or(readable, address)) {
			return false
		}
	}
	return f.paths.pass(target.EscapedPath(), target.Path) && f.hosts.pass(target.Hostname())
}

// rootOf is the folder that a crawl stays beneath, when the start that was asked for has landed.
func rootOf(asked, landed *url.URL) *url.URL {
	folder := folderOf(landed)
	// A site that sends / on to /wiki/Main_Page names a page, and not a folder.
	if from := folderOf(asked); landed.Path == folder && len(folder) > len(from) && isBeneath(folder, from) {
		folder = strings.TrimSuffix(path.Dir(folder), "/")
	}
	return &url.URL{Scheme: landed.Scheme, Host: landed.Host, Path: folder + "/"}
}

// folderOf has no last slash.
func folderOf(target *url.URL) string {
	if pageExtensions[extensionOf(target)] || isDocument(target) {
		return strings.TrimSuffix(path.Dir(target.Path), "/")
	}
	return strings.TrimRight(target.Path, "/")
}

func isBeneath(route, folder string) bool {
	rest, ok := strings.CutPrefix(route, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// bounds is a Scope around a root.
type bounds struct {
	*run
	root   *url.URL
	folder string
}

func (s *step) bounds() bounds {
	root, err := url.Parse(s.Root)
	if err != nil || s.Root == "" {
		root = rootOf(s.start, s.start)
	}
	if s.Scope.WholeSite {
		root.Path = "/"
	}
	return bounds{s.run, root, strings.TrimSuffix(root.Path, "/")}
}

func (b bounds) String() string { return b.root.String() }

func (b bounds) isInternal(target *url.URL) bool {
	if siteOf(target) == siteOf(b.root) {
		return true
	}
	if !b.Scope.Subdomains || isAddress(target) || target.Port() != b.root.Port() {
		return false
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(b.root.Hostname())
	if err != nil {
		domain = b.root.Hostname()
	}
	return strings.HasSuffix("."+target.Hostname(), "."+domain)
}

func (b bounds) contains(target *url.URL) bool {
	switch {
	case siteOf(target) == siteOf(b.root) && !isBeneath(target.Path, b.folder):
		return false
	case !b.isInternal(target) && (!b.Scope.External || b.filters.external.match(target.String())):
		return false
	case b.Scope.MaxSegments > 0 && len(segmentsOf(target)) > b.Scope.MaxSegments:
		return false
	}
	return b.filters.pass(target)
}

// reaches reports whether a link is to this part of the site, whatever the patterns say.
func (b bounds) reaches(link Link) bool {
	target, err := b.parse(link.URL)
	return err == nil && b.isInternal(target) && (siteOf(target) != siteOf(b.root) || isBeneath(target.Path, b.folder))
}
