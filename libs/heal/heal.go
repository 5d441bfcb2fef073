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
	// Confidence is the estimated chance that Best is the lost element, from
	// likeness alone: it can be high although a rule leaves a Doubt.
	Confidence float64
	// Sure is true if Best passes the threshold, the margin and every rule.
	Sure bool
	// Doubt is a clause that tells a tester why not; "" if Sure.
	Doubt string
}

// These are log odds, chosen by judgement and checked on testdata/cases.
const (
	// plausible is the least fit that is worth a suggestion: a chance of one in twenty.
	plausible = -3
	// margin is the least lead over the runner-up.
	margin = 1
	// tie is a lead that is no more than noise.
	tie = 0.25
)

// Decide says which candidate, if any, is the lost element.
func Decide(lost *corev1.Sighting, candidates []*corev1.Signals) Decision {
	return Shipped.Decide(lost, candidates)
}

// Decide is the package's Decide with other weights or another threshold.
func (m Model) Decide(lost *corev1.Sighting, candidates []*corev1.Signals) Decision {
	old := recall(lost)
	page, fits := make([]*element, len(candidates)), make([]fit, len(candidates))
	d := Decision{Best: -1, Ranking: make([]int, len(candidates))}
	for i, candidate := range candidates {
		page[i] = read(candidate)
		fits[i], d.Ranking[i] = m.fit(old.element, page[i]), i
	}
	slices.SortStableFunc(d.Ranking, func(i, j int) int { return cmp.Compare(fits[j].all, fits[i].all) })

	// One candidate for each widget that is plausible and allowed.
	var running []int
	for _, i := range d.Ranking {
		if fits[i].all < plausible || len(running) == 10 {
			break
		}
		if why := cmp.Or(old.forbids(page[i]), m.claimed(old, page[i], fits[i])); why != "" {
			d.Doubt = cmp.Or(d.Doubt, why)
		} else if !slices.ContainsFunc(running, func(j int) bool { return Nested(candidates[i], candidates[j]) }) {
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
	// Place tells apart elements that have kept their name, but never says which one was renamed.
	rivals := func(lead float64) int {
		return len(slices.DeleteFunc(slices.Clone(running), func(i int) bool {
			return fits[best].all-fits[i].all >= lead && (old.name.same(page[best].name) || fits[best].what-fits[i].what >= lead)
		}))
	}
	if n := rivals(tie); n > 1 {
		d.Best, d.Doubt = -1, fmt.Sprintf("it is ambiguous: %d elements fit equally well", n)
	} else if n := rivals(margin); n > 1 {
		d.Doubt = fmt.Sprintf("it is ambiguous: %d elements fit almost equally well", n)
	} else if d.Doubt = old.doubt(page[best], page); d.Doubt == "" && d.Confidence < m.Threshold {
		d.Doubt = fmt.Sprintf("%s is not enough like it", page[best])
	}
	d.Sure = d.Doubt == ""
	return d
}

// claimed says so if now is at least as like one of the look-alikes as it is like the lost element.
func (m Model) claimed(old memory, now *element, mine fit) string {
	for _, other := range old.lookAlikes {
		// Unnamed fields may have changed places, so place alone gives nobody a claim.
		if (memory{element: other}).samePurpose(now) && m.fit(other, now).all >= mine.all && clash(other, now) == "" {
			return fmt.Sprintf("%s already stood beside it", now)
		}
	}
	return ""
}
