package browserhost

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

// A device is what a context emulates. The zero value is none.
type device struct {
	name, userAgent  string
	viewport, screen playwright.Size
	scale            float64
	mobile, touch    bool
}

func (s *server) ListTargets(ctx context.Context, _ *browserhostv1.ListTargetsRequest) (*browserhostv1.ListTargetsResponse, error) {
	known, err := within(ctx, s.launcher.devices)
	if err != nil {
		return nil, err
	}
	return &browserhostv1.ListTargetsResponse{Browsers: s.cfg.browsers(), Others: s.cfg.Others(), Devices: slices.Sorted(maps.Keys(known))}, nil
}

// devices needs the driver, but no browser.
func (l *launcher) devices() (map[string]*playwright.DeviceDescriptor, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.startDriver(); err != nil {
		return nil, err
	}
	return l.driver.Devices, nil
}

// findDevice returns none for an empty name.
func (s *server) findDevice(ctx context.Context, wanted string) (device, error) {
	if wanted == "" {
		return device{}, nil
	}
	known, err := within(ctx, s.launcher.devices)
	if err != nil {
		return device{}, err
	}
	for name, d := range known {
		if strings.EqualFold(name, wanted) {
			found := device{name, d.UserAgent, *d.Viewport, *d.Viewport, d.DeviceScaleFactor, d.IsMobile, d.HasTouch}
			if d.Screen != nil {
				found.screen = *d.Screen
			}
			return found, nil
		}
	}
	return device{}, status.Errorf(codes.InvalidArgument, "%q is not one of Playwright's devices, such as \"Pixel 7\" or \"iPhone 15\"", wanted)
}

func (d device) apply(options *playwright.BrowserNewContextOptions) {
	if d.name != "" {
		options.UserAgent, options.Screen, options.DeviceScaleFactor, options.IsMobile, options.HasTouch = &d.userAgent, &d.screen, &d.scale, &d.mobile, &d.touch
	}
}

// metrics is what Playwright tells Chromium of a window of that size. A resize changes the screen too.
func (d device) metrics(window playwright.Size) map[string]any {
	screen, orientation := window, map[string]any{"angle": 0, "type": "landscapePrimary"}
	if window == d.viewport {
		screen = d.screen
	}
	if d.mobile && screen.Width > screen.Height {
		orientation["angle"] = 90
	} else if d.mobile {
		orientation["type"] = "portraitPrimary"
	}
	return map[string]any{
		"width": window.Width, "height": window.Height, "screenWidth": screen.Width, "screenHeight": screen.Height,
		"deviceScaleFactor": d.pixelRatio(), "mobile": d.mobile, "screenOrientation": orientation,
	}
}

func (d device) pixelRatio() float64 { return max(1, d.scale) }
