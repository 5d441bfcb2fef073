package footage

import (
	"cmp"
	"image"
	"math"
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
	// On a ground of its own shade, only a part of it shows.
	middle := pixels.Middle(s.Box)
	return s.Box.Inset(-4).Union(image.Rectangle{middle, middle}.Inset(-15))
}

const (
	// restTime is how long a pointer stands still to be at rest.
	restTime = 4 * Tick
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
	stirred   time.Duration
	// stop is the box as it was at the end of the last move.
	stop image.Rectangle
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
	var body, stirred, uncovered int
	if f.shown {
		body, stirred, uncovered = stir(page, last, frame, f.now.Box.Intersect(page.Rect))
	}
	// Text that is typed under a pointer uncovers nothing, and changes little of it.
	left := uncovered >= 6 || stirred > max(8, body/2)
	var box image.Rectangle
	if left || !f.shown && !f.now.Box.Empty() {
		gone := left && (2*uncovered >= body && body > 20 || body <= 20 && 3*detail(frame, f.now.Box) < 2*detail(last, f.now.Box))
		box = f.likeliest(page, last, frame, at-f.stirred < restTime, gone)
	}
	if box.Empty() || detail(frame, box) <= detail(last, box) {
		box = cmp.Or(jumped(last, frame), box)
	}
	if f.shown && uncovered < 6 && body > 20 && box.Overlaps(f.now.Box) && at-f.stirred >= restTime {
		return false
	}
	if left || !box.Empty() {
		f.stirred = at
	}
	if box.Empty() {
		f.shown = f.shown && !left
		return false
	}
	// A change of shape shifts the box too, but is no move.
	if gliding := at-f.now.Since < restTime; gliding && !pixels.Alike(box, f.now.Box, 1) || pixels.Distance(pixels.Middle(box), f.stop) > 5 {
		f.now.Since, f.stop = at, box
		f.moves++
	}
	f.now.Box, f.shown = box, true
	return true
}

// stir counts the pixels of the pointer in a box, those of the box that have just changed, and those where the page has come out.
func stir(page, last, frame *image.Gray, box image.Rectangle) (body, stirred, uncovered int) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		under, was, is := pixels.Row(page, box, y), pixels.Row(last, box, y), pixels.Row(frame, box, y)
		for x := range under {
			covered := pixels.Gap(under[x], was[x]) > pixels.Strong/2
			if covered {
				body++
			}
			if pixels.Gap(was[x], is[x]) > pixels.Strong/2 {
				if stirred++; covered && pixels.Gap(under[x], is[x]) <= pixels.Strong/2 {
					uncovered++
				}
			}
		}
	}
	return body, stirred, uncovered
}

// likeliest chooses among the things that are in the frame and not on the page. gone is true if the old place has emptied.
// The pointer is the one that has just come: the rest may be what it hid.
func (f *follower) likeliest(page, last, frame *image.Gray, moving, gone bool) (best image.Rectangle) {
	most := math.MinInt
	// The high level parts a pointer from the shade that it gives to a button, and the low one finds it on its own shade.
	for _, box := range slices.Concat(sprites(page, frame, pixels.Strong), sprites(page, frame, 2*pixels.Strong), sprites(page, frame, pixels.Strong/2)) {
		away, same := pixels.Distance(pixels.Middle(box), f.now.Box), sameSize(box, f.now.Box)
		possible := same && (gone || away < box.Dy()) || moving && away < longestStride && 2*box.Dy() >= f.now.Box.Dy() || f.shown && away < 8
		gain := detail(frame, box) - detail(last, box)
		if same && gain > 0 {
			gain *= 2
		}
		if possible && gain > most {
			best, most = box, gain
		}
	}
	return best
}

// jumped returns where a thing has come to, if one of its size has gone from elsewhere.
func jumped(last, frame *image.Gray) image.Rectangle {
	const mostSprites = 6
	found := sprites(last, frame, pixels.Strong)
	for _, to := range found {
		if len(found) <= mostSprites && detail(frame, to) > detail(last, to) && slices.ContainsFunc(found, func(from image.Rectangle) bool {
			return sameSize(from, to) && detail(frame, from) < detail(last, from)
		}) {
			return to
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
