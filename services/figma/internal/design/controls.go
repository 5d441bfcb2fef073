package design

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Kind is a control's noun in a step.
type Kind string

// An Option is anything else with an outline, and is made no control.
const (
	Button   Kind = "button"
	Link     Kind = "link"
	Icon     Kind = "icon"
	Field    Kind = "field"
	Dropdown Kind = "dropdown"
	Checkbox Kind = "checkbox"
	Option   Kind = "option"
)

// A Control is something to click or fill in.
type Control struct {
	Kind Kind
	// Label is empty if the design gives none. Doubt says why it may not be the application's.
	Label, Doubt string
	// Content is what a field is drawn with: a placeholder or a value.
	Content  string
	Required bool
	// Layer and Around are hints at what one with no label is for.
	Layer, Around string
	// To has a screen for each branch of its link, and nil for one that is not in the file.
	To []*Screen

	box rect
}

// IsInput is true for what a form holds, apart from buttons.
func (c *Control) IsInput() bool { return c.Kind == Field || c.Kind == Dropdown || c.Kind == Checkbox }

// Below is how far c starts under the top of other, in pixels.
func (c *Control) Below(other *Control) float64 { return c.box.Y - other.box.Y }

var (
	fieldWords = regexp.MustCompile(`(?i)\b(e-?mail|pass(word|code)|user ?name|name|phone|mobile|address|city|country|zip|post(al)? ?code|card number|cv[cv]|expir\w+|search|otp|code|date|message|subject|company|amount|quantity|senha|contraseña|passwort)\b`)
	prompting  = regexp.MustCompile(`(?i)^(please )?(enter|type|select|choose|search|write)\b|(\.\.\.|…)$`)
	choosing   = regexp.MustCompile(`(?i)^(please )?(select|choose)\b`)
	ticking    = regexp.MustCompile(`(?i)^(remember me|keep me (logged|signed) in|stay (logged|signed) in|i (agree|accept|have read))\b`)
	acting     = regexp.MustCompile(`(?i)^(log ?in|sign ?(in|up)|continue|forgot|send|resend|change|reset|verify|show|hide|add|edit|save|upload)\b`)
	starred    = regexp.MustCompile(`(?i)\s*(\*|\(required\))\s*:?$|^\*\s*`)
	labelEnd   = regexp.MustCompile(`(?i)\s*(\(optional\))?\s*(:|\.\.\.|…)?$`)
	iconName   = regexp.MustCompile(`\b(menu|hamburger|cart|basket|search|close|back|settings|profile|account|home|notifications?|bell|edit|trash|logo)\b`)
)

func (t *Text) wordCount() int { return len(strings.Fields(t.Words)) }

func (t *Text) canLabel() bool {
	return t.Control == nil && !t.IsSample && t.wordCount() <= 5 && !strings.ContainsAny(t.Words[len(t.Words)-1:], ".!") && !prompting.MatchString(t.Words)
}

