package video

import (
	"bytes"
	"image"
	"image/color"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/qamesh/qamesh/libs/sight"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// A film is a sign-in page drawn frame by frame, at ten a second.
type film struct {
	frames bytes.Buffer
	// The page is a form until it has a heading.
	address, name, password, heading string
	ticked                           bool
	// pointer is zero if none shows.
	pointer image.Point
}

var (
	typeface, _                               = opentype.Parse(goregular.TTF)
	nameField, passwordField, tickBox, button = image.Rect(40, 130, 300, 162), image.Rect(40, 200, 300, 232), image.Rect(40, 250, 56, 266), image.Rect(40, 286, 160, 320)
)

func (f *film) hold(frames int) {
	page := image.NewGray(image.Rect(0, 0, 480, 360))
	fill := func(area image.Rectangle, level uint8) { sight.Fill(page, area, color.Gray{Y: level}) }
	box := func(area image.Rectangle) { fill(area, 120); fill(area.Inset(1), 255) }
	write := func(text string, size float64, x, y int, level uint8) {
		face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: size, DPI: 72})
		(&font.Drawer{Dst: page, Src: image.NewUniform(color.Gray{Y: level}), Face: face, Dot: fixed.P(x, y)}).DrawString(text)
	}
	fill(page.Rect, 240)
	if f.address != "" {
		box(image.Rect(60, 8, 440, 38))
		write(f.address, 15, 72, 28, 0)
	}
	if f.heading != "" {
		write(f.heading, 28, 40, 90, 0)
		write("Last seen at 10:42", 32, 40, 190, 0)
	} else {
		write("Members only", 28, 40, 90, 0)
		write("Nickname", 16, 40, 122, 0)
		write("Door code", 16, 40, 192, 0)
		write("Stay here", 16, 66, 264, 0)
		box(nameField)
		box(passwordField)
		box(tickBox)
		write(f.name, 16, 50, 152, 0)
		for i := range f.password {
			fill(image.Rect(0, 0, 5, 5).Add(image.Pt(50+8*i, 214)), 0)
		}
		if f.ticked {
			fill(tickBox, 60)
			fill(tickBox.Inset(6), 255)
		}
		fill(button, 60)
		write("Continue", 16, 68, 309, 255)
	}
	for y := 0; y < 18 && f.pointer != (image.Point{}); y++ {
		row := image.Rect(0, y, 2+y*2/3, y+1).Add(f.pointer)
		fill(row, 255)
		fill(image.Rect(row.Min.X+1, row.Min.Y, row.Max.X-1, row.Max.Y), 0)
	}
	f.frames.Write(bytes.Repeat(page.Pix, frames))
}

// reach glides the pointer, if there is one, to a control.
func (f *film) reach(control image.Rectangle) {
	from, to := f.pointer, control.Min.Add(image.Pt(control.Dx()*3/4, control.Dy()/2))
	for i := 1; i <= 4 && from != (image.Point{}); i++ {
		f.pointer = from.Add(to.Sub(from).Mul(i).Div(4))
		f.hold(1)
	}
	f.hold(4)
}

func (f *film) signIn() *film {
	f.hold(3)
	f.reach(nameField)
	for _, f.name = range []string{"ma", "marg", "margaret"} {
		f.hold(1)
	}
	f.reach(passwordField)
	f.password = "hunter22"
	f.hold(1)
	f.reach(tickBox)
	f.ticked = true
	f.hold(1)
	f.reach(button)
	f.heading = "Welcome aboard"
	f.hold(4)
	return f
}

// save encodes the film with ffmpeg's options for the output.
func (f *film) save(t *testing.T, name string, options ...string) string {
	path := filepath.Join(t.TempDir(), name)
	ffmpeg(t, &f.frames, slices.Concat([]string{"-f", "rawvideo", "-pix_fmt", "gray", "-s", "480x360", "-r", "10", "-i", "-", "-pix_fmt", "yuv420p"}, options, []string{path})...)
	return path
}

func needPrograms(t *testing.T) {
	for _, find := range []func() (string, error){toolchain.FindFFmpeg, toolchain.FindTesseract} {
		if _, err := find(); err != nil {
			t.Skip(err)
		}
	}
}

func ffmpeg(t *testing.T, input *bytes.Buffer, args ...string) {
	needPrograms(t)
	cmd := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-v", "error"}, args...)...)
	cmd.Stdin = bytes.NewReader(input.Bytes())
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
