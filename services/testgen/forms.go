package testgen

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/scenario"
)

const (
	mostForms  = 3
	mostFields = 20
)

// A form is some fields that are filled in together.
type form struct {
	*stop
	fields []match.Region
	// submit has no Node if there is no such button.
	submit match.Region
}

// forms takes the fields that are in no form element for one form.
func (s *stop) forms() (all []form) {
	fields := slices.DeleteFunc(s.controls(match.ToType), func(r match.Region) bool {
		return !r.GetEditable() || r.GetDisabled() || r.GetReadOnly() || s.stepFor("Clear %s", r) == ""
	})
	buttons := slices.DeleteFunc(s.controls(match.ToClick), func(r match.Region) bool { return r.GetRole() != "button" || !s.Signals(r).GetSubmits() })
	for _, scope := range append(s.Find(&corev1.Target{Kind: corev1.Kind_KIND_FORM}, match.AsPlace).Matches, s.Whole()) {
		f := form{stop: s}
		fields = slices.DeleteFunc(fields, func(field match.Region) bool {
			if scope.Holds(field) && len(f.fields) < mostFields {
				f.fields = append(f.fields, field)
			}
			return scope.Holds(field)
		})
		if at := slices.IndexFunc(buttons, scope.Holds); at >= 0 && scope.Node != s.Whole().Node {
			f.submit = buttons[at]
		}
		if f.fields != nil && len(all) < mostForms {
			all = append(all, f)
		}
	}
	return all
}

// forms returns those on the pages that a task speaks of or, with none, on all. One that is on several pages counts on the first.
func (s *site) forms(task string) (all []form) {
	seen := map[string]bool{}
	for _, at := range s.pages {
		for _, f := range at.forms() {
			wording := f.name()
			for _, field := range f.fields {
				wording += "\n" + f.Name(field)
			}
			if !seen[wording] && (task == "" || at.concerns(task)) {
				seen[wording], all = true, append(all, f)
			}
		}
	}
	return all
}

func (f form) name() string {
	if f.submit.Node != nil && !f.isSearch() {
		return f.Name(f.submit)
	}
	return f.Name(f.fields[0])
}

func (f form) kindOf(field match.Region) string {
	return strings.ToLower(f.Name(field) + " " + field.GetAttributes()["type"] + " " + field.GetRole())
}

func (f form) having(word string) []match.Region {
	return slices.DeleteFunc(slices.Clone(f.fields), func(field match.Region) bool { return !strings.Contains(f.kindOf(field), word) })
}

// isSearch is not true of a field such as "Saved search name".
func (f form) isSearch() bool {
	return len(f.fields) == 1 && (f.fields[0].GetRole() == "searchbox" || searches.MatchString(f.Name(f.fields[0])) && f.submit.Node == nil || f.submit.Node != nil && searches.MatchString(f.Name(f.submit)))
}

var searches = regexp.MustCompile(`(?i)^search\b`)

var signsIn = regexp.MustCompile(`(?i)^(log|sign) ?(in|on)$`)

func (f form) typing(value string, field match.Region) string {
	return f.stepFor("Type "+verbatim(scenario.QuoteTemplate(value))+" in %s", field)
}

// A trial gives a form what it should turn down.
type trial struct {
	name  string
	steps []string
}

// trials never send a form that could be accepted, nor press a button whose words or surroundings sound destructive.
func (f form) trials() (all []trial) {
	add := func(name string, steps ...string) {
		if !slices.Contains(steps, "") {
			all = append(all, trial{name, append([]string{f.opening()}, steps...)})
		}
	}
	if isDestructive(f.name() + " " + f.Signals(f.fields[0]).GetSection() + " " + f.landed) {
		return nil
	} else if f.isSearch() {
		add("finds nothing for nonsense", f.typing("zzqxnomatch", f.fields[0]), "Press Enter")
		return all
	}
	lacking := slices.DeleteFunc(slices.Clone(f.fields), func(field match.Region) bool {
		return !field.GetRequired() || field.GetValue() != "" || field.GetValueHidden()
	})
	isLogin := len(f.fields) == 2 && len(f.having("password")) == 1 && signsIn.MatchString(f.name())
	if f.submit.Node == nil || f.submit.GetDisabled() || !isLogin && len(lacking) == 0 {
		return nil
	}
	send := f.stepFor("Click %s", f.submit)
	add("refuses an empty form", send)
	// A field for "email or user name" would take anything.
	if emails := f.having("email"); isLogin {
		add("refuses an unknown user", f.typing("{unique_email}", f.fields[0]), f.typing("Wrong-{random_digits}", f.fields[1]), send)
	} else if len(emails) > 0 && (emails[0].GetAttributes()["type"] == "email" || len(lacking) > 1) {
		add("refuses a malformed email", f.typing("not-an-email", emails[0]), send)
	}
	return all
}