func (r *reader) readScreen(frame *node, s *Screen) {
	l := &layers{frame: frame.Box}
	r.gather(l, frame, setting{})
	slices.SortStableFunc(l.texts, func(a, b *Text) int { return inReadingOrder(a.box, b.box) })
	outlines := l.outlines()
	add := func(c *Control, texts ...*Text) {
		for _, t := range texts {
			t.Control = c
		}
		s.Controls = append(s.Controls, c)
	}
	var rest []*shape
	for _, o := range outlines {
		if t := l.buttonText(o); t != nil {
			add(&Control{Kind: Button, Label: t.Words, box: o.box}, t)
		} else {
			rest = append(rest, o)
		}
	}
	// A box that is no field by itself may be one by its likeness to a field.
	for _, likeOthers := range []bool{false, true} {
		rest = slices.DeleteFunc(rest, func(o *shape) bool {
			c, texts := l.field(o, likeOthers && slices.ContainsFunc(s.Controls, func(c *Control) bool {
				return c.Kind == Field && near(c.box.X, o.box.X, 6) && near(c.box.Width, o.box.Width, 6) && near(c.box.Height, o.box.Height, 3)
			}))
			if c != nil && !slices.ContainsFunc(s.Controls, func(other *Control) bool { return other.box.holds(c.box) }) {
				add(c, texts...)
			}
			return c != nil
		})
	}
	for _, t := range l.texts {
		if t.Control == nil && !t.IsSample && (t.hint == Checkbox || ticking.MatchString(t.Words)) {
			add(&Control{Kind: Checkbox, Label: t.Words, box: t.box}, t)
		}
	}
	for _, each := range l.links {
		t := l.linkText(each)
		if at := slices.IndexFunc(s.Controls, func(c *Control) bool { return t == nil && c.box.holds(each.box) && c.box.area() < 2*each.box.area() }); at >= 0 {
			s.Controls[at].To = each.to
		} else if t == nil {
			c := &Control{Kind: Icon, Layer: each.layer, To: each.to, box: each.box}
			if name := iconName.FindString(spaced(each.layer)); name != "" && each.box != l.frame {
				c.Label, c.Doubt = name, "the design gives this control no label, so it is called after its layer"
			}
			add(c)
		} else if t.Control == nil {
			add(&Control{Kind: Link, Label: t.Words, To: each.to, box: t.box}, t)
		} else if t.Control.To == nil {
			t.Control.To = each.to
		}
	}
	slices.SortStableFunc(s.Controls, func(a, b *Control) int { return inReadingOrder(a.box, b.box) })
	s.Texts, s.Heading, s.Cut = l.texts, l.heading(), l.cut
}

// buttonText returns nil unless a shape is a button: named as one, or with a few words in its middle.
func (l *layers) buttonText(o *shape) *Text {
	texts := slices.DeleteFunc(slices.Clone(o.texts), func(t *Text) bool { return t.IsSample })
	if len(texts) != 1 || texts[0].wordCount() > 5 || o.box.Height > 140 {
		return nil
	}
	t := texts[0]
	if hint := cmp.Or(o.hint, t.hint); hint != "" || len(o.texts) > 1 {
		if hint == Button && (o.filled || o.edged) {
			return t
		}
		return nil
	}
	left, right := t.box.X-o.box.X, o.box.right()-t.box.right()
	// An icon may push the words aside. A box of text that fills the shape says nothing of where they are.
	centred := near(left, right, max(8, min(60, left, right))) && (t.centred || t.box.Width < o.box.Width*0.85 || o.box.Width < 200)
	if isBar := o.box.Width > l.frame.Width*0.97 || o.box.Width > 720; !centred || isBar || t.IsRed && t.wordCount() > 2 {
		return nil
	}
	return t
}

