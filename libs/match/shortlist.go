package match

import (
	"cmp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// The elements that a model may pick from, and what tells them apart.

// Stems returns those of a text's words that say something.
func Stems(text string) []string { return stems(newName(text, false).telling()) }

// Shortlist returns up to most of the elements that a target could mean, in page order. Those that
// share most with the words are kept, and whole is false if any were left out. A nil target means any control.
func (p *Page) Shortlist(target *corev1.Target, purpose Purpose, words string, most int) (_ []Region, whole bool) {
	var found []candidate
	if target.GetWithin() != nil || target.GetAnchor() != nil {
		for _, r := range p.Contenders(target, purpose) {
			found = append(found, candidate{Region: r})
		}
	}
	if found == nil {
		s := search{Page: p, target: &corev1.Target{}, purpose: purpose, scopes: []Region{p.Whole()}}
		s.each(func(i int, fit float64) {
			picture := target != nil && hasRole(p.nodes[i], "img") && p.ancestor(i, isControl) < 0
			// To click a canvas in its middle would be a guess.
			if p.serves(i, fit, purpose) && !hasTag(p.nodes[i], "canvas") || picture {
				found = append(found, candidate{Region: p.region(i)})
			}
		})
		found = s.inFront(found)
	}
	if whole = len(found) <= most; !whole {
		p.byRelevance(found, target.GetKind(), Stems(words))
		found = found[:most]
		slices.SortFunc(found, func(a, b candidate) int { return a.from - b.from })
	}
	regions := make([]Region, len(found))
	for i, c := range found {
		regions[i] = c.Region
	}
	return regions, whole
}

// byRelevance puts first what has the words, in itself or in its row. A word counts for less the more have it.
func (p *Page) byRelevance(found []candidate, kind corev1.Kind, sought []string) {
	rows := map[int]bag{}
	for _, word := range sought {
		var havers []int
		for at, c := range found {
			row := p.record(c.from)
			if rows[row] == nil {
				if rows[row] = (bag{}); row >= 0 {
					rows[row].addWords(words(p.Text(p.region(row))))
				}
			}
			if p.own(c.from).bears(word) > 0 || rows[row][word] {
				havers = append(havers, at)
			}
		}
		for _, at := range havers {
			found[at].score += 0.3 + 2/float64(len(havers))
		}
	}
	for at, c := range found {
		// The controls of a long list would crowd out all the others.
		found[at].score += when(p.record(c.from) < 0, 0.4) + when(c.GetFresh(), 0.3) + when(!p.inFurniture(c.from), 0.1) + when(kind != 0 && kindFit(c.Node, kind) > 0, 0.2)
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
}

// RowTexts returns the first few texts of the row or card that an element is in, those without numbers first.
func (p *Page) RowTexts(r Region) []string {
	const most, longest = 4, 80
	row := p.record(r.from)
	if row < 0 || row == r.from {
		return nil
	}
	var lines []string
	for i := row; i < p.end[row] && len(lines) < most; i++ {
		if isControl(p.nodes[i]) && i != row && !hasRole(p.nodes[i], "link") || i == r.from {
			i = p.end[i] - 1
		} else if text := strings.TrimSpace(p.nodes[i].GetText()); len(text) > 1 && len(text) <= longest {
			lines = append(lines, text)
		}
	}
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(when(hasDigit(a), 1), when(hasDigit(b), 1)) })
	return lines
}

// LinkOf returns the address of the link that an element is, or is in; "" if there is none.
func (p *Page) LinkOf(r Region) string {
	if link := p.ancestor(r.from, func(n *corev1.Node) bool { return n.GetAttributes()["href"] != "" }); link >= 0 {
		return p.nodes[link].GetAttributes()["href"]
	}
	return ""
}

// Elements returns the shown elements that are like one that was seen, in tag and role.
func (p *Page) Elements(like *corev1.Signals) (found []Region) {
	for i, node := range p.nodes {
		if node.GetTag() == like.GetTag() && node.GetRole() == like.GetRole() && p.shown(i) {
			found = append(found, p.region(i))
		}
	}
	return found
}
