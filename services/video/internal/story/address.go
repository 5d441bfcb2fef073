package story

import (
	"cmp"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

var (
	address    = regexp.MustCompile(`(?i)(?:^| )(?:https?://)?(?:localhost|\d+(?:\.\d+){3}|[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,})(?: ?: ?\d+)?( ?[/?#].*)?$`)
	invitation = regexp.MustCompile(`(?i)(type|enter) (a )?(web )?(url|address|website)|about:blank`)
)

// An addressBar is a browser's, if the recording shows one.
type addressBar struct {
	// field is empty if there is none.
	field image.Rectangle
	// picture is the latest, and last that which path was read from.
	picture, last *image.Gray
	path          string
}

// find looks for an address in a wide box near the top of the first screen.
func (b *addressBar) find(reader *screen.Reader, s *screen.Screen) bool {
	top := s.Within(image.Rect(0, 0, s.Picture.Rect.Dx(), s.Picture.Rect.Dy()/5))
	reader.Read(top...)
	for _, line := range top {
		text, _ := line.Text()
		if box := s.BoxAround(line.Rectangle); b.field.Empty() && box.Dx() > s.Picture.Rect.Dx()/4 && box.Dy() < 4*line.Dy() && (address.MatchString(text) || invitation.MatchString(text)) {
			b.field = box
			return true
		}
	}
	return false
}

// hide returns the picture without the browser's own bars, and the strip where it shows a link's address. Their changes are not the page's.
func (b *addressBar) hide(picture *image.Gray) *image.Gray {
	if b.field.Empty() {
		return picture
	}
	page := &image.Gray{Pix: slices.Clone(picture.Pix), Stride: picture.Stride, Rect: picture.Rect}
	clear(page.Pix[:min(len(page.Pix), (b.field.Max.Y+2)*page.Stride)])
	clear(page.Pix[len(page.Pix)-b.field.Dy()*3/4*page.Stride:])
	return page
}

func (b *addressBar) holds(p image.Point) bool { return !b.field.Empty() && p.Y < b.field.Max.Y }

// read returns the path that the bar shows, and whether that differs from the last that was read.
func (b *addressBar) read(reader *screen.Reader) (path string, moved bool) {
	if b.field.Empty() || b.picture == nil {
		return "", false
	} else if b.last != nil {
		if count, _ := pixels.Changed(b.last, b.picture, b.field, pixels.Strong); count == 0 {
			return b.path, false
		}
	}
	b.last = b.picture
	lines := screen.Of(b.picture).Within(b.field)
	if len(lines) == 0 {
		return b.path, false
	}
	text, _ := reader.Spell(slices.MaxFunc(lines, func(a, b *screen.Line) int { return a.Dx() - b.Dx() }))
	if found := address.FindStringSubmatch(text); found != nil {
		path = "/" + strings.TrimPrefix(strings.ReplaceAll(found[1], " ", ""), "/")
		moved = path != b.path
	}
	b.path = cmp.Or(path, b.path)
	return b.path, moved
}

// nameNavigation is for a click in the browser's own bars.
func (t *Teller) nameNavigation(d *deed) {
	if path, moved := t.bar.read(t.reader); moved {
		d.Kind, d.Value = Navigate, path
	} else {
		d.Kind = Unexplained
	}
}
