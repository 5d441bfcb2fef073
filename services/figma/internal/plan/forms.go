package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

// A form is inputs that stand together, and the button after them.
type form struct {
	inputs  []*design.Control
	submit  *design.Control
	signsIn bool
}

var (
	searching  = regexp.MustCompile(`(?i)^(search|filter|sort)\b`)
	password   = regexp.MustCompile(`(?i)pass(word|phrase)`)
	email      = regexp.MustCompile(`(?i)e-?mail`)
	identity   = regexp.MustCompile(`(?i)e-?mail|user|login|phone|mobile`)
	unknowable = regexp.MustCompile(`(?i)\b(otp|pin|captcha|(one.time|verification|confirmation|meeting|invite|invitation|access).code|(current|old) password)\b|^code$`)
	optional   = regexp.MustCompile(`(?i)\b(coupon|promo|discount|voucher|referral|upload|attach)`)
	consent    = regexp.MustCompile(`(?i)agree|accept|terms|consent`)
	formatted  = regexp.MustCompile(`(?i)pass|phone|mobile|card|date|birth|expir|cv[cv]|amount|check`)
	notSubmit  = regexp.MustCompile(`(?i)^(back|cancel|previous|clear|skip|close|forgot|upload|browse)\b|\b(google|facebook|apple|github|microsoft|twitter|sso)\b`)
	signingIn  = regexp.MustCompile(`(?i)\b(log|sign)[ -]?(in|on)\b`)
	signingUp  = regexp.MustCompile(`(?i)\b(sign[ -]?up|regist|create)`)
	prompt     = regexp.MustCompile(`(?i)^(please )?(select|choose)\b|^$`)
	masked     = regexp.MustCompile(`^[•●*·. ]+$`)
)

// formOf returns a screen's largest form; nil if it has none.
func formOf(s *design.Screen) (largest *form) {
	const farthest = 400 // pixels from one control of a form to the next
	f := &form{}
	for _, c := range s.Controls {
		if len(f.inputs) > 0 && c.IsInput() && c.Below(f.inputs[len(f.inputs)-1]) > farthest {
			f = &form{}
		}
		if c.IsInput() && !searching.MatchString(c.Label) {
			f.inputs = append(f.inputs, c)
		} else if c.Kind == design.Button && !notSubmit.MatchString(c.Label) && f.has(anything) != nil {
			if f.submit = c; largest == nil || len(f.inputs) > len(largest.inputs) {
				largest = f
			}
			f = &form{}
		}
	}
	if f := largest; f != nil && f.has(password) != nil {
		// The button says most about it, and the frame's name least.
		for _, words := range []string{f.submit.Label, s.Heading, s.Name} {
			if f.signsIn = signingIn.MatchString(words); f.signsIn || signingUp.MatchString(words) {
				break
			}
		}
	}
	return largest
}

// has returns the first field whose label matches; nil if none does.
func (f *form) has(label *regexp.Regexp) *design.Control {
	for _, c := range f.inputs {
		if c.Kind == design.Field && label.MatchString(c.Label) {
			return c
		}
	}
	return nil
}

// value may hold variables and generated values.
func (f *form) value(c *design.Control) string {
	switch {
	case f.signsIn && password.MatchString(c.Label):
		return "${PASSWORD}"
	case f.signsIn && email.MatchString(c.Label):
		return "${EMAIL}"
	case f.signsIn && identity.MatchString(c.Label):
		return "${USERNAME}"
	}
	return scenario.Sample(c.Label)
}

// fill gives each input a good value, or the one in instead, where "" leaves it alone. why is the reason if it cannot.
func (f *form) fill(instead map[*design.Control]string) (all steps, why string) {
	for _, c := range f.inputs {
		value, given := instead[c]
		switch {
		case given && value == "", optional.MatchString(c.Label) && !c.Required:
		case c.Label == "":
			return nil, "One of the form's fields has no label, so it cannot be filled in."
		case c.Kind == design.Checkbox:
			if consent.MatchString(c.Label) {
				all = append(all, on(c, "Tick %s"))
			}
		case c.Kind == design.Dropdown && (prompt.MatchString(c.Content) || key(c.Content) == key(c.Label)):
			choice := on(c, "Select the second option from %s")
			choice.Doubt, all = "the design shows none of its options", append(all, choice)
		case c.Kind == design.Dropdown:
			all = append(all, on(c, "Select %[2]s from %[1]s", scenario.Quote(c.Content)))
		case !given && unknowable.MatchString(c.Label):
			return nil, "The design cannot say what goes in the " + scenario.Quote(c.Label) + " field."
		default:
			all = append(all, on(c, "Type %[2]s in %[1]s", scenario.QuoteTemplate(cmp.Or(value, f.value(c)))))
		}
	}
	return all, ""
}

