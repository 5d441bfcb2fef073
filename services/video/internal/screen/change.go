package screen

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A Change is how one screen differs from the one before.
type Change struct {
	// Came are lines of the later screen, and Went of the earlier. Neither has what only moved up or down, or was scrolled into or out of view.
	Came, Went []*Line
	// Lit have just taken on a look that they did not come with.
	Lit []*Line
	// Shift is how far down the page has moved.
	Shift int
}

// Follow compares a screen with the one before, and takes over what is known of its lines. Changes under covers are passed over.
func (s *Screen) Follow(before *Screen, covers ...image.Rectangle) (c Change) {
	went, shifts := slices.Clone(before.Lines), map[int]int{}
	var came []*Line
	pair := func(line *Line, fits func(old *Line) bool) bool {
		i := slices.IndexFunc(went, func(old *Line) bool { return fits(old) && twins(old, line) })
		if i < 0 {
			return false
		}
		old := went[i]
		went, line.Plain = slices.Delete(went, i, i+1), old.Plain
		if count, _ := pixels.Changed(before.Picture, s.Picture, line.Rectangle, pixels.Strong); count == 0 {
			line.reading = old.reading
		}
		if line.Wordy() && !line.Look.Like(old.Look) && !line.Look.Like(line.Plain) {
			_, part := pixels.Changed(before.Picture, s.Picture, line.Inset(-1), pixels.Strong/2)
			c.Lit, line.LitAt = append(c.Lit, line), pixels.Middle(cmp.Or(part, line.Rectangle)).X
		}
		return true
	}
	for _, line := range s.Lines {
		if !pair(line, func(old *Line) bool { return pixels.Gap(old.Min.Y, line.Min.Y) <= 2 }) && line.Wordy() {
			came = append(came, line)
		}
	}
	for _, line := range came {
		for _, old := range went {
			if shift := line.Min.Y - old.Min.Y; twins(old, line) {
				shifts[shift-1], shifts[shift], shifts[shift+1] = shifts[shift-1]+2, shifts[shift]+3, shifts[shift+1]+2
				if shifts[shift] > max(4, shifts[c.Shift]) {
					c.Shift = shift
				}
			}
		}
	}
	came = slices.DeleteFunc(came, func(line *Line) bool {
		return pair(line, func(old *Line) bool { return pixels.Gap(line.Min.Y-old.Min.Y, c.Shift) <= 2 })
	})
	// Noise can part or join lines whose pixels are as they were.
	unchanged := func(line *Line) bool {
		return !line.Wordy() || s.Redrawn(before, line, covers...) < max(12, line.Dx()*line.Dy()/12)
	}
	c.Came, c.Went = slices.DeleteFunc(came, unchanged), slices.DeleteFunc(went, unchanged)
	c.discountScrolling(s.Picture.Rect.Inset(s.Unit))
	return c
}

// Redrawn counts the pixels in a line's place that have changed since before, but for those under covers.
func (s *Screen) Redrawn(before *Screen, line *Line, covers ...image.Rectangle) int {
	level := min(pixels.Strong, line.Look.Contrast()*2/3)
	count, _ := pixels.Changed(before.Picture, s.Picture, line.Rectangle, level)
	for _, cover := range covers {
		hidden, _ := pixels.Changed(before.Picture, s.Picture, line.Intersect(cover), level)
		count -= hidden
	}
	return count
}

// Without returns the screen as it would be without some of its lines.
func (s *Screen) Without(lines []*Line) *Screen {
	rest := *s
	rest.Lines = slices.DeleteFunc(slices.Clone(s.Lines), func(line *Line) bool { return slices.Contains(lines, line) })
	return &rest
}

// discountScrolling drops the lines that crossed the edge of the view, unless most of the change lies elsewhere.
func (c *Change) discountScrolling(view image.Rectangle) {
	crossed := func(shift int) func(*Line) bool {
		// The view's top may be under a header that stays.
		return func(line *Line) bool {
			return shift > 0 && line.Max.Y+shift > view.Max.Y || shift < 0 && line.Min.Y+shift < view.Min.Y+view.Dy()/5
		}
	}
	came, went := slices.DeleteFunc(slices.Clone(c.Came), crossed(-c.Shift)), slices.DeleteFunc(slices.Clone(c.Went), crossed(c.Shift))
	// A message that pushes the page down comes in where a scroll would bring lines, but without the rest that a scroll takes away.
	if pushed := c.Shift > 0 && c.Shift < view.Dy()/4 && len(c.Came) > 0 && c.Came[0].Min.Y > view.Min.Y+view.Dy()/10; !pushed && len(came)+len(went) <= 4 {
		c.Came, c.Went = came, went
	}
}

// twins is true of lines with the same marks in the same columns, whatever their shades and their height on the screen.
func twins(a, b *Line) bool {
	if pixels.Gap(a.Min.X, b.Min.X) > 2 || pixels.Gap(a.Max.X, b.Max.X) > 2 || pixels.Gap(a.Dy(), b.Dy()) > 4 {
		return false
	}
	var n, sumA, sumB, squaresA, squaresB, products float64
	for x := max(a.Min.X, b.Min.X); x < min(a.Max.X, b.Max.X); x++ {
		p, q := a.inkAt(x), b.inkAt(x)
		n, sumA, sumB, squaresA, squaresB, products = n+1, sumA+p, sumB+q, squaresA+p*p, squaresB+q*q, products+p*q
	}
	return n*products-sumA*sumB >= 0.88*math.Sqrt((n*squaresA-sumA*sumA)*(n*squaresB-sumB*sumB))
}

func (l *Line) inkAt(x int) float64 {
	sum, picture := 0, l.on.Picture
	for y := l.Min.Y; y < l.Max.Y; y++ {
		sum += pixels.Gap(int(picture.Pix[y*picture.Stride+x]), l.Look.Ground)
	}
	return float64(sum)
}

// SameAs is true if the line has the other's marks in the other's columns.
func (l *Line) SameAs(other *Line) bool { return twins(l, other) }
