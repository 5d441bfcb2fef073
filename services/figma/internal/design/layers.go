package design

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/scenario"
)

// mostLayers bounds a screen's texts, its shapes and its links, which are each compared with the others.
const mostLayers = 1000

// A Text is a visible layer of words.
type Text struct {
	Words string
	// IsSample is set for filler and for data, which the application need not show.
	IsSample bool
	IsRed    bool
	// Control is the one that it belongs to; may be nil.
	Control *Control

	box     rect
	size    float64
	centred bool
	hint    Kind
	link    *link
}

// A shape is a layer that may be the outline of a control.
type shape struct {
	box           rect
	layer         string
	hint          Kind
	fill          paint
	filled, edged bool
	texts         []*Text
}

// A link is a layer that leads somewhere when it is clicked.
type link struct {
	box   rect
	layer string
	// to has nil for what is not in the file.
	to []*Screen
}

// layers are what can be seen of a screen, from back to front.
type layers struct {
	frame  rect
	texts  []*Text
	shapes []*shape
	links  []*link
	cut    bool
}

// setting is what a layer takes from those around it.
type setting struct {
	hint Kind
	link *link
	// listed is set inside one of several cards or rows of the same component.
	listed bool
	// faint is set if what is behind shows through.
	faint bool
	// clip is unset if nothing is cut off.
	clip rect
}

var hints = []struct {
	kind Kind
	name *regexp.Regexp
}{
	{Checkbox, regexp.MustCompile(`\bcheck ?box\b`)},
	{Option, regexp.MustCompile(`\b(radio|switch|toggle|chip|tag|badge|avatar|tab|alert|toast|banner|cell)\b`)},
	{Button, regexp.MustCompile(`\b(button|btn|cta)\b`)},
	{Dropdown, regexp.MustCompile(`\b(select|drop ?down|combo ?box)\b`)},
	{Field, regexp.MustCompile(`\b(input|field|text ?(field|box|area)|search ?(bar|box))\b`)},
}

var (
	camel     = regexp.MustCompile(`(\p{Ll})(\p{Lu})|_`)
	furniture = regexp.MustCompile(`\b(status ?bar|home indicator|keyboard|browser (bar|chrome)|annotations?|sticky note)\b`)
)

func spaced(name string) string { return strings.ToLower(camel.ReplaceAllString(name, "$1 $2")) }

// names joins a layer's name and that of its component, less a variant's properties.
func (r *reader) names(n *node) string {
	of := r.file.Components[n.ComponentID]
	if of.ComponentSetID != "" {
		of = r.file.ComponentSets[of.ComponentSetID]
	}
	return spaced(digest.Clip(n.Name, 100) + " " + digest.Clip(of.Name, 100))
}

const tallestControl = 260

func (r *reader) gather(l *layers, n *node, around setting) {
	if !n.shown() || around.clip.area() > 0 && n.Box.area() > 0 && !overlap(around.clip, n.Box) {
		return
	} else if max(len(l.texts), len(l.shapes), len(l.links)) == mostLayers {
		l.cut = true
		return
	}
	around.faint = around.faint || n.Opacity != nil && *n.Opacity < 1
	names, named := "", false
	if n.Type != "TEXT" && (len(n.Children) > 0 || n.Box.Width >= 40) {
		if names = r.names(n); furniture.MatchString(names) {
			return
		}
	}
	for _, each := range hints {
		if n.Box.Height <= tallestControl && each.name.MatchString(names) {
			around.hint, named = each.kind, true
			break
		}
	}
	if clicks := r.clicks(n); clicks != nil {
		around.link = &link{box: n.Box, layer: digest.Clip(scenario.Line(n.Name), 60)}
		for _, a := range clicks {
			around.link.to = append(around.link.to, r.screenOf(r.nodes[a.DestinationID]))
		}
		l.links = append(l.links, around.link)
	}
	if n.Type == "TEXT" {
		l.addText(n, around)
		return
	}
	own := &shape{box: n.Box, layer: digest.Clip(scenario.Line(n.Name), 60), hint: around.hint}
	own.fill, own.filled = top(n.Fills)
	_, stroked := top(n.Strokes)
	_, shadowed := top(n.Effects)
	own.edged = stroked || shadowed
	fits := n.Box.Width >= 40 && n.Box.Height >= 24 && n.Type != "ELLIPSE"
	if fits && (own.filled || own.edged) {
		l.shapes = append(l.shapes, own)
		if isSolid := own.fill.Type == "SOLID" && own.fill.Opacity == nil && own.fill.Color.A == 1; isSolid && !around.faint && (n.Type == "FRAME" || n.Type == "RECTANGLE") {
			l.texts = slices.DeleteFunc(l.texts, func(t *Text) bool { return n.Box.covers(t.box) })
			l.links = slices.DeleteFunc(l.links, func(k *link) bool { return k != around.link && n.Box.covers(k.box) && n.Box.area() > 2*k.box.area() })
		}
	}
	if n.ClipsContent && n.OverflowDirection == "" && n.Box != l.frame {
		around.clip = n.Box
	}
	alike, before := map[string]int{}, len(l.shapes)
	for _, child := range n.Children {
		if child.shown() && child.ComponentID != "" {
			alike[child.ComponentID]++
		}
	}
	for _, child := range n.Children {
		inner := around
		inner.listed = inner.listed || alike[child.ComponentID] >= 3
		r.gather(l, child, inner)
	}
	// A control may have a name and no outline.
	if named && fits && !own.filled && !own.edged && len(l.shapes) == before {
		l.shapes = append(l.shapes, own)
	}
}

