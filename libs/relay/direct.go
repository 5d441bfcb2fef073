package relay

import (
	"crypto/tls"
	"net/http"
)

// RoundTrip sends a request with what its origin needs, for a caller that has no browser and no guard.
func (rules Rules) RoundTrip(req *http.Request) (*http.Response, error) {
	rule := rules.For(req.URL)
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: rule.tls(), DisableKeepAlives: true}
	if rule.Proxy != nil {
		transport.Proxy = http.ProxyURL(rule.Proxy)
	}
	req = req.Clone(req.Context())
	for name, values := range rule.Headers {
		if req.Header[name] == nil {
			req.Header[name] = values
		}
	}
	return transport.RoundTrip(req)
}

func (rule Rule) tls() *tls.Config {
	config := &tls.Config{RootCAs: rule.Roots}
	if rule.Certificate != nil {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return rule.Certificate, nil }
	}
	return config
}
