// Package memory says what is remembered of the elements that steps use: how a
// target is keyed, what is kept of its element, when that is still true, and
// what can become of a heal. It is pure; the coordinator does the storing.
package memory

import (
	"cmp"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	mostLookAlikes = 6
	mostOthers     = 60
	// closeBy is how many of the nearest controls are compared for look-alikes, and watched for newcomers.
	closeBy = 16
)

// Subject returns the part of a target that a sighting is of, and why its element is wanted.
func Subject(target *corev1.Target, gesture *corev1.Gesture, opens bool) (*corev1.Target, match.Purpose) {
	switch {
	case !opens:
		return target, match.PurposeOf(gesture)
	case gesture.GetFill() != "":
		return target, match.ToOpen
	}
	return target.GetWithin(), match.ToOpen
}

// Sight describes an element and what stands beside it.
func Sight(page *match.Page, element match.Region, purpose match.Purpose) *corev1.Sighting {
	seen := &corev1.Sighting{Element: page.Signals(element), AmidError: page.Trouble() != "", Opens: purpose == match.ToOpen}
	seen.Page, seen.PageHeading = page.Place()
	likeness := map[*corev1.Signals]float64{}
	for i, other := range around(page, element, purpose, seen.GetElement().GetBox(), 10*mostOthers) {
		if i < closeBy {
			signals := page.Signals(other)
			seen.LookAlikes, likeness[signals] = append(seen.LookAlikes, signals), heal.Likeness(seen.GetElement(), signals)
		}
		if name := page.Name(other); name != "" && len(seen.GetOthers()) < mostOthers && !slices.Contains(seen.GetOthers(), name) {
			seen.Others = append(seen.Others, name)
		}
	}
	slices.SortStableFunc(seen.GetLookAlikes(), func(a, b *corev1.Signals) int { return cmp.Compare(likeness[b], likeness[a]) })
	seen.LookAlikes = seen.GetLookAlikes()[:min(len(seen.GetLookAlikes()), mostLookAlikes)]
	return seen
}

func around(page *match.Page, element match.Region, purpose match.Purpose, place *corev1.Box, most int) []match.Region {
	return slices.DeleteFunc(page.Controls(purpose, place, most+1), func(r match.Region) bool { return r.Node == element.Node })
}

// StillTrue reports whether a sighting is as good as a new one of the element
// would be. Pixels, classes and data may differ, so that a lock file stays as it
// is until the page's design changes.
func StillTrue(seen *corev1.Sighting, page *match.Page, element match.Region, purpose match.Purpose) bool {
	now := page.Signals(element)
	if !OnPage(seen, page) || !proto.Equal(outline(seen.GetElement()), outline(now)) {
		return false
	}
	known := map[string]bool{"": true}
	for _, name := range seen.GetOthers() {
		known[plain(name)] = true
	}
	// A newcomer must be noted, or it could be healed to later. One in a row or card is data.
	return !slices.ContainsFunc(around(page, element, purpose, now.GetBox(), closeBy), func(r match.Region) bool {
		return !known[plain(page.Name(r))] && !page.InRecord(r)
	})
}

var (
	numbers = regexp.MustCompile(`\d+`)
	indexes = regexp.MustCompile(`\[\d+\]`)
)

// plain folds what differs in a text from one run to the next.
func plain(text string) string { return numbers.ReplaceAllString(match.Fold(text), "0") }

// outline is the part of an element's signals that only a change of design alters.
func outline(s *corev1.Signals) *corev1.Signals {
	o := &corev1.Signals{
		Role: s.GetRole(), Name: plain(s.GetName()), Label: plain(s.GetLabel()), Frames: s.GetFrames(), Submits: s.GetSubmits(),
		Path: indexes.ReplaceAllString(s.GetPath(), ""), Attributes: map[string]string{},
	}
	for _, key := range []string{"id", "testid", "name", "type"} {
		o.Attributes[key] = plain(s.GetAttributes()[key])
	}
	return o
}

// OnPage is true if the page has the address or the heading that it had in a sighting.
func OnPage(seen *corev1.Sighting, page *match.Page) bool {
	path, heading := page.Place()
	return plain(path) == plain(seen.GetPage()) || heading != "" && plain(heading) == plain(seen.GetPageHeading())
}

// Unfit says why no element of a page may stand in for that of a sighting; "" if one may.
func Unfit(seen *corev1.Sighting, page *match.Page) string {
	if trouble := page.Trouble(); trouble != "" && !seen.GetAmidError() {
		return "the page reports an error: " + outcome.Quote(trouble)
	} else if !OnPage(seen, page) {
		return "the step used to run on another page, " + seen.GetPage()
	}
	return ""
}

// Identity is what tells an element from another control, whatever row it is in:
// its name or, if it has none, what its developers call it.
func Identity(s *corev1.Signals) string {
	name := match.Fold(s.GetName())
	for _, key := range []string{"testid", "id", "name", "icon", "href", "class"} {
		if value := s.GetAttributes()[key]; name == "" && value != "" {
			name = key + "=" + value
		}
	}
	return cmp.Or(name, s.GetPath())
}

// Alike is true of two elements with the same role and identity, but for counts.
func Alike(a, b *corev1.Signals) bool {
	return a.GetRole() == b.GetRole() && plain(Identity(a)) == plain(Identity(b))
}

// InSameSetting is true of two elements in the same frame and section, and with the same marks of their developers'.
func InSameSetting(a, b *corev1.Signals) bool {
	return slices.Equal(a.GetFrames(), b.GetFrames()) && a.GetSection() == b.GetSection() &&
		!slices.ContainsFunc([]string{"id", "testid", "name", "href"}, func(key string) bool { return a.GetAttributes()[key] != b.GetAttributes()[key] })
}

// Unplaced returns a sighting without its record and section, for where the step's own words have settled those.
func Unplaced(seen *corev1.Sighting) *corev1.Sighting {
	seen = proto.CloneOf(seen)
	seen.Element.Record, seen.Element.Section = "", ""
	return seen
}

// Locator names a remembered element for a person.
func Locator(s *corev1.Signals) string {
	what := cmp.Or(s.GetRole(), s.GetTag())
	if name := cmp.Or(s.GetName(), s.GetLabel()); name != "" {
		return what + " " + outcome.Quote(name)
	}
	return what + " with " + Identity(s)
}
