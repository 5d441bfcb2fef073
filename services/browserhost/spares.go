package browserhost

import (
	"fmt"
	"slices"
	"sync"

	"github.com/mxschmitt/playwright-go"
)

// mostSpares is enough, since each that is taken is replaced.
const mostSpares = 2

// A blank is a new browser context with one empty tab. No session has used it.
type blank struct {
	context playwright.BrowserContext
	page    playwright.Page
}

// spares are blanks that are made ahead, while other sessions wait on their pages.
type spares struct {
	launcher *launcher

	mu    sync.Mutex
	ready []spare
}

type spare struct {
	size playwright.Size
	// made waits for it.
	made func() (blank, error)
}

// take returns a blank that runs the page script, and makes more of its size for the sessions that are waiting.
// One with a proxy cannot be made ahead.
func (p *spares) take(size playwright.Size, waiting int, proxy *playwright.Proxy) (blank, error) {
	if proxy == nil {
		defer p.stock(size, waiting)
		if next := p.next(size); next != nil {
			// The browser may have died since it was made.
			if b, err := next(); err == nil && b.addScript() == nil {
				return b, nil
			}
		}
	}
	b, err := p.make(size, proxy)
	if err == nil {
		err = b.addScript()
	}
	return b, err
}

// next returns nil if there is no spare of that size. The oldest of another then gives up its place.
func (p *spares) next(size playwright.Size) func() (blank, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) == 0 {
		return nil
	}
	at := max(0, slices.IndexFunc(p.ready, func(s spare) bool { return s.size == size }))
	taken := p.ready[at]
	if p.ready = slices.Delete(p.ready, at, at+1); taken.size == size {
		return taken.made
	}
	go func() {
		if b, err := taken.made(); err == nil {
			_ = b.context.Close() // An error means that the browser has gone.
		}
	}()
	return nil
}

func (p *spares) stock(size playwright.Size, waiting int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.ready) < min(waiting, mostSpares) {
		made := sync.OnceValues(func() (blank, error) { return guarded(func() (blank, error) { return p.make(size, nil) }) })
		p.ready = append(p.ready, spare{size, made})
		go made() //nolint:errcheck // Whoever takes it gets the error.
	}
}

func (p *spares) make(size playwright.Size, proxy *playwright.Proxy) (b blank, err error) {
	if b.context, err = p.launcher.newContext(playwright.BrowserNewContextOptions{Viewport: &size, Proxy: proxy}); err != nil {
		return b, err
	}
	if b.page, err = b.context.NewPage(); err != nil {
		_ = b.context.Close() // The first error is the one that matters.
		return blank{}, fmt.Errorf("open a page: %w", err)
	}
	return b, nil
}

// addScript follows the opening of the tab, whose empty document has no need of it.
func (b blank) addScript() error {
	if err := b.context.AddInitScript(playwright.Script{Content: &pageScript}); err != nil {
		return fmt.Errorf("add the page script: %w", err)
	}
	return nil
}
