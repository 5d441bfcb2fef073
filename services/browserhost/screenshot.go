package browserhost

import (
	"bytes"
	"context"
	"errors"
	"math"
	"time"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// tallestShot bounds a screenshot's sides, in pixels. Chromium cannot capture much more.
	tallestShot = 16_384
	// shotLife bounds the reuse of a screenshot, since a page can repaint in ways that leave no sign.
	shotLife = time.Second
)

// screenshot is the one way to a picture of the page, and covers its secrets.
func (s *session) screenshot(ctx context.Context, step uint32) (*browserhostv1.ScreenshotResponse, error) {
	if s.program.GetDesktop() {
		return s.screenshotDesktop(ctx, step)
	}
	page, taken := s.current(), &browserhostv1.ScreenshotResponse{}
	if page == nil {
		return taken, nil
	}
	unblocked, done := s.dialogs.unblocked(ctx)
	defer done()
	if unblocked.Err() != nil {
		return taken, ctx.Err()
	}
	image, err := s.covered(unblocked, page, true)
	switch {
	case errors.Is(err, errDialog):
		return taken, nil
	case errors.Is(err, errUncovered):
		s.warn("The screenshot of step %d was withheld: %s.", s.step.Load(), s.explain(err))
		return taken, nil
	case err != nil:
		return nil, err
	}
	if last := s.lastShot.Load(); last != nil {
		area, _ := last.of.area()
		taken.Size = &corev1.Viewport{Width: uint32(area.Width), Height: uint32(area.Height)}
	}
	taken.Key = s.folder.Screenshot(step)
	return taken, s.cfg.Evidence.Put(ctx, taken.GetKey(), bytes.NewReader(image))
}

// A shot is a picture with nothing covered, and what it was taken of.
type shot struct {
	png     []byte
	takenAt time.Time
	of      subject
}

type subject struct {
	pose   pose
	whole  bool
	action uint32
}

// A pose is the page's size and its window's place in it. State differs if the
// page may have been repainted; it is empty if that cannot be told.
type pose struct {
	Page, View box
	State      string
}

// capture returns a PNG of the whole page or of its window, with nothing
// covered. A step that has not touched the page gets that of the step before.
func (s *session) capture(ctx context.Context, page playwright.Page, whole bool) (image []byte, err error) {
	// A second try is for a page that was being replaced, as it is by an error page.
	for try := 0; try == 0 || try == 1 && errors.Is(err, playwright.ErrPlaywright); try++ {
		of := subject{whole: whole, action: s.action.Load()}
		if err = s.ask(ctx, page.MainFrame(), "pose", s.device.mobile, &of.pose); err != nil {
			continue
		}
		if last := s.lastShot.Load(); last != nil && last.of == of && of.pose.State != "" && time.Since(last.takenAt) < shotLife {
			return last.png, nil
		}
		if image, err = s.shoot(ctx, page, of, map[string]any{"format": "png"}); err == nil {
			s.lastShot.Store(&shot{image, time.Now(), of})
		}
	}
	return image, err
}

// captureFrame returns the window as a frame for the video, with nothing covered.
func (s *session) captureFrame(ctx context.Context, page playwright.Page) ([]byte, error) {
	var of subject
	if err := s.ask(ctx, page.MainFrame(), "pose", s.device.mobile, &of.pose); err != nil {
		return nil, err
	}
	return s.shoot(ctx, page, of, map[string]any{"format": "jpeg", "quality": frameQuality})
}

// area is what a picture covers; beyond is true if that is more than the window.
func (of subject) area() (_ box, beyond bool) {
	size, view := of.pose.Page, of.pose.View
	if !of.whole || size.Width <= math.Ceil(view.Width) && size.Height <= math.Ceil(view.Height) {
		return view, false
	}
	return box{Width: min(size.Width, tallestShot), Height: min(size.Height, tallestShot)}, true
}

func (s *session) shoot(ctx context.Context, page playwright.Page, of subject, params map[string]any) ([]byte, error) {
	tools := s.tabs.devtoolsOf(page)
	area, beyond := of.area()
	return patiently(ctx, 0, func() ([]byte, error) {
		if !beyond {
			return tools.capture(area, params)
		}
		params["captureBeyondViewport"] = true
		return s.offCamera(tools, func() ([]byte, error) { return tools.capture(area, params) })
	})
}
