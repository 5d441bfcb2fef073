package relay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

var errProxyRefused = errors.New("the proxy wants another user name or password")

// Rule is what the origins that fit a pattern need.
type Rule struct {
	Origin      string
	Headers     http.Header
	Certificate *tls.Certificate
	// Roots is nil for the system's.
	Roots *x509.CertPool
	// Proxy is nil for the one in the environment, if any.
	Proxy *url.URL
}

// Rules are in order of precedence.
type Rules []Rule

// Open unseals an environment's access.
func Open(key secret.Key, all []*corev1.Access) (Rules, error) {
	var rules Rules
	for _, access := range all {
		rule, err := open(key, access)
		if err != nil {
			return nil, fmt.Errorf("the settings for %s: %w", access.GetOrigin(), err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func open(key secret.Key, access *corev1.Access) (Rule, error) {
	var errs []error
	unseal := func(sealed *corev1.Secret) string {
		value, err := key.Open(sealed)
		errs = append(errs, err)
		return value
	}
	rule := Rule{Origin: access.GetOrigin(), Headers: http.Header{}}
	for _, header := range access.GetHeaders() {
		rule.Headers.Add(header.GetName(), unseal(header))
	}
	if sealed := access.GetClientCertificate(); sealed != nil {
		text := []byte(unseal(sealed))
		pair, err := tls.X509KeyPair(text, text)
		rule.Certificate, errs = &pair, append(errs, err)
	}
	if text := access.GetAuthorities(); text != "" {
		system, _ := x509.SystemCertPool() // Without them, only the given ones are trusted.
		rule.Roots = cmp.Or(system, x509.NewCertPool())
		rule.Roots.AppendCertsFromPEM([]byte(text))
	}
	if sealed := access.GetProxy(); sealed != nil {
		if rule.Proxy, _ = url.Parse(unseal(sealed)); rule.Proxy == nil { // The error would repeat a password.
			errs = append(errs, errors.New("the proxy is not an address"))
		}
	}
	if rule.Origin == address.AnyOrigin && (len(rule.Headers) > 0 || rule.Certificate != nil) {
		errs = append(errs, errors.New("credentials need a named origin"))
	}
	return rule, errors.Join(errs...)
}

// For gathers what the rules that fit an origin give it.
func (rules Rules) For(origin *url.URL) Rule {
	all := Rule{Headers: http.Header{}}
	for _, rule := range slices.Backward(rules) {
		if address.InOrigin(rule.Origin, origin) {
			maps.Copy(all.Headers, rule.Headers)
			all.Certificate, all.Roots, all.Proxy = cmp.Or(rule.Certificate, all.Certificate), cmp.Or(rule.Roots, all.Roots), cmp.Or(rule.Proxy, all.Proxy)
		}
	}
	return all
}

func (rules Rules) name(origin *url.URL) bool {
	return slices.ContainsFunc(rules, func(rule Rule) bool { return address.InOrigin(rule.Origin, origin) })
}
