package guard

import (
	"net/netip"
	"slices"
)

// Class is the kind of place that an address leads to.
type Class string

// Private stands for every address that is neither public nor in another class.
const (
	Public   Class = "public"
	Loopback Class = "loopback"
	Private  Class = "private"
	Metadata Class = "metadata"
)

var metadataRanges = prefixes(
	"169.254.169.0/24",   // AWS, Google, Azure, Oracle and most others
	"169.254.170.0/24",   // AWS container credentials
	"100.100.100.200/32", // Alibaba
	"168.63.129.16/32",   // Azure's host agent, which looks public
	"192.0.0.192/32",     // Oracle
	"fd00:ec2::/32",      // AWS
	"fd20:ce::254/128",   // Google
)

// reservedRanges are the special-purpose blocks that netip counts as global unicast.
var reservedRanges = prefixes(
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
	"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "2001::/23", "2001:db8::/32", "3fff::/20",
)

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

// Classify tells where addr leads.
func Classify(addr netip.Addr) Class {
	addr = addr.WithZone("").Unmap()
	if inner, ok := embeddedIPv4(addr); ok {
		// A gateway's loopback is not ours.
		if class := Classify(inner); class != Loopback {
			return class
		}
		return Private
	}
	switch {
	case addr.IsLoopback():
		return Loopback
	case within(metadataRanges, addr):
		return Metadata
	case !addr.IsGlobalUnicast(), addr.IsPrivate(), within(reservedRanges, addr),
		addr.Is6() && !globalIPv6.Contains(addr):
		return Private
	}
	return Public
}

// embeddedIPv4 is the address that a translating gateway would reach for addr.
func embeddedIPv4(addr netip.Addr) (netip.Addr, bool) {
	raw := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(raw[12:])), true
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(raw[2:6])), true
	}
	return netip.Addr{}, false
}

func within(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(addr) })
}

func prefixes(cidrs ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(cidrs))
	for i, cidr := range cidrs {
		parsed[i] = netip.MustParsePrefix(cidr)
	}
	return parsed
}
