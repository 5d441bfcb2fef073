package flowfile

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The labels that are not a flow's keys.
const (
	noteLabel     = "note"
	stepsLabel    = "steps"
	expectedLabel = "expected"
)

// labels gives what a line that starts with such words and a colon, or such a heading, holds.
var labels = map[string]string{
	"base url": "base_url", "tags": "tags", "login": "login", "data": "data",
	"success criteria": "success_criteria", "locks": "locks", "lock": "locks",
	"before": "before", "set-up": "before", "setup": "before", "set up": "before", "before all": "before", "before each": "before_each",
	"after": "after", "clean-up": "after", "cleanup": "after", "clean up": "after", "teardown": "after", "after all": "after", "after each": "after_each",
	"expected": expectedLabel, "expected result": expectedLabel, "expected results": expectedLabel, "expected outcome": expectedLabel,
	"steps": stepsLabel, "test steps": stepsLabel, "preconditions": stepsLabel, "precondition": stepsLabel,
	"note": noteLabel, "notes": noteLabel, "description": noteLabel,
}

var (
	frontMatter = regexp.MustCompile(`\A\s*---[ \t]*\r?\n((?s:.*?)\n)---[ \t]*(\r?\n|\z)`)
	deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|(?:[-*+]|\d+[.)])[ \t])){50}|^[ \t]{200}`)
	pastedSpace = regexp.MustCompile(strings.ReplaceAll(quotation, "[^", `[^\n`) + `|\x{a0}`)
	ifWords     = regexp.MustCompile(`(?i)^if +(.+?)(?:,? then)? *[:,]?$`)
	elseWords   = regexp.MustCompile(`(?i)^(otherwise|else) *[:,]?$`)
	repeatWords = regexp.MustCompile(`(?i)^repeat +(?:until +(.+?),? +(?:at most|up to) +)?(\d+) +times? *:?$`)
)

// labelOf splits "Base URL: http://…"; label is empty for any other line.
func labelOf(line string) (label, rest string) {
	words, rest, found := strings.Cut(line, ":")
	if label = labels[strings.ToLower(strings.ReplaceAll(strings.TrimSpace(words), "_", " "))]; !found || label == "" {
		return "", line
	}
	return label, strings.TrimSpace(rest)
}

// A section is a heading with what is under it, as the object that YAML would give.
type section struct {
	title *entry
	keys  *document.Node
	items []*entry
	// expected holds the lines since the last item that say what is expected.
	expected []*entry
	// part is the label of the last inner heading, such as "Notes".
	part string
	// remarks holds the lines that are for readers.
	remarks []string
	// hooks holds the items under "Before", "After" and their like, by key.
	hooks map[string][]*entry
}

// add appends an item. What was expected of the one before becomes part of
// that, so that steps keep their numbers, unless it would land in a block.
func (s *section) add(item *entry) {
	if n := len(s.items); n > 0 && len(s.items[n-1].inner) == 0 {
		s.items[n-1].inner, s.expected = s.expected, nil
	}
	s.items, s.expected = append(append(s.items, s.expected...), item), nil
}

// readProse reads Markdown or plain text: each heading with a list under it is a flow.
func (d *decoder) readProse() error {
	content, err := d.readLines()
	if err != nil {
		return err
	}
	// Pasted text has no-break spaces, after which a # or a number marks nothing.
	content = pastedSpace.ReplaceAllFunc(content, func(found []byte) []byte {
		if string(found) == "\u00a0" {
			return []byte(" ")
		}
		return found
	})
	// The Markdown parser takes time in the square of the depth.
	if at := deepNesting.FindIndex(content); at != nil {
		return d.fault(1+bytes.Count(content[:at[0]], []byte("\n")), "flatten them", "blocks and groups are nested more than %d deep", flow.MaxDepth)
	}
	var front []byte
	if at := frontMatter.FindSubmatchIndex(content); at != nil {
		// Blank lines in its place keep the line numbers.
		front, content = content[:at[3]], append(bytes.Repeat([]byte("\n"), bytes.Count(content[:at[1]], []byte("\n"))), content[at[1]:]...)
	}
	var entries []*entry
	if extension(d.path) == ".txt" {
		entries = textOutline(string(content))
	} else {
		entries = markdownOutline(content)
	}
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.listed }) {
		return fmt.Errorf("%s: not a flow file: %w\n  Try: start each step with its number: 1. Navigate to /", d.path, errNoSteps)
	}
	shared, name, err := d.readFrontMatter(front)
	if err != nil {
		return err
	}
	sections, err := d.sections(entries)
	if err != nil {
		return err
	}
	return d.addSections(sections, shared, name)
}

func (d *decoder) readFrontMatter(text []byte) (shared *draft, name string, err error) {
	shared = &draft{flow: &corev1.Flow{}}
	top, err := document.ParseYAML(d.path, text)
	if top != nil {
		keys := d.fileKeys(shared)
		keys["name"], keys["title"] = d.text("name", &name), d.text("title", &name)
		err = d.Fields(top, "the front matter", keys)
	}
	return shared, name, err
}

func (d *decoder) sections(entries []*entry) ([]*section, error) {
	current := &section{title: &entry{line: 1}, keys: document.Object(1)}
	sections := []*section{current}
	// hook is the list that items now go to, unless they are steps.
	hook := struct {
		of     *section
		key    string
		headed bool
	}{of: current}
	for _, e := range entries {
		label, rest := labelOf(e.text)
		if e.level > 0 {
			// "Login" and "Data" are likelier to be flows than settings.
			if label, rest = labelOf(strings.TrimSuffix(e.text, ":") + ":"); rest != "" || label == "login" || label == "data" || label == "tags" {
				label = ""
			}
		}
		// A label's list ends at prose, or where another kind of list begins.
		if items := hook.of.hooks[hook.key]; !hook.headed && len(items) > 0 && (!e.listed || e.numbered != items[0].numbered) {
			hook.key = ""
		}
		if hook.key != "" && e.listed && label != noteLabel {
			hook.of.hooks[hook.key] = append(hook.of.hooks[hook.key], e)
			continue
		} else if e.level > 0 || label != "" && label != noteLabel {
			hook.key = ""
		}
		switch isHook := strings.HasPrefix(label, "before") || strings.HasPrefix(label, "after"); {
		case isHook && !e.listed:
			// As a heading, it belongs to the nearest one that is above it in rank.
			for _, hook.of = range slices.Backward(sections) {
				if e.level == 0 || hook.of.title.level < e.level {
					break
				}
			}
			if hook.key, hook.headed = label, e.level > 0; hook.of.hooks == nil {
				hook.of.hooks = map[string][]*entry{}
			}
			if rest != "" {
				hook.of.hooks[label], hook.key = append(hook.of.hooks[label], &entry{line: e.line, text: rest}), ""
			}
		case e.level > 0 && label == "":
			current = &section{title: e, keys: document.Object(e.line)}
			sections = append(sections, current)
		case label != "" && rest == "" && !e.listed:
			current.part = label
		case label == noteLabel && !e.listed, current.part == noteLabel && len(current.items) > 0 && label == "" && !e.numbered:
			current.remarks = append(current.remarks, rest)
		case e.listed:
			if current.add(e); label == noteLabel {
				current.remarks = append(current.remarks, rest)
			}
			current.part = ""
		case label == expectedLabel, current.part == expectedLabel && label == "" && !e.code:
			current.expected = append(current.expected, &entry{line: e.line, text: "Expected: " + rest})
		case label == stepsLabel:
			return nil, d.fault(e.line, "put each step on a line of its own, with its number", "these steps are not in a list")
		case label != "":
			document.Set(current.keys, label, document.String(e.line, rest))
		case current.part == "success_criteria" && !e.code:
			document.Set(current.keys, current.part, document.String(e.line, e.text))
			current.part = ""
		case len(current.items) > 0, e.code && strings.HasPrefix(e.text, "|"):
			return nil, d.fault(e.line, `number it if it is a step; if it is for readers, start it with ">" or "Note:"`, "this is not a step, so it would never run")
		default:
			current.remarks = append(current.remarks, rest)
		}
	}
	return sections, nil
}

// addSections gives the settings under a heading with no steps to the flows under its subheadings.
func (d *decoder) addSections(sections []*section, shared *draft, name string) error {
	type scope struct {
		level  int
		shared *draft
	}
	scopes := []scope{{-1, shared}}
	for i, s := range sections {
		scopes = slices.DeleteFunc(scopes, func(outer scope) bool { return outer.level >= s.title.level })
		inherited := scopes[len(scopes)-1].shared
		if s.remarks != nil {
			document.Set(s.keys, "description", document.String(s.title.line, strings.Join(s.remarks, "\n")))
		}
		for _, key := range slices.Sorted(maps.Keys(s.hooks)) {
			steps, err := d.listedSteps(s.hooks[key])
			if err != nil {
				return err
			}
			document.Set(s.keys, key, steps)
		}
		if s.items = append(s.items, s.expected...); len(s.items) == 0 {
			own := inherited.heir()
			if err := d.Fields(s.keys, "a section with no steps", d.fileKeys(own)); err != nil {
				return err
			}
			scopes = append(scopes, scope{s.title.level, own})
			if leaf := i > 0 && (i == len(sections)-1 || sections[i+1].title.level <= s.title.level); leaf && s.hooks != nil {
				return d.fault(s.title.line, `put a line "Steps:" above the flow's own`, "the section has before or after steps, and no others")
			} else if leaf {
				d.notices = append(d.notices, fmt.Sprintf("%s:%d: the section was passed over: %v", d.path, s.title.line, errNoSteps))
			}
			continue
		}
		steps, err := d.listedSteps(s.items)
		if err != nil {
			return err
		}
		title := strings.TrimSuffix(s.title.text, ":")
		if title == "" {
			title = name
		}
		if _, err := d.addFlow(document.Set(document.Set(s.keys, "name", document.String(s.title.line, title)), "steps", steps), inherited); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) listedSteps(items []*entry) (*document.Node, error) {
	steps := document.List(items[0].line)
	for _, e := range items {
		if label, _ := labelOf(e.text); label == noteLabel && len(e.inner) == 0 {
			continue
		}
		step, err := d.listedStep(e)
		if err != nil {
			return nil, err
		}
		if otherwise := document.Get(step, "else"); otherwise == nil {
			steps.Content = append(steps.Content, step)
		} else if n := len(steps.Content); n > 0 && document.Get(steps.Content[n-1], "if") != nil {
			document.Set(steps.Content[n-1], "else", otherwise)
		} else {
			return nil, d.fault(e.line, `put it right after an "If …:" that has steps under it`, "this has no If before it")
		}
	}
	return steps, nil
}

