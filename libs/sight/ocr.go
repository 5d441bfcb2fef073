package sight

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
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

// recognise runs Tesseract, which reads best when letters are some 30 pixels high.
func recognise(ctx context.Context, tesseract string, picture image.Image) ([]phrase, error) {
	const mostScaled = 6e6
	factor := max(1, min(3, math.Sqrt(mostScaled/float64(picture.Bounds().Dx()*picture.Bounds().Dy()))))
	file, err := Encode(Scale(picture, factor))
	if err != nil {
		return nil, err
	}
	// Mode 11 looks for text anywhere, in no order. Its threads only spin on a busy machine.
	cmd := exec.CommandContext(ctx, tesseract, "stdin", "stdout", "--psm", "11", "--dpi", "288", "tsv")
	cmd.Stdin, cmd.Env = bytes.NewReader(file), append(os.Environ(), "OMP_THREAD_LIMIT=1")
	table, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("run tesseract: %w", err)
	}
	var found []phrase
	for row := range strings.Lines(string(table)) {
		// The last columns are left, top, width, height, confidence and text.
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) != 12 || strings.TrimSpace(cells[11]) == "" {
			continue
		}
		var n [5]float64
		for i := range n {
			n[i], _ = strconv.ParseFloat(cells[6+i], 64) // The header's words give 0.
		}
		if n[4] < leastConfidence {
			continue
		}
		word := phrase{cells[11], image.Rect(int(n[0]/factor), int(n[1]/factor), int(math.Ceil((n[0]+n[2])/factor)), int(math.Ceil((n[1]+n[3])/factor)))}
		if last := len(found) - 1; last >= 0 && follows(found[last].bounds, word.bounds) {
			found[last] = phrase{found[last].text + " " + word.text, found[last].bounds.Union(word.bounds)}
		} else {
			found = append(found, word)
		}
	}
	return found, nil
}

// follows is true if b is on a's line, no more than a wide space after it.
func follows(a, b image.Rectangle) bool {
	gap := b.Min.X - a.Max.X
	return b.Min.Y < a.Max.Y && a.Min.Y < b.Max.Y && gap > -2 && gap <= max(a.Dy(), b.Dy())
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }
