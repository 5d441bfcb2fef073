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
	"sync"

	"github.com/mxschmitt/playwright-go"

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
	log    *slog.Logger
	// scratch is a private folder.
	scratch string
	// identity is that of the relays, which the browser trusts.
	identity func() (*relay.Identity, error)

	mu       sync.Mutex
	driver   *playwright.Playwright
	browsers map[flavour]playwright.Browser
	stopped  bool
}

// newContext opens a context, in a new browser if the last has died.
func (l *launcher) newContext(kind flavour, options playwright.BrowserNewContextOptions) (playwright.BrowserContext, error) {
	var dead playwright.Browser
	for {
		browser, err := l.get(kind, dead)
		if err != nil {
			return nil, err
		}
		// When it is the driver that has died, only a call shows it.
		context, err := browser.NewContext(options)
		if err == nil || dead != nil || !errors.Is(err, playwright.ErrTargetClosed) {
			return context, err
		}
		dead = browser
	}
}

// get returns a browser, starting one if there is none or it is the dead one.
func (l *launcher) get(kind flavour, dead playwright.Browser) (playwright.Browser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if browser := l.browsers[kind]; browser != nil && browser != dead {
		return browser, nil
	}
	delete(l.browsers, kind)
	// The driver may have died too. It is kept only for another browser's sake.
	if others := slices.Collect(maps.Values(l.browsers)); (dead != nil || others != nil) && !slices.ContainsFunc(others, answers) {
		l.release()
	}
	if err := l.startDriver(); err != nil {
		return nil, err
	}
	identity, err := l.identity()
	if err != nil {
		return nil, err
	}
	browser, err := l.driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: &l.tools.Browser, Headless: new(!l.headed), Args: append(kind.flags(), "--ignore-certificate-errors-spki-list="+identity.Fingerprint),
		// Ctrl-C reaches the driver too, which must stay up until the evidence is saved.
		HandleSIGINT: new(false),
	})
	if err != nil {
		if len(l.browsers) == 0 {
			l.release()
		}
		return nil, fmt.Errorf("start %s (see qamesh doctor): %s", l.tools.Browser, firstLine(err))
	}
	l.browsers[kind] = browser
	return browser, nil
}

func answers(browser playwright.Browser) bool {
	context, err := browser.NewContext()
	return err == nil && context.Close() == nil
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
	l.driver, l.browsers = driver, map[flavour]playwright.Browser{}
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
	l.driver, l.browsers = nil, nil
}
