package browserhost

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/mxschmitt/playwright-go"
	"golang.org/x/net/publicsuffix"

	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/relay"
)

// A fetcher sends one request, and follows no redirect. vouched is set if the relay checks the certificate.
type fetcher func(wire httpstep.Wire, vouched bool) (reply, error)

type reply struct {
	status int
	header http.Header
	body   []byte
}

// unanswered is a failure of the server or of the way to it, and not of qamesh.
type unanswered struct{ error }

// fetcher goes through the browser context, unless the session needs none. done frees what it holds.
func (s *session) fetcher(withoutCookies bool) (fetch fetcher, done func(), err error) {
	if s.requestsOnly {
		if err := s.openClient(); err != nil {
			return nil, nil, err
		} else if withoutCookies {
			return s.directly(newJar()), func() {}, nil
		}
		return s.directly(s.client.jar), func() {}, nil
	}
	// It needs no page, so clean-up can follow one that has crashed.
	if err := do(s.alive, s.open); err != nil {
		return nil, nil, err
	} else if s.limits != nil && !s.shape().guarded {
		// A remote browser's context would send from this machine, past the guard.
		jar := map[bool]http.CookieJar{false: contextJar{s.context}, true: newJar()}[withoutCookies]
		return s.directly(jar), func() {}, s.openClient()
	} else if !withoutCookies {
		return s.through(s.context.Request()), func() {}, nil
	}
	own, err := within(s.alive, func() (playwright.APIRequestContext, error) {
		return s.spares.launcher.stranger(proxyFor(s.relay.Load()))
	})
	return s.through(own), func() { _ = own.Dispose() }, err // The answer has been read by then.
}

func (s *session) through(client playwright.APIRequestContext) fetcher {
	return func(wire httpstep.Wire, vouched bool) (reply, error) {
		options := playwright.APIRequestContextFetchOptions{Method: &wire.Method, Headers: wire.Headers, Timeout: new(ms(s.timeout)), MaxRedirects: new(0), IgnoreHttpsErrors: &vouched}
		if wire.Body != nil {
			options.Data = wire.Body
		}
		response, err := client.Fetch(wire.URL, options)
		if err != nil {
			return reply{}, err
		}
		got := reply{status: response.Status(), header: http.Header{}}
		for _, header := range response.HeadersArray() {
			got.header.Add(header.Name, header.Value)
		}
		got.body, err = response.Body()
		return got, errors.Join(err, response.Dispose())
	}
}

// An ownClient sends requests with no browser. It goes through a relay wherever a browser would.
type ownClient struct {
	jar http.CookieJar
	// vouching is for the origins whose certificate the relay checks, and replaces with its own.
	plain, vouching *http.Transport
}

func newJar() http.CookieJar {
	jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It returns no error.
	return jar
}

func (s *session) openClient() error {
	s.setUp.Lock()
	defer s.setUp.Unlock()
	if s.client != nil || s.alive.Err() != nil {
		return context.Cause(s.alive)
	}
	proxy := http.ProxyFromEnvironment
	if s.limits != nil || s.access != nil {
		at, err := s.startRelay()
		if err != nil {
			return err
		}
		proxy = http.ProxyURL(at)
	}
	s.client = &ownClient{newJar(), &http.Transport{Proxy: proxy}, &http.Transport{Proxy: proxy, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	return nil
}

// startRelay returns its address, with any password.
func (s *session) startRelay() (*url.URL, error) {
	identity, err := s.spares.launcher.identity()
	if err != nil {
		return nil, err
	}
	started, err := relay.Start(s.spares.running, s.access, identity)
	if err != nil {
		return nil, err
	}
	if s.relay.Store(started); s.limits != nil {
		s.guardRelay()
	}
	at, err := url.Parse(started.URL)
	if err == nil && started.Password != "" {
		at.User = url.UserPassword(relay.User, started.Password)
	}
	return at, err
}

func (c *ownClient) close() {
	if c != nil {
		c.plain.CloseIdleConnections()
		c.vouching.CloseIdleConnections()
	}
}

func (s *session) directly(jar http.CookieJar) fetcher {
	return func(wire httpstep.Wire, vouched bool) (reply, error) {
		ctx, cancel := context.WithTimeout(s.alive, s.timeout)
		defer cancel()
		req, err := http.NewRequestWithContext(ctx, wire.Method, wire.URL, bytes.NewReader(wire.Body))
		if err != nil {
			return reply{}, err
		}
		// A step may have a space in its query, which a browser would escape.
		req.URL.RawQuery = queryEscaper.Replace(req.URL.RawQuery)
		req.Host, req.Header = wire.Headers["host"], http.Header{"Accept": {"*/*"}, "User-Agent": {"qamesh"}}
		for name, value := range wire.Headers {
			req.Header.Set(name, value)
		}
		req.Header.Del("Accept-Encoding") // The transport then asks for what it can unpack.
		if req.Header["Cookie"] == nil {
			for _, cookie := range jar.Cookies(req.URL) {
				req.AddCookie(cookie)
			}
		}
		transport := s.client.plain
		if vouched {
			transport = s.client.vouching
		}
		response, err := transport.RoundTrip(req)
		if err != nil {
			return reply{}, whyUnanswered(ctx, err)
		}
		defer response.Body.Close()
		jar.SetCookies(req.URL, response.Cookies())
		body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
		if err != nil {
			return reply{}, whyUnanswered(ctx, err)
		}
		return reply{response.StatusCode, response.Header, body}, nil
	}
}

var queryEscaper = strings.NewReplacer(" ", "%20", `"`, "%22", "<", "%3C", ">", "%3E")

func whyUnanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the connection was closed")
	}
	return unanswered{err}
}
