package sight

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// leastConfidence is Tesseract's, out of 100, below which a word is taken for noise.
const leastConfidence = 60

// A phrase is words that stand together on one line.
type phrase struct {
	text   string
	bounds image.Rectangle
}

// A Word is as Tesseract read it, with a confidence out of 100.
type Word struct {
	Text       string
	Bounds     image.Rectangle
	Confidence float64
}

// Words runs Tesseract with those options. It reads best when letters are some 30 pixels high.
func Words(ctx context.Context, tesseract string, picture image.Image, options ...string) (found []Word, err error) {
	file, err := Encode(picture)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, tesseract, slices.Concat([]string{"stdin", "stdout", "--dpi", "288"}, options, []string{"tsv"})...)
	// Its threads only spin on a busy machine.
	cmd.Stdin, cmd.Env = bytes.NewReader(file), append(os.Environ(), "OMP_THREAD_LIMIT=1")
	table, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("run tesseract: %w", err)
	}
	for row := range strings.Lines(string(table)) {
		// The last columns are left, top, width, height, confidence and text.
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) != 12 || cells[0] == "level" || strings.TrimSpace(cells[11]) == "" {
			continue
		}
		var n [5]float64
		for i := range n {
			n[i], _ = strconv.ParseFloat(cells[6+i], 64)
		}
		found = append(found, Word{cells[11], image.Rect(int(n[0]), int(n[1]), int(n[0]+n[2]), int(n[1]+n[3])), n[4]})
	}
	return found, nil
}

// wordsOn returns all that Tesseract sees, placed on the picture, which is known by its pixels.
func (r *Reader) wordsOn(ctx context.Context, picture image.Image, pixels []byte) ([]Word, error) {
	const mostScaled = 6e6
	key := sha256.Sum256(pixels)
	if words, known := r.words[key]; known {
		return words, nil
	}
	factor := max(1, min(3, math.Sqrt(mostScaled/float64(picture.Bounds().Dx()*picture.Bounds().Dy()))))
	// Mode 11 looks for text anywhere, in no order.
	words, err := Words(ctx, r.Tesseract, Scale(picture, factor), "--psm", "11")
	if err != nil {
		return nil, err
	}
	for i, w := range words {
		from, to := w.Bounds.Min, w.Bounds.Max
		words[i].Bounds = image.Rect(int(float64(from.X)/factor), int(float64(from.Y)/factor), int(math.Ceil(float64(to.X)/factor)), int(math.Ceil(float64(to.Y)/factor)))
	}
	if r.words == nil {
		r.words = map[[32]byte][]Word{}
	}
	r.words[key] = words
	return words, nil
}

func (r *Reader) recognise(ctx context.Context, picture image.Image, pixels []byte) (found []phrase, err error) {
	words, err := r.wordsOn(ctx, picture, pixels)
	for _, w := range words {
		if w.Confidence < leastConfidence {
			continue
		}
		word := phrase{w.Text, w.Bounds}
		if last := len(found) - 1; last >= 0 && follows(found[last].bounds, word.bounds) {
			found[last] = phrase{found[last].text + " " + word.text, found[last].bounds.Union(word.bounds)}
		} else {
			found = append(found, word)
		}
	}
	return found, err
}

// follows is true if b is on a's line, no more than a wide space after it.
func follows(a, b image.Rectangle) bool {
	gap := b.Min.X - a.Max.X
	return b.Min.Y < a.Max.Y && a.Min.Y < b.Max.Y && gap > -2 && gap <= max(a.Dy(), b.Dy())
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
