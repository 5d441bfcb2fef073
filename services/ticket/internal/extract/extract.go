// Package extract finds what tickets say should hold. It keeps their words, and does not judge whether those are steps.
package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
	"github.com/qamesh/qamesh/services/ticket/internal/tracker"
)

const (
	mostScenarios = 200 // of one ticket
	mostTables    = 50
	mostSteps     = 100
	mostWording   = 10_000 // bytes in a scenario's steps
	// lookahead is how many lines on a Given's Then is looked for.
	lookahead      = 25
	longestContext = 1500
	longestName    = 100
)

// Analyze gives a line of facts for each ticket.
func Analyze(batch tracker.Batch) *corev1.Analysis {
	analysis := &corev1.Analysis{}
	if batch.Cut != "" {
		analysis.Facts = append(analysis.Facts, scenario.Count(len(batch.Tickets), "ticket")+": "+batch.Cut)
	} else if len(batch.Tickets) > 1 {
		analysis.Facts = append(analysis.Facts, scenario.Count(len(batch.Tickets), "ticket"))
	}
	for _, ticket := range batch.Tickets {
		r := &reader{Ticket: ticket, counts: map[string]int{}}
		r.read()
		analysis.Scenarios, analysis.Omissions = append(analysis.Scenarios, r.scenarios...), append(analysis.Omissions, r.omissions...)
		analysis.Facts = append(analysis.Facts, r.facts()...)
	}
	return analysis
}

// A draft is a scenario in the source's raw words.
type draft struct {
	name, origin string
	steps        []step
	notes        []string
	// fault is why it must be left out.
	fault string
	// hasTable is set if one comes directly after its steps, and isFilled once a row's values are in them.
	isGherkin, hasTable, isFilled bool
}

// A reader works through one ticket.
type reader struct {
	tracker.Ticket
	context string
	// place is the comment in hand; empty outside them.
	place string
	// setting starts every scenario from here on.
	setting []step
	// scopes holds the length that setting had at the start of the feature and of the rule in hand.
	scopes []int
	// held is the last scenario, which a table may yet give examples for.
	held *draft
	// outline is the last that a table did, since a second table may follow.
	outline *draft
	report  report
	// intro is what comes before the parts that have a role.
	intro []block
	// reported is set once a report has become a scenario or an omission.
	reported bool
	// settled counts the outlines and the scenarios that were ruled out, whose sentences must not be read again as requirements.
	settled int

	scenarios []*corev1.Scenario
	omissions []*corev1.Omission
	tables    int
	counts    map[string]int
	designs   []string
}

// What is counted, in the order of the facts.
const (
	aCriterion   = "criterion"
	aScenario    = "Given/When/Then scenario"
	aStep        = "step"
	anExpected   = "expected result"
	anActual     = "actual result"
	anExample    = "example"
	aTable       = "table"
	aRequirement = "requirement"
	aComment     = "comment"
	aStruck      = "struck-out passage"
)

func (r *reader) read() {
	description := tidy(r.Description)
	if r.Key == "" && r.Title == "" {
		r.Title = titleOf(description)
		r.IsBug = bugTitle.MatchString(r.Title)
	}
	r.context = digest.Clip(scenario.Line(r.Title+". "+richtext.Cell(description).Text()), longestContext)
	r.survey(r.Description)
	sections := split(description, unknown)
	for _, field := range r.Fields {
		r.survey(field.Blocks)
		own := split(tidy(field.Blocks), roleOf(field.Label))
		if own[0].role == preconditions {
			sections = append(own, sections...)
		} else {
			sections = append(sections, own...)
		}
	}
	r.walk(sections)
	if len(r.scenarios)+r.settled == 0 && !r.reported {
		r.unmarked(sections)
	}
	for i, comment := range r.Comments {
		r.place = fmt.Sprintf("comment %d", i+1)
		r.counts[aComment]++
		r.survey(comment)
		before, sections := len(r.scenarios)+r.settled, split(tidy(comment), unknown)
		if r.walk(sections); len(r.scenarios)+r.settled == before {
			r.requirements(sections)
		}
	}
	if r.place = ""; len(r.scenarios) > 0 {
		return
	} else if len(r.Description) == 0 {
		r.omit("", r.Title, "There is nothing to test here: it has no description.")
	} else if !r.reported && r.settled == 0 {
		r.omit("", r.Title, "There is nothing to test here: it has no criteria, no Given/When/Then, and no steps with a result.")
	}
}

