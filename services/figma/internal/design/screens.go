package design

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/scenario"
)

// A Design is what was found in a file.
type Design struct {
	Screens []*Screen
	// Passed names the frames that were not taken for screens, by the reason.
	Passed map[string][]string
	// Navigations counts the clicks that lead to a frame or a section, and ToSections the latter.
	Navigations, ToSections int
	// Dangling counts the actions that have no destination, Swaps those that only change a component, and Others those that are no click.
	Dangling, Swaps, Others int
	Instances               int
}

// A Screen is a frame that shows the application.
type Screen struct {
	ID, Name, Page string
	Width          float64
	// Wanted is set if it is, is in, or holds the node that was asked for.
	Wanted bool
	// Starts is set if a prototype starts here, and Overlay if it is only part of a page.
	Starts, Overlay bool
	// Cut is set if it has more layers than were read.
	Cut bool
	// Heading may be empty.
	Heading  string
	Texts    []*Text
	Controls []*Control
}

// IsPhone goes by the width.
func (s *Screen) IsPhone() bool { return s.Width <= 500 && !s.Overlay }

type reader struct {
	*Design
	file   *File
	nodes  map[string]*node
	parent map[*node]*node
	// arrivals has the navigation by which each destination is reached, and starts the starting points.
	arrivals map[string]string
	starts   map[string]bool
	focus    *node
	// screens has, for a section, its first.
	screens map[*node]*Screen
	frames  []*node
}

// Read returns all the screens, since the wanted ones lead to others. With no node, all are wanted.
func Read(file *File, nodeID string) (*Design, error) {
	r := reader{Design: &Design{Passed: map[string][]string{}}, file: file, nodes: map[string]*node{}, parent: map[*node]*node{}, arrivals: map[string]string{}, starts: map[string]bool{}, screens: map[*node]*Screen{}}
	file.Document.each(func(n *node) {
		r.nodes[n.ID] = n
		n.Children = slices.DeleteFunc(n.Children, func(child *node) bool { return child == nil })
		for _, child := range n.Children {
			r.parent[child] = n
		}
	})
	if r.focus = file.Document; nodeID != "" {
		if r.focus = r.nodes[nodeID]; r.focus == nil {
			return nil, status.Errorf(codes.NotFound, "the design has no node %.40s\n  Try: copy the link again or, if the node is new, refresh", nodeID)
		}
	}
	file.Document.each(func(n *node) {
		for _, point := range n.FlowStartingPoints {
			r.starts[point.NodeID] = true
		}
		r.starts[n.PrototypeStartNodeID] = n.PrototypeStartNodeID != ""
		for _, a := range r.clicks(n) {
			r.arrivals[a.DestinationID] = a.Navigation
		}
	})
	r.find(file.Document, "", "", false)
	if holder := r.screenOf(r.focus); holder != nil && !isContainer(r.focus) {
		holder.Wanted = true
		r.focus = r.frames[slices.Index(r.Screens, holder)]
	}
	r.focus.each(r.count)
	for i, frame := range r.frames {
		r.readScreen(frame, r.Screens[i])
	}
	return r.Design, nil
}

func isContainer(n *node) bool {
	return n.Type == "DOCUMENT" || n.Type == "CANVAS" || n.Type == "SECTION"
}

func (r *reader) screenOf(n *node) *Screen {
	for r.screens[n] == nil && r.parent[n] != nil && !isContainer(r.parent[n]) {
		n = r.parent[n]
	}
	return r.screens[n]
}

// actions gives an old file's one link the shape of a new file's.
func (r *reader) actions(n *node, visit func(isClick bool, a action)) {
	if n.Interactions == nil && n.TransitionNodeID != "" {
		a := action{Type: "NODE", DestinationID: n.TransitionNodeID, Navigation: "NAVIGATE"}
		_, isComponent := r.file.Components[a.DestinationID]
		if to := r.nodes[a.DestinationID]; isComponent || to != nil && to.Type == "COMPONENT" {
			a.Navigation = "CHANGE_TO"
		}
		visit(true, a)
	}
	var unfold func(bool, []action)
	unfold = func(isClick bool, all []action) {
		for _, a := range all {
			if a.Type == "NODE" && a.Navigation != "SCROLL_TO" {
				visit(isClick, a)
			}
			for _, branch := range a.ConditionalBlocks {
				unfold(isClick, branch.Actions)
			}
		}
	}
	for _, each := range n.Interactions {
		unfold(slices.Contains([]string{"CLICK", "PRESS", "MOUSE_UP", "MOUSE_DOWN"}, strings.TrimPrefix(each.Trigger.Type, "ON_")), each.Actions)
	}
}

