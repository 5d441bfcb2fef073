package browserhost

import (
	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A stir is a document's account of the last input, on the browser's clock.
type stir struct {
	// PressedAt is when the input began; 0 if the document got none.
	PressedAt int64
	// EffectAt is when something in the document last changed.
	EffectAt int64
	// OpensTab is set if the document has asked for a new tab.
	OpensTab bool
}

// shouldStir is true for the gestures that are done for what the page does next.
func shouldStir(gesture *corev1.Gesture) bool {
	return gesture.GetClick() != nil || gesture.GetPress() != nil || gesture.GetDrag() != nil || gesture.GetChoose() != nil ||
		gesture.GetSetExpanded()
}

// hadNoEffect is true if the page got the last action's input, and nothing came
// of it. It follows settling, whose answer is enough unless there are frames.
func (s *session) hadNoEffect(page playwright.Page) bool {
	last := s.lastStir.Load()
	if last == nil || s.stirred.Load() || s.network.madeAny() || last.PressedAt > 0 && last.EffectAt >= last.PressedAt {
		return false
	}
	all := *last
	ctx, done := s.dialogs.unblocked(s.alive)
	defer done()
	for _, frame := range liveFrames(page) {
		if frame == page.MainFrame() {
			continue
		}
		var own stir
		if err := s.ask(ctx, frame, "takeStir", nil, &own); err != nil {
			return false
		}
		all = stir{PressedAt: max(all.PressedAt, own.PressedAt), EffectAt: max(all.EffectAt, own.EffectAt)}
	}
	return all.EffectAt < all.PressedAt
}
