package browserhost

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mxschmitt/playwright-go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// A launcher keeps one driver for all of a host's sessions, and one browser of each flavour that they have needed.
//
// None can outlive this process, even if it is killed: the driver closes its
// browsers and exits when its standard input ends, and Chromium exits when the
// driver's pipe does.
type launcher struct {
	tools  toolchain.Tools
	headed bool
	cdpURL string
	log    *slog.Logger
	// scratch is a private folder.
	scratch string
	// identity is that of the relays, which the browser trusts.
	identity func() (*relay.Identity, error)
	// recycleAfter is as in Config.
	recycleAfter int
	started      prometheus.Counter
	// outcome is that of the last try to get the usual browser; nil before the first.
	outcome atomic.Pointer[error]

	mu     sync.Mutex
	driver *playwright.Playwright
	// browsers holds those that get new contexts, and wear has those and the worn ones that are still in use.
	browsers map[flavour]playwright.Browser
	wear     map[playwright.Browser]*wear
	stopped  bool
	// lent is set once the driver has attached to a loan's browser, which is not among the above.
	lent bool
}

// wear counts a browser's contexts.
type wear struct{ ever, open int }

// newContext opens a context, in a new browser if the last has died.
func (l *launcher) newContext(kind flavour, options playwright.BrowserNewContextOptions) (playwright.BrowserContext, error) {
	var dead playwright.Browser
	for {
		browser, err := l.borrow(kind, dead)
		if err != nil {
			return nil, err
		}
		// When it is the driver that has died, only a call shows it.
		context, err := browser.NewContext(options)
		if err == nil {
			context.Once("close", func() { go l.giveBack(kind, browser) })
			return context, nil
		}
		if l.giveBack(kind, browser); dead != nil || !errors.Is(err, playwright.ErrTargetClosed) {
			return nil, err
		}
		dead = browser
	}
}

// borrow returns a browser for one context. One that has had its fill gets no more, since a browser's memory only grows.
func (l *launcher) borrow(kind flavour, dead playwright.Browser) (playwright.Browser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	browser, err := l.get(kind, dead)
	if err != nil {
		return nil, err
	}
	w := l.wear[browser]
	if w.ever, w.open = w.ever+1, w.open+1; w.ever == l.recycleAfter && kind.browser != attached {
		delete(l.browsers, kind)
	}
	return browser, nil
}

func (l *launcher) giveBack(kind flavour, browser playwright.Browser) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w := l.wear[browser]; w != nil {
		if w.open--; w.open == 0 && l.browsers[kind] != browser {
			delete(l.wear, browser)
			go browser.Close() //nolint:errcheck // It may have died.
		}
	}
}

// warm starts a browser ahead of its first session.
func (l *launcher) warm(kind flavour) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.get(kind, nil)
	return err
}

// get returns a browser, starting one if there is none or it is the dead one. The caller holds mu.
func (l *launcher) get(kind flavour, dead playwright.Browser) (_ playwright.Browser, failure error) {
	defer func() {
		if kind.browser == "" {
			l.outcome.Store(new(failure))
		}
	}()
	if browser := l.browsers[kind]; browser != nil && browser != dead {
		return browser, nil
	}
	delete(l.browsers, kind)
	delete(l.wear, dead)
	// The driver may have died too. It is kept only for another browser's sake.
	if others := slices.Collect(maps.Keys(l.wear)); (dead != nil || others != nil) && !slices.ContainsFunc(others, answers) && (!l.lent || !l.driverAnswers()) {
		l.release()
	}
	if err := l.startDriver(); err != nil {
		return nil, err
	}
	browser, err := l.launch(kind)
	if err != nil {
		if len(l.wear) == 0 && !l.lent {
			l.release()
		}
		return nil, err
	}
	l.browsers[kind], l.wear[browser] = browser, &wear{}
	l.started.Inc()
	return browser, nil
}

// withoutKeys leaves out the variables that hold the keys of S3, of a collector and of models.
func withoutKeys(variables []string) map[string]string {
	kept := map[string]string{}
	for _, each := range variables {
		if name, value, _ := strings.Cut(each, "="); !strings.HasPrefix(name, "AWS_") && !strings.HasPrefix(name, "OTEL_") && !strings.HasSuffix(name, "_API_KEY") {
			kept[name] = value
		}
	}
	return kept
}

func answers(browser playwright.Browser) bool {
	context, err := browser.NewContext()
	return err == nil && context.Close() == nil
}

func (l *launcher) driverAnswers() bool {
	client, err := l.driver.Request.NewContext()
	return err == nil && client.Dispose() == nil
}

// startDriver does nothing if there is one. The caller holds mu.
func (l *launcher) startDriver() error {
	if l.stopped {
		return errClosed
	} else if l.driver != nil {
		return nil
	}
	folder, err := l.writeStarter()
	if err != nil {
		return fmt.Errorf("set up the Playwright driver: %w", err)
	}
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: folder, Stderr: io.Discard, Logger: l.log})
	if err != nil {
		return fmt.Errorf("start the Playwright driver (see qamesh doctor): %w", err)
	}
	l.driver, l.browsers, l.wear = driver, map[flavour]playwright.Browser{}, map[playwright.Browser]*wear{}
	if err := errors.Join(
		driver.Selectors.Register("qamesh", playwright.Script{Content: new(tabEngine)}, playwright.SelectorsRegisterOptions{ContentScript: new(true)}),
		driver.Selectors.Register("qamesh-frame", playwright.Script{Content: new(frameEngine)}),
	); err != nil {
		l.release()
		return fmt.Errorf("register the selector engines: %w", err)
	}
	return nil
}

// stranger returns a client with no cookies.
func (l *launcher) stranger(proxy *playwright.Proxy) (playwright.APIRequestContext, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.driver == nil {
		return nil, errClosed
	}
	return l.driver.Request.NewContext(playwright.APIRequestNewContextOptions{Proxy: proxy})
}

//go:embed driver/cli.cjs
var starter []byte

// writeStarter returns a folder that playwright-go takes for the driver's.
func (l *launcher) writeStarter() (string, error) {
	folder := filepath.Join(l.scratch, "driver")
	manifest, err := json.Marshal(map[string]string{"driver": filepath.Join(l.tools.Driver, "package")})
	return folder, errors.Join(err, os.MkdirAll(filepath.Join(folder, "package"), 0o700),
		os.WriteFile(filepath.Join(folder, "package", "package.json"), manifest, 0o600), os.WriteFile(filepath.Join(folder, "package", "cli.js"), starter, 0o600))
}

func (l *launcher) stop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stopped = true
	l.release()
}

func (l *launcher) release() {
	if l.driver != nil {
		if err := l.driver.Stop(); err != nil {
			l.log.Warn("stop the driver", "error", err)
		}
	}
	l.driver, l.browsers, l.wear, l.lent = nil, nil, nil, false
}
