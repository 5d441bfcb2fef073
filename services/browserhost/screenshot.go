package browserhost

import (
	"bytes"
	"context"
	"errors"

	"github.com/mxschmitt/playwright-go"
)

// tallestShot bounds a screenshot's sides, in pixels. Chromium cannot capture much more.
const tallestShot = 16_384

// screenshot is the one way to a picture of the page, and covers its secrets.
func (s *session) screenshot(ctx context.Context, step uint32) (key string, err error) {
	page := s.current()
	if page == nil {
		return "", nil
	}
	unblocked, done := s.dialogs.unblocked(ctx)
	defer done()
	if unblocked.Err() != nil {
		return "", ctx.Err()
	}
	image, err := s.covered(unblocked, page, true)
	switch {
	case errors.Is(err, errDialog):
		return "", nil
	case errors.Is(err, errUncovered):
		s.warn("The screenshot of step %d was withheld: %s.", s.step.Load(), s.explain(err))
		return "", nil
	case err != nil:
		return "", err
	}
	key = s.folder.Screenshot(step)
	return key, s.cfg.Evidence.Put(ctx, key, bytes.NewReader(image))
}

// capture returns a PNG of the whole page or of its window, with nothing covered.
func (s *session) capture(ctx context.Context, page playwright.Page, whole bool) ([]byte, error) {
	if s.video != nil {
		defer s.video.duringScreenshot()()
	}
	take := func() ([]byte, error) {
		return page.Screenshot(playwright.PageScreenshotOptions{
			FullPage: &whole, Clip: &playwright.Rect{Width: tallestShot, Height: tallestShot}, Timeout: new(ms(responsePatience)),
			Caret: playwright.ScreenshotCaretInitial, // Hiding it would change the DOM.
		})
	}
	image, err := within(ctx, take)
	if errors.Is(err, playwright.ErrPlaywright) && !errors.Is(err, playwright.ErrTimeout) {
		image, err = within(ctx, take) // The page was being replaced, as it is by an error page.
	}
	return image, err
}

// captureFrame returns the window as a frame for the video, with nothing covered.
func (s *session) captureFrame(ctx context.Context, page playwright.Page) ([]byte, error) {
	return within(ctx, func() ([]byte, error) {
		return page.Screenshot(playwright.PageScreenshotOptions{
			Type: playwright.ScreenshotTypeJpeg, Quality: new(frameQuality), Timeout: new(ms(responsePatience)), Caret: playwright.ScreenshotCaretInitial,
		})
	})
}
