// Package guard keeps what a server does for others out of the server's own network. A public address is
// allowed, a private or loopback one only for a trusted host, and a link-local or metadata one never.
package guard

import (
	"fmt"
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

// Refusal is the error for an address that a policy does not allow. It leaves
// out what the host resolved to, which would map the server's network.
type Refusal struct {
	// Host has the port, if there was one.
	Host string
	// Kind is as in "a loopback address".
	Kind string
	// Never is set if trusting the host would not help.
	Never bool
}

func (r *Refusal) Error() string {
	if r.Never {
		return fmt.Sprintf("%s is %s, which is never allowed", r.Host, r.Kind)
	}
	return fmt.Sprintf("%s is %s and is not trusted; an administrator can add it to the workspace's trusted domains", r.Host, r.Kind)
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
