package testgen

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
)

const (
	longestName = 120
	longestLine = 1500
	mostNotes   = 12
)

type result struct {
	*corev1.Analysis
	// names counts the flows that have each name.
	names map[string]int
}

func newResult(given *corev1.Analysis, app *site) *result {
	r := &result{&corev1.Analysis{Facts: given.GetFacts()}, map[string]int{}}
	if trouble := app.unreachable(); trouble != "" {
		r.Facts = append(r.Facts, "The application could not be opened, so no step was checked against it. "+trouble)
	} else if len(app.pages) > 0 {
		r.Facts = append(r.Facts, app.summary())
	}
	for _, each := range given.GetOmissions() {
		r.omit(each.GetOrigin(), each.GetText(), each.GetReason())
	}
	return r
}

func (r *result) omit(origin, text, reason string) {
	mask := scenario.Mask(scenario.Passwords(strings.Split(text, "\n")))
	r.Omissions = append(r.Omissions, &corev1.Omission{
		Origin: scenario.Line(origin), Text: digest.Clip(scenario.Line(strings.ReplaceAll(mask.Replace(text), "\n", " / ")), 300), Reason: scenario.Line(mask.Replace(reason)),
	})
}

var notInTag = regexp.MustCompile(`[^\pL\pN_-]+`)

// add leaves a password nowhere but in the steps.
func (r *result) add(d *draft) {
	if d.problem != "" {
		r.omit(d.GetOrigin(), strings.Join(d.source, "\n"), d.problem)
		return
	}
	mask := strings.NewReplacer()
	if d.GetProse() {
		mask = scenario.Mask(scenario.Passwords(slices.Concat(d.source, d.GetNotes(), []string{d.GetName()})))
	}
	line := func(text string, most int) string { return digest.Clip(scenario.Line(mask.Replace(text)), most) }
	s := &corev1.Scenario{Origin: line(d.GetOrigin(), longestLine), Steps: d.GetSteps(), After: d.GetAfter()}
	s.Name = scenario.Literal(strings.NewReplacer("⟦", "[", "⟧", "]").Replace(strings.TrimRight(capitalised(line(cmp.Or(d.GetName(), d.GetOrigin()), longestName)), ".:")))
	for name := s.GetName(); r.names[strings.ToLower(s.GetName())] > 0; s.Name = fmt.Sprintf("%s (%d)", name, r.names[strings.ToLower(name)]) {
		r.names[strings.ToLower(name)]++
	}
	r.names[strings.ToLower(s.GetName())]++
	for _, note := range d.GetNotes()[:min(mostNotes, len(d.GetNotes()))] {
		s.Notes = append(s.Notes, line(note, longestLine))
	}
	if v := d.GetViewport(); flow.ValidSide(v.GetWidth()) && flow.ValidSide(v.GetHeight()) {
		s.Steps = append(scenario.Steps(fmt.Sprintf("Resize the window to %dx%d", v.GetWidth(), v.GetHeight())), s.GetSteps()...)
	}
	tags := d.GetTags()
	for _, step := range s.GetSteps() {
		if step.Part, step.Doubt = 0, line(step.GetDoubt(), longestLine); step.GetDoubt() != "" {
			tags = append(tags, "uncertain")
		}
	}
	for _, tag := range tags {
		if tag = strings.Trim(notInTag.ReplaceAllString(tag, "-"), "-"); tag != "" && !slices.Contains(s.Tags, tag) {
			s.Tags = append(s.Tags, tag)
		}
	}
	r.Scenarios = append(r.Scenarios, s)
}
