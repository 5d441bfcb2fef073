package browserhost

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// mostNudges bounds the key presses that move one slider.
const mostNudges = 400

// A gauge is where a slider stands. Text is what it calls that value, if anything.
type gauge struct {
	Now, Min, Max float64
	Text          string
	Native        bool
}

var amount = regexp.MustCompile(`^\p{Sc}?(-?\d+(?:\.\d+)?) *(%|percent)?[\pL°]*$`)

// slide moves a native slider at once, and a scripted one by its arrow keys.
func (s *session) slide(slider *element, text string) error {
	at, err := s.gauge(slider, nil)
	if err != nil {
		return err
	}
	text = strings.TrimSpace(text)
	var want float64
	switch parts := amount.FindStringSubmatch(strings.ReplaceAll(text, ",", "")); {
	case parts != nil:
		want, _ = strconv.ParseFloat(parts[1], 64) // The pattern lets only numbers through.
		if parts[2] != "" && at.Max == 1 {
			want /= 100
		}
	case strings.EqualFold(text, "max") || strings.EqualFold(text, "maximum"):
		want = at.Max
	case strings.EqualFold(text, "min") || strings.EqualFold(text, "minimum"):
		want = at.Min
	case at.Text != "":
		return s.slideToText(slider, at, text)
	default:
		return refusal{outcome.Advise(outcome.Error("The slider takes a number."), "write one from "+figure(at.Min)+" to "+figure(at.Max))}
	}
	if want < at.Min || want > at.Max {
		return refusal{outcome.Fail("The slider goes only from %s to %s.", figure(at.Min), figure(at.Max))}
	}
	// One that is out of sight is a script's, which may take a value only when a key is let go.
	if at.Native && slider.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE {
		// Playwright objects to a value between two steps, but only after setting the nearest.
		if err = slider.locator().Fill(figure(want), playwright.LocatorFillOptions{Timeout: new(ms(s.timeout))}); err != nil && strings.Contains(err.Error(), "Malformed value") {
			err = nil
		}
	} else {
		err = s.nudgeTo(slider, at, want)
	}
	if err != nil {
		return err
	}
	return afterwards(func() error {
		at, err := s.gauge(slider, nil)
		if err == nil && !near(at.Now, want) {
			return refusal{outcome.Fail("The slider stands at %s, not %s.", figure(at.Now), figure(want))}
		}
		return err
	})
}

func figure(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

// gauge reads a slider, first giving it a moment to move from where it was, if that is set.
func (s *session) gauge(slider *element, was *gauge) (at gauge, err error) {
	request := map[string]any{"ref": slider.ref}
	if was != nil {
		request["from"] = was.Now
	}
	if err = s.ask(s.alive, slider.frame, "gauge", request, &at); lapsed(err) && was != nil {
		err = refusal{outcome.Error("The slider left the page while it was being moved.")}
	}
	return at, err
}

func (s *session) nudge(slider *element, key string, from gauge) (gauge, error) {
	if err := slider.frame.Locator(slider.selector()+":held").Press(key, playwright.LocatorPressOptions{Timeout: new(ms(s.timeout))}); err != nil {
		return from, err
	}
	return s.gauge(slider, &from)
}

// nudgeTo takes each pair of keys for as long as it brings the slider nearer.
func (s *session) nudgeTo(slider *element, at gauge, want float64) (err error) {
	start, nudges := at.Now, 0
	for _, keys := range [][2]string{{"PageDown", "PageUp"}, {"ArrowLeft", "ArrowRight"}, {"ArrowDown", "ArrowUp"}} {
		// A large step is usually a tenth of the range.
		step, least := 0.0, 0.0
		if keys[0] == "PageDown" {
			least = (at.Max - at.Min) / 10
		}
		for ; !near(at.Now, want) && math.Abs(want-at.Now) > max(least, step/2) && nudges < mostNudges; nudges++ {
			key, from := keys[0], at
			if want > at.Now {
				key = keys[1]
			}
			if at, err = s.nudge(slider, key, from); err != nil {
				return err
			}
			if step = math.Abs(at.Now - from.Now); math.Abs(want-at.Now) >= math.Abs(want-from.Now) {
				break
			}
		}
	}
	switch {
	case near(at.Now, want):
	case nudges == mostNudges:
		return refusal{outcome.Error("The slider had reached only %s after %d key presses.", figure(at.Now), mostNudges)}
	case at.Now == start && nudges == 0 && !slider.GetDisabled():
		return refusal{outcome.Error("The slider does not move with the arrow keys, so it could not be set.")}
	}
	return nil
}

// slideToText goes through a slider's values until one has that name.
func (s *session) slideToText(slider *element, at gauge, text string) (err error) {
	for _, key := range []string{"ArrowRight", "ArrowLeft"} {
		for moved, nudges := true, 0; moved && nudges < mostNudges; nudges++ {
			from := at
			if strings.EqualFold(at.Text, text) {
				return nil
			}
			if at, err = s.nudge(slider, key, from); err != nil {
				return err
			}
			moved = at.Now != from.Now
		}
	}
	return refusal{outcome.Fail("The slider has no value called %s.", outcome.Quote(s.vault.hide(text)))}
}
