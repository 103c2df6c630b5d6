package guard

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

var errBadHost = errors.New("not a host name or address")

// hostNames maps names as browsers do; underscores and odd hyphens occur in real hosts.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// CanonicalHost spells host as a browser would dial it: lower case, in ASCII, and with addresses
// such as 0x7f.1 in their usual form.
func CanonicalHost(host string) (string, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.String(), nil
	}
	name, err := hostNames.ToASCII(host)
	if err != nil || strings.Trim(name, ".") == "" || strings.ContainsAny(name, " /\\:@#?%*<>[]^|,\"'") {
		return "", errBadHost
	}
	labels := strings.Split(strings.TrimSuffix(name, "."), ".")
	if _, numeric := parseNumber(labels[len(labels)-1]); numeric {
		return numericIPv4(labels)
	}
	return name, nil
}

// numericIPv4 reads one to four numbers, of which the last fills the rest of the address.
func numericIPv4(labels []string) (string, error) {
	if len(labels) > 4 {
		return "", errBadHost
	}
	var value uint64
	for i, label := range labels {
		bits := 8
		if i == len(labels)-1 {
			bits = 32 - 8*i
		}
		number, ok := parseNumber(label)
		if !ok || number>>bits != 0 {
			return "", errBadHost
		}
		value = value<<bits | number
	}
	var raw [4]byte
	binary.BigEndian.PutUint32(raw[:], uint32(value))
	return netip.AddrFrom4(raw).String(), nil
}

func parseNumber(label string) (uint64, bool) {
	if label == "" || label[0] > '9' || strings.Contains(label, "_") {
		return 0, false
	}
	number, err := strconv.ParseUint(label, 0, 64)
	return number, err == nil
}

func isLocalhost(name string) bool {
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

func isMetadataName(name string) bool {
	return name == "metadata.google.internal" || name == "metadata.goog"
}

// isPublicName reports whether name lies under a top-level domain of the internet.
func isPublicName(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 || strings.HasSuffix(name, ".home.arpa") {
		return false
	}
	_, icann := publicsuffix.PublicSuffix("x" + name[dot:])
	return icann
}
