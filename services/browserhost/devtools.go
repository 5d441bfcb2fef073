package browserhost

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/mxschmitt/playwright-go"
)

// devtools is a line to a tab beside Playwright's own. What goes over it stays
// out of the trace, where each call would cost two snapshots of the DOM.
type devtools struct {
	page   playwright.Page
	device device
	// speaks is false in Firefox and WebKit, which have no such line.
	speaks  bool
	session func() (playwright.CDPSession, error)
	// open ends with the tab. Playwright never answers a call on this line that was under way when its browser died.
	open context.Context

	mu sync.Mutex
	// emulated is the window size that this line last set.
	emulated playwright.Size
}

func newDevtools(page playwright.Page, emulated device, speaks bool) *devtools {
	open, end := context.WithCancelCause(context.Background())
	page.OnClose(func(playwright.Page) { end(fmt.Errorf("%w: %w", playwright.ErrPlaywright, playwright.ErrTargetClosed)) })
	page.OnCrash(func(playwright.Page) { end(fmt.Errorf("%w: the page crashed", playwright.ErrPlaywright)) })
	d := &devtools{page: page, device: emulated, speaks: speaks, open: open, session: sync.OnceValues(func() (playwright.CDPSession, error) { return page.Context().NewCDPSession(page) })}
	documents := 0
	page.OnLoad(func(playwright.Page) {
		if documents++; documents%documentsToSweep == 0 && speaks {
			go d.send("HeapProfiler.collectGarbage", nil) //nolint:errcheck // It is only a saving.
		}
	})
	return d
}

// documentsToSweep is how often a tab's garbage is collected. Left alone, Chromium keeps some 3 MiB of each page that the tab has left.
const documentsToSweep = 4

func (d *devtools) send(method string, params map[string]any) (map[string]any, error) {
	answer, err := within(d.open, func() (any, error) {
		session, err := d.session()
		if err != nil {
			return nil, err
		}
		return session.Send(method, params)
	})
	fields, _ := answer.(map[string]any)
	return fields, err
}

// call runs a function in the tab's main frame, and returns its result as plain data. The
// protocol takes no arguments without a handle to the document, so they go as a JSON literal.
func (d *devtools) call(function string, argument any) (any, error) {
	literal, err := json.Marshal(argument)
	if err != nil {
		return nil, err
	}
	answer, err := d.send("Runtime.evaluate", map[string]any{
		"expression": fmt.Sprintf("(%s)(%s)", function, literal), "awaitPromise": true, "returnByValue": true, "userGesture": true,
	})
	if err != nil {
		return nil, err
	}
	result, _ := answer["result"].(map[string]any)
	if answer["exceptionDetails"] != nil {
		return nil, fmt.Errorf("%w: %v", playwright.ErrPlaywright, cmp.Or(result["description"], result["value"], "the page's script failed"))
	}
	return result["value"], nil
}

// capture returns a picture of an area of the page, in a format that params give. One pixel is one CSS pixel, on any device.
func (d *devtools) capture(area box, params map[string]any) ([]byte, error) {
	if !d.speaks {
		return d.captureAnywhere(area, params)
	} else if err := d.emulate(); err != nil {
		return nil, err
	}
	params["optimizeForSpeed"], params["clip"] = true, map[string]any{"x": area.X, "y": area.Y, "width": area.Width, "height": area.Height, "scale": 1 / d.device.pixelRatio()}
	answer, err := d.send("Page.captureScreenshot", params)
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(fmt.Sprint(answer["data"]))
}

// emulate repeats Playwright's setting of the window. Chromium goes back to this line's
// after a capture, and when a page opens in a new process, so the two must agree.
func (d *devtools) emulate() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	size := d.page.ViewportSize()
	if size == nil || *size == d.emulated || !d.speaks {
		return nil
	}
	_, err := d.send("Emulation.setDeviceMetricsOverride", d.device.metrics(*size))
	if err == nil {
		d.emulated = *size
	}
	return err
}

// zoomOut has a phone show all of a page that is wider than it. Playwright misses its target in a window that has been panned.
func (d *devtools) zoomOut(ctx context.Context) error {
	if !d.device.mobile || !d.speaks {
		return nil
	}
	_, err := patiently(ctx, 0, func() (map[string]any, error) {
		return d.send("Emulation.setPageScaleFactor", map[string]any{"pageScaleFactor": 0.01}) // Chromium stops at the page's least.
	})
	return err
}
