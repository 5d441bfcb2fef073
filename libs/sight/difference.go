package sight

import (
	"image"
	"image/color"

	"github.com/orisano/pixelmatch"
)

// MaskColour is what a baseline has where it is not compared. It is odd enough that no page has it.
var MaskColour = color.RGBA{R: 0xfd, G: 0x03, B: 0xfb, A: 0xff}

// shade is pixelmatch's threshold. Its default, 0.1, takes a pale green for white.
const shade = 0.03

// Difference counts the pixels that differ, leaving out smoothed edges and what
// either picture masks. In diff they are red. Where only one picture reaches, all differ.
func Difference(before, now image.Image) (pixels, of int, diff image.Image, err error) {
	area := before.Bounds().Union(now.Bounds())
	a, b := (&Shot{Image: before}).Crop(area), (&Shot{Image: now}).Crop(area)
	for y := range area.Dy() {
		for x := range area.Dx() {
			switch was, is := a.RGBAAt(x, y), b.RGBAAt(x, y); {
			case was == MaskColour || is == MaskColour:
				a.SetRGBA(x, y, MaskColour)
				b.SetRGBA(x, y, MaskColour)
				continue
			case was.A == 0 && is.A != 0:
				a.SetRGBA(x, y, opposite(is))
			case is.A == 0 && was.A != 0:
				b.SetRGBA(x, y, opposite(was))
			}
			of++
		}
	}
	pixels, err = pixelmatch.MatchPixel(a, b, pixelmatch.Threshold(shade), pixelmatch.WriteTo(&diff))
	return pixels, of, diff, err
}

func opposite(c color.RGBA) color.RGBA {
	return color.RGBA{R: c.R ^ 0x80, G: c.G ^ 0x80, B: c.B ^ 0x80, A: 0xff}
}
