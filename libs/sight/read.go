package sight

import (
	"cmp"
	"context"
	"crypto/sha256"
	"image"
	"iter"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
)

// mostSurfaces bounds the work on a page of pictures; canvases and image maps come first, then the largest.
const mostSurfaces = 8

// NoTesseract is the warning for a canvas that could not be read.
const NoTesseract = "Text that is only drawn, as on a canvas, cannot be read without Tesseract: see qamesh doctor."

// A Reader reads surfaces, each picture once. It is not safe for concurrent use.
type Reader struct {
	// Tesseract is the program's path. With none, only shapes are found.
	Tesseract string
	known     map[[32]byte][]mark
	words     map[[32]byte][]Word
}

// A mark is a text or a shape, placed from its surface's top left.
type mark struct {
	phrase
	// colour is set for a shape.
	colour []uint32
}

// Foremost returns up to most of the surfaces, those likeliest to hold controls first.
func Foremost(surfaces []match.Region, most int) []match.Region {
	weight := func(r match.Region) float32 {
		if r.GetTag() == "canvas" || r.GetAttributes()["usemap"] != "" {
			return 1e8 + r.GetBox().GetWidth()*r.GetBox().GetHeight()
		}
		return r.GetBox().GetWidth() * r.GetBox().GetHeight()
	}
	surfaces = slices.SortedStableFunc(slices.Values(surfaces), func(a, b match.Region) int { return cmp.Compare(weight(b), weight(a)) })
	return surfaces[:min(most, len(surfaces))]
}

// crops yields the foremost surfaces that are in the shot, each with its picture.
func crops(shot *Shot, surfaces []match.Region) iter.Seq2[*corev1.Node, *image.RGBA] {
	return func(yield func(*corev1.Node, *image.RGBA) bool) {
		for _, surface := range Foremost(surfaces, mostSurfaces) {
			if area := shot.Area(surface.GetBox()); area.Overlaps(shot.Bounds()) {
				if area.Max = area.Intersect(shot.Bounds()).Max; !yield(surface.Node, shot.Crop(area)) {
					return
				}
			}
		}
	}
}

// Read returns the shot's page, with a node inside each of those surfaces for each thing that is drawn on it.
func (r *Reader) Read(ctx context.Context, shot *Shot, surfaces []match.Region) (*match.Page, error) {
	drawn := map[*corev1.Node][]mark{}
	for surface, picture := range crops(shot, surfaces) {
		marks, err := r.marksOn(ctx, picture)
		if err != nil {
			return nil, err
		}
		drawn[surface] = marks
	}
	var merged []*corev1.Node
	for _, node := range shot.Page.GetNodes() {
		merged = append(merged, node)
		for _, m := range drawn[node] {
			merged = append(merged, m.nodes(node)...)
		}
	}
	return shot.Page.With(merged), nil
}

func (m mark) nodes(surface *corev1.Node) []*corev1.Node {
	at, corner := middle(m.bounds), surface.GetBox()
	node := &corev1.Node{
		Depth: surface.GetDepth() + 1, Tag: "drawing", Role: "button", Name: m.text, Id: surface.GetId(), Document: surface.GetDocument(),
		Visibility: corev1.Visibility_VISIBILITY_VISIBLE, Block: true, Colours: m.colour, DrawnAt: &corev1.Point{X: float32(at.X), Y: float32(at.Y)},
		Box: &corev1.Box{X: corner.GetX() + float32(m.bounds.Min.X), Y: corner.GetY() + float32(m.bounds.Min.Y), Width: float32(m.bounds.Dx()), Height: float32(m.bounds.Dy())},
	}
	if m.colour == nil {
		node.Role = "link" // Bare text gives way to a button of the same name.
	}
	if m.text == "" {
		return []*corev1.Node{node}
	}
	return []*corev1.Node{node, {Depth: node.GetDepth() + 1, Text: m.text}}
}

func (r *Reader) marksOn(ctx context.Context, picture *image.RGBA) (marks []mark, err error) {
	key := sha256.Sum256(picture.Pix)
	if marks, known := r.known[key]; known {
		return marks, nil
	}
	buttons, ink := separate(picture)
	var phrases []phrase
	if r.Tesseract != "" {
		// A photograph has no flat ground to tell ink by.
		if phrases, err = r.recognise(ctx, ink, ink.Pix); err == nil && len(phrases) == 0 {
			phrases, err = r.recognise(ctx, picture, picture.Pix)
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(buttons, func(a, b shape) int { return a.bounds.Dx()*a.bounds.Dy() - b.bounds.Dx()*b.bounds.Dy() })
	for i, button := range buttons {
		// What holds another shape is a panel.
		if slices.ContainsFunc(buttons[:i], func(inner shape) bool { return inner.bounds.In(button.bounds) }) {
			continue
		}
		var says []string
		phrases = slices.DeleteFunc(phrases, func(p phrase) bool {
			if middle(p.bounds).In(button.bounds) {
				says = append(says, p.text)
			}
			return middle(p.bounds).In(button.bounds)
		})
		c := button.colour
		marks = append(marks, mark{phrase{strings.Join(says, " "), button.bounds}, []uint32{uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B)}})
	}
	for _, p := range phrases {
		marks = append(marks, mark{phrase: p})
	}
	slices.SortStableFunc(marks, func(a, b mark) int {
		const line = 16
		return cmp.Or(middle(a.bounds).Y/line-middle(b.bounds).Y/line, a.bounds.Min.X-b.bounds.Min.X)
	})
	if r.known == nil {
		r.known = map[[32]byte][]mark{}
	}
	r.known[key] = marks
	return marks, nil
}
