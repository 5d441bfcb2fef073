package discovery

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/outcome"
)

// What memory adds to the words. The words always choose first. Memory can
// refuse a loose fit, settle a tie, or follow a heal where they find nothing.
// Only an element that a model chose comes before them, since they failed to find it.

// A recollection is what memory makes of one state of the page.
type recollection struct {
	// subject is the target, or its dropdown; result is what that means.
	subject *corev1.Target
	purpose match.Purpose
	result  match.Result
	// refusal is set if the words' only fit must not be used.
	refusal *corev1.Outcome
	// followed is the index of the heal that found the element.
	followed *uint32
	warning  string
	lost     bool
	// chosen is set if the element is the one that a model chose.
	chosen bool
}

// recall pins on the page any element that memory chooses.
func (l look) recall() recollection {
	var r recollection
	seen := l.GetMemory().GetSeen()
	if r.subject, r.purpose = memory.Subject(l.GetTarget(), l.GetGesture(), seen.GetOpens()); seen == nil || r.subject == nil {
		return recollection{}
	}
	r.result = l.page.Find(r.subject, r.purpose)
	choose := func(element match.Region) {
		l.page.Pin(r.subject, element)
		r.result, r.refusal = l.page.Find(r.subject, r.purpose), nil
	}
	switch matches := r.result.Matches; {
	case seen.GetChosen():
		if element, ok := memory.FindChosen(seen, l.page); ok && seen.GetSpot() == nil {
			choose(element)
			r.chosen = true
			return r
		} else if len(matches) == 1 && (l.page.IsCalled(matches[0], r.subject) && !r.subject.GetQuoted() || l.GetProgress().GetOpened() != nil) {
			return r
		}
		r.refusal = outcome.Advise(outcome.Because(outcome.Fail("Could not find %s on the page, as a model took it to be: %s.", r.subject.GetWords(), memory.Locator(seen.GetElement())),
			corev1.Reason_REASON_ABSENT, r.subject.GetWords()), "if the page is right, run with a model and --relearn")
	case len(matches) > 1:
		if element, ok := l.settleTie(seen, matches); ok {
			choose(element)
			r.warning = "Several elements now fit " + r.subject.GetWords() + ". The one that earlier runs used was taken; say which in the step."
		}
		return r
	case len(matches) == 1 && l.GetProgress().GetOpened() != nil:
		return r
	case len(matches) == 1:
		if r.refusal = l.refuse(seen, r.subject, matches[0]); r.refusal == nil {
			return r
		}
	}
	if !l.settled || l.page.GetIncomplete() != "" {
		return r
	}
	for i, h := range slices.Backward(l.GetMemory().GetHeals()) {
		if element, ok := l.follow(h, r.subject, r.purpose); ok {
			choose(element)
			r.followed = new(uint32(i))
			return r
		}
	}
	r.lost = !l.GetOptional() && l.GetProgress().GetOpened() == nil && seen.GetSpot() == nil
	return r
}

// refuse returns a failure if the words fit an element only loosely, and it is known to be the wrong one.
func (l look) refuse(seen *corev1.Sighting, subject *corev1.Target, element match.Region) *corev1.Outcome {
	called := l.page.IsCalled(element, subject)
	if called && match.Fold(l.page.Name(element)) == match.Fold(subject.GetName()) {
		return nil
	}
	now, why := l.page.Signals(element), ""
	switch {
	case memory.Alike(seen.GetElement(), now):
	case slices.ContainsFunc(l.GetMemory().GetHeals(), func(h *corev1.Heal) bool {
		return memory.IsRejected(h) && memory.Identity(h.GetSeen().GetElement()) == memory.Identity(now)
	}):
		why = "a heal to it was rejected"
	case !seen.GetNamed() || !memory.OnPage(seen, l.page):
	case now.GetName() != "" && slices.Contains(seen.GetOthers(), now.GetName()):
		why = "it already stood beside the one that this step used"
	case !called:
		why = heal.Forbidden(memory.Unplaced(seen), now)
	}
	if why == "" {
		return nil
	}
	return outcome.Because(outcome.Fail("Could not find %s on the page. The words partly fit %s, but %s.", subject.GetWords(), l.page.Locator(element), why),
		corev1.Reason_REASON_ABSENT, subject.GetName())
}

