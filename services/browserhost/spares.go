package browserhost

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/relay"
)

// mostSpares is enough, since each that is taken is replaced.
const mostSpares = 2

// A blank is a new browser context with one empty tab. No session has used it.
type blank struct {
	context playwright.BrowserContext
	page    playwright.Page
	// relay is nil if it needs none. A guarded one trusts no host until it is told otherwise.
	relay *relay.Relay
}

// A shape is what cannot be changed once a context is open.
type shape struct {
	size   playwright.Size
	device device
	flavour
	emulation emulation
	// lent is nil for one of the launcher's browsers.
	lent playwright.Browser
}

// spares are blanks that are made ahead, while other sessions wait on their pages.
type spares struct {
	launcher *launcher
	// running ends the relays.
	running context.Context

	mu    sync.Mutex
	ready []spare
}

type spare struct {
	shape shape
	// made waits for it.
	made func() (blank, error)
}

// take returns a blank that runs the page script, and makes more of its shape for the sessions that are waiting.
// One with rules of access, or in a browser that is lent, is not made ahead.
func (p *spares) take(want shape, waiting int, access relay.Rules) (blank, error) {
	if access == nil && want.lent == nil && want.browser != attached {
		defer p.stock(want, waiting)
		if next := p.next(want); next != nil {
			// Its renderer or its browser may have died since it was made.
			if b, err := next(); err == nil && b.addScript() == nil {
				return b, nil
			} else if err == nil {
				b.discard()
			}
		}
	}
	b, err := p.make(want, access)
	if err == nil {
		err = b.addScript()
	}
	return b, err
}

// next returns nil if there is no spare of that shape. The oldest of another then gives up its place.
func (p *spares) next(want shape) func() (blank, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		return nil
	}
	at := max(0, slices.IndexFunc(p.ready, func(s spare) bool { return s.shape == want }))
	taken := p.ready[at]
	if p.ready = slices.Delete(p.ready, at, at+1); taken.shape == want {
		return taken.made
	}
	go func() {
		if b, err := taken.made(); err == nil {
			b.discard()
		}
	}()
	return nil
}

func (p *spares) stock(want shape, waiting int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) < min(waiting, mostSpares) {
		made := sync.OnceValues(func() (blank, error) { return guarded(func() (blank, error) { return p.make(want, nil) }) })
		p.ready = append(p.ready, spare{want, made})
		go made() //nolint:errcheck // Whoever takes it gets the error.
	}
}

func (p *spares) make(want shape, access relay.Rules) (b blank, err error) {
	if want.guarded || access != nil {
		identity, err := p.launcher.identity()
		if err == nil {
			b.relay, err = relay.Start(p.running, access, identity)
		}
		if err != nil {
			return blank{}, err
		}
	}
	if want.guarded {
		b.relay.Guard(guard.Policy{}, func(*guard.Refusal) {})
	}
	options := playwright.BrowserNewContextOptions{Viewport: &want.size, Proxy: proxyFor(b.relay)}
	want.device.apply(&options)
	if want.emulation.apply(&options); !want.isChromium() && access != nil {
		options.IgnoreHttpsErrors = new(true) // Only Chromium can be told to trust the relay alone.
	}
	if want.browser == "firefox" {
		if options.IsMobile = nil; options.Proxy != nil {
			options.Proxy.Bypass = nil
		}
	}
	if want.lent != nil {
		b.context, err = want.lent.NewContext(options)
	} else {
		b.context, err = p.launcher.newContext(want.flavour, options)
	}
	if err != nil {
		b.relay.Close()
		return blank{}, err
	}
	if b.page, err = b.context.NewPage(); err != nil {
		b.discard()
		return blank{}, fmt.Errorf("open a page: %w", err)
	}
	return b, nil
}

// proxyFor returns nil for no relay.
func proxyFor(r *relay.Relay) *playwright.Proxy {
	if r == nil {
		return nil
	}
	// Unless it is told this, Chromium goes straight to loopback and link-local hosts.
	proxy := &playwright.Proxy{Server: r.URL, Bypass: new("<-loopback>")}
	if r.Password != "" {
		proxy.Username, proxy.Password = new(relay.User), &r.Password
	}
	return proxy
}

func (b blank) discard() {
	_ = b.context.Close() // An error means that the browser has gone.
	b.relay.Close()
}

// addScript follows the opening of the tab, whose empty document has no need of it.
func (b blank) addScript() error {
	if err := b.context.AddInitScript(playwright.Script{Content: &pageScript}); err != nil {
		return fmt.Errorf("add the page script: %w", err)
	}
	return nil
}
