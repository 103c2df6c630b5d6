package rank

import (
	"net/url"
	"strings"
	"unicode"

	"forage/core/fault"
	"forage/core/guard"
)

// Domain is a host with its subdomains, and perhaps one port or one folder of it.
type Domain struct {
	host, port, path string
}

// Domains matches what any of its members does.
type Domains []Domain

// ParseDomains reads domains as people write them: example.com, *.gov, .edu, https://www.example.com/docs/.
// option names them in an error.
func ParseDomains(option string, entries []string) (domains Domains, err error) {
	for _, entry := range entries {
		for _, text := range strings.FieldsFunc(entry, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if _, rest, found := strings.Cut(text, "://"); found {
				text = rest
			}
			parsed, err := url.Parse("//" + strings.TrimLeft(strings.TrimPrefix(text, "site:"), "*."))
			var host string
			if err == nil {
				host, err = guard.CanonicalHost(parsed.Hostname())
			}
			if err != nil {
				return nil, fault.New(fault.InvalidInput, "%s: %.80q is not a domain such as example.com", option, text)
			}
			path := strings.ToLower(strings.TrimRight(parsed.Path, "/*"))
			domains = append(domains, Domain{strings.TrimPrefix(strings.TrimSuffix(host, "."), "www."), parsed.Port(), path})
		}
	}
	return domains, nil
}

// Has reports whether address is in one of the domains. Labels and folders match whole.
func (d Domains) Has(address *url.URL) bool {
	if len(d) == 0 {
		return false
	}
	host, path := hostOf(address), strings.ToLower(address.Path)
	for _, domain := range d {
		above, inHost := strings.CutSuffix(host, domain.host)
		below, inPath := strings.CutPrefix(path, domain.path)
		if inHost && (above == "" || above[len(above)-1] == '.') && inPath && (below == "" || below[0] == '/') &&
			(domain.port == "" || domain.port == address.Port()) {
			return true
		}
	}
	return false
}

// Sites spells the domains for an engine's site operator.
func (d Domains) Sites() (sites []string) {
	for _, domain := range d {
		sites = append(sites, domain.host+domain.path)
	}
	return sites
}

func hostOf(address *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		if ascii, err := guard.CanonicalHost(host); err == nil {
			return ascii
		}
	}
	return host
}
