package memory

import (
	"regexp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

// Choose is the sighting of an element that a model has picked.
func Choose(page *match.Page, element match.Region, purpose match.Purpose) *corev1.Sighting {
	seen := Sight(page, element, purpose)
	seen.Chosen = true
	return seen
}

// FindChosen finds such an element again. No words vouch for it, so it must have the
// same name, row and address, and be the only one that has.
func FindChosen(seen *corev1.Sighting, page *match.Page) (match.Region, bool) {
	want := seen.GetElement()
	signals := map[*corev1.Node]*corev1.Signals{}
	same := slices.DeleteFunc(page.Elements(want), func(r match.Region) bool {
		// A count in a name may change, unless it is what told two controls apart.
		if name := page.Name(r); plain(name) != plain(want.GetName()) || name != want.GetName() && (slices.Contains(seen.GetOthers(), name) || !tally.MatchString(name)) {
			return true
		}
		now := page.Signals(r)
		signals[r.Node] = now
		return !Alike(want, now) || plain(now.GetRecord()) != plain(want.GetRecord()) || !slices.Equal(now.GetFrames(), want.GetFrames()) ||
			plain(now.GetAttributes()["href"]) != plain(want.GetAttributes()["href"]) ||
			now.GetRecord() != want.GetRecord() && slices.ContainsFunc(seen.GetLookAlikes(), func(other *corev1.Signals) bool { return plain(other.GetRecord()) == plain(want.GetRecord()) })
	})
	// Where it had twins, the one that is left may be one of those.
	twins := slices.ContainsFunc(seen.GetLookAlikes(), func(other *corev1.Signals) bool { return Alike(want, other) && other.GetRecord() == want.GetRecord() })
	if len(same) > 1 || twins {
		same = slices.DeleteFunc(same, func(r match.Region) bool {
			return !InSameSetting(want, signals[r.Node]) || signals[r.Node].GetPath() != want.GetPath()
		})
	}
	if len(same) != 1 {
		return match.Region{}, false
	}
	return same[0], true
}

var tally = regexp.MustCompile(`\(\d+\)|\d+ (?:items?|unread|new)\b|\p{Sc}`)
