package rank

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	trackers = []string{
		"gclid", "dclid", "gbraid", "wbraid", "fbclid", "msclkid", "msockid", "yclid", "twclid", "igshid", "srsltid", "ocid", "mc_cid", "mc_eid",
		"_ga", "_gl", "_hsenc", "_hsmi", "mkt_tok", "ref_src", "ref_url",
	}
	arXivPaper = regexp.MustCompile(`^/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?$`)
)

// Clean is a URL without the fields that only track a visitor.
func Clean(raw string) string {
	rest, fragment, hasFragment := strings.Cut(raw, "#")
	rest, query, _ := strings.Cut(rest, "?")
	if fields := untracked(query); len(fields) > 0 {
		rest += "?" + strings.Join(fields, "&")
	}
	if hasFragment && !strings.HasPrefix(fragment, ":~:") {
		rest += "#" + fragment
	}
	return rest
}

func untracked(query string) []string {
	return slices.DeleteFunc(strings.Split(query, "&"), func(field string) bool {
		name, _, _ := strings.Cut(strings.ToLower(field), "=")
		return name == "" || strings.HasPrefix(name, "utm_") || slices.Contains(trackers, name)
	})
}

// Key is the same for the spellings of one page's address. It is no URL itself.
func Key(raw string) string {
	parsed, err := url.Parse(strings.TrimSpace(raw))
	if err == nil && parsed.Host == "" {
		parsed, err = url.Parse("//" + strings.TrimSpace(raw))
	}
	if err != nil {
		return raw
	}
	host, path, fields := siteOf(parsed), parsed.Path, untracked(parsed.RawQuery)
	for _, index := range []string{"/index.html", "/index.htm", "/index.php", "/"} {
		path = strings.TrimSuffix(path, index)
	}
	switch host {
	case "youtu.be":
		host, path, fields = "youtube.com", "/watch", []string{"v=" + strings.TrimPrefix(path, "/")}
	case "doi.org", "dx.doi.org":
		host, path = "doi.org", strings.ToLower(path)
	case "arxiv.org", "export.arxiv.org":
		host, path = "arxiv.org", arXivPaper.ReplaceAllString(path, "/abs/$1")
	}
	if port := parsed.Port(); port != "" && port != "80" && port != "443" {
		host += ":" + port
	}
	slices.Sort(fields)
	key := host + path + "?" + strings.Join(fields, "&")
	// A single-page app keeps its route in the fragment.
	if strings.HasPrefix(parsed.Fragment, "/") || strings.HasPrefix(parsed.Fragment, "!") {
		key += "#" + parsed.Fragment
	}
	return key
}

// siteOf is the host without the labels that only choose a presentation.
func siteOf(address *url.URL) string {
	host := strings.Replace(hostOf(address), ".m.wikipedia.org", ".wikipedia.org", 1)
	for _, label := range []string{"www.", "m.", "mobile.", "amp."} {
		if rest, found := strings.CutPrefix(host, label); found && strings.Contains(rest, ".") {
			return rest
		}
	}
	return host
}
