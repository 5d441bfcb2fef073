package flowfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	// The parser gives an error's line in its text only.
	gherkinError = regexp.MustCompile(`\((\d+):\d+\): (.*)`)
	// The parser takes whatever follows a heading for a description, even a step with a slip in its keyword.
	stepLike     = regexp.MustCompile(`(?i)^\s*(given|when|then|and|but)\b|^\s*\|`)
	scenarioLike = regexp.MustCompile(`(?i)^\s*(scenario( outline| template)?|background)\b`)
	settingTag   = regexp.MustCompile(`^@(login|before|after|lock)[=:](.+)`)
)

// A heritage is what a scenario takes from its feature and its rule.
type heritage struct {
	tags        []*messages.Tag
	background  []*messages.Step
	description string
}

func (d *decoder) readGherkin() error {
	text, err := d.readLines()
	if err != nil {
		return err
	}
	parsed, err := gherkin.ParseGherkinDocument(bytes.NewReader(text), (&messages.Incrementing{}).NewId)
	if err != nil {
		return d.gherkinFault(err)
	}
	d.lines = strings.Split(string(text), "\n")
	feature := parsed.Feature
	if feature == nil {
		return d.fault(1, "start with Feature:, then Scenario: and its steps", "the file has no flows")
	}
	if err := d.checkDescription(feature.Location, feature.Description, scenarioLike); err != nil {
		return err
	}
	top := heritage{tags: feature.Tags, description: feature.Description}
	for _, child := range feature.Children {
		if rule := child.Rule; rule != nil {
			err = d.readRule(rule, top)
		} else {
			err = d.readChild(child.Background, child.Scenario, &top)
		}
		if err != nil {
			return err
		}
	}
	if len(d.drafts) == 0 {
		return d.fault(int(feature.Location.Line), "add Scenario: and its steps", "the file has no flows")
	}
	return nil
}

// gherkinFault does not quote the line, which may hold a password.
func (d *decoder) gherkinFault(err error) error {
	parts := gherkinError.FindStringSubmatch(err.Error())
	if parts == nil {
		return d.fault(1, "", "not valid Gherkin: %v", err)
	}
	line, _ := strconv.Atoi(parts[1])
	problem, _, _ := strings.Cut(parts[2], ", got")
	if strings.HasPrefix(problem, "expected:") {
		problem = "this line is not a step, or is out of place"
	}
	return d.fault(line, "start with Feature: and Scenario:, and each step with Given, When, Then, And or But and an ordinary space", "not valid Gherkin: %s", problem)
}

func (d *decoder) checkDescription(at *messages.Location, description string, suspects ...*regexp.Regexp) error {
	for line := range strings.Lines(description) {
		if slices.ContainsFunc(suspects, func(suspect *regexp.Regexp) bool { return suspect.MatchString(line) }) {
			below := d.lines[at.Line:]
			offset := slices.IndexFunc(below, func(each string) bool { return strings.TrimSpace(each) == strings.TrimSpace(line) })
			return d.fault(int(at.Line)+1+offset, "write the keyword as in Scenario: or Given, with a capital and an ordinary space; or start the line with #",
				"Gherkin reads this line as a description, so it would never run")
		}
	}
	return nil
}

// noticeDescription points out one that runs straight into the steps, as a step with no keyword would.
func (d *decoder) noticeDescription(description string, steps []*messages.Step) {
	if description == "" || len(steps) == 0 {
		return
	}
	above := int(steps[0].Location.Line) - 1
	if line := strings.TrimSpace(d.lines[above-1]); len(line) > 0 && line[0] != '#' {
		d.notices = append(d.notices, fmt.Sprintf("%s:%d: this line was passed over: with no Given, When or Then, it is a description", d.path, above))
	}
}

func (d *decoder) readRule(rule *messages.Rule, top heritage) error {
	inner := heritage{tags: slices.Concat(top.tags, rule.Tags), background: top.background, description: top.description + "\n" + rule.Description}
	err := d.checkDescription(rule.Location, rule.Description, scenarioLike)
	for _, child := range rule.Children {
		if err == nil {
			err = d.readChild(child.Background, child.Scenario, &inner)
		}
	}
	return err
}

