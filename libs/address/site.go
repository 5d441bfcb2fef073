package address

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// SameSite goes by the last two labels of each host, or three where a country
// sells names under its own, as in co.uk. In doubt that makes two sites one,
// which costs a warning rather than hides a failure.
func SameSite(a, b string) bool {
	site := func(address string) string {
		u, err := url.Parse(address)
		if err != nil {
			return address
		}
		host := strings.ToLower(u.Hostname())
		if ip, err := netip.ParseAddr(host); host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() {
			return "localhost"
		} else if err == nil {
			return host
		}
		labels, keep := strings.Split(host, "."), 2
		if n := len(labels); n > 2 && len(labels[n-1]) == 2 && slices.Contains(underCountries, labels[n-2]) {
			keep = 3
		}
		return strings.Join(labels[max(0, len(labels)-keep):], ".")
	}
	return site(a) == site(b)
}

var underCountries = []string{"co", "com", "org", "net", "gov", "edu", "ac", "or", "ne", "go"}
