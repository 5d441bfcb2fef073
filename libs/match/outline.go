package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The page as it is put to a model, once the rules have given up.

// A Line is a block of a page's text, or a row of a table.
type Line struct {
	Text string
	// Box is that of the block that it starts in.
	Box *corev1.Box
	// Main is clear in the navigation, header and footer, and for what is only a control.
	Main bool
}

// Outline returns all that a page shows, in order. Fields, states and pictures stand in square brackets.
func (p *Page) Outline() []Line {
	var lines []Line
	var text strings.Builder
	var line Line
	flush := func() {
		if line.Text = strings.Join(strings.Fields(text.String()), " "); line.Text != "" {
			lines = append(lines, line)
		}
		text.Reset()
		line = Line{}
	}
	rowEnd, lastBlock := 0, 0
	write := func(i int, piece string) {
		if strings.TrimSpace(piece) == "" {
			text.WriteString(piece)
			return
		}
		block := max(0, p.ancestor(i, (*corev1.Node).GetBlock))
		if starts := text.Len() > 0 && block != lastBlock; starts && i < rowEnd && line.Box != nil {
			text.WriteString(" | ")
		} else if starts {
			flush()
		}
		if lastBlock = block; line.Box == nil {
			line.Box = cmp.Or(p.nodes[block].GetBox(), &corev1.Box{})
			if isHeading(p.nodes[block]) {
				text.WriteString("# ")
			}
		}
		line.Main = line.Main || !p.inFurniture(i) && p.ancestor(i, isControl) < 0
		text.WriteString(piece)
	}
	for i := 0; i < len(p.nodes); i++ {
		switch node := p.nodes[i]; {
		case node.GetTag() == "":
			if p.text.gaps[p.text.starts[i]] == newBlock && i >= rowEnd && p.textLength(p.region(i)) > 0 {
				flush()
			} else if p.text.gaps[p.text.starts[i]] > edge {
				text.WriteByte(' ')
			}
			write(i, node.GetText())
		case !p.shown(i):
		case isRow(node) && i >= rowEnd && p.textLength(p.region(i)) <= 2*longestLabel:
			flush()
			rowEnd = p.end[i]
			line.Box = node.GetBox()
		case isField(node), node.Checked != nil, hasRole(node, pressables...) && p.textLength(p.region(i)) <= longestLabel:
			write(i, " ["+p.Caption(p.region(i))+"] ")
			i = p.end[i] - 1
		case (hasRole(node, "img") || hasTag(node, "canvas")) && (node.GetName() != "" || area(node.GetBox()) > 64*64):
			write(i, " ["+strings.TrimSpace("picture "+brief(node.GetName()))+"] ")
		}
	}
	flush()
	for i := range lines {
		lines[i].Text = strings.TrimPrefix(lines[i].Text, "| ")
	}
	return lines
}

// Caption is an element's role, name, value and states.
func (p *Page) Caption(r Region) string {
	parts := []string{cmp.Or(r.GetRole(), r.GetTag())}
	if r.GetAttributes()["type"] == "password" {
		parts[0] = "password field"
	}
	if name := cmp.Or(p.Name(r), brief(p.labelOf(r.from))); name != "" {
		parts = append(parts, "'"+name+"'")
	}
	switch value := r.GetValue(); {
	case r.Checked != nil:
		parts = append(parts, map[bool]string{true: "ticked", false: "not ticked"}[r.GetChecked()])
	case r.GetTag() == "select":
		parts = append(parts, fmt.Sprintf("= '%s'", brief(p.Text(r))))
	case r.GetValueHidden():
		parts = append(parts, "filled")
	case value != "":
		parts = append(parts, fmt.Sprintf("= '%s'", cmp.Or(brief(value), "…")))
	case r.Value != nil:
		parts = append(parts, "empty")
	}
	for i, is := range []bool{r.GetDisabled(), r.GetSelected(), r.GetExpanded(), r.GetInvalid(), r.GetRequired()} {
		if is {
			parts = append(parts, []string{"disabled", "selected", "open", "invalid", "required"}[i])
		}
	}
	return strings.Join(parts, " ")
}

// Hints returns what the markup calls a control that shows no words; "" for one that does.
func (p *Page) Hints(r Region) string {
	if p.hasWords(r.from) {
		return ""
	}
	var hints []string
	for _, node := range p.nodes[r.from:min(r.to, r.from+4)] {
		for _, key := range []string{"icon", "testid", "id", "name", "class"} {
			if value := node.GetAttributes()[key]; value != "" && !slices.Contains(hints, value) {
				hints = append(hints, value)
			}
		}
	}
	return brief(strings.Join(hints, " "))
}
