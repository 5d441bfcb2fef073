package interpretation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/memory"
)

// A model's move as a plain step, whose words the rules can follow with no model.

type written struct {
	text string
	// chosen is set if no words were found that mean the element and no other.
	chosen *corev1.Sighting
}

var (
	// forms has, for each action, its sentence of the target and then the value.
	forms = map[string]string{
		"click": "Click %[1]s", "hover": "Hover over %[1]s", "tick": "Tick %[1]s", "untick": "Untick %[1]s", "press_enter": "Press Enter in %[1]s",
		"type": "Type %[2]s in %[1]s", "select": "Select %[2]s from %[1]s", "clear": "Clear %[1]s",
	}
	nouns = map[string]string{
		"button": "button", "link": "link", "tab": "tab", "checkbox": "checkbox", "switch": "checkbox", "radio": "radio button", "option": "option",
		"textbox": "field", "searchbox": "field", "spinbutton": "field", "combobox": "dropdown", "listbox": "dropdown",
	}
	ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth")
)

// write returns an error for a move that cannot be made, in words for the model.
func (p planner) write(m move) (written, error) {
	const longestValue = 1000
	switch m.Action {
	case "done", "blocked":
		return written{}, nil
	case "back":
		return written{text: "Go back"}, nil
	case "open":
		// Going to an address that it has guessed, or has read on the page, would get round a broken link.
		if !lesson.NamesAddress(p.GetGoal(), m.Value) || read("Navigate to "+m.Value).GetNavigate().GetUrl() != m.Value {
			return written{}, errors.New("only an address that the goal gives may be opened")
		}
		return written{text: "Navigate to " + m.Value}, nil
	}
	if m.Control < 1 || m.Control > len(p.controls) {
		return written{}, fmt.Errorf("that action needs the number of a control, from 1 to %d", len(p.controls))
	}
	element, value := p.controls[m.Control-1], p.valueOf(m)
	switch {
	case m.Action == "click" && element.GetRole() == "textbox" && !element.GetReadOnly() && !element.GetOpensPopup():
		return written{}, fmt.Errorf(`control %d is a field: to fill it in, use "type", with no click`, m.Control)
	case m.Action == "type" && element.GetTag() == "select":
		m.Action = "select"
	case m.Action == "type" && !element.GetEditable(), m.Action == "select" && nouns[element.GetRole()] != "dropdown" && !element.GetOpensPopup(),
		strings.HasSuffix(m.Action, "tick") && element.Checked == nil:
		return written{}, fmt.Errorf("control %d is a %s, which cannot take the action %q", m.Control, cmp.Or(element.GetRole(), element.GetTag()), m.Action)
	case m.Action == "type" && m.Value == element.GetValue() && !element.GetValueHidden():
		return written{}, fmt.Errorf("control %d holds that already; go on to the next action", m.Control)
	case m.Action == "type" && value == "":
		m.Action = "clear"
	}
	for _, name := range flow.Variables(value) {
		if _, known := p.GetVariables()[name]; !known && !flow.IsGenerated(name) {
			return written{}, fmt.Errorf("there is no variable %s", name)
		}
	}
	quoted, ok := lesson.Quote(value)
	if !ok || len(value) > longestValue || strings.Contains(value, "⟦") || m.Action == "select" && value == "" {
		return written{}, errors.New("that value cannot be entered; give a short, plain one")
	}
	return p.phrase(element, func(target string) string {
		return strings.NewReplacer("%[1]s", target, "%[2]s", quoted).Replace(forms[m.Action])
	}, value)
}

// valueOf is what a move enters, as a template.
func (p planner) valueOf(m move) string {
	if m.Action != "type" && m.Action != "select" {
		return ""
	}
	var value strings.Builder
	for _, piece := range flow.Pieces(m.Value) {
		if !piece.Variable {
			piece.Text = memory.Template(piece.Text, p.GetVariables())
		}
		value.WriteString(piece.Text)
	}
	return value.String()
}

// read returns nil unless a step is one instruction.
func read(step string) *corev1.Instruction {
	if all := grammar.Read([]string{step})[0].Instructions; len(all) == 1 {
		return all[0]
	}
	return nil
}

// phrase returns the first sentence that the rules read as meaning that element, with that value.
func (p planner) phrase(element match.Region, sentence func(target string) string, value string) (written, error) {
	var fallback written
	for _, target := range p.wordings(element) {
		text := sentence(target)
		instruction := read(text)
		in := instruction.GetInteract()
		entered := in.GetGesture().GetFill()
		if in.GetGesture().GetChoose() != nil {
			entered = in.GetTarget().GetName()
		}
		if in == nil || entered != value {
			continue
		}
		in = flow.Bind(instruction, p.GetVariables()).GetInteract()
		subject, purpose := memory.Subject(in.GetTarget(), in.GetGesture(), in.GetGesture().GetChoose() != nil)
		if subject == nil {
			continue
		} else if found := p.page.Find(subject, purpose).Matches; len(found) == 1 && found[0].Node == element.Node {
			return written{text: text}, nil
		} else if fallback.chosen == nil {
			fallback = written{text, memory.Choose(p.page, element, purpose)}
		}
	}
	if fallback.chosen == nil {
		return fallback, errors.New("that control cannot be used")
	}
	return fallback, nil
}

// wordings lists ways to name an element, plainest first.
func (p planner) wordings(element match.Region) (all []string) {
	signals, noun := p.page.Signals(element), nouns[element.GetRole()]
	if element.GetEditable() {
		noun = "field"
	}
	quote := func(text string) string {
		if quoted, ok := lesson.Quote(memory.Template(text, p.GetVariables())); ok && text != "" {
			return quoted
		}
		return ""
	}
	name := quote(cmp.Or(signals.GetName(), signals.GetLabel()))
	thing := strings.TrimSpace(name + " " + noun)
	if name == "" {
		thing = cmp.Or(noun, "icon")
	}
	plain := "the " + thing
	if name != "" && noun == "" {
		plain = name
	}
	// In a list, say which row even if there is one today.
	for _, line := range p.page.RowTexts(element) {
		if anchor := quote(line); anchor != "" && anchor != name {
			all = append(all, plain+" next to "+anchor)
		}
	}
	if signals.GetRecord() == "" || noun == "link" && p.isOnly(element) {
		all = slices.Insert(all, 0, plain)
	}
	if section := quote(signals.GetSection()); section != "" {
		all = append(all, plain+" in the "+section+" section", plain+" in the "+section+" form")
	}
	all = append(all, plain, plain+" in the dialog", plain+" in the header", plain+" in the main content", plain+" in the footer")
	if name != "" {
		for _, ordinal := range ordinals {
			all = append(all, "the "+ordinal+" "+thing)
		}
	}
	return all
}

func (p planner) isOnly(element match.Region) bool {
	shown, _ := p.page.Namesakes(element.GetRole(), p.page.Name(element))
	return shown == 1
}
