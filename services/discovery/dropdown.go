package discovery

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// asOption returns the request's target as an option within its dropdown, if
// that is how it has to be reached; otherwise nil. result is what it matches as it is.
func (l look) asOption(result match.Result) *corev1.Target {
	target := l.GetTarget()
	switch kind := target.GetWithin().GetKind(); {
	// "Set Priority to High" does not say whether that is typed or chosen.
	case l.GetGesture().GetFill() != "":
		text := l.GetGesture().GetFill()
		option := &corev1.Target{Name: text, Quoted: true, Kind: corev1.Kind_KIND_OPTION, Within: target, Words: "the option " + text + " in " + target.GetWords()}
		// The host knows a select's options letter for letter, but "High" may be "2. High".
		if len(result.Matches) == 1 && result.Matches[0].GetTag() == "select" {
			if offered := l.page.Offered(option, result.Matches[0], match.ToChoose); len(offered.Matches) == 1 && !offered.Exact {
				return option
			}
		}
		if len(result.Matches) > 0 && (typable(result.Matches[0]) || len(result.Matches) > 1) && l.GetProgress().GetOpened() == nil || target.GetFocused() || target.GetDuty() != 0 {
			return nil
		}
		dropdowns := slices.DeleteFunc(l.page.Find(target, match.ToOpen).Matches, func(r match.Region) bool { return r.GetEditable() && !r.GetReadOnly() })
		if len(dropdowns) == 0 && l.GetProgress().GetOpened() == nil && !l.hasRadio(option) {
			return nil
		}
		return option
	case target.GetWithin() == nil || target.GetDuty() != 0 || len(result.Matches) > 0 && l.GetProgress().GetOpened() == nil:
		return nil
	case l.purpose == match.ToChoose, kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN:
		return target
	}
	return nil
}

func typable(r match.Region) bool {
	return r.GetTag() == "select" || r.GetRole() != "combobox" || r.GetEditable() && !r.GetReadOnly()
}

func (l look) hasRadio(option *corev1.Target) bool {
	matches := l.page.Find(option, match.ToChoose).Matches
	return len(matches) == 1 && matches[0].GetRole() == "radio"
}

// pick takes the next step toward an option: open its dropdown, type its text, scroll, or choose it.
func (l look) pick(option *corev1.Target) (_ answer, final bool) {
	progress, place := l.GetProgress(), option.GetWithin()
	dropdown, open := l.page.Referred(progress.GetOpened())
	if progress.GetOpened() == nil {
		if l.purpose == match.ToType {
			if direct := l.page.Find(option, match.ToChoose); len(direct.Matches) == 1 {
				return l.chosen(direct.Matches[0], match.Region{}, option), true
			}
		}
		// "The menu" is the one that is open.
		if offered := l.page.Offered(option, match.Region{}, l.optionPurpose()); place.GetName() == "" && place.GetAnchor() == nil && place.GetWithin() == nil && len(offered.Matches) > 0 {
			return l.conclude(option, offered)
		}
		dropdowns := l.page.Find(place, match.ToOpen)
		switch kind := place.GetKind(); {
		case len(dropdowns.Matches) == 0 || !mayOpen[kind]:
			return l.outsideDropdowns(option)
		case (len(dropdowns.Matches) > 1 || !dropdowns.Exact || match.IsSide(place.GetPosition())) && l.standsOpen(place):
			return l.outsideDropdowns(option)
		case len(dropdowns.Matches) > 1 || !dropdowns.Exact && !l.settled:
			return &discoveryv1.LocateResponse{Outcome: l.page.Ambiguity(place, dropdowns.Matches)}, l.settled
		}
		dropdown = dropdowns.Matches[0]
		if open = dropdown.GetTag() == "select" || l.page.IsOpen(dropdown); !open {
			return l.first(click, dropdown, func(p *discoveryv1.Progress) { p.Opened = dropdown.Ref() })
		}
	}
	if !open {
		dropdown = match.Region{} // It was drawn again when it opened.
	}
	switch offered := l.page.Offered(option, dropdown, l.optionPurpose()); {
	case len(offered.Matches) == 1:
		return l.chosen(offered.Matches[0], dropdown, option), offered.Exact || l.settled
	case len(offered.Matches) > 1:
		return l.conclude(option, offered)
	}
	keep := func(p *discoveryv1.Progress) { p.Opened = cmp.Or(p.GetOpened(), dropdown.Ref()) }
	if field, ok := l.page.SearchField(dropdown); ok && (progress.GetOpened() != nil || dropdown.GetRole() != "link") && l.settled && !progress.GetTyped() && option.GetName() != "" {
		return l.first(&corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: option.GetName()}}, field, func(p *discoveryv1.Progress) { keep(p); p.Typed = true })
	}
	if next, ok := l.scroll(l.page.Lists(dropdown)); ok && (l.settled || progress.GetScrolls() > 0) {
		if next.GetProgress() != nil {
			keep(next.GetProgress())
		}
		return next, true
	}
	if l.GetOptional() && l.settled {
		return &discoveryv1.LocateResponse{Outcome: outcome.Pass(""), Absent: true}, true
	}
	offers := l.page.Listed(dropdown)
	if dropdown.GetTag() == "select" {
		offers = l.page.Options(dropdown)
	}
	if len(offers) == 0 {
		return &discoveryv1.LocateResponse{Outcome: outcome.Fail("Could not find %s: it shows no options.", option.GetWords())}, false
	}
	return &discoveryv1.LocateResponse{Outcome: outcome.Fail("Could not find %s. It offers %s.", option.GetWords(), outcome.Quote(strings.Join(offers, ", ")))}, false
}

