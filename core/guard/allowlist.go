package guard

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// AllowList is the operator's list of the non-public places that pages may reach.
type AllowList []allowed

// allowed is a range or a name, on one port or, with port 0, on all.
type allowed struct {
	prefix netip.Prefix
	name   string
	port   uint16
}

// UnmarshalText reads CIDRs, addresses and host names, the last two with an optional port.
func (list *AllowList) UnmarshalText(text []byte) error {
	*list = nil
	for item := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == ',' || r == ' ' }) {
		entry, ok := parseAllowed(item)
		if !ok {
			return fmt.Errorf("%q is not a CIDR, an address or a host name", item)
		}
		*list = append(*list, entry)
	}
	return nil
}

func parseAllowed(item string) (entry allowed, ok bool) {
	if prefix, err := netip.ParsePrefix(item); err == nil {
		return allowed{prefix: prefix.Masked()}, true
	}
	if host, port, err := net.SplitHostPort(item); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return entry, false
		}
		item, entry.port = host, uint16(number)
	}
	host, err := CanonicalHost(strings.Trim(item, "[]"))
	if err != nil {
		return entry, false
	}
	if addr, err := netip.ParseAddr(host); err == nil {
		entry.prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
	} else {
		entry.name = strings.TrimSuffix(host, ".")
	}
	return entry, true
}

func (list AllowList) allows(hop Hop) bool {
	name, addr := strings.TrimSuffix(hop.Host, "."), hop.Addr.Addr().WithZone("").Unmap()
	for _, entry := range list {
		matches := entry.prefix.Contains(addr) || (entry.name != "" && entry.name == name)
		if matches && (entry.port == 0 || entry.port == hop.Addr.Port()) {
			return true
		}
	}
	return false
}