func (p *planner) forms(s *screen) {
	f := s.form
	if f == nil {
		return
	}
	submit := on(f.submit, "Click %s")
	var onward *hop
	if at := slices.IndexFunc(s.hops, func(h *hop) bool { return h.submits }); at >= 0 {
		onward = s.hops[at] // its journey fills in the form
	} else {
		p.filled(s)
	}
	for _, state := range s.errors {
		all, why := f.fill(f.drawnIn(state))
		if why != "" {
			p.omit(origin(state), "", why)
			continue
		}
		all = append(all, submit)
		for _, text := range s.complaints(state) {
			all = append(all, see(text))
		}
		p.addAt(s, state.Name+" is shown for bad input", "validation", all, "The input and the messages are those of "+origin(state)+".")
	}
	if s.errors != nil {
		return
	}
	// With no frame to say how a form refuses, all that is known is that it must not go on.
	field := cmp.Or(f.has(password), f.has(email), f.has(anything))
	if field.Label == "" || !password.MatchString(field.Label) && !email.MatchString(field.Label) && !slices.ContainsFunc(f.inputs, func(c *design.Control) bool { return c.Required }) {
		p.omit(origin(s.Screen), "its form's validation", "The design shows no error, and marks no field as required.")
		return
	}
	refused := steps{submit}
	if onward != nil && onward.to.landmark(s) != "" {
		refused = append(refused, scenario.Steps(scenario.Quote(onward.to.landmark(s))+" is not shown")...)
	} else if !password.MatchString(field.Label) {
		p.omit(origin(s.Screen), "its form's validation", "The design shows neither an error nor what follows the form, so a check could not tell the two apart.")
		return
	}
	refused = append(refused, on(field, "%s is visible"))
	const note = "The design shows no error, so this checks only that the form does not go on."
	p.addAt(s, s.Name+" refuses an empty form", "validation", refused, note)
	if address := f.has(email); address != nil && !f.signsIn && !strings.ContainsAny(address.Label, "/") && !strings.Contains(key(address.Label), " or ") {
		if all, why := f.fill(map[*design.Control]string{address: "not-an-email"}); why == "" {
			p.addAt(s, s.Name+" refuses a bad email address", "validation", slices.Concat(all, refused), note)
		}
	}
}

var anything = regexp.MustCompile(``)

// filled is for a form that leads nowhere in the design. Only a sign-in's result is known, so no other is sent.
func (p *planner) filled(s *screen) {
	f := s.form
	all, why := f.fill(nil)
	if why != "" {
		p.omit(origin(s.Screen), "filling in its form", why)
		return
	} else if f.signsIn {
		p.addAt(s, s.Name+" signs in", "form", append(all, on(f.submit, "Click %s"), on(f.has(password), "%s is gone")))
		return
	}
	typed := len(all)
	for _, c := range f.inputs {
		if c.Kind == design.Field && !formatted.MatchString(c.Label) && !optional.MatchString(c.Label) {
			all = append(all, on(c, "%s has the value %s", scenario.QuoteTemplate(f.value(c))))
		}
	}
	if p.omit(origin(s.Screen), "sending its form", "No link that can be tested says what follows "+scenario.Quote(f.submit.Label)+"."); len(all) > typed {
		p.addAt(s, s.Name+" can be filled in", "form", append(all, on(f.submit, "%s is enabled")))
	}
}

// drawnIn returns what a state of the form has in its fields. Dots stand for a password: a wrong one, or one of that length.
func (f *form) drawnIn(state *design.Screen) map[*design.Control]string {
	values := map[*design.Control]string{}
	for i, drawn := range formOf(state).inputs {
		switch c := f.inputs[i]; {
		case c.Kind == design.Checkbox:
		case masked.MatchString(drawn.Content) && f.signsIn:
			values[c] = "Wrong-{random_digits:8}"
		case masked.MatchString(drawn.Content):
			values[c] = strings.Repeat("x", utf8.RuneCountInString(strings.ReplaceAll(drawn.Content, " ", "")))
		case drawn.Content == c.Content:
			values[c] = ""
		default:
			values[c] = scenario.Literal(drawn.Content)
		}
	}
	return values
}
