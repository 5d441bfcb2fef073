// Package design finds the screens, controls and links in a Figma file. Figma has no node for a field or
// a button, so those are told by their shape, their words and their layers' names.
package design

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// A File is an answer of /v1/files/:key, or of its /nodes.
type File struct {
	Document                  *node
	Components, ComponentSets map[string]component
	Nodes                     map[string]*File
	Err, Message              string
}

type component struct{ Name, ComponentSetID string }

type node struct {
	ID, Name, Type, Characters, ComponentID string

	Visible  *bool
	Opacity  *float64
	Children []*node
	Box      rect `json:"absoluteBoundingBox"`
	// Drawn is the part of Box that has ink.
	Drawn                   rect `json:"absoluteRenderBounds"`
	ClipsContent            bool
	OverflowDirection       string
	Fills, Strokes, Effects []paint
	Style                   struct {
		FontSize            float64
		TextAlignHorizontal string
	}

	Interactions []struct {
		Trigger struct{ Type string }
		Actions []action
	}
	TransitionNodeID, PrototypeStartNodeID string
	FlowStartingPoints                     []struct{ NodeID string }
}

type action struct {
	Type, DestinationID, Navigation string
	ConditionalBlocks               []struct{ Actions []action }
}

type paint struct {
	Type    string
	Visible *bool
	Opacity *float64
	Color   color
}

type color struct{ R, G, B, A float64 }

func (c color) isRed() bool { return c.R > 0.55 && c.G < c.R*0.5 && c.B < c.R*0.55 }

func shows(visible *bool, opacity *float64) bool {
	return (visible == nil || *visible) && (opacity == nil || *opacity > 0)
}

// top returns the paint that is seen, if any is.
func top(paints []paint) (paint, bool) {
	for _, p := range slices.Backward(paints) {
		if shows(p.Visible, p.Opacity) {
			return p, true
		}
	}
	return paint{}, false
}

func (n *node) shown() bool { return shows(n.Visible, n.Opacity) }

// each visits n and all that is in it, hidden or not.
func (n *node) each(visit func(*node)) {
	visit(n)
	for _, child := range n.Children {
		child.each(visit)
	}
}

type rect struct{ X, Y, Width, Height float64 }

func (r rect) right() float64  { return r.X + r.Width }
func (r rect) bottom() float64 { return r.Y + r.Height }
func (r rect) area() float64   { return r.Width * r.Height }

// holds is true if the middle of inner is in r.
func (r rect) holds(inner rect) bool {
	x, y := inner.X+inner.Width/2, inner.Y+inner.Height/2
	return x >= r.X && x <= r.right() && y >= r.Y && y <= r.bottom()
}

func (r rect) covers(inner rect) bool {
	return inner.X >= r.X && inner.Y >= r.Y && inner.right() <= r.right() && inner.bottom() <= r.bottom()
}

func near(a, b, by float64) bool { return math.Abs(a-b) <= by }

// inReadingOrder takes what is within a few pixels for one row.
func inReadingOrder(a, b rect) int {
	const row = 12
	return cmp.Or(cmp.Compare(math.Floor(a.Y/row), math.Floor(b.Y/row)), cmp.Compare(a.X, b.X))
}

// Parse gives an answer of /nodes the shape of a whole file.
func Parse(text []byte) (*File, error) {
	const none = "it holds no Figma design\n  Try: a saved answer of GET /v1/files/KEY"
	f := &File{}
	if err := json.Unmarshal(text, f); errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, errors.New(none)
	} else if err != nil {
		return nil, fmt.Errorf("it is not whole JSON: %w", err)
	}
	if f.Document == nil && len(f.Nodes) > 0 {
		f.Document, f.Components, f.ComponentSets = &node{Type: "DOCUMENT"}, map[string]component{}, map[string]component{}
		for _, id := range slices.Sorted(maps.Keys(f.Nodes)) {
			part := f.Nodes[id]
			if part == nil || part.Document == nil {
				return nil, fmt.Errorf("the design has no node %.40s", id)
			}
			f.Document.Children = append(f.Document.Children, part.Document)
			maps.Copy(f.Components, part.Components)
			maps.Copy(f.ComponentSets, part.ComponentSets)
		}
	}
	if said := cmp.Or(f.Err, f.Message); f.Document == nil && said != "" {
		return nil, fmt.Errorf("it holds an error and no design: %.200s", said)
	} else if f.Document == nil || f.Document.Type == "" {
		return nil, errors.New(none)
	}
	return f, nil
}
