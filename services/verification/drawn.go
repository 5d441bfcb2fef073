package verification

import (
	"context"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/sight"
)

// Checks of what may be drawn on a canvas.

const unphotographed = "What is only drawn was not read, since no picture could be taken."

// wordsOf is empty unless the check is for words, or for a control that is nothing but its words when it is drawn.
func wordsOf(check *corev1.Check) string {
	if content := check.GetContent(); content != nil {
		if want := content.GetComparison(); content.GetAttribute() == "" && (want.GetOperator() == contains || want.GetOperator() == corev1.Operator_OPERATOR_SAYS) {
			return want.GetText()
		}
		return ""
	}
	switch target := check.GetVisible(); target.GetKind() {
	case corev1.Kind_KIND_UNSPECIFIED, corev1.Kind_KIND_BUTTON, corev1.Kind_KIND_LINK, corev1.Kind_KIND_MESSAGE, corev1.Kind_KIND_TEXT:
		return check.GetText().GetText() + target.GetName()
	default:
		return ""
	}
}

// drawable returns the words that the check, or a part of it, wants absent or else present.
func drawable(check *corev1.Check, absent bool) (words []string) {
	for _, part := range checksIn(check) {
		words = append(words, drawable(part, absent)...)
	}
	if own := wordsOf(check); own != "" && check.GetNegated() == absent {
		words = append(words, own)
	}
	return words
}

// verifyDrawn is verify with the canvases read. Words are not absent if something that was read could be them.
func (j judge) verifyDrawn(ctx context.Context, check *corev1.Check, reader *sight.Reader, shot *sight.Shot) (answer *verificationv1.VerifyResponse, final bool, err error) {
	surfaces := shot.Page.Surfaces(false)
	j.page = shot.Page
	if j.drawn, err = reader.Read(ctx, shot, surfaces); err != nil {
		return nil, false, err
	}
	if answer, final = j.verify(check); !outcome.Passed(answer.GetOutcome()) || j.condition {
		return answer, final, nil
	}
	if j.page.GetUrl() == match.DesktopAddress {
		surfaces = append(surfaces, match.Region{Node: j.page.GetNodes()[0]}) // Any widget may show more than its name. A canvas alone is read at a larger scale.
	}
	for _, words := range drawable(check, true) {
		if examineText(j.drawn, &corev1.Check{}, &corev1.TextCheck{Text: words, Quoted: true}).holds {
			continue // They were read, and are not where the check looks.
		}
		read, err := reader.Misread(ctx, shot, surfaces, words)
		if err != nil {
			return nil, false, err
		} else if read != "" {
			answer.Outcome = outcome.Advise(outcome.Error("%s may be drawn on the page: its picture reads %s.", outcome.Quote(words), outcome.Quote(read)), "check for something that is there instead")
			return answer, false, nil
		}
	}
	return answer, final, nil
}
