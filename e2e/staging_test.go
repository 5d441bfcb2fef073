package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/websocket"
)

// selfSigned returns a certificate for loopback, and both its halves in PEM.
func selfSigned(t *testing.T) (pair tls.Certificate, cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	cert, key = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))
	pair, err = tls.X509KeyPair([]byte(cert), []byte(key))
	require.NoError(t, err)
	return pair, cert, key
}

func secureSite(t *testing.T, pair tls.Certificate, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequestClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// forwardProxy notes the hosts that it is asked for, by whoever has its password.
func forwardProxy(t *testing.T, asked *journal) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := (&http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}).BasicAuth(); password != "Proxy/Pass#9" {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		if asked.add(r.Host); r.Method != http.MethodConnect {
			(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}).ServeHTTP(w, r)
			return
		}
		far, err := net.Dial("tcp", r.Host)
		if !assert.NoError(t, err) {
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near); far.Close() }()
		_, _ = io.Copy(near, far)
	}))
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://")
}

const stagingProject = `
-- qamesh.yaml --
environments:
  staging:
    base_url: STAGING
    env_file: .env
    origins:
      STAGING:
        basic_auth: { user: qa, password: "${GATE_PASSWORD}" }
        headers: { X-Bypass: "${BYPASS}" }
        client_certificate: { cert: client.pem, key: client.key }
        ca: ca.pem
        proxy: http://me:${PROXY_PASSWORD}@UPSTREAM
      PARTNER: { ca: ca.pem }
      WRONG_CA: { ca: client.pem }
-- .env --
GATE_PASSWORD=Gate$Pass77
BYPASS=bypass-51c0ffee
PROXY_PASSWORD='Proxy/Pass#9'
API_TOKEN=token-7e57ab1e
-- ca.pem --
CA_PEM-- client.pem --
CLIENT_PEM-- client.key --
CLIENT_KEY-- flows.yaml --
- name: PASS
  steps:
    - Navigate to /
    - Wait for 'All answered'
    - The page shows 'Your bypass is' and 'socket says welcome'
    - Click 'Pop up'
    - Navigate to /away?to=PLAIN/landing
    - The page shows 'Third party'
- name: PASS
  steps:
    - GET / and expect status 200
    - GET / without cookies and expect status 200
    - "GET /away?to=PLAIN/step with header 'X-Api-Token: ${API_TOKEN}', following redirects"
    - GET /away?to=PARTNER/step, following redirects
    - GET PLAIN/direct
- name: PASS
  steps:
    - Navigate to PLAIN/first
    - GET / without cookies and expect status 200
    - "GET /away?to=PLAIN/step with header 'X-Api-Token: ${API_TOKEN}', following redirects"
- { name: "FAIL 1: TLS", steps: [Navigate to UNNAMED] }
- { name: "FAIL 1: certificate", steps: ["GET /away?to=UNNAMED, following redirects"] }
- { name: "FAIL 1: unknown authority", steps: [Navigate to WRONG_CA] }
- { name: "FAIL 1: unknown authority", steps: [GET WRONG_CA] }
- { name: "FAIL 1: refused", steps: [Navigate to http://NOWHERE] }
`