// field returns nil unless a shape is one, and otherwise the texts that are its own.
func (l *layers) field(o *shape, isLikeOthers bool) (*Control, []*Text) {
	named := o.hint == Field || o.hint == Dropdown
	inner := slices.DeleteFunc(slices.Clone(o.texts), func(t *Text) bool { return t.Control != nil || t.box.X > o.box.X+o.box.Width/2 })
	if !named && (o.hint != "" || o.box.Height < 28 || o.box.Width < 60 || len(inner) > 2 || len(o.texts) > len(inner)+1 || o.box.Width > l.frame.Width*0.97) {
		return nil, nil
	}
	c := &Control{Kind: Field, Layer: o.layer, box: o.box}
	var label, content *Text
	if len(inner) >= 2 && inner[0].canLabel() && inner[0].box.Y < inner[1].box.Y {
		label, content = inner[0], inner[1]
	} else if label = l.labelOf(o); len(inner) > 0 {
		content = inner[0]
	}
	speaks := false // its content asks for input
	if content != nil {
		c.Content = content.Words
		speaks = content.wordCount() <= 6 && !acting.MatchString(c.Content) && (prompting.MatchString(c.Content) || fieldWords.MatchString(c.Content) && content.wordCount() <= 3)
		if label != nil && !fieldWords.MatchString(label.Words) && (label.size > content.size*1.3 || speaks && !prompting.MatchString(c.Content)) {
			label = nil // a heading, or a line under one
		}
	}
	known := label != nil && fieldWords.MatchString(label.Words)
	switch {
	case named:
	case content != nil && content.link != nil && !speaks && !known, o.box.Height > 90 && !known:
		return nil, nil
	case speaks, known, isLikeOthers, label != nil && o.edged && len(inner) < 2 && o.box.Height <= 64 && (content == nil || content.IsSample):
	default:
		return nil, nil
	}
	if o.hint == Dropdown || choosing.MatchString(c.Content) {
		c.Kind = Dropdown
	}
	if label == nil && content != nil && !content.IsSample {
		label = content
	}
	if label == nil {
		c.Around = c.Content
		if above := l.above(o, func(*Text) bool { return true }); above != nil {
			c.Around = above.Words + " " + c.Content
		}
		return c, inner
	}
	c.Required = starred.MatchString(label.Words)
	c.Label = labelEnd.ReplaceAllString(starred.ReplaceAllString(label.Words, ""), "")
	return c, append(inner[:min(len(inner), 2)], label)
}

// above returns the nearest text that fits, of those just over a shape and flush with its left edge.
func (l *layers) above(o *shape, fits func(*Text) bool) *Text {
	for _, t := range slices.Backward(l.texts) {
		gap := o.box.Y - t.box.bottom()
		if gap >= -t.box.Height*0.6 && gap <= max(40, min(o.box.Height, 70)*1.1) && near(t.box.X, o.box.X, 24) && !o.box.holds(t.box) || near(t.box.Y+t.box.Height/2, o.box.Y, 3) && near(t.box.X, o.box.X, 24) {
			if t.Control != nil {
				return nil
			} else if fits(t) {
				return t
			}
		}
	}
	return nil
}

// labelOf looks above a shape, and then to its left.
func (l *layers) labelOf(o *shape) *Text {
	if t := l.above(o, (*Text).canLabel); t != nil {
		return t
	}
	var nearest *Text
	beside := rect{o.box.X - 220, o.box.Y, 220, o.box.Height}
	for _, t := range l.texts {
		if beside.holds(t.box) && t.link == nil && t.canLabel() && (fieldWords.MatchString(t.Words) || strings.HasSuffix(t.Words, ":")) && (nearest == nil || t.box.X > nearest.box.X) {
			nearest = t
		}
	}
	return nearest
}

// linkText returns the words by which a link is known: the largest in it or, for a hotspot, under it. It is nil if there are none.
func (l *layers) linkText(of *link) (best *Text) {
	for _, t := range l.texts {
		if in := t.link == of || t.link == nil && of.box.holds(t.box); in && of.box != l.frame && !t.IsSample && t.wordCount() <= 10 && (best == nil || t.size > best.size) {
			best = t
		}
	}
	return best
}

// inMenu is true for one of a row of like texts.
func (l *layers) inMenu(t *Text) bool {
	row := 0
	for _, other := range l.texts {
		if other.size == t.size && near(other.box.Y, t.box.Y, 4) {
			row++
		}
	}
	return row >= 3
}

// heading is the largest short text in the upper part that is no control's, and is larger than ordinary text.
func (l *layers) heading() string {
	const reach, ordinary = 1100, 18
	var best *Text
	for _, t := range l.texts {
		if t.Control == nil && !t.IsSample && t.wordCount() <= 12 && t.size >= ordinary && t.box.Y < l.frame.Y+reach && (best == nil || t.size > best.size) && !l.inMenu(t) {
			best = t
		}
	}
	if best == nil {
		return ""
	}
	return best.Words
}
