package sight

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/qamesh/qamesh/libs/match"
)

// sureConfidence is Tesseract's, from which a word that differs is taken to be another word.
const sureConfidence = 90

var lookalikes = strings.NewReplacer("0", "o", "1", "l", "i", "l", "|", "l", "5", "s", "rn", "m", "vv", "w")

// Misread returns words on the surfaces that could be the text, badly read; "" if there are none.
// It goes by all that Tesseract saw, in the ink and in the plain picture, however unsure it was.
func (r *Reader) Misread(ctx context.Context, shot *Shot, surfaces []match.Region, text string) (string, error) {
	for _, picture := range crops(shot, surfaces) {
		_, ink := separate(picture)
		inked, err1 := r.wordsOn(ctx, ink, ink.Pix)
		plain, err2 := r.wordsOn(ctx, picture, picture.Pix)
		if read, err := cmp.Or(resembling(inked, text), resembling(plain, text)), cmp.Or(err1, err2); read != "" || err != nil {
			return read, err
		}
	}
	return "", nil
}

// resembling finds a run of words with the text's letters or, if Tesseract was unsure of one, with two thirds of them.
func resembling(words []Word, text string) string {
	want := letters(text)
	size := len([]rune(want))
	for from := range words {
		var run []string
		for i, word := range words[from:min(len(words), from+len(strings.Fields(text))+1)] {
			run = append(run, word.Text)
			read := strings.Join(run, " ")
			unsure := slices.ContainsFunc(words[from:from+i+1], func(w Word) bool { return w.Confidence < sureConfidence })
			if distance := levenshtein.ComputeDistance(want, letters(read)); size > 0 && distance == 0 || unsure && size > 3 && 3*distance <= size {
				return read
			}
		}
	}
	return ""
}

func letters(text string) string {
	return strings.Join(strings.FieldsFunc(lookalikes.Replace(strings.ToLower(text)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}
