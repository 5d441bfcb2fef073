package browserhost

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/browserhost/internal/farm"
)

// Browsers that are not the host's own. A loan's is one session's; the one at Extras.CDPURL is shared as the host's own are,
// since a second connection to it would dismiss the dialogs of the first.

// attached is the flavour of the latter.
const attached = "attached"

type loan struct {
	browser playwright.Browser
	farm.Loan
}

// borrow does nothing in a session that needs no loan, or has one.
func (s *session) borrow() (err error) {
	s.setUp.Lock()
	defer s.setUp.Unlock()
	if !flow.IsRemote(s.platform) || s.requestsOnly || s.loan.browser != nil {
		return nil
	} else if s.access != nil {
		return errors.New("basic auth, headers, certificates and proxies are added on this machine, which a remote browser does not go through; use the mode local")
	}
	ctx, cancel := context.WithTimeoutCause(s.alive, flow.LongestQueue, fmt.Errorf("none was free in %s", flow.LongestQueue))
	defer cancel()
	switch s.platform.GetMode() {
	case corev1.Mode_MODE_GRID:
		args := append(flavour{touch: s.device.touch}.flags(), "--no-sandbox", "--disable-dev-shm-usage", "--remote-debugging-port=0", "--disable-backgrounding-occluded-windows")
		if !s.cfg.Headed {
			args = append(args, "--headless")
		}
		s.loan.Loan, err = farm.Grid(ctx, s.cfg.GridURL, s.platform.GetBrowser() == "edge", args)
	case corev1.Mode_MODE_SANDBOX:
		s.loan.Loan, err = farm.Sandbox(ctx, s.cfg.SandboxURL, s.cfg.SandboxKey)
	default:
		return s.spares.launcher.warm(flavour{browser: attached})
	}
	if err == nil && ctx.Err() == nil {
		s.loan.browser, err = s.spares.launcher.attach(s.loan.Address, s.loan.Headers)
	}
	return err
}

// giveBack is for a session that is closing.
func (s *session) giveBack() {
	if s.loan.browser != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_ = do(ctx, func() error { return s.loan.browser.Close() }) // It only disconnects.
	}
	if s.loan.Return == nil {
		return
	} else if err := s.loan.Return(); err != nil {
		s.warn("The remote browser could not be given back: %s", withoutAddresses(err))
		s.cfg.Log.Error("a remote browser was not given back", "error", withoutAddresses(err))
	}
}

var anyAddress = regexp.MustCompile(`(?i)\b(ws|http)s?://\S+`)

// withoutAddresses is needed since one may hold a password or a token.
func withoutAddresses(err error) string {
	return anyAddress.ReplaceAllString(firstLine(err), "its address")
}

// attach returns a browser that is the caller's to close.
func (l *launcher) attach(address string, headers map[string]string) (playwright.Browser, error) {
	l.mu.Lock()
	if l.driver != nil && !l.driverAnswers() {
		l.release()
	}
	err := l.startDriver()
	driver := l.driver
	l.lent = err == nil
	l.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return connect(driver, address, headers)
}

func connect(driver *playwright.Playwright, address string, headers map[string]string) (playwright.Browser, error) {
	browser, err := guarded(func() (playwright.Browser, error) {
		return driver.Chromium.ConnectOverCDP(address, playwright.BrowserTypeConnectOverCDPOptions{Headers: headers, Timeout: new(ms(30 * time.Second)), NoDefaults: new(true)})
	})
	if err != nil {
		return nil, fmt.Errorf("attach to the remote browser: %s", withoutAddresses(err))
	}
	return browser, nil
}

// A contextJar has a context's cookies, for requests that the context must not send itself.
type contextJar struct{ context playwright.BrowserContext }

func (j contextJar) Cookies(at *url.URL) (cookies []*http.Cookie) {
	held, _ := j.context.Cookies(at.String()) // With no browser, the next step says so.
	for _, each := range held {
		cookies = append(cookies, &http.Cookie{Name: each.Name, Value: each.Value})
	}
	return cookies
}

func (j contextJar) SetCookies(at *url.URL, cookies []*http.Cookie) {
	for _, each := range cookies {
		cookie := playwright.OptionalCookie{Name: each.Name, Value: each.Value, Domain: new(at.Hostname()), Path: new("/"), HttpOnly: &each.HttpOnly, Secure: &each.Secure}
		if each.Path != "" {
			cookie.Path = &each.Path
		}
		if each.MaxAge < 0 || each.MaxAge == 0 && !each.Expires.IsZero() && each.Expires.Before(time.Now()) {
			cookie.Expires = new(1.0)
		}
		_ = j.context.AddCookies([]playwright.OptionalCookie{cookie}) // A browser too ignores one that is malformed.
	}
}
