package guard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"regexp"
	"syscall"
	"time"
)

const (
	dialPatience   = 30 * time.Second
	lookupPatience = 5 * time.Second
)

var (
	// Browsers take these names for loopback without asking DNS.
	underLocalhost = regexp.MustCompile(`(?i)(^|\.)localhost\.?$`)
	// Some resolvers read such a name as an address, as in 0x7f.1.
	endsInNumber = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[\da-f]*)\.?$`)
)

func resolvable(host string) string {
	if underLocalhost.MatchString(host) {
		return "localhost"
	}
	return host
}

// DialContext judges each address as its socket is about to connect, so a name gains nothing by resolving anew.
func (p Policy) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: dialPatience, Control: func(_, resolved string, _ syscall.RawConn) error {
		to, _ := netip.ParseAddrPort(resolved) // Check refuses the zero address.
		return p.Check(host, port, to.Addr())
	}}
	conn, err := dialer.DialContext(ctx, network, net.JoinHostPort(resolvable(host), port))
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return nil, refusal // The dialer's error has the resolved address.
	}
	return conn, err
}

// CheckName is for a host that a proxy will connect to. It judges every address that the host has
// here, and allows one that has none. The proxy may resolve it otherwise.
func (p Policy) CheckName(ctx context.Context, host, port string) error {
	if ip, err := netip.ParseAddr(host); err == nil || host == "" || endsInNumber.MatchString(host) {
		return p.Check(host, port, ip)
	}
	lookup, cancel := context.WithTimeout(ctx, lookupPatience)
	defer cancel()
	found, _ := net.DefaultResolver.LookupNetIP(lookup, "ip", resolvable(host)) // Behind a proxy there may be no DNS.
	for _, ip := range found {
		if err := p.Check(host, port, ip); err != nil {
			return err
		}
	}
	return ctx.Err()
}
