// Package guard keeps what a server does for others out of the server's own network. A public address is
// allowed, a private or loopback one only for a trusted host, and a link-local or metadata one never.
package guard

import (
	"net"
	"net/netip"
	"net/url"
	"slices"

	"github.com/qamesh/qamesh/libs/address"
)

// Policy says which hosts may have a private or loopback address. The zero value trusts none.
type Policy struct {
	// Trusted holds patterns as address.Host returns them.
	Trusted []string
}

// Check returns a *Refusal unless host, which resolved to ip, may be reached at that port.
func (p Policy) Check(host, port string, ip netip.Addr) error {
	found := classify(ip)
	if found == public || !found.never && p.trusts(host, port) {
		return nil
	}
	if port != "" {
		host = net.JoinHostPort(host, port)
	}
	return &Refusal{Host: host, Kind: found.name, Never: found.never}
}

func (p Policy) trusts(host, port string) bool {
	at := &url.URL{Host: net.JoinHostPort(host, port)}
	return slices.ContainsFunc(p.Trusted, func(pattern string) bool { return address.OnHost(pattern, at) })
}
