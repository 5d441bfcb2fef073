package relay

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/guard"
)

// counting returns a server that answers anything, and how many connections it has had.
func counting(t *testing.T) (*url.URL, *atomic.Int32) {
	var count atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			count.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}, &count
}

func TestAProxyIsNoWayRoundTheGuard(t *testing.T) {
	identity, err := NewIdentity()
	require.NoError(t, err)
	for name, c := range map[string]struct {
		operators, trustsProxy, trustsTarget bool
		refused                              string
	}{
		"a run's proxy must be trusted":   {trustsTarget: true, refused: "proxy"},
		"and so must its target":          {trustsProxy: true, refused: "target"},
		"both are":                        {trustsProxy: true, trustsTarget: true},
		"the operator's proxy need not":   {operators: true, trustsTarget: true},
		"but the target behind it has to": {operators: true, refused: "target"},
	} {
		for _, scheme := range []string{"http", "https"} {
			t.Run(name+"/"+scheme, func(t *testing.T) {
				proxy, proxied := counting(t)
				target, reached := counting(t)
				target.Scheme = scheme
				var policy guard.Policy
				for host, trusted := range map[string]bool{proxy.Host: c.trustsProxy, target.Host: c.trustsTarget} {
					if trusted {
						policy.Trusted = append(policy.Trusted, host)
					}
				}
				rules, ambient := Rules{{Origin: address.AnyOrigin, Proxy: proxy}}, http.ProxyURL(nil)
				if c.operators {
					rules, ambient = nil, http.ProxyURL(proxy)
				}
				r, err := Start(t.Context(), rules, identity)
				require.NoError(t, err)
				r.ambient = ambient
				refusals := make(chan string, 1)
				r.Guard(policy, func(refusal *guard.Refusal) { refusals <- refusal.Host })

				via, err := url.Parse(r.URL)
				require.NoError(t, err)
				via.User = url.UserPassword(User, r.Password)
				client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(via), TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
				if response, err := client.Get(target.String()); err == nil {
					response.Body.Close()
				}
				assert.Zero(t, reached.Load())
				if c.refused == "" {
					assert.EqualValues(t, 1, proxied.Load())
					assert.Empty(t, refusals)
					return
				}
				assert.Zero(t, proxied.Load())
				require.Len(t, refusals, 1)
				assert.Equal(t, map[string]string{"proxy": proxy.Host, "target": target.Host}[c.refused], <-refusals)
			})
		}
	}
}
