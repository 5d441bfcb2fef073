package screen

import (
	"context"
	"image"
	"image/color"
	"slices"
	"sort"
	"strings"
	"unicode"

	"golang.org/x/image/draw"

	"github.com/qamesh/qamesh/libs/sight"
	"github.com/qamesh/qamesh/services/video/internal/pixels"
)

// A reading's words have only their columns for bounds, as on the screen.
type reading struct {
	done  bool
	words []sight.Word
}

// A Reader reads lines, each once. After a failure it reads nothing, and Err says why.
type Reader struct {
	// Recognise is given black lines on white, one under another.
	Recognise func(image.Image) ([]sight.Word, error)
	Err       error
}

// NewReader returns one that runs Tesseract for as long as ctx lasts.
func NewReader(ctx context.Context, tesseract string) *Reader {
	return &Reader{Recognise: func(sheet image.Image) ([]sight.Word, error) {
		return sight.Words(ctx, tesseract, sheet, "--psm", "6", "-c", "tessedit_do_invert=0")
	}}
}

// Read reads those of the lines that could be words, all in one go.
func (r *Reader) Read(lines ...*Line) {
	const height = 30
	var strips []strip
	for _, line := range lines {
		if !line.reading.done && line.Wordy() {
			line.reading.done, strips = true, append(strips, strip{line, height, line.reading})
		}
	}
	r.read(strips)
}

// Spell reads a line at several sizes, for when every letter counts. It returns the commonest reading, and the share that agree on it.
func (r *Reader) Spell(line *Line) (text string, agreed float64) {
	var strips []strip
	for _, height := range []int{22, 27, 33, 40, 48} {
		strips = append(strips, strip{line, height, &reading{}})
	}
	r.read(strips)
	votes := map[string]float64{}
	for _, s := range strips {
		said, confidence := join(s.into.words)
		if votes[said] += 50 + confidence; said != "" && (text == "" || votes[said] > votes[text]) {
			text = said
		}
	}
	for _, s := range strips {
		if said, _ := join(s.into.words); said == text {
			agreed++
		}
	}
	return text, agreed / float64(len(strips))
}

// A strip is a line to be read at a height.
type strip struct {
	*Line
	height int
	into   *reading
}

func (r *Reader) read(strips []strip) {
	const margin, widest, mostInSheet = 20, 6000, 120
	for strips := range slices.Chunk(strips, mostInSheet) {
		if r.Err != nil {
			return
		}
		inks, places, width, top := make([]*image.Gray, len(strips)), make([]image.Rectangle, len(strips)), 0, margin
		for i, s := range strips {
			inks[i] = s.ink()
			// A line of low letters is enlarged no more than its neighbours.
			scale := min(float64(s.height)/float64(max(s.Dy(), s.on.Unit*4/5)), widest/float64(inks[i].Rect.Dx()))
			places[i] = image.Rect(0, 0, int(scale*float64(inks[i].Rect.Dx())), int(scale*float64(inks[i].Rect.Dy()))).Add(image.Pt(margin, top))
			width, top = max(width, places[i].Max.X), places[i].Max.Y+margin
		}
		sheet := image.NewGray(image.Rect(0, 0, width+margin, top))
		sight.Fill(sheet, sheet.Rect, color.White)
		for i, place := range places {
			scaled := image.NewRGBA(place) // The scaler has a fast path only to this.
			draw.CatmullRom.Scale(scaled, place, inks[i], inks[i].Rect, draw.Src, nil)
			draw.Draw(sheet, place, scaled, place.Min, draw.Src)
		}
		var words []sight.Word
		words, r.Err = r.Recognise(sheet)
		for _, word := range words {
			i := sort.Search(len(places)-1, func(i int) bool { return pixels.Middle(word.Bounds).Y < places[i].Max.Y+margin/2 })
			column := func(x int) int { return inks[i].Rect.Min.X + (x-margin)*inks[i].Rect.Dx()/max(1, places[i].Dx()) }
			word.Bounds = image.Rect(column(word.Bounds.Min.X), 0, column(word.Bounds.Max.X), 1)
			strips[i].into.words = append(strips[i].into.words, word)
		}
	}
}

// ink returns the line as black on white, whatever its shades.
func (l *Line) ink() *image.Gray {
	area := image.Rect(l.Min.X-1, l.Min.Y-2, l.Max.X+1, l.Max.Y+2).Intersect(l.on.Picture.Rect)
	ink, span := image.NewGray(area), l.Look.Ink-l.Look.Ground
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x, level := range pixels.Row(l.on.Picture, area, y) {
			depth := 0
			if span != 0 {
				depth = 270*(int(level)-l.Look.Ground)/span - 15
			}
			ink.Pix[(y-area.Min.Y)*ink.Stride+x] = uint8(255 - max(0, min(255, depth)))
		}
	}
	return ink
}

// Text returns what a line was read as, and the confidence in its worst word, out of 100.
func (l *Line) Text() (string, float64) { return join(l.words()) }

// words leaves out what was made of an icon or a caret at either end.
func (l *Line) words() []sight.Word {
	words := l.reading.words
	for len(words) > 0 && isIcon(words[0]) {
		words = words[1:]
	}
	for len(words) > 0 && isIcon(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) > 0 {
		words[0].Text = strings.TrimLeft(words[0].Text, `[|‘\`)
	}
	return words
}

func isIcon(w sight.Word) bool {
	letters := len([]rune(strings.TrimFunc(w.Text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })))
	if letters == 0 {
		return w.Text != "&" && w.Text != "-"
	}
	return letters <= 2 && (w.Confidence < 50 || strings.ContainsAny(w.Text, "()[]|<>»") || letters == 1 && !strings.ContainsAny(w.Text, "0123456789AIa"))
}

// TextAt is Text for the words around column x that are printed alike, as a link in a sentence is.
func (l *Line) TextAt(x int) (string, float64) {
	words := l.words()
	if len(words) == 0 {
		return "", 0
	}
	inks := make([]int, len(words))
	for i, word := range words {
		_, inks[i] = pixels.Levels(l.on.Picture, image.Rect(word.Bounds.Min.X, l.Min.Y-2, word.Bounds.Max.X, l.Max.Y+2))
	}
	at := sort.Search(len(words)-1, func(i int) bool { return x < words[i].Bounds.Max.X+2 })
	from, to := at, at+1
	// An icon or a wide space parts two links, the more readily in what reads like a menu.
	wide := 58
	if len(words) >= 3 && l.Button().Empty() && !slices.ContainsFunc(words, func(w sight.Word) bool { return w.Text == strings.ToLower(w.Text) }) {
		wide = 46
	}
	joined := func(i, other int) bool {
		return pixels.Gap(inks[other], inks[at]) < 56 && 100*(words[i].Bounds.Min.X-words[i-1].Bounds.Max.X) < wide*max(l.Dy(), l.on.Unit) && !isIcon(words[other])
	}
	for from > 0 && joined(from, from-1) {
		from--
	}
	for to < len(words) && joined(to, to) {
		to++
	}
	return join(words[from:to])
}

func join(words []sight.Word) (text string, confidence float64) {
	for i, word := range words {
		if text += " " + word.Text; i == 0 || word.Confidence < confidence {
			confidence = word.Confidence
		}
	}
	return strings.TrimSpace(text), confidence
}
