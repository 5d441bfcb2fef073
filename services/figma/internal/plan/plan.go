// Package plan writes scenarios for a design's screens, forms and journeys.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

const (
	mostScreens  = 200
	mostJourneys = 50
	mostHops     = 8
	mostFields   = 12 // that a screen is checked for
	mostButtons  = 4
)

type steps = []*corev1.ScenarioStep

// A screen is one of the design's, with its other states folded in.
type screen struct {
	*design.Screen
	form *form
	// errors are the frames that show its form refused.
	errors []*design.Screen
	hops   []*hop
	// way is the last hop of the shortest journey here; nil if journeys start here.
	way *hop
	// words is all that it says, as key gives it.
	words   string
	reached bool
}

type planner struct {
	*corev1.Analysis
	screens []*screen
	// written has the scenarios by their steps, and variables the names in those.
	written            map[string]*corev1.Scenario
	omitted, variables map[string]bool
}

// Analyze writes no step to reach a scenario's first screen.
func Analyze(d *design.Design) *corev1.Analysis {
	p := &planner{Analysis: &corev1.Analysis{}, written: map[string]*corev1.Scenario{}, omitted: map[string]bool{}, variables: map[string]bool{}}
	p.connect(p.fold(d.Screens))
	order := p.route()
	for _, s := range p.screens {
		if s.Wanted {
			p.shows(s)
			p.forms(s)
		}
	}
	p.journeys(order)
	for _, why := range slices.Sorted(maps.Keys(d.Passed)) {
		p.omit(scenario.Count(len(d.Passed[why]), "frame"), listed(d.Passed[why]), "Not taken for a screen: "+why+".")
	}
	p.Facts = p.facts(d)
	return p.Analysis
}

func listed(names []string) string {
	const most = 15
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprint("and ", len(names)-most, " more"))
	}
	return strings.Join(names, ", ")
}

func origin(s *design.Screen) string { return fmt.Sprintf("frame “%s” (%s)", s.Name, s.ID) }

func (p *planner) omit(from, text, reason string) {
	if id := from + text + reason; !p.omitted[id] {
		p.omitted[id] = true
		p.Omissions = append(p.Omissions, &corev1.Omission{Origin: from, Text: text, Reason: reason})
	}
}

// add makes one scenario of two that have the same steps.
func (p *planner) add(name, from, tag string, start *screen, all steps, notes ...string) {
	s := &corev1.Scenario{Name: name, Origin: from, Screen: start.Name, Tags: []string{tag}, Notes: notes}
	if start.IsPhone() {
		s.Name, s.Viewport = name+", on a phone", &corev1.Viewport{Width: uint32(start.Width), Height: uint32(start.Width * 2.16)}
	}
	for _, step := range all {
		s.Steps = append(s.Steps, &corev1.ScenarioStep{Text: step.GetText(), Doubt: step.GetDoubt()})
	}
	text := fmt.Sprint(start.IsPhone(), start.Name, scenario.Texts(all))
	if same := p.written[text]; same != nil {
		same.Notes = append(same.Notes, "It also stands for "+from+".")
		return
	}
	p.written[text] = s
	for _, name := range flow.Variables(text) {
		if !flow.IsGenerated(name) {
			p.variables[name] = true
		}
	}
	p.Scenarios = append(p.Scenarios, s)
}

// on writes a step about a control, whose name stands for %s.
func on(c *design.Control, format string, args ...any) *corev1.ScenarioStep {
	name := "the " + scenario.Quote(c.Label) + " " + string(c.Kind)
	if c.Kind == design.Icon {
		name = "the " + strings.ToLower(c.Label) + " icon" // in lower case, it describes
	}
	text := fmt.Sprintf(format, append([]any{name}, args...)...)
	return &corev1.ScenarioStep{Text: strings.ToUpper(text[:1]) + text[1:], Doubt: c.Doubt}
}

func see(text string) *corev1.ScenarioStep {
	return &corev1.ScenarioStep{Text: "The page shows " + scenario.Quote(text)}
}

// shows checks a screen's heading, its fields and its main buttons.
func (p *planner) shows(s *screen) {
	var checks steps
	if s.Heading != "" {
		checks = append(checks, see(s.Heading))
	}
	fields, buttons, seen := 0, 0, map[string]bool{}
	for _, c := range s.Controls {
		id := string(c.Kind) + c.Label
		switch {
		case c.Label == "" && c.IsInput():
			p.omit(origin(s.Screen), c.Around, "A field has no label, so no step can name it.")
			continue
		case seen[id]:
			continue
		case c.IsInput() && fields < mostFields:
			fields++
		case c.Kind == design.Button && (buttons < mostButtons || s.form != nil && c == s.form.submit):
			buttons++
		default:
			continue
		}
		checks, seen[id] = append(checks, on(c, "%s is visible")), true
	}
	if s.Cut {
		p.omit(origin(s.Screen), "", "It has more layers than the limit, and the rest were not read.")
	}
	if checks == nil {
		p.omit(origin(s.Screen), "", "There is nothing to test here: it has no heading, field or button.")
		return
	}
	p.addAt(s, s.Name+" is as designed", "screen", checks)
}

// addAt adds a scenario about one screen, with the way there if no address would do.
func (p *planner) addAt(s *screen, name, tag string, own steps, notes ...string) {
	start, way, why := s.approach()
	if why != "" {
		p.omit(origin(s.Screen), name, why)
		return
	}
	p.add(name, origin(s.Screen), tag, start, slices.Concat(way, own), notes...)
}

func (p *planner) facts(d *design.Design) (facts []string) {
	var pages []string
	names, kinds, starts := map[string][]string{}, map[design.Kind]int{}, 0
	for _, s := range d.Screens {
		if !s.Wanted {
			continue
		} else if names[s.Page] == nil {
			pages = append(pages, s.Page)
		}
		if names[s.Page] = append(names[s.Page], s.Name); s.Starts {
			starts++
		}
		for _, c := range s.Controls {
			kinds[c.Kind]++
		}
	}
	screens := 0
	for _, page := range pages {
		screens += len(names[page])
		facts = append(facts, fmt.Sprintf("%s: %s (%s)", cmp.Or(page, "the node"), scenario.Count(len(names[page]), "screen"), listed(names[page])))
	}
	count := scenario.Count
	facts = slices.Insert(facts, 0, fmt.Sprintf("%s on %s, with %s, %s and %s; %s", count(screens, "screen"), count(len(pages), "page"), count(kinds[design.Field]+kinds[design.Dropdown], "field"),
		count(kinds[design.Checkbox], "checkbox"), count(kinds[design.Button], "button"), count(d.Instances, "instance")))
	links := count(d.Navigations, "navigation") + " by click"
	if d.ToSections > 0 {
		links += fmt.Sprintf(" (%d to a frame, %d to a section)", d.Navigations-d.ToSections, d.ToSections)
	}
	facts = append(facts, links+", "+count(starts, "starting point"))
	if d.Dangling+d.Swaps+d.Others > 0 {
		facts = append(facts, fmt.Sprintf("not followed: %s with no destination, %s of a component's variant, %s by timer, hover or drag", count(d.Dangling, "action"), count(d.Swaps, "swap"), count(d.Others, "navigation")))
	}
	if len(p.variables) > 0 {
		facts = append(facts, "signing in needs the variables "+strings.Join(slices.Sorted(maps.Keys(p.variables)), " and ")+"; without them no flow of the file runs")
	}
	if len(p.Scenarios) == 0 {
		facts = append(facts, "nothing to test here")
	}
	return facts
}
