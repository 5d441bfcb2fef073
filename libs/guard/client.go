package guard

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Client returns one that judges every request and redirect, and keeps no connection open. It
// uses the proxy in the environment, if any, which is not judged. It has no timeout.
func (p Policy) Client() *http.Client {
	return &http.Client{Transport: transport{p, http.ProxyFromEnvironment}}
}

type transport struct {
	policy Policy
	proxy  func(*http.Request) (*url.URL, error)
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	once, err := t.wayFor(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	return once.RoundTrip(req)
}

func (t transport) wayFor(req *http.Request) (*http.Transport, error) {
	if err := CheckScheme(req.URL); err != nil {
		return nil, err
	}
	via, err := t.proxy(req)
	if err != nil {
		return nil, err
	} else if via == nil {
		return &http.Transport{DialContext: t.policy.DialContext, DisableKeepAlives: true}, nil
	}
	return &http.Transport{Proxy: http.ProxyURL(via), DisableKeepAlives: true}, t.policy.CheckName(req.Context(), req.URL.Hostname(), address.Port(req.URL))
}

// CheckScheme returns a *Refusal unless u is an http or https address.
func CheckScheme(u *url.URL) error {
	if u.Scheme == "http" || u.Scheme == "https" {
		return nil
	}
	return &Refusal{Host: cmp.Or(u.Scheme, "no scheme") + ":", Kind: "not http or https", Never: true}
}

// ClientFor returns one that keeps to a guard or, if that is nil, reaches any address.
func ClientFor(g *corev1.Guard) *http.Client {
	if g == nil {
		return &http.Client{}
	}
	return Policy{Trusted: g.GetTrustedHosts()}.Client()
}
