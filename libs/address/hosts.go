package address

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/idna"
)

var (
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	hostPattern  = regexp.MustCompile(`^(\*\.)?[\pL\pN_]([\pL\pN_.-]*[\pL\pN])?$|^[\da-f.]*:[\da-f:.]+$`)
)

// Port returns that of an http or https URL, given or not.
func Port(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// named is true if pattern is the host's name, or "*." and a domain that it is under.
func named(pattern, host string) bool {
	ascii := func(name string) string {
		name, _ = idna.ToASCII(strings.ToLower(name)) // What cannot be converted stays as it is.
		return name
	}
	if domain, wild := strings.CutPrefix(pattern, "*."); wild {
		return strings.HasSuffix(ascii(host), "."+ascii(domain))
	}
	return host != "" && ascii(host) == ascii(pattern)
}

// Host returns the host pattern that a person means by a name or an address.
func Host(text string) (string, error) {
	full := strings.ToLower(strings.TrimSpace(text))
	if !webScheme.MatchString(full) {
		full = "//" + full
	}
	u, err := url.Parse(full)
	if err != nil || u.User != nil || !hostPattern.MatchString(u.Hostname()) {
		return "", fmt.Errorf("%q is not a host such as login.example.com, localhost:8080 or *.example.com", userInfo.ReplaceAllString(text, "…@"))
	}
	return u.Host, nil
}

var userInfo = regexp.MustCompile(`[^/]*@`)

// OnHost reports whether a URL is on a host. A pattern with no port stands for every port.
func OnHost(pattern string, u *url.URL) bool {
	p := &url.URL{Host: pattern}
	return named(p.Hostname(), u.Hostname()) && (p.Port() == "" || p.Port() == Port(u))
}

// SameHost reports whether u has the name and port of base, or is base's site over https.
func SameHost(base, u *url.URL) bool {
	upgraded := Port(base) == "80" && u.Scheme == "https" && Port(u) == "443"
	return named(base.Hostname(), u.Hostname()) && (Port(base) == Port(u) || upgraded)
}

// AnyOrigin is the pattern that every origin fits.
const AnyOrigin = "*"

// Origin returns the origin pattern that text spells.
func Origin(text string) (string, error) {
	if text == AnyOrigin {
		return text, nil
	}
	host, err := Host(text)
	u, _ := url.Parse(strings.ToLower(strings.TrimSpace(text))) // Host has said if it cannot be.
	if err != nil || u == nil || defaultPorts[u.Scheme] == "" || strings.Trim(u.Path, "/")+u.RawQuery != "" {
		return "", fmt.Errorf("%q is not an origin such as https://staging.example.com, with a scheme and no path", userInfo.ReplaceAllString(text, "…@"))
	}
	return u.Scheme + "://" + host, nil
}

// InOrigin reports whether a URL has the scheme, host and port of an origin pattern.
func InOrigin(pattern string, u *url.URL) bool {
	p, err := url.Parse(pattern)
	return pattern == AnyOrigin || err == nil && p.Scheme == u.Scheme && Port(p) == Port(u) && named(p.Hostname(), u.Hostname())
}