var (
	bugTitle   = regexp.MustCompile(`(?i)^\W*(bug|defect)\b`)
	titleLabel = regexp.MustCompile(`(?i)^(title|summary|feature|story): *`)
	designLink = regexp.MustCompile(`https://(www\.)?figma\.com/(design|file|proto)/[^\s|\])>]*[\w/]`)
)

// titleOf takes the first line of pasted text, if that can be one.
func titleOf(blocks []block) string {
	if len(blocks) < 2 || blocks[0].Kind == richtext.Item || len(blocks[0].Text) > 2*longestName {
		return ""
	}
	text := titleLabel.ReplaceAllString(blocks[0].Text, "")
	_, _, isLabel := label(block{Text: text})
	if isLabel || isGherkin(blocks[:min(len(blocks), 4)]) && opening.MatchString(text) {
		return ""
	}
	return text
}

// survey notes tables, struck-out text and links to designs, wherever they are.
func (r *reader) survey(blocks []block) {
	for _, b := range blocks {
		if b.Struck != "" {
			r.counts[aStruck]++
			r.omit("", b.Struck, "It is struck out.")
		}
		if len(r.designs) < mostScenarios {
			r.designs = append(r.designs, designLink.FindAllString(b.Text+" "+strings.Join(b.Links, " "), -1)...)
		}
		if b.Kind == richtext.Table {
			r.counts[aTable]++
		}
		for _, row := range b.Rows {
			r.survey(slices.Concat(row...))
		}
	}
}

func (r *reader) walk(sections []section) {
	r.intro = nil
	for _, s := range sections[:min(2, len(sections))] {
		if s.role == unknown || s.role == aside {
			r.intro = append(r.intro, s.blocks...)
		}
	}
	for i, s := range sections {
		if s.depth > 0 {
			r.enter(s.depth)
		}
		switch s.role {
		case excluded, ideas:
			reason := map[role]string{excluded: "It is out of scope.", ideas: "It is an idea or a question, and not a criterion."}[s.role]
			if text := richtext.Cell(s.blocks).Text(); text != "" {
				r.omit("", text, reason)
			}
		case background, preconditions:
			if r.release(); s.role == background && r.report.name != "" {
				r.endReport()
			}
			s.blocks = r.setUp(s, s.isPlain && i+1 < len(sections) && (sections[i+1].role == named || sections[i+1].depth > 0))
			r.statements(s)
		case reproduction, procedure, expected, actual:
			r.addToReport(s)
		case named:
			if r.endReport(); isGherkin(s.blocks) {
				s.blocks = withStars(s.blocks)
				r.statements(s)
			} else {
				r.addToReport(s)
			}
		default:
			r.statements(s)
		}
	}
	r.endReport()
	r.release()
	if rule := depths["rule"]; len(r.scopes) == rule {
		r.enter(rule)
	}
	r.scopes = nil
}

// enter starts a feature or a rule, which does not have the backgrounds of the one before.
func (r *reader) enter(depth int) {
	if len(r.scopes) >= depth {
		if kept := r.scopes[depth-1]; kept < len(r.setting) {
			r.endReport()
			r.release()
			r.setting = r.setting[:kept]
		}
		r.scopes = r.scopes[:depth-1]
	}
	for len(r.scopes) < depth {
		r.scopes = append(r.scopes, len(r.setting))
	}
}

// setUp takes a section's conditions, and returns what follows them. A background of prose has none, nor has one of bullets outside a feature.
func (r *reader) setUp(s section, inFeature bool) (rest []block) {
	if len(r.scenarios) > 0 && s.role == preconditions {
		r.setting = nil
	}
	inside := cursor{part: given, inSetting: true}
	for i, b := range s.blocks {
		part, text, isStep := keyword(b.Text)
		if inFeature && isStar(b) && !isStep || !isStep && i > 0 && (b.Follows || b.Level > s.blocks[0].Level || inside.goesOn(s.blocks[i:])) && !namesScenario(b, s.blocks[i+1:]) && !isTitled(b.Text) {
			part, isStep = given, true
		} else if i > 0 && !b.Follows && (part == given || part == when) && isGherkin(s.blocks[i:min(i+lookahead, len(s.blocks))]) {
			return s.blocks[i:]
		}
		if b.Kind == richtext.Table || s.role == background && (!isStep || i == 0 && part != given) {
			return s.blocks[i:]
		} else if text != "" && !nothing.MatchString(plain(text)) {
			r.setting = append(r.setting, step{text: text, part: given})
		}
	}
	return nil
}

var nothing = whole(`none|n a|na`)

// next counts one more of something, and names it.
func (r *reader) next(what string) string {
	r.counts[what]++
	return fmt.Sprintf("%s %d", strings.TrimPrefix(what, "Given/When/Then "), r.counts[what])
}

