package guard

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAddressIsPublicOrNeedsTrustOrIsNeverAllowed(t *testing.T) {
	const open, needsTrust, never = "public", "needs trust", "never"
	for _, c := range []struct{ name, want, addresses string }{
		{"public", open, "8.8.8.8 172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 169.253.255.255 2606:4700::1111"},
		{"public inside IPv6", open, "::ffff:8.8.8.8 64:ff9b::8.8.8.8 2002:808:808::1"},
		{"loopback", needsTrust, "127.0.0.1 127.255.0.9 ::1"},
		{"private", needsTrust, "10.0.0.1 172.16.0.0 172.31.255.255 192.168.1.1"},
		{"carrier-grade NAT", needsTrust, "100.64.0.0 100.127.255.255"},
		{"unique-local and site-local", needsTrust, "fc00::1 fd12:3456::1 fec0::1"},
		{"not routed", needsTrust, "192.0.0.8 192.0.2.1 198.18.0.1 198.51.100.1 203.0.113.1 240.0.0.1 2001:db8::1 100::1"},
		{"private inside IPv6", needsTrust, "::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::127.0.0.1 2002:c0a8:101::1 64:ff9b:1::8.8.8.8"},
		{"private with a zone", needsTrust, "::1%lo fd12::1%eth0"},
		{"link-local", never, "169.254.0.0 169.254.169.254 fe80::1 febf::1 fe80::1%eth0"},
		{"link-local inside IPv6", never, "::ffff:169.254.169.254 ::ffff:169.254.169.254%eth0 ::169.254.169.254 64:ff9b::a9fe:a9fe 64:ff9b:1::a9fe:a9fe 2002:a9fe:a9fe::"},
		{"metadata", never, "100.100.100.200 168.63.129.16 192.0.0.192 fd00:ec2::254 fd00:ec2::254%eth0 fd20:ce::254 ::ffff:100.100.100.200 64:ff9b::168.63.129.16"},
		{"unspecified", never, "0.0.0.0 0.1.2.3 :: ::ffff:0.0.0.0"},
		{"multicast and broadcast", never, "224.0.0.1 239.255.255.250 255.255.255.255 ff02::1 ff0e::1"},
		{"Teredo", never, "2001:0:808:808::80ff:fffe"},
	} {
		for text := range strings.FieldsSeq(c.addresses) {
			ip, got := netip.MustParseAddr(text), never
			if (Policy{}).Check("app.test", "80", ip) == nil {
				got = open
			} else if (Policy{Trusted: []string{"app.test"}}).Check("app.test", "80", ip) == nil {
				got = needsTrust
			}
			assert.Equal(t, c.want, got, "%s: %s", c.name, text)
		}
	}
	assert.Error(t, Policy{Trusted: []string{"app.test"}}.Check("app.test", "80", netip.Addr{}))
}

func TestTrustGoesByNameAndPort(t *testing.T) {
	p := Policy{Trusted: []string{"app.test", "db.test:5432", "*.corp.test", "[::1]:80"}}
	for hostAndPort, want := range map[string]bool{
		"app.test 1": true, "APP.test 443": true, "db.test 5432": true, "a.b.corp.test 80": true, "::1 80": true,
		"db.test 80": false, "corp.test 80": false, "xapp.test 80": false, "app.test.evil.test 80": false, "10.0.0.1 80": false, "::1 81": false, " 80": false,
	} {
		host, port, _ := strings.Cut(hostAndPort, " ")
		assert.Equal(t, want, p.Check(host, port, netip.MustParseAddr("10.0.0.1")) == nil, hostAndPort)
	}
}

func TestARefusalNamesTheHostAndWhatCanBeDone(t *testing.T) {
	var refusal *Refusal
	require.ErrorAs(t, Policy{}.Check("db.test", "80", netip.MustParseAddr("10.0.0.1")), &refusal)
	assert.EqualError(t, refusal, "db.test:80 is a private address and is not trusted; an administrator can add it to the workspace's trusted domains")
	assert.EqualError(t, Policy{}.Check("db.test", "", netip.MustParseAddr("fe80::1")), "db.test is a link-local address, which is never allowed")
}
