// Package relay is the proxy that a browser session goes through when some origins need headers, a client
// certificate, a private authority or another proxy, or when it is guarded. Each request, redirect and WebSocket is
// judged by its own address, and the browser never holds what is added, so it cannot reach another origin or the evidence.
package relay

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/qamesh/qamesh/libs/address"
)

// User is the name that goes with a relay's password.
const User = "qamesh"

// Relay is a running proxy on a loopback port.
type Relay struct {
	// URL is where it listens. Password keeps the machine's other users from borrowing its credentials.
	// A relay with no rules has none, since a password makes Playwright turn off the cache and answer sites' challenges.
	URL, Password string

	rules    Rules
	identity *Identity
	// warden is nil if any address may be reached.
	warden atomic.Pointer[warden]
	// ambient gives the operator's own proxy.
	ambient func(*http.Request) (*url.URL, error)
	// outer takes the browser's requests, and inner those inside the tunnels that were opened up.
	outer, inner *http.Server
	opened       *handover
	// alive ends with the relay, and so do its tunnels.
	alive context.Context
	stop  context.CancelFunc

	mu         sync.Mutex
	transports map[string]*http.Transport
	troubles   map[string]error
}

// Start begins to listen, until Close or the end of ctx.
func Start(ctx context.Context, rules Rules, identity *Identity) (*Relay, error) {
	alive, stop := context.WithCancel(ctx)
	listener, err := new(net.ListenConfig).Listen(alive, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, err
	}
	r := &Relay{
		URL: "http://" + listener.Addr().String(), ambient: http.ProxyFromEnvironment, rules: rules, identity: identity, alive: alive, stop: stop,
		opened:     &handover{Listener: listener, conns: make(chan net.Conn), done: alive.Done()},
		transports: map[string]*http.Transport{}, troubles: map[string]error{},
	}
	if len(rules) > 0 {
		r.Password = rand.Text()
	}
	server := func(handler http.HandlerFunc) *http.Server {
		return &http.Server{
			Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return alive },
		}
	}
	r.outer, r.inner = server(r.admit), server(func(w http.ResponseWriter, req *http.Request) {
		origin, _ := req.Context().Value(http.LocalAddrContextKey).(destination)
		r.forward(w, req, origin.URL)
	})
	go r.outer.Serve(listener) //nolint:errcheck // It ends with Close.
	go r.inner.Serve(r.opened) //nolint:errcheck
	context.AfterFunc(alive, r.Close)
	return r, nil
}

// Close ends every connection. A nil relay has none.
func (r *Relay) Close() {
	if r == nil {
		return
	}
	r.stop()
	r.outer.Close()
	r.inner.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, transport := range r.transports {
		transport.CloseIdleConnections()
	}
}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func (r *Relay) admit(w http.ResponseWriter, req *http.Request) {
	switch {
	case r.Password != "" && subtle.ConstantTimeCompare([]byte(req.Header.Get("Proxy-Authorization")), []byte(basic(User, r.Password))) != 1:
		w.Header().Set("Proxy-Authenticate", `Basic realm="qamesh"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case req.Method == http.MethodConnect:
		r.tunnel(w, req.Host)
	default:
		r.forward(w, req, &url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host})
	}
}

// forward sends a request on. If no answer comes the browser gets none either, so
// that it cannot take an error page of the relay's for the application's.
func (r *Relay) forward(w http.ResponseWriter, req *http.Request, origin *url.URL) {
	rule := r.rules.For(origin)
	// An answer may begin before the request's body has ended. HTTP/2 needs no telling.
	_ = http.NewResponseController(w).EnableFullDuplex()
	(&httputil.ReverseProxy{
		Transport: r.transport(origin, rule), FlushInterval: -1, ErrorLog: r.outer.ErrorLog,
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.RawQuery = origin.Scheme, origin.Host, p.In.URL.RawQuery
			// ReverseProxy drops these, which a step may have set.
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := p.In.Header[name]; values != nil {
					p.Out.Header[name] = values
				}
			}
			// Playwright answers a site's challenge as it does the relay's. In a tunnel that is not
			// opened up, the site then learns a password that works only on this machine, for this session.
			if p.Out.Header.Get("Authorization") == basic(User, r.Password) {
				p.Out.Header.Del("Authorization")
			}
			for name, values := range rule.Headers {
				if p.Out.Header[name] == nil {
					p.Out.Header[name] = values
				}
			}
		},
		ModifyResponse: func(response *http.Response) error {
			if response.StatusCode == http.StatusProxyAuthRequired {
				return errProxyRefused
			}
			r.note(origin, nil)
			// The server would make these up if they were missing.
			w.Header()["Content-Type"], w.Header()["Date"] = nil, nil
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, req *http.Request, err error) {
			if req.Context().Err() == nil {
				r.note(origin, err)
			}
			panic(http.ErrAbortHandler)
		},
	}).ServeHTTP(w, req)
}

func (r *Relay) transport(origin *url.URL, rule Rule) *http.Transport {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := origin.Scheme + hostPort(origin)
	if r.transports[key] == nil {
		r.transports[key] = &http.Transport{
			Proxy:           func(req *http.Request) (*url.URL, error) { return r.proxyTo(req.Context(), origin, rule) },
			DialContext:     r.dialer(origin, rule),
			TLSClientConfig: rule.tls(), ForceAttemptHTTP2: true, DisableCompression: true, MaxIdleConnsPerHost: 6, IdleConnTimeout: time.Minute,
		}
	}
	return r.transports[key]
}

func hostPort(u *url.URL) string { return net.JoinHostPort(u.Hostname(), address.Port(u)) }

func (r *Relay) note(origin *url.URL, trouble error) {
	r.warden.Load().report(trouble)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.troubles[hostPort(origin)] = trouble
}

// Trouble returns why the last request to a URL's host got no answer; nil if it got one. A nil relay has none.
func (r *Relay) Trouble(to string) error {
	u, err := url.Parse(to)
	if r == nil || err != nil {
		return nil //nolint:nilerr // Nothing was sent to such an address.
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.troubles[hostPort(u)]
}

// Vouches reports whether the relay checks a URL's certificate itself, and shows the client its own.
func (r *Relay) Vouches(u *url.URL) bool { return r != nil && u.Scheme == "https" && r.rules.name(u) }
