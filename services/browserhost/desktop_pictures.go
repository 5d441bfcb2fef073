package browserhost

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"maps"
	"os"
	"slices"
	"time"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/sight"
	"github.com/qamesh/qamesh/services/browserhost/internal/desktop"
)

// desktopFrameTime is the time between looks at the display for the video.
const desktopFrameTime = 125 * time.Millisecond

// filmDesktop records until the session ends or has a secret, which nothing could find in each frame.
func (s *session) filmDesktop(d *desktop.Desktop) {
	if !s.full() || s.cfg.Tools.FFmpeg == "" {
		return
	}
	film := &video{}
	if s.scratch, film.err = os.MkdirTemp(s.cfg.Scratch, "session-"); film.err == nil {
		film.dir = s.scratch
	}
	s.app.video = film
	s.app.filming.Go(func() {
		var last []byte
		for more := film.dir != ""; more && s.vault.pictured().Empty(); {
			more = pause(s.alive, desktopFrameTime) == nil
			var frame bytes.Buffer
			if picture, err := d.Picture(); err == nil && !bytes.Equal(picture.Pix, last) && jpeg.Encode(&frame, picture, &jpeg.Options{Quality: frameQuality}) == nil {
				last = picture.Pix
				film.add(nil, time.Now(), frame.Bytes())
			}
		}
		film.rule(ruling{until: time.Now().Add(savePatience), keeps: true})
		film.stop()
	})
}

func (s *session) keepDesktopVideo(ctx context.Context, kept *corev1.Evidence) {
	switch {
	case !s.full():
	case s.app.video == nil:
		s.warn(noFFmpeg)
	case !s.vault.pictured().Empty():
		s.warn("The video was withheld: secrets cannot be covered in that of a desktop.")
	default:
		s.keepVideo(ctx, s.app.video, kept)
	}
}

// coveredDesktop returns a PNG with each element that holds a secret, or could, painted over. The readings before and after it must agree.
func (s *session) coveredDesktop(ctx context.Context, d *desktop.Desktop) ([]byte, error) {
	if s.vault.pictured().Empty() {
		picture, err := d.Picture()
		if err != nil {
			return nil, err
		}
		return sight.Encode(picture)
	}
	for range mostTakes {
		before, err1 := d.Read(ctx)
		picture, err2 := d.Picture()
		after, err3 := d.Read(ctx)
		switch err := cmp.Or(err1, err2, err3); {
		case err != nil:
			return nil, err
		case before.GetUnsettled() != "" || before.GetVersion() != after.GetVersion():
		case before.GetIncomplete() != "":
			return nil, fmt.Errorf("%w, since not all that the application shows can be read", errUncovered)
		default:
			return sight.Encode(paint(picture, s.secretBoxes(before), image.Point{}, 1, 1))
		}
		if err := pause(ctx, takePause); err != nil {
			return nil, err
		}
	}
	return nil, errMoving
}

func (s *session) secretBoxes(page *corev1.Page) (boxes []box) {
	secrets := s.vault.pictured().Everywhere()
	var holder *corev1.Node
	for _, node := range page.GetNodes() {
		texts := append(slices.Collect(maps.Values(node.GetAttributes())), node.GetText(), node.GetValue())
		if node.GetTag() != "" {
			holder = node
		}
		if node.GetDepth() > 2 { // A window's name shows in its title bar, which is a node of its own.
			texts = append(texts, node.GetName())
		}
		if b := holder.GetBox(); isCanvas(node) || slices.ContainsFunc(texts, func(text string) bool { return len(secrets.Find(text)) > 0 }) {
			boxes = append(boxes, box{X: float64(b.GetX()), Y: float64(b.GetY()), Width: float64(b.GetWidth()), Height: float64(b.GetHeight())})
		}
	}
	return boxes
}

// screenshotDesktop is screenshot.
func (s *session) screenshotDesktop(ctx context.Context, step uint32) (*browserhostv1.ScreenshotResponse, error) {
	d := s.app.desktop.Load()
	if d == nil {
		return &browserhostv1.ScreenshotResponse{}, nil
	}
	shot, err := s.coveredDesktop(ctx, d)
	if errors.Is(err, errUncovered) {
		s.warn("The screenshot of step %d was withheld: %s.", s.step.Load(), s.explain(err))
		return &browserhostv1.ScreenshotResponse{}, nil
	} else if err != nil {
		return nil, err
	}
	taken := &browserhostv1.ScreenshotResponse{Key: s.folder.Screenshot(step), Size: s.viewport}
	return taken, s.cfg.Evidence.Put(ctx, taken.GetKey(), bytes.NewReader(shot))
}

// photographDesktop is photograph.
func (s *session) photographDesktop(ctx context.Context) (*browserhostv1.PhotographResponse, error) {
	page, err := s.observeDesktop(ctx, "", 0)
	if err != nil {
		return nil, err
	}
	taken := &browserhostv1.PhotographResponse{Page: s.redacted(page), Viewport: &corev1.Point{}}
	if taken.Png, err = s.coveredDesktop(ctx, s.app.desktop.Load()); errors.Is(err, errUncovered) {
		err = nil
	}
	return taken, err
}
