package sight

import (
	"encoding/hex"
	"image"

	"golang.org/x/image/draw"
)

// What is around a spot is kept as a grid of mean colours: enough to tell that it shows something else now.
const (
	spotReach, spotGrid = 24, 6
	// spotDrift is how far one colour channel of one cell may move, as it may under the pointer.
	spotDrift = 32
)

// Colours describes what is around a point of the picture.
func (s *Shot) Colours(at image.Point) string {
	grid := image.NewRGBA(image.Rect(0, 0, spotGrid, spotGrid))
	around := s.Crop(image.Rectangle{at, at}.Inset(-spotReach))
	draw.BiLinear.Scale(grid, grid.Bounds(), around, around.Bounds(), draw.Src, nil)
	return hex.EncodeToString(grid.Pix)
}

// SameColours compares two answers of [Shot.Colours].
func SameColours(a, b string) bool {
	was, _ := hex.DecodeString(a) // A damaged one has another length.
	is, _ := hex.DecodeString(b)
	if len(was) != len(is) || len(is) == 0 {
		return false
	}
	for i := range was {
		if max(was[i], is[i])-min(was[i], is[i]) > spotDrift {
			return false
		}
	}
	return true
}
