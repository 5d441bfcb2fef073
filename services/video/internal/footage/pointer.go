package footage

import (
	"image"
	"slices"
	"time"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A Spot is a place where the pointer was.
type Spot struct {
	Box   image.Rectangle
	Since time.Duration
}

// Tip is the point that a click would hit: a dot's middle, and near the top of an arrow or a hand.
func (s Spot) Tip() image.Point {
	if 10*s.Box.Dx() >= 9*s.Box.Dy() {
		return pixels.Middle(s.Box)
	}
	return s.Box.Min.Add(image.Pt(s.Box.Dx()/3, s.Box.Dy()/4))
}

// Cover is what the pointer may hide, with its shadow.
func (s Spot) Cover() image.Rectangle {
	if s.Box.Empty() {
		return s.Box
	}
	return s.Box.Inset(-4)
}

const (
	// restTime is how long a pointer stands still to be at rest.
	restTime = 4 * tick
	// A pointer is believed in after leastMoves, since a radio button's dot moves too.
	leastMoves = 3
	// longestStride is how far, in pixels, one that changes its shape may go in a frame.
	longestStride = 300
)

// A follower knows no pointer by its looks. It takes for one any small thing that leaves one place as it comes to another.
type follower struct {
	now, rest Spot
	shown     bool
	moves     int
}

func (f *follower) spots() (now, rest Spot) {
	if f.moves < leastMoves {
		return Spot{}, Spot{}
	}
	return f.now, f.rest
}

// lift brings page, which is the screen without the pointer, up to date with a frame.
func (f *follower) lift(page, last, frame *image.Gray, at time.Duration) {
	stirred := f.follow(page, last, frame, at)
	cover := f.now.Cover().Intersect(page.Rect)
	if !f.shown {
		cover = image.Rectangle{}
	}
	var kept []uint8
	for y := cover.Min.Y; y < cover.Max.Y; y++ {
		kept = append(kept, pixels.Row(page, cover, y)...)
	}
	copy(page.Pix, frame.Pix)
	for y := cover.Min.Y; y < cover.Max.Y; y, kept = y+1, kept[cover.Dx():] {
		was, is := pixels.Row(last, cover, y), pixels.Row(page, cover, y)
		for x := range is {
			// What changes around a pointer that stands still is the page.
			if stirred || pixels.Gap(was[x], is[x]) < 5 {
				is[x] = kept[x]
			}
		}
	}
}

// follow reports whether the pointer has moved or changed its shape.
func (f *follower) follow(page, last, frame *image.Gray, at time.Duration) bool {
	if f.now.Since+restTime <= at {
		f.rest = f.now
	}
	changed, _ := pixels.Changed(last, frame, frame.Rect, pixels.Strong)
	if changed == 0 || changed > len(frame.Pix)/100 {
		return false
	}
	body, _ := pixels.Changed(page, last, f.now.Box, pixels.Strong)
	stir, _ := pixels.Changed(last, frame, f.now.Box, pixels.Strong)
	left := f.shown && stir > max(8, body/3)
	var box image.Rectangle
	if left || !f.shown && !f.now.Box.Empty() {
		// The second level parts a pointer from the shade that it gives to a button.
		box = f.likeliest(slices.Concat(sprites(page, frame, pixels.Strong), sprites(page, frame, 2*pixels.Strong)), at)
	}
	if box.Empty() {
		box = jumped(last, frame)
	}
	if box.Empty() {
		f.shown = f.shown && !left
		return false
	}
	// A change of shape shifts the box too, but is no move.
	if settled := f.rest == f.now; !settled && !pixels.Alike(box, f.now.Box, 1) || pixels.Distance(pixels.Middle(box), f.now.Box) > 4 {
		f.now.Since = at
		f.moves++
	}
	f.now.Box, f.shown = box, true
	return true
}

// likeliest chooses among the things that are in the frame and not on the page.
func (f *follower) likeliest(found []image.Rectangle, at time.Duration) (best image.Rectangle) {
	moving, most := at-f.now.Since < restTime, 0
	for _, box := range found {
		away, same, score := pixels.Distance(pixels.Middle(box), f.now.Box), sameSize(box, f.now.Box), 0
		switch {
		case same && !box.Overlaps(f.now.Box) && (f.shown || moving):
			score = 4 * longestStride // In the old place there may be only what the pointer hid.
		case same && away < box.Dy():
			score = 3 * longestStride
		case moving && away < longestStride && 3*box.Dy() >= 2*f.now.Box.Dy():
			score = longestStride - away
		case f.shown && away < 8:
			score = 1
		}
		if score > most {
			best, most = box, score
		}
	}
	return best
}

// jumped returns where a thing has come to, if one of its size has gone from elsewhere.
func jumped(last, frame *image.Gray) image.Rectangle {
	found := sprites(last, frame, pixels.Strong)
	if len(found) > 6 {
		return image.Rectangle{}
	}
	for _, to := range found {
		for _, from := range found {
			if sameSize(from, to) && detail(frame, to) > detail(last, to) && detail(frame, from) < detail(last, from) {
				return to
			}
		}
	}
	return image.Rectangle{}
}

// sprites returns the differences that have a pointer's size, which a caret has not.
func sprites(a, b *image.Gray, level int) []image.Rectangle {
	return slices.DeleteFunc(pixels.Differences(a, b, level), func(r image.Rectangle) bool {
		return r.Dx() < 5 || r.Dy() < 9 || r.Dy() > 56 || 2*r.Dx() > 3*r.Dy()
	})
}

func sameSize(a, b image.Rectangle) bool { return pixels.Alike(a.Sub(a.Min), b.Sub(b.Min), 2) }

func detail(picture *image.Gray, area image.Rectangle) (sum int) {
	area = area.Inset(-1).Intersect(picture.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := pixels.Row(picture, area, y)
		for x := 1; x < len(row); x++ {
			sum += pixels.Gap(row[x-1], row[x])
		}
	}
	return sum
}
