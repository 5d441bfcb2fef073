package match

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Ranked is an element that a target could mean, and why it does or does not.
type Ranked struct {
	Region
	// Score is how well its name and kind fit, up to 1.
	Score float64
	// Picked is set if Find returns it.
	Picked  bool
	Reasons []string
}

// Rank returns up to most elements: those that Find picks, then those that it passed over, then those with the nearest names.
func (p *Page) Rank(target *corev1.Target, purpose Purpose, most int) (ranked []Ranked) {
	s := search{Page: p, target: target, purpose: purpose, scopes: []Region{p.Whole()}}
	result := p.Find(target, purpose)
	var all []candidate
	for _, r := range result.Matches {
		all = append(all, candidate{r, result.Score})
	}
	if target.GetSelector() == nil {
		others := s.distinct(s.candidates())
		slices.SortStableFunc(others, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
		all = append(all, others...)
		if hidden, ok := p.hidden(target, purpose); ok {
			all = append(all, candidate{Region: hidden})
		}
		for _, r := range p.nearestNames(target, purpose) {
			all = append(all, candidate{Region: r})
		}
	}
	for i, c := range all {
		if len(ranked) < most && c.Node != nil && !slices.ContainsFunc(ranked, func(r Ranked) bool { return r.from == c.from }) {
			picked := i < len(result.Matches)
			ranked = append(ranked, Ranked{c.Region, min(c.score, exact), picked, append(s.merits(c), s.demerits(c, result, picked)...)})
		}
	}
	return ranked
}

type nameFit struct {
	least float64
	words string
}

var nameFits = []nameFit{
	{exact, "is exactly"}, {equivalent, "is, but for punctuation or a plural, or by its placeholder or title,"}, {decorated * 0.95, "is, but for a count or a filler word,"}, {0.01, "has some of"},
}

// merits words the two parts of a score.
func (s search) merits(c candidate) (reasons []string) {
	t, n := s.target, s.name()
	if t.GetSelector() != nil {
		return []string{"the selector matches it"}
	}
	switch named := s.named(c.from, n); {
	case t.GetName() == "":
	case named > 0 && named == s.hinted(c.from, n):
		reasons = append(reasons, fmt.Sprintf("name %.2f: its id, class, type or icon suggests %s", named, quote(t.GetName())))
	case named > 0:
		at := slices.IndexFunc(nameFits, func(fit nameFit) bool { return named >= fit.least })
		reasons = append(reasons, fmt.Sprintf("name %.2f: it %s %s", named, nameFits[max(0, at)].words, quote(t.GetName())))
	case c.score > 0:
		reasons = append(reasons, "name: the text beside or in it, or a word of like meaning, fits "+quote(t.GetName()))
	default:
		reasons = append(reasons, "name 0: it is not "+quote(t.GetName()))
	}
	wanted := cmp.Or(t.GetKindWord(), "thing that the step can use")
	switch fit := s.fit(c.from, t.GetKind(), s.purpose); {
	case fit >= right:
		reasons = append(reasons, fmt.Sprintf("kind %.2f: it is a %s", fit, wanted))
	case fit > 0:
		reasons = append(reasons, fmt.Sprintf("kind %.2f: it may pass for a %s", fit, wanted))
	}
	if at := s.record(c.from); at >= 0 && at != c.from && s.Text(s.region(at)) != s.Text(c.Region) {
		reasons = append(reasons, "in "+s.Locator(s.region(at)))
	}
	return reasons
}

// demerits says what kept an element from being the one.
func (s search) demerits(c candidate, result Result, picked bool) []string {
	t := s.target
	inPlace := func() bool {
		return slices.ContainsFunc(s.Find(t.GetWithin(), AsPlace).Matches, func(r Region) bool { return r.holds(c.from) })
	}
	switch {
	case picked && len(result.Matches) > 1:
		return []string{fmt.Sprintf("it ties with %d more", len(result.Matches)-1)}
	case picked:
		return nil
	case !s.shown(c.from):
		return []string{"it is hidden"}
	case c.score == 0:
		return nil
	case t.GetWithin() != nil && !inPlace():
		return []string{"it is not in " + t.GetWithin().GetWords()}
	case !s.qualifies(c.Region):
		return []string{"it lacks the colour, state, position or text that the step gives"}
	case len(result.Matches) > 0 && s.inModal(result.Matches[0].from) && !s.inModal(c.from):
		return []string{"it is behind the dialog"}
	case t.GetAnchor() != nil:
		return []string{"it is not the one by " + t.GetAnchor().GetWords()}
	case t.GetOrdinal() != 0:
		return []string{"it is not the one in that order"}
	case len(result.Matches) > 0 && c.score > result.Score-margin:
		return []string{"it lost the tie to one in an open menu, in the form at hand, or more worth clicking"}
	}
	return nil
}