func (r *reader) clicks(n *node) (all []action) {
	r.actions(n, func(isClick bool, a action) {
		if isClick && a.DestinationID != "" && a.Navigation != "CHANGE_TO" {
			all = append(all, a)
		}
	})
	return all
}

func (r *reader) count(n *node) {
	if n.Type == "INSTANCE" {
		r.Instances++
	}
	r.actions(n, func(isClick bool, a action) {
		switch to := r.nodes[a.DestinationID]; {
		case a.DestinationID == "":
			r.Dangling++
		case a.Navigation == "CHANGE_TO":
			r.Swaps++
		case !isClick:
			r.Others++
		case to != nil && to.Type == "SECTION":
			r.ToSections++
			fallthrough
		default:
			r.Navigations++
		}
	})
}

var (
	libraryName = regexp.MustCompile(`(?i)^[^\pL]*((ui|local|base|main|my) )?(components?|symbols|style ?guides?|design system|ui kit|icons|typography|colou?rs?( palette)?|mood ?board)[^\pL]*$`)
	// storeName would be a screen's on a frame.
	storeName = regexp.MustCompile(`(?i)^[^\pL]*(styles|assets|archived?|graveyard|trash|inspirations?)[^\pL]*$`)
	coverName = regexp.MustCompile(`(?i)^[^\pL]*((file|project|plugin) )?(cover|thum(b|bnail)?)( (page|image|art))?[^\pL]*$`)
)

const library = "among components, styles or old work"

// The sizes of a screen, in pixels.
const narrowest, widest, lowest = 300, 2600, 480

func hasScreenSize(n *node) bool {
	return n.Box.Width >= narrowest && n.Box.Width <= widest && n.Box.Height >= lowest
}

// isBoard is true for a frame or a group that only lays screens out.
func (r *reader) isBoard(n *node) bool {
	inner, led := 0, false
	for _, child := range n.Children {
		if child.shown() && child.Type == "FRAME" && hasScreenSize(child) {
			inner, led = inner+1, led || r.arrivals[child.ID] != "" || r.starts[child.ID]
		}
	}
	return inner > 0 && (led || n.Box.Width > widest || n.Type == "GROUP")
}

// find takes a frame for a screen, whatever it looks like, if a prototype goes there or it was asked for.
// excuse says why nothing else in n is one.
func (r *reader) find(n *node, page, excuse string, wanted bool) {
	name := digest.Clip(scenario.Line(n.Name), 60)
	wanted = wanted || n == r.focus
	led := (r.arrivals[n.ID] != "" || r.starts[n.ID]) && n.shown()
	switch {
	case n == r.focus:
		excuse = ""
	case excuse != "":
	case libraryName.MatchString(name) || isContainer(n) && storeName.MatchString(name):
		excuse = library
	case coverName.MatchString(name):
		excuse = "a cover"
	case !n.shown():
		excuse = "hidden"
	}
	if isContainer(n) || !led && r.isBoard(n) {
		if n.Type == "CANVAS" {
			page = name
		}
		before := len(r.Screens)
		for _, child := range n.Children {
			r.find(child, page, excuse, wanted)
		}
		if n.Type == "SECTION" && len(r.Screens) > before {
			r.screens[n] = r.Screens[before]
		}
		return
	}
	isFrame := n.Type == "FRAME" || (n.Type == "GROUP" || n.Type == "INSTANCE") && hasScreenSize(n)
	if slices.ContainsFunc(n.Children, func(child *node) bool { return child.Type == "COMPONENT_SET" }) {
		excuse = cmp.Or(excuse, library)
	} else if !hasScreenSize(n) {
		excuse = cmp.Or(excuse, "not the size of a screen")
	}
	switch {
	case led || n == r.focus || isFrame && excuse == "":
		s := &Screen{ID: digest.Clip(scenario.Line(n.ID), 60), Name: cmp.Or(name, "Untitled"), Page: page, Width: n.Box.Width, Wanted: wanted, Starts: r.starts[n.ID]}
		s.Overlay = r.arrivals[n.ID] == "OVERLAY" || r.arrivals[n.ID] == "SWAP" || !hasScreenSize(n)
		r.Screens, r.frames, r.screens[n] = append(r.Screens, s), append(r.frames, n), s
	case isFrame && wanted:
		r.Passed[excuse] = append(r.Passed[excuse], name)
	}
}
