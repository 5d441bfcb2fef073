package browserhost

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/loginstate"
)

const (
	patience = 20 * time.Second
	tick     = 5 * time.Millisecond
)

// A site counts its connections, and notes the paths that it is asked for.
type site struct {
	*httptest.Server
	host        string
	connections atomic.Int32
	asked       sync.Map
}

func newSite(t *testing.T, start func(*httptest.Server)) *site {
	s, mux := &site{}, http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	mux.HandleFunc("/worker.js", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		fmt.Fprintf(w, `const done = fetch(%q, {mode: "no-cors"}).catch(() => {});
			done.then(() => self.postMessage?.(0));
			onconnect = (event) => done.then(() => event.ports[0].postMessage(0));
			oninstall = (event) => event.waitUntil(done);`, r.FormValue("to"))
	})
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.asked.Store(r.URL.Path, true)
		mux.ServeHTTP(w, r)
	}))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	start(s.Server)
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	return s
}

func plainSite(t *testing.T) *site { return newSite(t, (*httptest.Server).Start) }

func (s *site) bounce(to string) string { return s.URL + "/redirect?to=" + url.QueryEscape(to) }

func trusting(hosts ...string) *browserhostv1.OpenRequest {
	return &browserhostv1.OpenRequest{Environment: &corev1.Environment{Guard: &corev1.Guard{TrustedHosts: hosts}}}
}

func TestAGuardedSession(t *testing.T) {
	// Playwright would then let Chromium go straight to loopback.
	t.Setenv("PLAYWRIGHT_DISABLE_FORCED_CHROMIUM_PROXIED_LOOPBACK", "1")
	host := newHost(t)
	for name, test := range map[string]func(*testing.T, *server){
		"reaches another host only if it is trusted": testEveryWay,
		"has no way round by WebRTC or WebTransport": testCalls,
		"shows no file":                         testNoFile,
		"tells of a page that was refused late": testLateRefusal,
		"sees what an unguarded one does":       testSameView,
		"takes a spare with its own trust":      testSpares,
		"outlives the other browser":            testOtherBrowserDies,
	} {
		t.Run(name, func(t *testing.T) { test(t, host) })
	}
}

func testEveryWay(t *testing.T, host *server) {
	for _, trusted := range []bool{false, true} {
		home, other, secure := plainSite(t), plainSite(t), newSite(t, (*httptest.Server).StartTLS)
		req := trusting(home.host)
		if trusted {
			req = trusting(home.host, other.host, secure.host)
		}
		v := openVisit(t, host, req)
		v.load(home.URL + "/ways.html?other=" + other.host)
		// A step would wait out the workers' scripts, whose requests are never said to end.
		tried, err := host.sessions[v.session.GetId()].current().Evaluate("to => fetch(to).catch(() => {}).then(tryAll)", secure.URL)
		require.NoError(t, err)
		var ways []string
		require.NoError(t, reread(tried, &ways))
		require.NotEmpty(t, ways)
		review, err := host.Review(t.Context(), &browserhostv1.ReviewRequest{Session: v.session})
		require.NoError(t, err)
		assert.Nil(t, review.GetSetback())
		warnings, incomplete := strings.Join(review.GetWarnings(), "\n"), v.look().GetIncomplete()
		if trusted {
			for _, way := range ways {
				assert.Eventually(t, func() bool { _, asked := other.asked.Load("/" + way); return asked }, patience, tick, way)
			}
			assert.Positive(t, secure.connections.Load())
			assert.NotContains(t, warnings+incomplete, "trusted")
			v.end()
			continue
		}
		assert.Contains(t, warnings, "A request was not sent: "+other.host+" is a loopback address")
		assert.Contains(t, warnings, secure.host)
		assert.Contains(t, incomplete, other.host, "nothing is known to be absent from a frame that was refused")
		v.end()
		assert.Zero(t, other.connections.Load()+secure.connections.Load())
	}
}

