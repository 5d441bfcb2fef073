package healtest

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal"
)

// Sighting remembers element with the six of others that are most like it, and the names of the next sixty.
func Sighting(element *corev1.Signals, others []*corev1.Signals) *corev1.Sighting {
	others = slices.SortedStableFunc(slices.Values(others), func(a, b *corev1.Signals) int {
		return cmp.Compare(heal.Likeness(element, b), heal.Likeness(element, a))
	})
	seen := &corev1.Sighting{Element: element, LookAlikes: others[:min(6, len(others))]}
	for _, other := range others[len(seen.LookAlikes):min(66, len(others))] {
		seen.Others = append(seen.Others, other.GetName())
	}
	return seen
}

// navigation heads every page.
const navigation = `link "Acme" /; link "Catalogue" /catalogue; link "Pricing" /pricing; link "Contact" /contact` + "\n"

var (
	rowPattern     = regexp.MustCompile(`^(?:\[(.*?)\])?(.*)`)
	controlPattern = regexp.MustCompile(`(\*?)(\w+) "(.*?)"([^;]*)`)
	tags           = map[string]string{"link": "a", "button": "button", "tab": "button", "combobox": "select", "option": "li", "menuitem": "li", "listitem": "li"}
	sigils         = map[byte]string{'#': "id", '@': "name", '.': "class"}
)

// render lays a page out. Controls of one role have the same classes, as they do in a design system.
func render(text string, rebuilt bool) (page []*corev1.Signals, starred int) {
	root, style, left, y, height := "/html[1]/body[1]/main[1]/div[%d]/div[%d]", "ui-", float32(40), float32(0), float32(36)
	if rebuilt {
		root, style, left, y, height = "/html[1]/body[1]/div[1]/div[2]/section[%d]/fieldset[1]/p[%d]/span[1]", "x7k", 320, 90, 44
	}
	starred = -1
	section, sections, rows := "", 1, 0
	for line := range strings.Lines(navigation + text) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		y += height + 24
		if title, ok := strings.CutPrefix(line, "#"); ok {
			section, sections, rows = strings.TrimSpace(title), sections+1, 0
			continue
		}
		rows++
		row, x, count := rowPattern.FindStringSubmatch(line), left, map[string]int{}
		for _, control := range controlPattern.FindAllStringSubmatch(row[2], -1) {
			if control[1] != "" {
				starred = len(page)
			}
			s := signals(control[2], control[3], style, strings.Fields(control[4]))
			count[s.Tag]++
			s.Section, s.Record, s.Path = section, row[1], fmt.Sprintf(root+"/%s[%d]", sections, rows, s.Tag, count[s.Tag])
			s.Box = &corev1.Box{X: x, Y: y, Width: float32(32 + 8*len(s.Name)), Height: height}
			if s.Role == "textbox" || s.Role == "combobox" {
				s.Label, s.Box.Width = s.Name, 8*height
			}
			x += s.Box.Width + 12
			page = append(page, s)
		}
	}
	for _, s := range page {
		s.Neighbours = neighbours(s, page)
	}
	return page, starred
}

func signals(role, name, style string, marks []string) *corev1.Signals {
	s := &corev1.Signals{Role: role, Tag: cmp.Or(tags[role], "input"), Name: name, Attributes: map[string]string{"class": style + role}}
	for _, mark := range marks {
		switch key, value, _ := strings.Cut(mark, "="); {
		case mark == "submits":
			s.Submits = true
		case mark[0] == '/':
			s.Attributes["href"] = mark
		case sigils[mark[0]] != "":
			s.Attributes[sigils[mark[0]]] = mark[1:]
		default:
			s.Attributes[key] = value
		}
	}
	return s
}

func neighbours(s *corev1.Signals, page []*corev1.Signals) string {
	near := []string{s.Record}
	for _, other := range page {
		a, b := s.Box, other.Box
		if math.Abs(float64(a.Y-b.Y)) < float64(a.Height)+50 && b.X < a.X+a.Width+50 && a.X < b.X+b.Width+50 {
			near = append(near, other.Name)
		}
	}
	return strings.TrimSpace(strings.Join(near, " "))
}
