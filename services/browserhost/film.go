package browserhost

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"image/jpeg"
	"math"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// film records a tab for as long as it is the current one.
func (s *session) film(page playwright.Page) {
	if s.video == nil {
		return
	}
	viewport, tools := page.ViewportSize(), s.tabs.devtoolsOf(page)
	add := func(picture []byte, at time.Time) {
		if s.current() == page && showsViewport(picture, cmp.Or(s.tabs.resized(), viewport)) {
			s.video.add(page, at, picture)
		}
	}
	var line playwright.CDPSession
	var err error
	if !tools.speaks {
		err = filmAnywhere(page, add)
	} else if line, err = tools.session(); err == nil {
		line.On("Page.screencastFrame", func(frame map[string]any) {
			// Until it is told, the browser holds only its newest frame, and encodes none.
			time.AfterFunc(s.video.nextFrameIn(), func() {
				_, _ = tools.send("Page.screencastFrameAck", map[string]any{"sessionId": frame["sessionId"]}) // An error means that the tab has closed.
			})
			data, _ := frame["data"].(string)
			about, _ := frame["metadata"].(map[string]any)
			seconds, _ := about["timestamp"].(float64)
			if picture, err := base64.StdEncoding.DecodeString(data); err == nil {
				add(picture, time.UnixMicro(int64(seconds*1e6)))
			}
		})
		err = s.roll(tools)
	}
	if err != nil && !page.IsClosed() {
		s.warn("A tab is missing from the video: %s", s.explain(err))
	}
}

func (s *session) roll(tools *devtools) error {
	_, err := tools.send("Page.startScreencast", map[string]any{
		"format": "jpeg", "quality": frameQuality, "maxWidth": int(s.viewport.GetWidth()), "maxHeight": int(s.viewport.GetHeight()),
		"maxFramesInFlight": 1, "sendLastFrame": true,
	})
	return err
}

// offCamera stops the filming for a full-page screenshot, whose frames cost as much as it does and are of no use.
func (s *session) offCamera(tools *devtools, shoot func() ([]byte, error)) ([]byte, error) {
	if s.video == nil || !tools.speaks {
		return shoot()
	}
	if _, err := tools.send("Page.stopScreencast", map[string]any{}); err != nil {
		return nil, err
	}
	picture, err := shoot()
	s.video.resume()
	if err := s.roll(tools); err != nil && !tools.page.IsClosed() {
		s.warn("The video ends early: %s", s.explain(err))
	}
	return picture, err
}

// awaitLastFrame lets the video catch up with the page, if a screenshot has only just stopped it.
func (s *session) awaitLastFrame(ctx context.Context) {
	for s.video != nil && s.video.behind() {
		if pause(ctx, pollPause) != nil {
			return
		}
	}
}

// showsViewport is false for a frame in which a full-page screenshot has
// stretched the page. Only the picture's own shape gives that away: the size
// reported with a frame may be that of the one before or after.
func showsViewport(frame []byte, viewport *playwright.Size) bool {
	if viewport == nil {
		return true
	}
	picture, err := jpeg.DecodeConfig(bytes.NewReader(frame))
	stretch := float64(picture.Height*viewport.Width) / float64(picture.Width*viewport.Height)
	return err == nil && math.Abs(stretch-1) < 0.02
}
