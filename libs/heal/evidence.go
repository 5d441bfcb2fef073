package heal

import (
	"math"
	"slices"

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
	measure func(old memory, now *element) float64
}

// Clues lists what a Model weighs.
var Clues = []Clue{
	{Name: "prior", Against: true, measure: func(memory, *element) float64 { return 1 }},
	{Name: "same purpose", measure: func(a memory, b *element) float64 {
		return one(a.samePurpose(b) && !a.otherPurpose(b) && !rowChanged(a.element, b) && (!a.unexplained(b) || a.translated(b)))
	}},
	{Name: "same name", measure: func(a memory, b *element) float64 {
		return one(a.name.same(b.name) || changeOf(a.name.terms, b.name.terms).synonymous())
	}},
	{Name: "shared meaning", measure: func(a memory, b *element) float64 { return sharedMeaning(a.element, b) }},
	{Name: "renamed but tied", measure: func(a memory, b *element) float64 { return one(a.tiedTo(b) && !a.name.same(b.name)) }},
	{Name: "other address", Against: true, measure: func(a memory, b *element) float64 {
		return one(a.address.differs(b.address)) * (1 - overlap(a.address, b.address))
	}},
	{Name: "same tag", measure: func(a memory, b *element) float64 {
		return (one(a.GetTag() == b.GetTag()) + one(a.GetRole() == b.GetRole())) / 2
	}},
	{Name: "both submit", measure: func(a memory, b *element) float64 { return one(a.GetSubmits() && b.GetSubmits()) }},
	{Name: "unnamed, but styled alike", ofPlace: true, measure: func(a memory, b *element) float64 {
		return one(a.name.empty() || b.name.empty()) * max(overlap(a.classes, b.classes), overlap(a.keyWords, b.keyWords))
	}},
	{Name: "neighbours", ofPlace: true, measure: func(a memory, b *element) float64 { return overlap(a.neighbours, b.neighbours) }},
	{Name: "path", ofPlace: true, measure: func(a memory, b *element) float64 { return sharedEnds(a.pathway, b.pathway) }},
	{Name: "nearness", ofPlace: true, measure: func(a memory, b *element) float64 { return nearness(a.GetBox(), b.GetBox()) }},
	{Name: "size", ofPlace: true, measure: func(a memory, b *element) float64 { return sameSize(a.GetBox(), b.GetBox()) }},
	// Pages repeat their links. If the old container is still there, a namesake outside it is such a copy.
	{Name: "namesake elsewhere", Against: true, ofPlace: true, measure: func(a memory, b *element) float64 {
		return one(!a.sharesKey(b) && (a.name.letters == b.name.letters || a.address.same(b.address))) * max(0, a.placeLeft-sameContainer(a.element, b))
	}},
	{Name: "in or out of the footer", Against: true, ofPlace: true, measure: func(a memory, b *element) float64 {
		return one(slices.Contains(a.pathway, "footer") != slices.Contains(b.pathway, "footer"))
	}},
}

// Evidence measures each of Clues for each candidate; nil for one that is
// forbidden. Weights are fitted to it.
func Evidence(lost *corev1.Sighting, candidates []*corev1.Signals) [][]float64 {
	page := readAll(candidates)
	old, rows := recall(lost).on(page), make([][]float64, len(page))
	for i, now := range page {
		if old.forbids(now) == "" {
			for _, clue := range Clues {
				rows[i] = append(rows[i], clue.measure(old, now))
			}
		}
	}
	return rows
}

// sameContainer is the share of the way down to old that also leads to now, from the root or from an id.
func sameContainer(old, now *element) float64 {
	share := func(a, b []string) float64 {
		return min(1, ratio(float64(sharedStart(a, b)), float64(max(1, len(a)-2))))
	}
	return math.Pow(max(share(old.steps, now.steps), share(old.idSteps, now.idSteps)), 2)
}

func sharedStart(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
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

// overlap is the share of the words of both lists that are in both.
func overlap(a, b []string) float64 {
	shared := 0
	for _, word := range a {
		if slices.Contains(b, word) {
			shared++
		}
	}
	return ratio(float64(2*min(shared, len(b))), float64(len(a)+len(b)))
}

// sharedEnds is the share of two paths that is the same from the start or from
// the end, so that a new wrapper or a new sibling costs little.
func sharedEnds(a, b []string) float64 {
	shorter, head, tail := min(len(a), len(b)), sharedStart(a, b), 0
	for head+tail < shorter && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return ratio(float64(2*(head+tail)), float64(len(a)+len(b)))
}

// nearness is a half at 150 pixels to the side. Up and down count for little,
// since whatever grows above an element pushes it down.
func nearness(a, b *corev1.Box) float64 {
	return one(a != nil && b != nil) / (1 + math.Hypot(float64(a.GetX()-b.GetX()), float64(a.GetY()-b.GetY())/20)/150)
}

func sameSize(a, b *corev1.Box) float64 {
	share := func(x, y float32) float64 { return ratio(float64(min(x, y)), float64(max(x, y))) }
	return share(a.GetWidth(), b.GetWidth()) * share(a.GetHeight(), b.GetHeight())
}