func (d *decoder) readChild(background *messages.Background, scenario *messages.Scenario, from *heritage) error {
	if background != nil {
		d.noticeDescription(background.Description, background.Steps)
		from.background = slices.Concat(from.background, background.Steps)
		return d.checkDescription(background.Location, background.Description, stepLike, scenarioLike)
	}
	line := int(scenario.Location.Line)
	if err := d.checkDescription(scenario.Location, scenario.Description, stepLike, scenarioLike); err != nil {
		return err
	}
	if d.noticeDescription(scenario.Description, scenario.Steps); len(scenario.Steps) == 0 {
		return d.fault(line, "add Given, When and Then lines", "the scenario has no steps")
	}
	if len(scenario.Examples) == 0 {
		if strings.Contains(scenario.Keyword, "Outline") || strings.Contains(scenario.Keyword, "Template") {
			return d.fault(line, "add Examples: with a table, or write Scenario:", "the outline has no examples")
		}
		return d.addScenario(scenario, *from, nil)
	}
	count := 0
	for _, examples := range scenario.Examples {
		if err := d.checkDescription(examples.Location, examples.Description, stepLike, scenarioLike); err != nil {
			return err
		}
		if len(examples.TableBody) == 0 {
			return d.fault(int(examples.Location.Line), "add a header, and a row below it for each run", "the examples have no rows")
		}
		if count+len(examples.TableBody) > maxRows {
			return d.fault(line, "split it into several", "the outline has more than %d rows", maxRows)
		}
		table := rowsOf(append([]*messages.TableRow{examples.TableHeader}, examples.TableBody...))
		rows, err := d.tableRows(table[0], table[1:])
		if err != nil {
			return err
		}
		for _, r := range rows {
			count++
			r.number = count
			if err := d.addScenario(scenario, heritage{slices.Concat(from.tags, examples.Tags), from.background, from.description}, &r); err != nil {
				return err
			}
		}
	}
	return nil
}

func rowsOf(table []*messages.TableRow) []document.Row {
	rows := make([]document.Row, len(table))
	for i, each := range table {
		rows[i].Line = int(each.Location.Line)
		for _, cell := range each.Cells {
			rows[i].Cells = append(rows[i].Cells, cell.Value)
		}
	}
	return rows
}

// addScenario adds the flow for a scenario or, with example, for one row of an outline.
func (d *decoder) addScenario(scenario *messages.Scenario, from heritage, example *row) error {
	line := int(scenario.Location.Line)
	w := &scenarioWriter{source: d.source, example: example, variables: document.Object(line)}
	node, tags, steps := document.Object(line), document.List(line), document.List(line)
	var login *document.Node
	before, after, locks := document.List(line), document.List(line), document.List(line)
	for _, tag := range slices.Concat(from.tags, scenario.Tags) {
		at, named := int(tag.Location.Line), settingTag.FindStringSubmatch(tag.Name)
		if named == nil {
			tags.Content = append(tags.Content, document.String(at, tag.Name))
			continue
		}
		switch value := document.String(at, named[2]); named[1] {
		case "login":
			login = value
		case "lock":
			locks.Content = append(locks.Content, value)
		case "before":
			before.Content = append(before.Content, document.Set(document.Object(at), "use", value))
		default:
			after.Content = slices.Insert(after.Content, 0, document.Set(document.Object(at), "use", value))
		}
	}
	document.Set(document.Set(document.Set(node, "before", before), "after", after), "locks", locks)
	for _, step := range slices.Concat(from.background, scenario.Steps) {
		written, err := w.step(step)
		if err != nil {
			return err
		}
		steps.Content = append(steps.Content, written)
	}
	document.Set(node, "description", document.String(line, from.description+"\n"+scenario.Description))
	document.Set(node, "name", document.String(line, w.withVariables(scenario.Name)))
	document.Set(document.Set(document.Set(node, "tags", tags), "variables", w.variables), "steps", steps)
	added, err := d.addFlow(node, &draft{flow: &corev1.Flow{}, login: login})
	if err == nil && example != nil {
		added.rows = []row{*example}
	}
	return err
}
