package digest

import (
	"image"
	"image/color"

	"github.com/qamesh/qamesh/libs/sight"
)

// These are in pixels. Providers shrink a larger picture themselves, and tall ones until nothing can be read.
const tallestPart, longestSide = 2000, 1568

// Picture returns a PNG of the page or, if that is tall, of the part from the viewport down. whole is false if it is a part.
func Picture(shot *sight.Shot) (png []byte, whole bool, err error) {
	area := shot.Bounds()
	if area.Dy() > tallestPart {
		area.Min.Y = min(shot.Viewport.Y, area.Dy()-tallestPart)
		area.Max.Y = area.Min.Y + tallestPart
	}
	png, err = Part(shot, area)
	return png, area == shot.Bounds(), err
}

// Part returns a PNG of an area of the shot.
func Part(shot *sight.Shot, area image.Rectangle) ([]byte, error) {
	part := shot.Crop(area)
	for _, line := range shot.Page.Outline() {
		if givesOrders(line.Text) {
			sight.Fill(part, shot.Area(line.Box).Sub(area.Min), color.Gray{Y: 0x60})
		}
	}
	return sight.Encode(sight.Scale(part, min(1, longestSide/float64(max(area.Dx(), area.Dy())))))
}