func TestWhatIsScopedToAnOriginReachesNoOther(t *testing.T) {
	t.Parallel()
	server, ca, _ := selfSigned(t)
	client, cert, key := selfSigned(t)
	var elsewhere, paths, proxied journal
	thirdParty := func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		elsewhere.add(string(dump), "certificate:", r.TLS != nil && len(r.TLS.PeerCertificates) > 0)
		paths.add(r.URL.Path)
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.URL.Path == "/challenge" {
			w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		page(w, "Third party")
	}
	plain, partner := site(t, map[string]any{"/": thirdParty}), secureSite(t, server, thirdParty)
	staging := secureSite(t, server, func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		switch {
		case user != "qa" || password != "Gate$Pass77" || r.Header.Get("X-Bypass") != "bypass-51c0ffee" || len(r.TLS.PeerCertificates) == 0 || !r.TLS.PeerCertificates[0].Equal(client.Leaf):
			w.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/away":
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		case r.URL.Path == "/socket":
			websocket.Handler(func(c *websocket.Conn) { fmt.Fprint(c, "welcome") }).ServeHTTP(w, r)
		default:
			page(w, fmt.Sprintf(`Your bypass is %[1]s <iframe src="%[2]s/frame"></iframe><img src="/away?to=%[2]s/picture"><button onclick="window.open('%[3]s/popup')">Pop up</button><script>
				const socket = (url) => new Promise((done) => Object.assign(new WebSocket(url), { onmessage: (e) => done(document.body.append(' socket says ' + e.data + '. ')), onerror: done }));
				Promise.allSettled([fetch('%[2]s/fetch'), fetch('/away?to=%[3]s/redirected'), fetch('%[2]s/challenge', {credentials: 'include'}), socket('/socket'), socket('%[2]s/ws')])
					.then(() => document.body.append('All answered'))</script>`, r.Header.Get("X-Bypass"), partner, plain))
		}
	})
	dir := unpack(t, stagingProject, "STAGING", staging, "PARTNER", partner, "PLAIN", plain, "UPSTREAM", forwardProxy(t, &proxied), "NOWHERE", freeAddress(t),
		"UNNAMED", secureSite(t, server, thirdParty), "WRONG_CA", secureSite(t, server, thirdParty), "CA_PEM", ca, "CLIENT_PEM", cert, "CLIENT_KEY", key)
	r := command(t, dir, "run", "flows.yaml", "--env", "staging")
	verdicts(t, r.wait(1))

	secrets := []string{"Gate$Pass77", "bypass-51c0ffee", "Proxy/Pass#9", "token-7e57ab1e", strings.Split(key, "\n")[2]}
	assert.Subset(t, paths.take(), []string{"/frame", "/picture", "/popup", "/fetch", "/redirected", "/challenge", "/ws", "/landing", "/step", "/direct"})
	assertNowhere(t, map[string]string{"other origins": strings.Join(elsewhere.take(), "\n")}, append(secrets, "X-Bypass", "certificate: true")...)
	asked := proxied.take()
	assert.NotEmpty(t, asked)
	assert.Subset(t, []string{strings.TrimPrefix(staging, "https://")}, asked)
	assertNowhere(t, only(outputsOf(t, r), func(name string) bool { return !strings.HasSuffix(name, ".env") && !strings.HasSuffix(name, ".key") }), secrets...)
}

func TestBlocksAndStubs(t *testing.T) {
	t.Parallel()
	var reached journal
	base := site(t, map[string]any{
		"/":     `<script src=/ads/track.js></script><button onclick="fetch('/api/rates?v=1').then((r) => r.text()).then((t) => out.textContent = t)">Load</button><p id=out>`,
		"/ads/": func(http.ResponseWriter, *http.Request) { reached.add("ads") },
		"/api/": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "real rates") },
	})
	results := command(t, unpack(t, `
-- qamesh.yaml --
block: /ads/*
stub: [{ url: /api/rates, json: { eur: 1.1 } }]
-- flows.yaml --
- steps:
    - Click Load
    - The page shows '{"eur":1.1}'
    - No failed requests
    - There are no console errors
    - 'Stub GET /api/rates with status 500 and JSON {"error": "${WHY}"}'
    - Click Load
    - The page shows '{"error":"a \"b\""}'
    - Stop stubbing /api/rates
    - Click Load
    - The page shows 'real rates'
- steps: [Stub POST /api/rates with the text 'posted', Click Load, The page shows 'eur']
`), "run", "flows.yaml", "--base-url", base, "--evidence", "none", "--strict", "--var", `WHY=a "b"`).wait(0)
	assert.Empty(t, results[0].Warnings)
	assert.Equal(t, []string{"No request fitted the stub for POST /api/rates."}, results[1].Warnings)
	assert.Empty(t, reached.take())
}
