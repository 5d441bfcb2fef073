package guard

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A site counts its connections, and redirects to the address in its query.
type site struct {
	*httptest.Server
	host           string
	opened, closed atomic.Int32
}

func newSite(t *testing.T) *site {
	s := &site{Server: httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if count := map[http.ConnState]*atomic.Int32{http.StateNew: &s.opened, http.StateClosed: &s.closed}[state]; count != nil {
			count.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	return s
}

func get(client *http.Client, address string) error {
	response, err := client.Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestTheClientJudgesNamesAndRedirects(t *testing.T) {
	trusted, other := newSite(t), newSite(t)
	client := Policy{Trusted: []string{trusted.host}}.Client()
	named := func(s *site, name string) string { return strings.Replace(s.URL, "127.0.0.1", name, 1) }
	for _, address := range []string{other.URL, named(other, "localhost"), named(other, "app.localhost"), trusted.URL + "?to=" + other.URL, trusted.URL + "?to=file:///none", "ftp://" + other.host} {
		var refusal *Refusal
		assert.ErrorAs(t, get(client, address), &refusal, address)
	}
	assert.Zero(t, other.opened.Load())

	client = Policy{Trusted: []string{trusted.host, "*.localhost"}}.Client()
	require.NoError(t, get(client, trusted.URL+"?to="+named(other, "app.localhost")))
	assert.EqualValues(t, 1, other.opened.Load())
	assert.Eventually(t, func() bool { return other.closed.Load() == 1 }, 5*time.Second, time.Millisecond, "the connection was left open")
}

func TestTheOperatorsProxyIsNotJudgedButTheTargetIs(t *testing.T) {
	proxy, target := newSite(t), newSite(t)
	through := func(p Policy) *http.Client {
		return &http.Client{Transport: transport{p, http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.host})}}
	}
	for _, name := range []string{"127.0.0.1", "localhost", "0x7f.1", "2130706433"} {
		var refusal *Refusal
		assert.ErrorAs(t, get(through(Policy{}), strings.Replace(target.URL, "127.0.0.1", name, 1)), &refusal, name)
	}
	assert.Zero(t, proxy.opened.Load())
	require.NoError(t, get(through(Policy{Trusted: []string{target.host}}), target.URL))
	assert.EqualValues(t, 1, proxy.opened.Load())
}
