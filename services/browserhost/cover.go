package browserhost

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/redact"
)

const (
	// mostTakes, takePause apart, outlast an ordinary transition.
	mostTakes = 10
	takePause = 150 * time.Millisecond
	// frameLag is how long after a change the video may still get a frame from before it.
	frameLag = 200 * time.Millisecond
	// coverMargin, in pixels, takes in the ink that lies outside a text's box.
	coverMargin = 3

	watchScript = `window[Symbol.for("qamesh")]?.watchShown()`
)

var (
	coverColour = color.Gray{Y: 0x60}
	// errUncovered is the cause of any picture's being withheld.
	errUncovered = errors.New("its secrets could not be covered")
	errMoving    = fmt.Errorf("%w, since they kept moving", errUncovered)
)

// A cover keeps secrets out of pictures by painting over them, so the page is
// left as it is. A picture is kept only if surveys before and after it agree.
type cover struct {
	mu sync.Mutex
	// watching is set once new documents note what they show.
	watching bool
	// stale is set while the video's frames may show a secret where it no longer is,
	// and trustedFrom is when that last ended.
	stale       bool
	trustedFrom time.Time

	// typed is set if a secret has been typed since the last survey, and owed if a step has begun.
	typed, owed atomic.Bool
	// frameLostAt is when a frame last lost its document, and with it its account of what it showed.
	frameLostAt atomic.Int64
}

func (c *cover) watchFrames(page playwright.Page) {
	lose := func(frame playwright.Frame) {
		if frame.ParentFrame() != nil {
			c.frameLostAt.Store(time.Now().UnixNano())
		}
	}
	page.OnFrameNavigated(lose)
	page.OnFrameDetached(lose)
}

// watchNewDocuments costs a session nothing until it has a secret and a video.
func (s *session) watchNewDocuments() error {
	if s.cover.watching || s.video == nil || s.vault.pictured().Empty() {
		return nil
	}
	s.cover.watching = true
	return s.context.AddInitScript(playwright.Script{Content: new(watchScript)})
}

// noteTyped has a field covered for as long as it holds what it made of a secret.
func (t typing) noteTyped() {
	if t.vault.pictured().Empty() || !t.secret && t.appends {
		return
	}
	if t.secret && t.field.GetAttributes()["type"] != "password" {
		t.cover.typed.Store(true)
	}
	// An error means that the field has gone with its page.
	_, _ = t.call(t.alive, t.field.frame, 0, "noteTyped", map[string]any{"ref": t.field.ref, "secret": t.secret})
}

// vouch does for the video what a screenshot does, if the last step had none.
func (s *session) vouch(ctx context.Context) {
	page := s.current()
	if page == nil || s.video == nil || !s.cover.owed.Load() {
		return
	}
	ctx, done := s.dialogs.unblocked(ctx)
	defer done()
	if ctx.Err() == nil {
		_, _ = s.covered(ctx, page, false) // The frames that nothing vouches for are left out.
	}
}

// covered returns a screenshot with its secrets painted over, if one is
// wanted, and decides which of the video's frames so far are kept.
func (s *session) covered(ctx context.Context, page playwright.Page, wanted bool) (shot []byte, err error) {
	s.cover.mu.Lock()
	defer s.cover.mu.Unlock()
	s.cover.owed.Store(false)
	secrets := s.vault.pictured()
	if secrets.Empty() {
		s.video.rule(ruling{until: time.Now(), keeps: true})
		if !wanted {
			return nil, nil
		}
		return s.capture(ctx, page, true)
	}
	if err := do(ctx, s.watchNewDocuments); err != nil {
		return nil, err
	}
	for take := range mostTakes {
		shot, err = s.take(ctx, page, secrets, wanted, take)
		// A refusal from Playwright means that a document was being replaced.
		if !errors.Is(err, errMoving) && (!errors.Is(err, playwright.ErrPlaywright) || errors.Is(err, playwright.ErrTimeout)) {
			break
		}
		if err := pause(ctx, takePause); err != nil {
			return nil, err
		}
	}
	return shot, err
}

