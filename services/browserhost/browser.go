package browserhost

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// A launcher keeps one driver and one browser for all of a host's sessions.
//
// Neither can outlive this process, even if it is killed: the driver closes its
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

	mu      sync.Mutex
	driver  *playwright.Playwright
	browser playwright.Browser
	stopped bool
}

// quietFlags keep Chromium from calling home.
var quietFlags = []string{"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"}

// newContext opens a context, in a new browser if the last has died.
func (l *launcher) newContext(options playwright.BrowserNewContextOptions) (playwright.BrowserContext, error) {
	var dead playwright.Browser
	for {
		browser, err := l.get(dead)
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

// get returns the browser, starting one if there is none or it is the dead one.
func (l *launcher) get(dead playwright.Browser) (playwright.Browser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopped {
		return nil, errClosed
	}
	if l.browser != nil && l.browser != dead {
		return l.browser, nil
	}
	l.release()
	folder, err := l.writeStarter()
	if err != nil {
		return nil, fmt.Errorf("set up the Playwright driver: %w", err)
	}
	driver, err := playwright.Run(&playwright.RunOptions{DriverDirectory: folder, Stderr: io.Discard, Logger: l.log})
	if err != nil {
		return nil, fmt.Errorf("start the Playwright driver (see qamesh doctor): %w", err)
	}
	l.driver = driver
	if err := errors.Join(
		driver.Selectors.Register("qamesh", playwright.Script{Content: new(tabEngine)}, playwright.SelectorsRegisterOptions{ContentScript: new(true)}),
		driver.Selectors.Register("qamesh-frame", playwright.Script{Content: new(frameEngine)}),
	); err != nil {
		return nil, fmt.Errorf("register the selector engines: %w", err)
	}
	identity, err := l.identity()
	if err != nil {
		return nil, err
	}
	l.browser, err = driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: &l.tools.Browser, Headless: new(!l.headed), Args: append(slices.Clip(quietFlags), "--ignore-certificate-errors-spki-list="+identity.Fingerprint),
		// Ctrl-C reaches the driver too, which must stay up until the evidence is saved.
		HandleSIGINT: new(false),
	})
	if err != nil {
		return nil, fmt.Errorf("start %s (see qamesh doctor): %s", l.tools.Browser, firstLine(err))
	}
	return l.browser, nil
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
	l.driver, l.browser = nil, nil
}