// listedStep reads an item. With others under it, it is a block, or the first step of several.
func (d *decoder) listedStep(e *entry) (*document.Node, error) {
	text := func(words string) *document.Node { return document.String(e.line, words) }
	if e.code {
		return nil, d.fault(e.line, "write it on the step's own line", "a block of code or a table cannot be a step")
	}
	if len(e.inner) == 0 {
		return text(e.text), nil
	}
	step := document.Object(e.line)
	if used := useWords.FindStringSubmatch(e.text); used != nil {
		arguments := document.Object(e.line)
		for _, each := range e.inner {
			name, value, found := strings.Cut(each.text, ":")
			if !found || len(each.inner) > 0 {
				return nil, d.fault(each.line, "write name: value", "this is not a value for the group")
			}
			document.Set(arguments, columnName(name), document.String(each.line, unquoted(strings.TrimSpace(value))))
		}
		return document.Set(document.Set(step, "use", text(used[1])), "with", arguments), nil
	}
	if len(e.inner) == 1 && e.inner[0].code && takesBody.MatchString(strings.TrimSuffix(e.text, ":")) {
		return text(strings.TrimSuffix(e.text, ":") + " " + oneLine(e.inner[0].text)), nil
	}
	inner, err := d.listedSteps(e.inner)
	if err != nil {
		return nil, err
	}
	switch branch, loop := ifWords.FindStringSubmatch(e.text), repeatWords.FindStringSubmatch(e.text); {
	case branch != nil:
		return document.Set(document.Set(step, "if", text(branch[1])), "then", inner), nil
	case elseWords.MatchString(e.text):
		return document.Set(step, "else", inner), nil
	case loop != nil:
		if loop[1] != "" {
			document.Set(step, "until", text(loop[1]))
		}
		return document.Set(document.Set(step, "repeat", text(loop[2])), "steps", inner), nil
	}
	inner.Content = slices.Insert(inner.Content, 0, text(e.text))
	return document.Set(document.Set(step, "text", text(e.text)), "steps", inner), nil
}

var wholeQuotation = regexp.MustCompile(`^(?:` + quotation + `)$`)

func unquoted(value string) string {
	if runes := []rune(value); wholeQuotation.MatchString(value) {
		return string(runes[1 : len(runes)-1])
	}
	return value
}

// oneLine joins the lines of a JSON text, none of which can end inside a string.
func oneLine(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.Join(lines, " ")
}