// take is one try, counted from 0. Later ones show only the window, since a page may move for a full-page screenshot.
func (s *session) take(ctx context.Context, page playwright.Page, secrets redact.Redactor, wanted bool, try int) (shot []byte, err error) {
	before, cut, err := s.survey(ctx, page, secrets)
	if err != nil {
		return nil, err
	} else if before.changed && try > 0 {
		return nil, errMoving
	}
	// A browser with a window hides its scroll bars for one, which moves the page.
	whole := !before.holds || try < mostTakes/2 && !before.startsRight && !s.cfg.Headed
	if before.holds || before.changed || try > 0 {
		s.lastShot.Store(nil) // A secret is covered where it is now, so the picture must be of now.
	}
	if wanted {
		s.cover.stale = s.cover.stale || whole && before.holds
		if shot, err = s.capture(ctx, page, whole); err != nil {
			return nil, err
		}
	}
	var still []byte
	if s.video != nil && (cut || s.cover.stale) {
		if still, err = s.captureFrame(ctx, page); err != nil {
			return nil, err
		}
	}
	if shot == nil && still == nil {
		return nil, nil
	}
	after, _, err := s.survey(ctx, page, secrets)
	if err != nil {
		return nil, err
	} else if after.changed || after.first || after.holds && after.view != before.view {
		return nil, errMoving
	}
	if still != nil {
		s.video.addStill(still, before)
	}
	if s.cover.stale {
		s.cover.stale, s.cover.trustedFrom = false, time.Now().Add(frameLag)
	}
	if shot == nil || len(before.boxes) == 0 {
		return shot, nil
	}
	var corner image.Point
	if whole {
		corner = image.Pt(int(before.view.X), int(before.view.Y))
	}
	return paintShot(shot, before.boxes, corner)
}

// survey also rules on the video's frames since the last one. cut is set if any of that time is left out.
func (s *session) survey(ctx context.Context, page playwright.Page, secrets redact.Redactor) (found survey, cut bool, err error) {
	c, began := &s.cover, time.Now()
	found, err = s.surveyFrame(ctx, page.MainFrame(), secrets)
	typed := c.typed.Swap(false)
	c.stale = c.stale || err != nil || typed || found.changed || found.unwatched || found.first && found.paintedAt.IsZero()
	from := later(c.trustedFrom, time.Unix(0, c.frameLostAt.Load()).Add(frameLag))
	if found.first {
		from = later(from, found.paintedAt) // The document before it could not be asked.
	}
	cut = s.video.rule(ruling{from: from, until: began, keeps: !c.stale, page: page, boxes: found.boxes, width: found.view.Width})
	if err != nil && ctx.Err() == nil && !errors.Is(err, playwright.ErrTargetClosed) {
		err = fmt.Errorf("%w, since the page could not be read: %w", errUncovered, err)
	}
	return found, cut, err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func paintShot(shot []byte, boxes []box, corner image.Point) ([]byte, error) {
	picture, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, fmt.Errorf("read the screenshot: %w", err)
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, paint(picture, boxes, corner, 1, 1))
	return out.Bytes(), err
}

// paint covers boxes, which are scaled, moved by corner, and widened to a grid of that many pixels.
func paint(picture image.Image, boxes []box, corner image.Point, scale, grid float64) image.Image {
	painted := image.NewRGBA(picture.Bounds())
	draw.Draw(painted, painted.Bounds(), picture, image.Point{}, draw.Src)
	low := func(at float64) int { return int(math.Floor((at-coverMargin)*scale/grid) * grid) }
	high := func(at float64) int { return int(math.Ceil((at+coverMargin)*scale/grid) * grid) }
	for _, b := range boxes {
		area := image.Rect(low(b.X), low(b.Y), high(b.X+b.Width), high(b.Y+b.Height))
		draw.Draw(painted, area.Add(corner), image.NewUniform(coverColour), image.Point{}, draw.Src)
	}
	return painted
}
