// Package sight works on pictures of pages: it reads what is only drawn, with
// Tesseract and with no model, and compares a picture with an earlier one.
package sight

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"

	"golang.org/x/image/draw"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

// A Shot is a picture of a page, and the page as it was then.
type Shot struct {
	image.Image
	Page *match.Page
	// Viewport is where the viewport's top left is in the picture.
	Viewport image.Point
}

// Area is where a node's box is in the picture.
func (s *Shot) Area(box *corev1.Box) image.Rectangle { return Rectangle(box).Add(s.Viewport) }

// Rectangle is a box in whole pixels.
func Rectangle(box *corev1.Box) image.Rectangle {
	return image.Rect(int(box.GetX()), int(box.GetY()), int(box.GetX()+box.GetWidth()), int(box.GetY()+box.GetHeight()))
}

// Crop returns a copy of an area, with its top left at 0, 0. What is off the picture is transparent.
func (s *Shot) Crop(area image.Rectangle) *image.RGBA {
	part := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(part, part.Bounds(), s.Image, area.Min, draw.Src)
	return part
}

// Fill paints an area.
func Fill(picture draw.Image, area image.Rectangle, colour color.Color) {
	draw.Draw(picture, area, image.NewUniform(colour), image.Point{}, draw.Src)
}

// Scale returns the picture itself for a factor of 1.
func Scale(picture image.Image, factor float64) image.Image {
	if factor == 1 {
		return picture
	}
	side := func(pixels int) int { return max(1, int(math.Round(float64(pixels)*factor))) }
	scaled := image.NewRGBA(image.Rect(0, 0, side(picture.Bounds().Dx()), side(picture.Bounds().Dy())))
	draw.BiLinear.Scale(scaled, scaled.Bounds(), picture, picture.Bounds(), draw.Src, nil)
	return scaled
}

// Encode returns a PNG file.
func Encode(picture image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}

// mostPixels is that of the largest screenshot of a wide viewport.
const mostPixels = 8192 * 16384

// Decode reads a PNG file, unless it is larger than any screenshot.
func Decode(file []byte) (image.Image, error) {
	size, err := png.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return nil, err
	} else if size.Width*size.Height > mostPixels {
		return nil, fmt.Errorf("at %d by %d pixels it is too large", size.Width, size.Height)
	}
	return png.Decode(bytes.NewReader(file))
}