// standsOpen is true for "the left menu", and for "the menu" while one is open. Other things that open are not it.
func (l look) standsOpen(place *corev1.Target) bool {
	if place.GetKind() != corev1.Kind_KIND_MENU || place.GetName() != "" {
		return false
	}
	return slices.ContainsFunc(l.page.Find(place, match.AsPlace).Matches, func(r match.Region) bool { return place.GetPosition() != nil || l.page.InPopup(r) })
}

// mayOpen holds the kinds of place that can be a closed list of options.
var mayOpen = map[corev1.Kind]bool{
	corev1.Kind_KIND_UNSPECIFIED: true, corev1.Kind_KIND_DROPDOWN: true, corev1.Kind_KIND_MENU: true, corev1.Kind_KIND_FIELD: true,
	corev1.Kind_KIND_BOX: true, corev1.Kind_KIND_LIST: true, corev1.Kind_KIND_BUTTON: true,
}

func (l look) optionPurpose() match.Purpose {
	if l.purpose == match.ToType {
		return match.ToChoose
	}
	return l.purpose
}

// outsideDropdowns is for "select 'Oslo' in the table", and "pick 'Oslo' from the suggestions".
func (l look) outsideDropdowns(option *corev1.Target) (_ answer, final bool) {
	plain := proto.CloneOf(option)
	if plain.GetName() != "" && plain.GetKindWord() == "" {
		plain.Kind = corev1.Kind_KIND_UNSPECIFIED
	}
	result := l.page.Find(plain, l.optionPurpose())
	if place := option.GetWithin(); len(result.Matches) == 0 && result.Unsure && !place.GetQuoted() && place.GetName() == strings.ToLower(place.GetName()) {
		if offered := l.page.Offered(option, match.Region{}, l.optionPurpose()); len(offered.Matches) > 0 && l.page.InPopup(offered.Matches[0]) {
			result = offered
		}
	}
	return l.conclude(plain, result)
}

// chosen answers with the option, and asks to be asked again if its dropdown has a value to read back.
func (l look) chosen(element, dropdown match.Region, option *corev1.Target) answer {
	found := l.found(element)
	if l.purpose == match.ToType {
		found.Gesture = choose
	}
	if dropdown.Node != nil && element.GetTag() != "option" && l.optionPurpose() == match.ToChoose && !l.GetGesture().GetChoose().GetRemove() && option.GetName() != "" {
		found.Progress = &discoveryv1.Progress{Opened: dropdown.Ref(), Picked: option.GetName(), PickedAt: l.page.GetUrl()}
	}
	return found
}

// readBack fails a choice that its dropdown did not take. One that led elsewhere, or took the dropdown away, was taken.
func (l look) readBack() (_ answer, final bool) {
	progress := l.GetProgress()
	if dropdown, there := l.page.Referred(progress.GetOpened()); there && l.page.GetUrl() == progress.GetPickedAt() {
		if holds, known, value := l.page.Holds(dropdown, progress.GetPicked()); known && !holds {
			return &discoveryv1.LocateResponse{Outcome: outcome.Fail("%s was picked, but the dropdown holds %s.", outcome.Quote(progress.GetPicked()), outcome.Quote(value))}, false
		}
	}
	return &discoveryv1.LocateResponse{Outcome: outcome.Pass("")}, true
}
