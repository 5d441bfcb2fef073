package footage

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A Still is the screen between two changes.
type Still struct {
	// Picture is its last frame, in which the codec has had most time to sharpen it.
	Picture *image.Gray
	At      time.Duration
	// Pointer is where that was as the still began, and Rest where it had last stood for a while. They are zero if none has been seen.
	Pointer, Rest Spot
}

// Stills calls see with each in turn.
func (v *Video) Stills(ctx context.Context, see func(Still) error) error {
	var (
		still             Still
		follower          follower
		last, page, first *image.Gray
		count             int
	)
	err := v.frames(ctx, func(frame *image.Gray, at time.Duration) error {
		if last == nil {
			last, page, first, still.Picture = clone(frame), clone(frame), clone(frame), clone(frame)
		}
		if bytes.Equal(frame.Pix, last.Pix) {
			return nil
		}
		follower.lift(page, last, frame, at)
		copy(last.Pix, frame.Pix)
		if !differ(first, page) {
			copy(still.Picture.Pix, page.Pix)
			return nil
		} else if count++; count > mostStills {
			return Unusable(fmt.Sprintf("changes over %d times\n  Try: a shorter recording, with no film or animation playing in it", mostStills))
		}
		ended := still
		copy(first.Pix, page.Pix)
		still = Still{Picture: clone(page), At: at}
		still.Pointer, still.Rest = follower.spots()
		return see(ended)
	})
	if err != nil {
		return err
	} else if last == nil {
		return Unusable("has no picture")
	}
	return see(still)
}

func clone(picture *image.Gray) *image.Gray {
	return &image.Gray{Pix: slices.Clone(picture.Pix), Stride: picture.Stride, Rect: picture.Rect}
}

// differ is true of as little as a new letter, or a button's change of shade.
func differ(a, b *image.Gray) bool {
	const letter, shade, button = 6, 5, 150
	strong, shaded := 0, 0
	for y := range a.Rect.Dy() {
		was, is := pixels.Row(a, a.Rect, y), pixels.Row(b, a.Rect, y)
		if bytes.Equal(was, is) {
			continue
		}
		run := 0
		for x := range was {
			gap := pixels.Gap(was[x], is[x])
			if run++; gap < shade {
				run = 0
			} else if gap > pixels.Strong {
				strong++
			}
			if run > 16 { // Noise comes in specks.
				shaded++
			}
		}
		if strong >= letter || shaded >= button {
			return true
		}
	}
	return false
}
