package browserhost

import (
	"context"
	"encoding/json"
	"fmt"
	"sort"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/redact"
)

// A box is in CSS pixels, from the corner of a frame's window.
type box struct{ X, Y, Width, Height float64 }

// A survey says where a frame, with those inside it, shows secrets, and what it may have shown since the last one.
type survey struct {
	boxes []box
	// holds is set if there is a secret in the page, in sight or not.
	holds bool
	// changed is set if one has come, gone or moved.
	changed bool
	// unwatched is set if a document cannot say what it has shown.
	unwatched bool
	// first is set for a new document, and paintedAt is when it took the screen; zero if it has not.
	first     bool
	paintedAt time.Time
	// view is the window, in the page.
	view box
	// startsRight is set for a wide page that scrolls leftwards.
	startsRight bool
}

// surveyFrame has the page hand over its texts, so that no secret is handed to the page.
func (s *session) surveyFrame(ctx context.Context, frame playwright.Frame, secrets redact.Redactor) (survey, error) {
	var page struct {
		Texts, Gone                                        string
		Overflowed, First, Unwatched, Follows, StartsRight bool
		PaintedAt                                          int64
		View                                               box
	}
	answer, err := s.call(ctx, frame, 0, "survey", s.device.mobile)
	if err == nil {
		err = readJSON(answer, &page)
	}
	if err != nil {
		return survey{}, err
	}
	parts := secretParts(page.Texts, secrets)
	found := survey{
		holds: len(parts) > 0, changed: page.Overflowed || len(secretParts(page.Gone, secrets)) > 0,
		unwatched: page.Unwatched, first: page.First, view: page.View, startsRight: page.StartsRight,
	}
	if page.PaintedAt > 0 {
		found.paintedAt = time.UnixMilli(page.PaintedAt)
	}
	frames := []any{}
	for _, child := range liveFrames(frame.Page()) {
		if child.ParentFrame() != frame {
			continue
		}
		inner, err := s.surveyFrame(ctx, child, secrets)
		if err == nil && len(inner.boxes) > 0 {
			var element playwright.ElementHandle
			if element, err = within(ctx, child.FrameElement); err == nil {
				frames = append(frames, map[string]any{"element": element, "boxes": plainBoxes(inner.boxes)})
			}
		}
		if err != nil && !detached(child) {
			return survey{}, err
		}
		found.holds, found.changed, found.unwatched = found.holds || inner.holds, found.changed || inner.changed, found.unwatched || inner.unwatched || err != nil
	}
	if len(parts) == 0 && len(frames) == 0 && !page.Follows {
		return found, nil
	}
	var located struct {
		Boxes []box
		Moved bool
	}
	if wanted := map[string]any{"parts": parts, "frames": frames}; len(frames) == 0 {
		answer, err = s.call(ctx, frame, 0, "locate", wanted)
	} else {
		answer, err = patiently(ctx, 0, func() (any, error) { return evaluate(frame, "locate", wanted) })
	}
	if err == nil {
		err = readJSON(answer, &located)
	}
	found.boxes, found.holds, found.changed = located.Boxes, found.holds || len(located.Boxes) > 0, found.changed || located.Moved
	return found, err
}

func readJSON(result, answer any) error {
	if err := json.Unmarshal([]byte(fmt.Sprint(result)), answer); err != nil {
		return fmt.Errorf("read the page's answer: %w", err)
	}
	return nil
}

func plainBoxes(boxes []box) (plain []any) {
	for _, b := range boxes {
		plain = append(plain, map[string]any{"x": b.X, "y": b.Y, "width": b.Width, "height": b.Height})
	}
	return plain
}

// secretParts finds secrets in texts that are joined by NUL: in each alone, and
// across them, as an editor's colouring cuts one up. Offsets are JavaScript's.
func secretParts(joined string, secrets redact.Redactor) []any {
	texts := strings.Split(joined, "\x00")
	parts, ends := []any{}, make([]int, len(texts))
	add := func(i, from, to int) {
		units := func(text string) int { return len(utf16.Encode([]rune(text))) }
		parts = append(parts, map[string]any{"text": i, "from": units(texts[i][:from]), "to": units(texts[i][:to])})
	}
	length := 0
	for i, text := range texts {
		indent := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
		for _, m := range secrets.Find(strings.TrimSpace(text)) {
			add(i, indent+m.From, indent+m.To)
		}
		length += len(text)
		ends[i] = length
	}
	for _, m := range secrets.Find(strings.Join(texts, "")) {
		first, last := sort.SearchInts(ends, m.From+1), sort.SearchInts(ends, m.To)
		for i := first; i <= last && first < last; i++ {
			start := ends[i] - len(texts[i])
			add(i, max(m.From, start)-start, min(m.To, ends[i])-start)
		}
	}
	return parts
}