func testCalls(t *testing.T, host *server) {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer udp.Close()
	home, trusted, other := plainSite(t), plainSite(t), plainSite(t)
	v := openVisit(t, host, trusting(home.host, trusted.host))
	v.load(home.URL + "/ways.html")
	v.value(fmt.Sprintf(`window.peer = await call(["stun:%[1]s", "turn:%[1]s", "turn:%[2]s?transport=tcp", "turn:%[3]s?transport=tcp"]);
		await new WebTransport("https://%[1]s").ready.catch(() => {})`, udp.LocalAddr(), other.host, trusted.host))
	// A call tries UDP before TCP.
	require.Eventually(t, func() bool { return trusted.connections.Load() > 0 }, patience, tick)
	v.end()
	assert.Zero(t, other.connections.Load())

	_, err = udp.WriteTo([]byte("first"), udp.LocalAddr())
	require.NoError(t, err)
	packet := make([]byte, 2000)
	n, _, err := udp.ReadFrom(packet)
	require.NoError(t, err)
	assert.Equal(t, "first", string(packet[:n]))
}

func testNoFile(t *testing.T, host *server) {
	home, file := plainSite(t), filepath.Join(t.TempDir(), "private.html")
	require.NoError(t, os.WriteFile(file, []byte("<title>Private</title>"), 0o600))
	v := openVisit(t, host, trusting(home.host))
	defer v.end()
	addresses := []string{"file://" + filepath.ToSlash(file), "chrome://gpu", "view-source:" + home.URL, "devtools://devtools/bundled/inspector.html"}
	listed, err := json.Marshal(addresses)
	require.NoError(t, err)
	// The first tab is still empty, and has no site's restrictions.
	for _, from := range []string{"", home.URL + "/ways.html"} {
		if from != "" {
			v.load(from)
		}
		v.run(fmt.Sprintf(`for (const src of %s) { document.body.append(Object.assign(document.createElement("iframe"), {src})); location = src }`, listed))
		for _, frame := range host.sessions[v.session.GetId()].current().Frames() {
			assert.Regexp(t, `^(http:|about:|chrome-error:|$)`, frame.URL())
		}
	}
	for _, address := range addresses {
		_, err := host.Load(t.Context(), &browserhostv1.LoadRequest{Session: v.session, ActionId: v.next(), Navigate: &corev1.Navigate{To: &corev1.Navigate_Url{Url: address}}})
		assert.ErrorContains(t, err, "only http and https", address)
		loaded := v.load(home.bounce(address))
		assert.Equal(t, browserhostv1.LoadFailure_LOAD_FAILURE_NOT_A_PAGE, loaded.GetFailure(), "%s: %v", address, loaded)
		// Chromium drops a redirect to a page's source as it does a download, with no reason.
		if !strings.HasPrefix(address, "view-source:") {
			assert.NotNil(t, loaded.GetRefusal(), "%s: %v", address, loaded)
		}
		assert.Regexp(t, `^(http|chrome-error):`, v.look().GetUrl())
	}

	sealed, err := loginstate.Login{State: fmt.Appendf(nil, `{"cookies": [], "origins": [{"origin": %q, "localStorage": []}]}`, addresses[0])}.Seal(host.cfg.Key.Sealer)
	require.NoError(t, err)
	_, err = host.RestoreState(t.Context(), &browserhostv1.RestoreStateRequest{Session: v.session, State: sealed})
	assert.ErrorContains(t, err, "not an http or https origin")
}

func testLateRefusal(t *testing.T, host *server) {
	home, other := plainSite(t), plainSite(t)
	v := openVisit(t, host, trusting(home.host))
	defer v.end()
	v.load(home.URL + "/ways.html")
	// No action is under way, as when a page's own timer leads on.
	_, err := host.sessions[v.session.GetId()].current().Evaluate("to => { location = to }", other.URL)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return strings.Contains(v.look().GetIncomplete(), other.host) }, patience, tick)
	review, err := host.Review(t.Context(), &browserhostv1.ReviewRequest{Session: v.session})
	require.NoError(t, err)
	assert.Equal(t, corev1.Reason_REASON_ADDRESS_REFUSED, review.GetSetback().GetReason())
	assert.Zero(t, other.connections.Load())
}

