package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

// A hop is one click from a screen to another.
type hop struct {
	from, to *screen
	control  *design.Control
	submits  bool
	// act fills in any form and clicks, and check holds only once that has worked.
	act, check steps
}

// A link is the same for hops that many screens share, as in a menu.
type link struct {
	label string
	to    *screen
	form  *form
}

func (h *hop) id() link {
	if h.submits {
		return link{form: h.from.form}
	}
	return link{label: h.control.Label, to: h.to}
}

// connect gives each screen the hops of all its states.
func (p *planner) connect(became map[*design.Screen]*screen) {
	frames := slices.SortedFunc(maps.Keys(became), func(a, b *design.Screen) int { return strings.Compare(a.ID, b.ID) })
	for _, frame := range frames {
		from := became[frame]
		for _, c := range frame.Controls {
			var to []*screen
			for _, each := range c.To {
				if s := became[each]; s != from && !slices.Contains(to, s) {
					to = append(to, s)
				}
			}
			if to == nil || slices.ContainsFunc(from.hops, func(h *hop) bool { return h.to == to[0] && h.control.Label == c.Label }) {
				continue
			}
			h := &hop{from: from, to: to[0], control: c}
			if why := h.write(frame, len(to)); why == "" {
				from.hops = append(from.hops, h)
			} else if from.Wanted {
				p.omit(origin(frame), "the link on "+scenario.Quote(cmp.Or(c.Label, c.Layer)), why)
			}
		}
	}
}

var ordinals = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}

// write returns the reason, if the hop cannot be tested.
func (h *hop) write(frame *design.Screen, branches int) (why string) {
	c, f := h.control, h.from.form
	h.submits = f != nil && c.Kind == design.Button && c.Label == f.submit.Label
	twins := slices.DeleteFunc(slices.Clone(frame.Controls), func(other *design.Control) bool { return other.Kind != c.Kind || other.Label != c.Label })
	switch {
	case branches > 1:
		return "Where it leads depends on the prototype's variables."
	case h.to == nil:
		return "It leads to something that is not among the screens that were read."
	case c.Label == "":
		return "It has no words, so no step can name it."
	case slices.Index(twins, c) >= len(ordinals):
		return "Too many controls have its name."
	}
	if h.check = arrival(h.from, h.to); h.check == nil {
		return "No text tells " + origin(h.to.Screen) + " from this one, so a check of it could not fail."
	} else if h.submits {
		if h.act, why = f.fill(nil); why != "" {
			return why
		}
	}
	click := on(c, "Click %s")
	if len(twins) > 1 {
		click.Text = strings.Replace(click.GetText(), "the ", "the "+ordinals[slices.Index(twins, c)]+" ", 1)
	}
	h.act = append(h.act, click)
	return ""
}

// landmark returns words that s shows and other does not; "" if it has none.
func (s *screen) landmark(other *screen) string {
	if s.Heading != "" && !other.says(s.Heading) {
		return s.Heading
	}
	for _, t := range s.Texts {
		// A field's placeholder is not among a page's texts.
		if isText := t.Control == nil || !t.Control.IsInput(); isText && !t.IsSample && len(t.Words) > 3 && len(strings.Fields(t.Words)) <= 8 && !other.says(t.Words) {
			return t.Words
		}
	}
	return ""
}

// arrival returns checks that hold on one screen and not on the one before; nil if there are none.
func arrival(from, to *screen) steps {
	if text := to.landmark(from); text != "" {
		return steps{see(text)}
	} else if left := from.landmark(to); left != "" && to.Heading != "" && !to.Overlay {
		return append(scenario.Steps(scenario.Quote(left)+" is gone"), see(to.Heading))
	}
	return nil
}

// route gives each screen its shortest way from a start, through as few forms as may be, and returns the screens in that order.
func (p *planner) route() (order []*screen) {
	entered := map[*screen]bool{}
	for _, s := range p.screens {
		for _, h := range s.hops {
			entered[h.to] = true
		}
	}
	spread := func(from int, throughForms bool) {
		for i := from; i < len(order); i++ {
			for _, h := range order[i].hops {
				if !h.to.reached && (throughForms || !h.submits) {
					h.to.reached, h.to.way, order = true, h, append(order, h.to)
				}
			}
		}
	}
	for _, isStart := range []func(*screen) bool{
		func(s *screen) bool { return s.Starts && !entered[s] },
		func(s *screen) bool { return s.Starts },
		func(s *screen) bool { return !entered[s] },
		func(s *screen) bool { return s.form != nil && s.form.signsIn },
		func(*screen) bool { return true },
	} {
		for _, s := range p.screens {
			if from := len(order); !s.reached && !s.Overlay && isStart(s) {
				s.reached, order = true, append(order, s)
				spread(from, false)
				spread(from, true)
			}
		}
	}
	return order
}

func (s *screen) path() (hops []*hop) {
	for h := s.way; h != nil; h = h.from.way {
		hops = append(hops, h)
	}
	slices.Reverse(hops)
	return hops
}

// needed drops the hops before the first that an address could not stand in for.
func needed(hops []*hop) []*hop {
	if at := slices.IndexFunc(hops, func(h *hop) bool { return h.submits || h.to.Overlay }); at >= 0 {
		return hops[at:]
	}
	return nil
}

var tooFar = fmt.Sprintf("It is more than %d clicks from a start.", mostHops)

// approach returns the screen on which a test of s starts, and the steps from there.
func (s *screen) approach() (start *screen, way steps, why string) {
	hops := needed(s.path())
	switch {
	case hops == nil && s.Overlay:
		return nil, nil, "It is only part of a page, and no link that can be tested opens it."
	case hops == nil:
		return s, nil, ""
	case len(hops) > mostHops:
		return nil, nil, tooFar
	}
	for i, h := range hops {
		if way = append(way, h.act...); i < len(hops)-1 {
			way = append(way, h.check...)
		}
	}
	return hops[0].from, way, ""
}

// journeys covers each link once, by the shortest way to it.
func (p *planner) journeys(order []*screen) {
	var all [][]*hop
	covered := map[link]bool{}
	for _, s := range slices.Backward(order) {
		for _, h := range s.hops {
			shortest := h.to.way
			if !s.Wanted || covered[h.id()] || shortest != nil && shortest != h && shortest.from.Wanted && shortest.id() == h.id() {
				continue
			}
			hops := append(s.path(), h)
			if len(hops) > mostHops || !hops[0].from.Wanted {
				hops = append(needed(s.path()), h)
			}
			if len(hops) > mostHops {
				p.omit(origin(s.Screen), "the link on "+scenario.Quote(h.control.Label), tooFar)
				continue
			}
			for _, each := range hops {
				covered[each.id()] = true
			}
			all = append(all, hops)
		}
	}
	slices.SortStableFunc(all, func(a, b []*hop) int { return len(a) - len(b) })
	if len(all) > mostJourneys {
		p.omit(scenario.Count(len(all)-mostJourneys, "journey"), "", fmt.Sprintf("Only the shortest %d are written.", mostJourneys))
		all = all[:mostJourneys]
	}
	for _, hops := range all {
		var way steps
		names, ids := []string{hops[0].from.Name}, []string{hops[0].from.ID}
		for _, h := range hops {
			way, names, ids = slices.Concat(way, h.act, h.check), append(names, h.to.Name), append(ids, h.to.ID)
		}
		p.add(strings.Join(names, " → "), "the prototype's links through frames "+strings.Join(ids, ", "), "journey", hops[0].from, way)
	}
}
