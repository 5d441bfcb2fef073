package browserhost

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// How each browser is started, and what stands in for Chrome's protocol in Firefox and WebKit.

// firefoxQuiet keeps it from calling home. It has a loopback address go through a proxy, as any other does.
var firefoxQuiet = map[string]any{
	"network.captive-portal-service.enabled": false, "network.connectivity-service.enabled": false, "network.trr.mode": 5, "dom.push.connection.enabled": false,
	"services.settings.server": "data:,", "browser.region.network.url": "", "media.gmp-manager.updateEnabled": false, "network.proxy.allow_hijacking_localhost": true,
}

// launch starts one. The caller holds mu.
func (l *launcher) launch(kind flavour) (playwright.Browser, error) {
	if kind.browser == attached {
		return connect(l.driver, l.cdpURL, nil)
	}
	identity, err := l.identity()
	path := map[bool]string{true: l.tools.Browser, false: l.tools.Others[kind.browser]}[kind.browser == ""]
	if err != nil || path == "" {
		return nil, cmp.Or(err, fmt.Errorf("this host has no %s (see qamesh doctor)", cmp.Or(kind.browser, "Chromium")))
	}
	// Ctrl-C reaches the driver too, which must stay up until the evidence is saved.
	engine, options := l.driver.Chromium, playwright.BrowserTypeLaunchOptions{ExecutablePath: &path, Headless: new(!l.headed), Env: withoutKeys(os.Environ()), HandleSIGINT: new(false)}
	switch kind.browser {
	case "firefox":
		// This channel is WebDriver BiDi, which an ordinary Firefox speaks.
		engine, options.Channel, options.FirefoxUserPrefs = l.driver.Firefox, new("moz-firefox"), map[string]any{
			"media.peerconnection.enabled": !kind.guarded, "network.dns.disablePrefetch": true, "network.predictor.enabled": false, "network.proxy.failover_direct": false,
			"layout.css.prefers-color-scheme.content-override": map[bool]int{true: 0, false: 1}[kind.dark],
		}
		maps.Copy(options.FirefoxUserPrefs, firefoxQuiet)
	case "webkit":
		if engine = l.driver.WebKit; kind.guarded {
			return nil, errors.New("a server does not run WebKit, which it cannot keep out of its own network")
		}
	default:
		options.Args = append(kind.flags(), "--ignore-certificate-errors-spki-list="+identity.Fingerprint)
	}
	browser, err := engine.Launch(options)
	if err != nil {
		return nil, fmt.Errorf("start %s (see qamesh doctor): %s", path, firstLine(err))
	}
	return browser, nil
}

func (f flavour) isChromium() bool { return f.browser != "firefox" && f.browser != "webkit" }

// captureAnywhere is capture through Playwright.
func (d *devtools) captureAnywhere(area box, params map[string]any) ([]byte, error) {
	options := playwright.PageScreenshotOptions{Scale: playwright.ScreenshotScaleCss, Caret: playwright.ScreenshotCaretInitial, Timeout: new(ms(responsePatience))}
	if params["format"] == "jpeg" {
		options.Type, options.Quality = playwright.ScreenshotTypeJpeg, new(frameQuality)
	}
	if params["captureBeyondViewport"] == true {
		options.FullPage, options.Clip = new(true), &playwright.Rect{Width: area.Width, Height: area.Height}
	}
	return d.page.Screenshot(options)
}

// evaluate returns the value of an expression that gives a string or nothing, or else what it threw.
func (d *devtools) evaluate(expression string, timeout float64) (value any, thrown string, err error) {
	if !d.speaks {
		// Playwright takes a function for one to call.
		value, err = d.page.Evaluate("(0, " + expression + ")")
		if failure, is := errors.AsType[*playwright.Error](err); is && !errors.Is(err, playwright.ErrTargetClosed) && !strings.Contains(failure.Message, "context was destroyed") {
			return nil, cmp.Or(failure.Message, "an exception"), nil
		}
		return value, "", err
	}
	answer, err := d.send("Runtime.evaluate", map[string]any{"expression": expression, "awaitPromise": true, "userGesture": true, "timeout": timeout})
	result, _ := answer["result"].(map[string]any)
	if answer["exceptionDetails"] != nil {
		thrown = fmt.Sprint(cmp.Or(result["description"], result["value"], "an exception"))
	}
	return result["value"], thrown, err
}

func filmAnywhere(page playwright.Page, add func(picture []byte, at time.Time)) error {
	camera, err := page.Screencast()
	if err != nil {
		return err
	}
	return camera.Start(playwright.ScreencastStartOptions{Quality: new(frameQuality), Size: page.ViewportSize(), OnFrame: func(frame playwright.OnFrame) {
		add(frame.Data, time.UnixMicro(int64(frame.Timestamp*1e3)))
	}})
}
