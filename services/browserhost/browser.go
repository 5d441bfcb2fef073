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

// A launcher keeps one driver and one browser for all of a host's sessions, and another
// browser for those that are guarded, since their flags hold for a whole process.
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

	mu     sync.Mutex
	driver *playwright.Playwright
	// browsers is keyed by whether they are guarded.
	browsers map[bool]playwright.Browser
	stopped  bool
}

// quietFlags keep Chromium from calling home.
var quietFlags = []string{"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"}

// guardFlags close the ways round a context's proxy: WebRTC's UDP, for which the headless shell and Chrome
// have a flag each, and any look-up or connection that is not to a relay.
var guardFlags = []string{
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
}

// newContext opens a context, in a new browser if the last has died.
func (l *launcher) newContext(guarded bool, options playwright.BrowserNewContextOptions) (playwright.BrowserContext, error) {
	var dead playwright.Browser
	for {
		browser, err := l.get(guarded, dead)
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
func (l *launcher) get(guarded bool, dead playwright.Browser) (playwright.Browser, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if browser := l.browsers[guarded]; browser != nil && browser != dead {
		return browser, nil
	}
	delete(l.browsers, guarded)
	// The driver may have died too. It is kept only for the other browser's sake.
	if other := l.browsers[!guarded]; other != nil && !answers(other) || other == nil && dead != nil {
		l.release()
	}
	if err := l.startDriver(); err != nil {
		return nil, err
	}
	identity, err := l.identity()
	if err != nil {
		return nil, err
	}
	flags := append(slices.Clip(quietFlags), "--ignore-certificate-errors-spki-list="+identity.Fingerprint)
	if guarded {
		flags = append(flags, guardFlags...)
	}
	browser, err := l.driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: &l.tools.Browser, Headless: new(!l.headed), Args: flags,
		// Ctrl-C reaches the driver too, which must stay up until the evidence is saved.
		HandleSIGINT: new(false),
	})
	if err != nil {
		if len(l.browsers) == 0 {
			l.release()
		}
		return nil, fmt.Errorf("start %s (see qamesh doctor): %s", l.tools.Browser, firstLine(err))
	}
	l.browsers[guarded] = browser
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
	l.driver, l.browsers = driver, map[bool]playwright.Browser{}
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