func testSameView(t *testing.T, host *server) {
	var cached atomic.Int32
	mux, read := http.NewServeMux(), make(chan struct{}, 1)
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2; HttpOnly"}
		fmt.Fprint(w, "<!doctype html>")
	})
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		r.Header.Del("Connection") // It is the one header that a proxy must drop.
		w.Header()["Content-Type"], w.Header()["Date"] = nil, nil
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, r.RequestURI, size, r.Header)
	})
	mux.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "first")
		w.(http.Flusher).Flush()
		select {
		case <-read:
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("/read", func(http.ResponseWriter, *http.Request) { read <- struct{}{} })
	mux.HandleFunc("/cached", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "max-age=600")
		fmt.Fprint(w, cached.Add(1))
	})
	mux.HandleFunc("/locked", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, r.Header.Get("Authorization"))
	})
	home, secure, gone := httptest.NewServer(mux), newSite(t, (*httptest.Server).StartTLS), plainSite(t)
	defer home.Close()
	gone.Close()

	see := func(req *browserhostv1.OpenRequest) []any {
		v := openVisit(t, host, req)
		defer v.end()
		v.load(strings.Replace(home.URL, "127.0.0.1", "app.localhost", 1))
		seen := v.value(`const text = async (path) => (await fetch(path)).text();
			const echo = await fetch("/echo?a=%zz;b|c", {method: "POST", body: new Uint8Array(3e6)});
			const stream = (await fetch("/stream")).body.getReader(), first = await stream.read();
			await fetch("/read");
			return [[...echo.headers], await echo.text(), document.cookie, isSecureContext, first.value.length, await text("/cached") === await text("/cached"), await text("/locked")]`)
		// The browser's own complaint shows that it got the server's certificate.
		return []any{seen, v.load(gone.URL).GetFailure(), v.load(secure.URL).GetFailureDetail()}
	}
	unguarded := see(&browserhostv1.OpenRequest{})
	assert.Equal(t, []any{browserhostv1.LoadFailure_LOAD_FAILURE_REFUSED, "net::ERR_CERT_AUTHORITY_INVALID"}, unguarded[1:])
	assert.Equal(t, unguarded, see(trusting("app.localhost", secure.host, gone.host)))
}

func testSpares(t *testing.T, host *server) {
	home := plainSite(t)
	first := trusting(home.host)
	first.Waiting = 1
	v := openVisit(t, host, first)
	assert.Zero(t, v.load(home.URL).GetFailure())
	v.end()
	require.Len(t, host.spares.ready, 1)
	v = openVisit(t, host, trusting())
	defer v.end()
	assert.Contains(t, v.load(home.URL).GetFailureDetail(), "is not trusted")
	assert.Empty(t, host.spares.ready)
}

func testOtherBrowserDies(t *testing.T, host *server) {
	home := plainSite(t)
	v := openVisit(t, host, trusting(home.host))
	defer v.end()
	v.load(home.URL)
	unguarded, err := host.launcher.get(flavour{}, nil)
	require.NoError(t, err)
	require.NoError(t, unguarded.Close())
	next := openVisit(t, host, &browserhostv1.OpenRequest{})
	defer next.end()
	assert.Zero(t, next.load(home.URL).GetFailure())
	assert.Equal(t, "2", v.value("1 + 1"))
}

func TestASessionReadsOnlyItsWorkspacesFiles(t *testing.T) {
	host := newHost(t)
	v := openVisit(t, host, &browserhostv1.OpenRequest{Attachments: map[string]string{"cv.pdf": "w/attachments/cv é.pdf"}})
	for _, key := range []string{"other/a", "w2/a", "w/../other/a", "w/./a", "w//a", "/w/a", "w", "w/"} {
		_, err := host.Open(t.Context(), &browserhostv1.OpenRequest{Workspace: "w", ExecutionId: "e", Attachments: map[string]string{"a": key}})
		assert.Equal(t, codes.InvalidArgument, status.Code(err), key)
		_, err = host.RestoreState(t.Context(), &browserhostv1.RestoreStateRequest{Session: v.session, StateKey: key})
		assert.Equal(t, codes.InvalidArgument, status.Code(err), key)
	}
}
