// Package guard decides every outbound connection that is made for a caller.
//
// It judges addresses, not names, and dials the very address that it judged, so a name cannot
// resolve to one place for the check and to another for the connection.
package guard

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"

	"forage/core/fault"
)

// Guard is safe for concurrent use. Its zero value allows public addresses.
type Guard struct {
	Allow AllowList
	// Offline refuses public addresses, and public names before they are looked up.
	Offline bool
	// Network replaces the system's resolver and dialer.
	Network Network
}

// Network is what a Guard reaches the world through.
type Network interface {
	Lookup(ctx context.Context, name string) ([]netip.Addr, error)
	Dial(ctx context.Context, addr netip.AddrPort) (net.Conn, error)
}

// Scope is the standing of whoever asks for a connection.
type Scope struct {
	// Local holds for a user at this machine, until their request passes through a public page.
	Local bool
	// Operator holds for a service that the operator configured, which may be at any private address.
	Operator bool
}

// Hop is a host and the address that it was reached at.
type Hop struct {
	Host string         `json:"host"`
	Addr netip.AddrPort `json:"addr"`
}

// Class is the class of the hop's address.
func (h Hop) Class() Class { return Classify(h.Addr.Addr()) }

// After is the scope of whatever the page at hop leads to.
func (s Scope) After(hop Hop) Scope {
	return Scope{Local: s.Local && hop.Class() == Loopback, Operator: s.Operator && hop.Class() != Public}
}

const allowHint = "To allow it, list the host or its CIDR in FORAGE_ALLOW_TARGETS."

// Judge returns nil if scope may reach hop.
func (g *Guard) Judge(scope Scope, hop Hop) error {
	class := hop.Class()
	switch {
	case class == Public && g.Offline:
		return offline(hop.Host)
	case class == Public, g.Allow.allows(hop), class == Loopback && scope.Local && len(g.Allow) == 0:
		return nil
	case class == Metadata:
		return metadataRefusal(hop.Host)
	case scope.Operator:
		return nil
	}
	return fault.New(fault.PrivateTarget, "%s is a %s address", hop.Host, class).WithHint(allowHint)
}

// JudgeTrail judges the hops of an earlier fetch as if scope were to make them now.
func (g *Guard) JudgeTrail(scope Scope, trail []Hop) error {
	for _, hop := range trail {
		if err := g.Judge(scope, hop); err != nil {
			return err
		}
		scope = scope.After(hop)
	}
	return nil
}

// Resolve returns the addresses of host that scope may reach, and the refusal for the first that it
// may not. At least one of the two is set.
func (g *Guard) Resolve(ctx context.Context, scope Scope, host string, port uint16) (allowed []netip.AddrPort, refusal error) {
	addrs, err := g.lookup(ctx, host)
	if err != nil {
		return nil, err
	}
	for _, addr := range addrs {
		hop := Hop{host, netip.AddrPortFrom(addr.Unmap(), port)}
		if err := g.Judge(scope, hop); err == nil {
			allowed = append(allowed, hop.Addr)
		} else if refusal == nil {
			refusal = err
		}
	}
	return allowed, refusal
}

func (g *Guard) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	name := strings.TrimSuffix(host, ".")
	listed := slices.ContainsFunc(g.Allow, func(entry allowed) bool { return entry.name == name })
	switch {
	case isLocalhost(name):
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	case isMetadataName(name) && !listed:
		return nil, metadataRefusal(host)
	case g.Offline && isPublicName(name) && !listed:
		return nil, offline(host)
	}
	addrs, err := g.network().Lookup(ctx, host)
	if err != nil || len(addrs) == 0 {
		return nil, fault.New(fault.FetchFailed, "the name %s could not be resolved", host).
			WithStage(fault.StageDNS).WithHint("Check the spelling of the host.").WithCause(err)
	}
	return addrs, nil
}

func offline(host string) error {
	return fault.New(fault.Offline, "%s is on the internet, and forage is offline", host).
		WithHint("Unset FORAGE_OFFLINE to reach public sites.")
}

func metadataRefusal(host string) error {
	return fault.New(fault.MetadataTarget, "%s is a cloud metadata service", host).WithHint(allowHint)
}