func overlap(a, b rect) bool {
	return a.X < b.right() && b.X < a.right() && a.Y < b.bottom() && b.Y < a.bottom()
}

var (
	filler = regexp.MustCompile(`(?i)lorem|ipsum|dolor sit|\b(john|jane) (doe|smith)\b|your (text|title|headline|logo) here|^(title|subtitle|heading|headline|header|label|text|body|button|placeholder|caption|logo|value|description)( text)?$`)
	data   = regexp.MustCompile(`\S@\S|https?:|www\.|[$€£₹¥] ?\d|\d[\d\s:/.,-]{2,}\d|^[^\pL]*$|^\S*\d\S*\d\S*$|[•●*]{3}|\{.*\}|\[.*\]|^(?i:hi|hello|hey|welcome( back)?|good (morning|afternoon|evening))(, ?\pL| \p{Lu}\p{Ll}+\W*$)`)
	// greeting has no name in it, though it looks as if it had.
	greeting = regexp.MustCompile(`(?i)^\w+ (back|again|home|there|aboard)\W*$`)
)

func (l *layers) addText(n *node, around setting) {
	const longest = 300
	t := &Text{Words: digest.Clip(scenario.Line(n.Characters), longest), box: n.Box, size: n.Style.FontSize, hint: around.hint, link: around.link}
	if t.Words == "" {
		return
	}
	ink, _ := top(n.Fills)
	t.IsRed, t.centred = ink.Color.isRed(), n.Style.TextAlignHorizontal == "CENTER"
	t.IsSample = filler.MatchString(t.Words) || data.MatchString(t.Words) && !greeting.MatchString(t.Words) || around.listed && around.hint == "" && around.link == nil
	if n.Drawn.Width > 0 {
		t.box.X, t.box.Width = n.Drawn.X, n.Drawn.Width
	}
	l.texts = append(l.texts, t)
}

// outlines returns the shapes that stand out and are small enough for a control, each with the texts that it is the smallest to hold.
func (l *layers) outlines() (found []*shape) {
	for i, s := range l.shapes {
		if s.box.Height > tallestControl || s.box.Width < s.box.Height*0.9 || s.fill.Type == "IMAGE" {
			continue
		}
		behind := paint{Type: "SOLID", Color: color{1, 1, 1, 1}}
		for _, under := range l.shapes[:i] {
			if under.filled && under.box.holds(s.box) && under.box.area() >= s.box.area() {
				behind = under.fill
			}
		}
		if s.edged || s.hint != "" || s.fill.Type != behind.Type || s.fill.Color != behind.Color {
			found = append(found, s)
		}
	}
	for _, t := range l.texts {
		var best *shape
		for _, s := range found {
			if s.box.holds(t.box) && (best == nil || s.box.area() < best.box.area()) {
				best = s
			}
		}
		if best != nil {
			best.texts = append(best.texts, t)
		}
	}
	// Of a border and a fill that are drawn apart, or a control and its wrapper, one will do.
	return slices.DeleteFunc(slices.Clone(found), func(s *shape) bool {
		return s.texts == nil && slices.ContainsFunc(found, func(other *shape) bool {
			return other != s && overlap(s.box, other.box) && (s.box.holds(other.box) && (other.texts != nil || other.box.area() < s.box.area()))
		})
	})
}
