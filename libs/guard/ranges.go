package guard

import (
	"net/netip"
	"slices"
	"strings"
)

type kind struct {
	name  string
	never bool
}

var (
	public   = kind{}
	private  = kind{"a private address", false}
	unusable = kind{"a reserved address", true}
)

// ranges is in order of precedence.
var ranges = []struct {
	kind
	prefixes []netip.Prefix
}{
	{kind{"a link-local address", true}, prefixes("169.254.0.0/16 fe80::/10")},
	// Alibaba, Azure, Oracle twice, Amazon, Google, Linode and Scaleway.
	{kind{"a cloud's metadata address", true}, prefixes("100.100.100.200/32 168.63.129.16/32 192.0.0.192/32 fd00:c1::a9fe:a9fe/128 fd00:ec2::/32 fd20:ce::254/128 fd00:a9fe:a9fe::1/128 fd00:42::42/128")},
	{kind{"a multicast address", true}, prefixes("224.0.0.0/4 ff00::/8")},
	// Connecting to an unspecified address reaches this machine. Teredo's hold two IPv4 addresses.
	{unusable, prefixes("0.0.0.0/8 255.255.255.255/32 ::/128 2001::/32")},
	{kind{"a loopback address", false}, prefixes("127.0.0.0/8 ::1/128")},
	// Clusters also take their addresses from the ranges for carriers, documents, benchmarks and future use.
	{private, prefixes("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 " +
		"198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 2001:2::/48 2001:db8::/32 3fff::/20")},
}

var (
	globalUnicast = netip.MustParsePrefix("2000::/3")
	sixToFour     = netip.MustParsePrefix("2002::/16")
	localNAT64    = netip.MustParsePrefix("64:ff9b:1::/48")
	// These are NAT64, and the translated and compatible forms.
	endInIPv4 = prefixes("64:ff9b::/96 ::ffff:0:0:0/96 ::/96")
)

func prefixes(list string) (all []netip.Prefix) {
	for text := range strings.FieldsSeq(list) {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func within(all []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(all, func(p netip.Prefix) bool { return p.Contains(ip) })
}

func classify(ip netip.Addr) kind {
	if !ip.IsValid() {
		return unusable
	}
	ip = ip.WithZone("").Unmap() // No prefix contains an address with a zone.
	for _, each := range ranges {
		if within(each.prefixes, ip) {
			return each.kind
		}
	}
	if ip.Is4() {
		return public
	}
	bytes := ip.AsSlice()
	embedded := func(at int) kind { return classify(netip.AddrFrom4([4]byte(bytes[at:]))) }
	switch {
	case sixToFour.Contains(ip):
		return embedded(2)
	case within(endInIPv4, ip), localNAT64.Contains(ip) && embedded(12).never:
		return embedded(12)
	case globalUnicast.Contains(ip):
		return public
	}
	return private
}
