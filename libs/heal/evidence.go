package heal

import (
	"math"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Clue is one thing that speaks for or against two elements being the same.
type Clue struct {
	Name string
	// Against is true if more of it can only make that less likely.
	Against bool
	// ofPlace is true if it is about where an element is, not what it is.
	ofPlace bool
	// measure is from 0 to 1.
	measure func(old, now *element) float64
}

// Clues lists what a Model weighs, in the order of its weights.
var Clues = []Clue{
	{Name: "prior", Against: true, measure: func(_, _ *element) float64 { return 1 }},
	{Name: "same name", measure: func(a, b *element) float64 {
		return one(a.name.same(b.name) || changeOf(a.name.terms, b.name.terms).synonymous())
	}},
	{Name: "shared meaning", measure: sharedMeaning},
	{Name: "other name", Against: true, measure: func(a, b *element) float64 {
		return one(!a.name.empty() && !b.name.empty() && sharedMeaning(a, b) == 0)
	}},
	{Name: "same key", measure: func(a, b *element) float64 { return one(a.sharesKey(b)) }},
	{Name: "key words", measure: func(a, b *element) float64 { return overlap(a.keyWords, b.keyWords) }},
	{Name: "other key", Against: true, measure: func(a, b *element) float64 { return one(a.rekeyed(b)) }},
	{Name: "same address", measure: func(a, b *element) float64 { return one(a.address.same(b.address)) }},
	{Name: "other address", Against: true, measure: func(a, b *element) float64 {
		return one(a.address.differs(b.address)) * (1 - overlap(a.address, b.address))
	}},
	{Name: "same tag", measure: func(a, b *element) float64 { return one(a.GetTag() == b.GetTag()) }},
	{Name: "both submit", measure: func(a, b *element) float64 { return one(a.GetSubmits() && b.GetSubmits()) }},
	{Name: "same context", measure: func(a, b *element) float64 {
		return max(overlap(a.record, b.record), overlap(a.section.terms, b.section.terms))
	}},
	{Name: "classes", measure: func(a, b *element) float64 { return overlap(a.classes, b.classes) }},
	{Name: "neighbours", ofPlace: true, measure: func(a, b *element) float64 { return overlap(a.neighbours, b.neighbours) }},
	{Name: "path", ofPlace: true, measure: func(a, b *element) float64 { return sharedEnds(a.pathway, b.pathway) }},
	{Name: "nearness", ofPlace: true, measure: func(a, b *element) float64 { return nearness(a.GetBox(), b.GetBox()) }},
	{Name: "size", ofPlace: true, measure: func(a, b *element) float64 { return sameSize(a.GetBox(), b.GetBox()) }},
}

// Evidence measures each of Clues for each candidate. Weights are fitted to it.
func Evidence(lost *corev1.Signals, candidates []*corev1.Signals) [][]float64 {
	old, rows := read(lost), make([][]float64, len(candidates))
	for i, candidate := range candidates {
		now := read(candidate)
		for _, clue := range Clues {
			rows[i] = append(rows[i], clue.measure(old, now))
		}
	}
	return rows
}

// Likeness is a cheap similarity from 0 to 1, for choosing which look-alikes to
// remember: elements of the same sort, with like names, close by.
func Likeness(a, b *corev1.Signals) float64 {
	return (one(a.GetRole() == b.GetRole() && a.GetTag() == b.GetTag()) +
		2*overlap(words(a.GetName()), words(b.GetName())) +
		overlap(words(a.GetAttributes()["class"]), words(b.GetAttributes()["class"])) +
		sharedEnds(words(a.GetPath()), words(b.GetPath())) +
		nearness(a.GetBox(), b.GetBox())) / 6
}

func sharedMeaning(a, b *element) float64 {
	if a.name.same(b.name) {
		return 1
	}
	return max(overlap(a.name.terms, b.name.terms), overlap(where(a.name.stems, meaningful), where(b.name.stems, meaningful)))
}

func meaningful(stem string) bool { return !fillers[stem] }

func overlap(a, b []string) float64 { return changeOf(a, b).overlap() }

// sharedEnds is the share of two paths that is the same from the start or from
// the end, so that a new wrapper or a new sibling costs little.
func sharedEnds(a, b []string) float64 {
	shorter, head, tail := min(len(a), len(b)), 0, 0
	for head < shorter && a[head] == b[head] {
		head++
	}
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return ratio(float64(2*(head+tail)), float64(len(a)+len(b)))
}

// nearness is a half at 150 pixels, and falls slowly after that.
func nearness(a, b *corev1.Box) float64 {
	return one(a != nil && b != nil) / (1 + math.Hypot(float64(a.GetX()-b.GetX()), float64(a.GetY()-b.GetY()))/150)
}

func sameSize(a, b *corev1.Box) float64 {
	share := func(x, y float32) float64 { return ratio(float64(min(x, y)), float64(max(x, y))) }
	return share(a.GetWidth(), b.GetWidth()) * share(a.GetHeight(), b.GetHeight())
}