func (r *reader) origin(part string) string {
	return strings.Join(slices.DeleteFunc([]string{cmp.Or(scenario.Line(r.Key), "the ticket"), r.place, part}, func(s string) bool { return s == "" }), ", ")
}

func (r *reader) omit(part, text, reason string) {
	const longest = 300
	if len(r.omissions) == mostScenarios {
		part, text, reason = "", "", fmt.Sprintf("More was left out than the %d passages that are listed.", mostScenarios)
	}
	if len(r.omissions) <= mostScenarios {
		r.omissions = append(r.omissions, &corev1.Omission{Origin: r.origin(part), Text: digest.Clip(scenario.Line(text), longest), Reason: reason})
	}
}

func (r *reader) hold(d draft) {
	if r.release(); len(d.steps) > 0 {
		r.held = &d
	}
}

func (r *reader) release() {
	if r.held != nil {
		r.emit(*r.held)
	}
	r.held = nil
}

var pastLimit = fmt.Sprintf("It is past the limit of %d scenarios to a ticket, or of %d steps and %d characters to a scenario.", mostScenarios, mostSteps, mostWording)

func (r *reader) hasRoom(steps []step) bool {
	if len(r.scenarios) == mostScenarios || len(r.setting)+len(steps) > mostSteps {
		return false
	}
	size := 0
	for _, s := range slices.Concat(r.setting, steps) {
		size += len(s.text)
	}
	return size <= mostWording
}

var unfilled = regexp.MustCompile(`<\pL[\pL\pN_ -]*>`)

// unfinished names a placeholder that is still in the steps.
func unfinished(steps []step) string {
	if found := unfilled.FindString(words(steps)); found != "" {
		return "No table gives a value for " + found + "."
	}
	return ""
}

// fault is the reason why a draft's steps would say less than its source; empty if they would not.
func (r *reader) fault(d draft) string {
	all := slices.Concat(r.setting, d.steps)
	if strings.Contains(words(all), docString) {
		return "A step has a docstring or a block of code, which a flow cannot hold."
	} else if d.isFilled {
		all = r.setting
	}
	return cmp.Or(d.fault, unfinished(all))
}

func (r *reader) emit(d draft) {
	if len(d.steps) == 0 {
		return
	}
	name := cmp.Or(d.name, d.steps[len(d.steps)-1].text)
	if !r.hasRoom(d.steps) {
		r.omit(d.origin, name, pastLimit)
		return
	} else if why := r.fault(d); why != "" {
		r.omit(d.origin, name, why)
		r.settled++
		return
	}
	made := &corev1.Scenario{Name: digest.Clip(scenario.Line(r.Key+" "+strings.TrimRight(name, ".:")), longestName), Origin: r.origin(d.origin), Notes: d.notes, Prose: true, Context: r.context}
	for _, s := range slices.Concat(r.setting, d.steps) {
		made.Steps = append(made.Steps, &corev1.ScenarioStep{Text: scenario.Literal(scenario.Line(s.text)), Part: s.part, Doubt: s.doubt})
	}
	if r.URL != "" {
		made.Notes = append(slices.Clip(made.Notes), "The ticket is at "+scenario.Line(r.URL))
	}
	r.scenarios = append(r.scenarios, made)
}

func (r *reader) facts() []string {
	var found []string
	for _, what := range []string{aCriterion, aScenario, aStep, anExpected, anActual, anExample, aTable, aRequirement, aComment, aStruck} {
		if n := r.counts[what]; n > 0 {
			found = append(found, strings.Replace(scenario.Count(n, what), "criterions", "criteria", 1))
		}
	}
	name := r.origin("")
	if kind := scenario.Line(r.Type); kind != "" || r.IsBug {
		name += " (" + strings.ToLower(cmp.Or(kind, "bug")) + ")"
	}
	if len(r.scenarios) == 0 {
		found = append(found, "nothing to test here")
	}
	if slices.ContainsFunc(r.Fields, func(f tracker.Field) bool {
		return f.Label == "" && len(strings.Fields(richtext.Cell(f.Blocks).Text())) > 3
	}) {
		r.Gaps = append(r.Gaps, "its custom fields have no names, so only Given/When/Then and titled parts are read in them; save it with expand=names")
	}
	facts := []string{name + ": " + strings.Join(found, ", ")}
	for _, gap := range slices.Compact(r.Gaps) {
		facts = append(facts, r.origin("")+": "+gap)
	}
	slices.Sort(r.designs)
	for _, link := range slices.Compact(r.designs) {
		facts = append(facts, r.origin("")+" links to a design: "+scenario.Line(link))
	}
	return facts
}