// settleTie returns the one of several matches that is surely the remembered element. Rows are
// data, so it picks a control of theirs only by an id that is not a row's number.
func (l look) settleTie(seen *corev1.Sighting, matches []match.Region) (match.Region, bool) {
	const most = 10
	if !l.settled || !seen.GetNamed() || len(matches) > most || !memory.OnPage(seen, l.page) {
		return match.Region{}, false
	}
	same := slices.DeleteFunc(slices.Clone(matches), func(r match.Region) bool {
		now := l.page.Signals(r)
		return !memory.Alike(seen.GetElement(), now) || !memory.InSameSetting(seen.GetElement(), now)
	})
	id := seen.GetElement().GetAttributes()["id"]
	if len(same) != 1 || l.page.InRecord(same[0]) && (id == "" || strings.ContainsAny(id, "0123456789")) {
		return match.Region{}, false
	}
	return same[0], true
}

// follow finds the element of a heal, of which the rest of the step's words must hold.
func (l look) follow(h *corev1.Heal, subject *corev1.Target, purpose match.Purpose) (match.Region, bool) {
	healed, old := h.GetSeen(), l.GetMemory().GetSeen()
	if memory.IsRejected(h) || memory.Unfit(healed, l.page) != "" || slices.Contains(old.GetOthers(), healed.GetElement().GetName()) {
		return match.Region{}, false
	}
	if match.NamesRecord(subject) {
		healed = memory.Unplaced(healed)
	}
	want := healed.GetElement()
	same := slices.DeleteFunc(l.page.Contenders(subject, purpose), func(r match.Region) bool {
		// The name alone rules out most, and costs little.
		if want.GetName() != "" && !memory.Alike(want, &corev1.Signals{Role: r.GetRole(), Name: l.page.Name(r)}) {
			return true
		}
		now := l.page.Signals(r)
		return !memory.Alike(want, now) || heal.Forbidden(healed, now) != ""
	})
	if ordinal := subject.GetOrdinal(); ordinal != 0 {
		same = match.Nth(same, ordinal)
	} else if len(same) > 1 {
		same = slices.DeleteFunc(same, func(r match.Region) bool { return !memory.InSameSetting(h.GetSeen().GetElement(), l.page.Signals(r)) })
	}
	if len(same) != 1 {
		return match.Region{}, false
	}
	return same[0], true
}

// remember adds to the last answer what there is to remember of its element.
func (l look) remember(r recollection, found *discoveryv1.LocateResponse) {
	switch {
	case !outcome.Passed(found.GetOutcome()):
		found.Lost = r.lost
		return
	case found.GetElement() == nil || l.GetProgress().GetOpened() != nil:
		return
	case r.chosen:
		found.Remembered = true
		return
	case r.followed != nil:
		found.Remembered, found.Followed = true, r.followed
		return
	case r.warning != "":
		found.Outcome.Warnings = append(found.Outcome.Warnings, r.warning)
	}
	if len(r.result.Matches) == 1 {
		seen, element := l.GetMemory().GetSeen(), r.result.Matches[0]
		if found.Remembered = memory.StillTrue(seen, l.page, element, r.purpose); found.GetRemembered() {
			return
		}
	} else if r = l.firstSight(found); len(r.result.Matches) != 1 {
		return
	}
	element := r.result.Matches[0]
	found.Seen = memory.Sight(l.page, element, r.purpose)
	found.Seen.Named = l.page.IsCalled(element, r.subject)
	found.Remembered = l.GetMemory() != nil && memory.Alike(l.GetMemory().GetSeen().GetElement(), found.GetSeen().GetElement())
}

// firstSight works out which element is worth remembering. An option is data, so in its place the dropdown is.
func (l look) firstSight(found *discoveryv1.LocateResponse) (r recollection) {
	gesture, place := l.GetGesture(), l.GetTarget().GetWithin()
	picks := gesture.GetChoose() != nil && place != nil
	if element, ok := l.page.Referred(found.GetElement()); ok && !picks && found.GetGesture() == nil {
		return recollection{subject: l.GetTarget(), purpose: l.purpose, result: match.Result{Matches: []match.Region{element}}}
	}
	opens := picks || l.asOption(l.page.Find(l.GetTarget(), l.purpose)) != nil
	r.subject, r.purpose = memory.Subject(l.GetTarget(), gesture, opens)
	r.result = l.page.Find(r.subject, r.purpose)
	return r
}
