package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"

	"forage/app/settings"
	"forage/core/fault"
	"forage/core/scrape"
	"forage/core/textenc"
)

// defaultKey is the name of the one API key, under which its cache entries are kept.
const defaultKey = "default"

// access decides who may call. It fails closed: without a token, only programs on this machine may.
type access struct {
	hasToken  bool
	tokenHash [sha256.Size]byte
	loopback  bool
	bindHost  string
}

func newAccess(config settings.Server) (*access, error) {
	token := config.APIToken
	if token == "" && config.APITokenFile != "" {
		contents, err := os.ReadFile(config.APITokenFile)
		if err != nil {
			return nil, fmt.Errorf("FORAGE_API_TOKEN_FILE: %w", err)
		}
		token = strings.TrimSpace(string(textenc.Decode(contents, "")))
		if strings.ContainsAny(token, "\r\n") {
			return nil, fmt.Errorf("FORAGE_API_TOKEN_FILE: %s has more than one line", config.APITokenFile)
		}
	}
	host := strings.ToLower(strings.Trim(config.Host, "[]"))
	addr, _ := netip.ParseAddr(host)
	a := &access{hasToken: token != "", tokenHash: sha256.Sum256([]byte(token)), loopback: host == "localhost" || addr.IsLoopback(), bindHost: host}
	if !a.hasToken && !a.loopback && !config.AllowUnauthenticated {
		return nil, fmt.Errorf("refusing to listen on %s without a token: set FORAGE_API_TOKEN or FORAGE_API_TOKEN_FILE, or pass --allow-unauthenticated", config.Host)
	}
	return a, nil
}

// check returns the caller, or the refusal.
func (a *access) check(request *http.Request) (scrape.Caller, error) {
	if !a.hasToken {
		return scrape.Caller{Local: a.loopback}, a.checkNoWebPage(request)
	}
	scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	// Hashes are compared, so that the time taken tells nothing of the token's length either.
	given := sha256.Sum256([]byte(strings.TrimSpace(token)))
	if subtle.ConstantTimeCompare(given[:], a.tokenHash[:]) != 1 || !strings.EqualFold(scheme, "Bearer") {
		return scrape.Caller{}, fault.New(fault.Unauthorized, "the token is missing or wrong").
			WithHint("Send Authorization: Bearer with the value of FORAGE_API_TOKEN.")
	}
	return scrape.Caller{Key: defaultKey}, nil
}

// checkNoWebPage keeps pages in the user's browser from calling a server that has no token.
func (a *access) checkNoWebPage(request *http.Request) error {
	ownHost := a.isOwnHost(request.Host)
	if a.loopback && !ownHost {
		return fault.New(fault.HostNotAllowed, "without a token, the Host must be localhost").
			WithHint("Set FORAGE_API_TOKEN to serve under other names.")
	}
	_, hasOrigin := request.Header["Origin"]
	site := request.Header.Get("Sec-Fetch-Site")
	// A page on a rebound name has the server's origin too, so the name must be ours.
	ownOrigin := ownHost && request.Header.Get("Origin") == "http://"+request.Host
	if (hasOrigin && !ownOrigin) || (site != "" && site != "none" && site != "same-origin") {
		return fault.New(fault.OriginNotAllowed, "without a token, other web pages may not call this server").
			WithHint("Set FORAGE_API_TOKEN, and send it.")
	}
	return nil
}

func (a *access) isOwnHost(hostPort string) bool {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		host = strings.Trim(hostPort, "[]")
	}
	host = strings.ToLower(host)
	return host == "localhost" || host == "127.0.0.1" || host == "::1" || (host == a.bindHost && a.loopback)
}