// trials returns those that have yet to run.
func (s *site) trials(task string) (probes []*testgenv1.Probe) {
	for _, f := range s.forms(task) {
		for _, each := range f.trials() {
			if s.visits[strings.Join(each.steps, "\n")] == nil {
				probes = append(probes, &testgenv1.Probe{Steps: each.steps})
			}
		}
	}
	return probes
}

func (f form) propose(app *site, out *result) {
	origin, title := "the form "+scenario.Quote(f.name())+" on "+f.landed, "The "+f.name()+" form "
	if !f.isSearch() {
		steps, checks := []string{f.opening()}, []string{}
		for _, field := range f.fields {
			value := scenario.Sample(f.kindOf(field))
			// Other fields may put what is typed into a form of their own.
			if steps = append(steps, f.typing(value, field)); slices.Contains([]string{"", "text", "email"}, field.GetAttributes()["type"]) && !isVolatile(strings.ReplaceAll(value, ":4", "")) {
				checks = append(checks, f.stepFor("Verify %s has the value "+verbatim(scenario.QuoteTemplate(value)), field))
			}
		}
		if f.submit.Node != nil && !f.submit.GetDisabled() {
			checks = append(checks, f.stepFor("Verify %s is enabled", f.submit))
		}
		filled := proposal(title+"can be filled in", origin, "form", append(steps, checks...)...)
		filled.Notes = []string{"The form was not sent, since that could change something. Add that step, and what should come of it."}
		out.add(filled)
	}
	for _, each := range f.trials() {
		checks, problem := f.refusal(app.visits[strings.Join(each.steps, "\n")])
		if problem != "" {
			out.omit(origin, "it "+each.name, problem)
		} else {
			out.add(proposal(title+each.name, origin, "edge-case", append(each.steps, checks...)...))
		}
	}
}

var (
	complaint = regexp.MustCompile(`(?i)\b(no|not|none|nothing|must|required|invalid|valid|wrong|incorrect|enter|fill|missing|empty|error|failed|sorry|cannot)\b|n['’]t\b`)
	thanks    = regexp.MustCompile(`(?i)\b(thanks?|success\w*|welcome|sent|saved|created|subscribed)\b`)
)

// refusal returns checks for the signs that a trial was turned down.
func (f form) refusal(visit *testgenv1.Visit) (checks []string, problem string) {
	const mostMessages = 3
	if !outcome.Passed(visit.GetOutcome()) || visit.GetPage() == nil {
		return nil, "The trial did not run to its end. " + visit.GetOutcome().GetDetail()
	}
	after := &stop{Page: match.Index(visit.GetPage())}
	for _, line := range after.Lines(after.Whole()) {
		line = strings.TrimSpace(line)
		if len(checks) < mostMessages && len(line) <= longestName && complaint.MatchString(line) && !thanks.MatchString(line) && !strings.ContainsAny(line, "@⟦") && f.Position(f.Whole(), line) < 0 {
			checks = append(checks, "Verify "+scenario.Quote(line)+" is shown")
		}
	}
	// The browser's own message is not in the page, but it moves the focus to the field.
	for _, field := range after.controls(match.ToType) {
		hadFocus := func(was match.Region) bool { return was.GetFocused() && f.Name(was) == after.Name(field) }
		if check := after.stepFor("Verify %s is focused", field); checks == nil && check != "" && !f.isSearch() && after.GetUrl() == f.GetUrl() && field.GetFocused() && !slices.ContainsFunc(f.fields, hadFocus) {
			checks = append(checks, check)
		}
	}
	if checks == nil && f.isSearch() {
		return nil, "The page said nothing new to check for."
	} else if checks == nil {
		return nil, "Nothing on the page showed that it was turned down. Either the browser did that, or it was accepted."
	}
	return checks, ""
}
