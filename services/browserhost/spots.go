package browserhost

import (
	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// pointAt clicks or hovers at a spot in a canvas or picture, or on an area of an image map.
func (s *session) pointAt(gesture *corev1.Gesture, target *element, at *corev1.Point) error {
	click := gesture.GetClick()
	if click == nil && gesture.GetHover() == nil || click.GetNewTab() {
		return refusal{outcome.Error("What is only drawn can be clicked or pointed at, and nothing else.")}
	}
	var aim struct {
		Ref  string
		X, Y float64
		// Mapped is set if an area was found to be on top there. Playwright would take it to be in the image's way.
		Mapped bool
	}
	if err := s.ask(s.alive, target.frame, "aim", map[string]any{"ref": target.ref, "x": float64(at.GetX()), "y": float64(at.GetY())}, &aim); err != nil {
		return err
	} else if aim.Ref == "" {
		return refusal{outcome.Because(outcome.Fail("The place was found in the image map, but no area of it is on top there."), corev1.Reason_REASON_HIDDEN, "")}
	}
	surface, position, timeout := target.frame.Locator("qamesh="+aim.Ref), &playwright.Position{X: aim.X, Y: aim.Y}, new(ms(s.timeout))
	if click == nil {
		return surface.Hover(playwright.LocatorHoverOptions{Position: position, Force: &aim.Mapped, Timeout: timeout})
	}
	options := playwright.LocatorClickOptions{Position: position, Force: &aim.Mapped, Timeout: timeout}
	if click.GetDouble() {
		options.ClickCount = new(2)
	} else if click.GetRight() {
		options.Button = playwright.MouseButtonRight
	}
	return surface.Click(options)
}
