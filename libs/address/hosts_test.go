package address

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// each checks URLs that are separated by spaces; one that starts with ! must not fit.
func each(t *testing.T, pattern, urls string, fits func(*url.URL) bool) {
	for text := range strings.FieldsSeq(urls) {
		text, not := strings.CutPrefix(text, "!")
		u, err := url.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, !not, fits(u), "%s for %s", pattern, text)
	}
}

func TestATrustedHostCoversNoLookalike(t *testing.T) {
	for text, urls := range map[string]string{
		"Login.Example.com":             "https://login.example.com/a http://LOGIN.example.com:81 !https://login.example.com.evil.test !https://xlogin.example.com !https://login.example.com@evil.test !about:blank",
		"https://sso.test:8443/start?a": "https://sso.test:8443 !https://sso.test",
		"*.example.com":                 "https://a.b.example.com !https://example.com !https://badexample.com",
		"bücher.test":                   "https://xn--bcher-kva.test",
		"[::1]:80":                      "http://[::1]/ !http://[::1]:81/",
	} {
		host, err := Host(text)
		require.NoError(t, err, text)
		each(t, text, urls, func(u *url.URL) bool { return OnHost(host, u) })
	}
	for _, text := range []string{"", "*", "a b", "a.*.test", "ann:s3cret@a.test"} {
		_, err := Host(text)
		require.Error(t, err, text)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestAnOriginIsItsSchemeHostAndPort(t *testing.T) {
	for text, urls := range map[string]string{
		"https://Staging.test/": "https://staging.test:443/a !http://staging.test !https://staging.test:8443 !https://api.staging.test",
		"https://*.test:8443":   "https://a.test:8443 !https://a.test",
	} {
		origin, err := Origin(text)
		require.NoError(t, err, text)
		each(t, text, urls, func(u *url.URL) bool { return InOrigin(origin, u) })
	}
	for _, text := range []string{"staging.test", "https://staging.test/api", "ftp://staging.test", "https://*"} {
		_, err := Origin(text)
		assert.Error(t, err, text)
	}
}

func TestURLPatterns(t *testing.T) {
	for text, urls := range map[string]string{
		"/api/rates":           "http://a.test/api/rates https://b.test:81/api/rates?eur=1 !http://a.test/api/rates/2 !http://a.test/v2/api/rates !http://a.test/?to=/api/rates",
		"/api/*":               "http://a.test/api/a/b !http://a.test/apis",
		"**/api/rates":         "http://a.test/v2/api/rates",
		"/search?q=a*":         "http://a.test/search?q=ab !http://a.test/search?q=b !http://a.test/search",
		"*.png":                "http://a.test/i/a.png?v=1 !http://a.test/apng !http://a.test/?f=a.png",
		"ads.test":             "https://ads.test/ https://x.ads.test:81/a !https://bads.test/ !https://a.test/?r=ads.test",
		"*.ads.test":           "https://x.ads.test/a.js",
		"https://a.test/(b)/*": "https://a.test/(b)/c !http://a.test/(b)/c !https://a.test/b/c",
	} {
		pattern, err := Pattern(text)
		require.NoError(t, err, text)
		each(t, text, urls, func(u *url.URL) bool { return pattern.MatchString(u.String()) })
	}
}
