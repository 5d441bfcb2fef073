// Package heal decides which element of a changed page, if any, is one that a
// test has lost. A fitted model ranks the candidates and says how likely the best
// is; rules then forbid or doubt it, and no confidence overrides them. It does no I/O.
package heal

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Decision is what to do about a lost element.
type Decision struct {
	// Ranking has the index of every candidate, forbidden or not, most alike first.
	Ranking []int
	// Best is the candidate to heal to or to suggest. It is -1 if none is
	// plausible, if the plausible ones are forbidden, or if they tie.
	Best int
	// Confidence is the estimated chance that Best is the lost element, supposing
	// that a lost element is gone half of the time. A rule may doubt even a high one.
	Confidence float64
	// Sure is true if Best passes the threshold, the margin and every rule.
	Sure bool
	// Doubt is a clause that tells a tester why not; "" if Sure. If there is a Best, that is its "it".
	Doubt string
	// Disputed is true if there is a sign that Best does something else.
	Disputed bool
}

// These are log odds, chosen by judgement and checked on testdata/cases.
const (
	// plausible is the least fit that is worth a suggestion: a chance of one in thirty.
	plausible = -3.5
	// inPlace is that for an element with no sign of the same purpose: it must stand where the old one did.
	inPlace = -1.8
	// margin is the least lead over the runner-up.
	margin = 1
	// tie is a lead that is no more than noise.
	tie = 0.25
)

const mostRivals = 10

// Decide says which candidate, if any, is the lost element.
func Decide(lost *corev1.Sighting, candidates []*corev1.Signals) Decision {
	return Shipped.Decide(lost, candidates)
}

// Decide is the package's Decide with other weights or another threshold.
func (m Model) Decide(lost *corev1.Sighting, candidates []*corev1.Signals) Decision {
	page, fits := readAll(candidates), make([]fit, len(candidates))
	old := recall(lost).on(page)
	d := Decision{Best: -1, Ranking: make([]int, len(candidates))}
	for i, now := range page {
		fits[i], d.Ranking[i] = m.fit(old, now), i
	}
	slices.SortStableFunc(d.Ranking, func(i, j int) int { return cmp.Compare(fits[j].all, fits[i].all) })

	// One candidate for each widget that is allowed. A rival need not be plausible itself.
	var running []int
	for _, i := range d.Ranking {
		if fits[i].all < plausible-2*margin*one(len(running) > 0) || len(running) == mostRivals {
			break
		}
		if why := cmp.Or(old.forbids(page[i]), m.claimed(old, page[i], page)); why != "" {
			// Why a mere neighbour is ruled out would tell a tester nothing.
			if fits[i].all >= inPlace || old.samePurpose(page[i]) {
				d.Doubt = cmp.Or(d.Doubt, why)
			}
		} else if !slices.ContainsFunc(running, func(j int) bool { return oneWidget(page[i], page[j]) }) {
			running = append(running, i)
		}
	}
	if len(running) == 0 {
		d.Doubt = cmp.Or(d.Doubt, "nothing on the page is like it")
		return d
	}

	best, runnerUp := running[0], math.Inf(-1)
	if len(running) > 1 {
		runnerUp = fits[running[1]].all
	}
	d.Best, d.Confidence = best, confidence(fits[best].all, runnerUp)
	rivals := func(lead float64) int {
		return len(slices.DeleteFunc(slices.Clone(running), func(i int) bool {
			return i != best && old.outdoes(page[best], page[i], fits[best], fits[i], lead)
		}))
	}
	if n := rivals(tie); n > 1 {
		d.Best, d.Doubt = -1, fmt.Sprintf("it is ambiguous: %d elements fit equally well", n)
	} else if fits[best].all < inPlace && !old.samePurpose(page[best]) {
		d.Best, d.Doubt = -1, cmp.Or(d.Doubt, "nothing on the page is like it")
	} else if n := rivals(margin); n > 1 {
		d.Doubt = fmt.Sprintf("it is ambiguous: %d elements fit almost equally well", n)
	} else if d.Doubt = old.doubt(page[best], page); d.Doubt == "" && d.Confidence < m.Threshold {
		d.Doubt = "it is not enough like the old one"
	}
	d.Sure = d.Doubt == ""
	d.Disputed = !d.Sure && old.disputed(page[best])
	return d
}
