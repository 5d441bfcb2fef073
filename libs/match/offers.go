package match

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// What a page shows without it being so: a suggestion, a choice not taken, a thing that cannot be had.

var suggesting = regexp.MustCompile(`^(you (may|might) (also )?(like|need|be interested)|(customers|people|others) (who|also)|frequently bought|recently viewed|saved for later|` +
	`(recommended|suggested|related|similar) (for you|products|items|articles|posts)|recommendations$|suggestions$|recommended$)`)

// beforeSuggestions ends a place where its "You may also like" starts, if that is the last list in it.
func (p *Page) beforeSuggestions(r Region) Region {
	for _, i := range p.outermost(r, func(i int) bool { return isHeading(p.nodes[i]) && p.shown(i) }) {
		if p.text.starts[i] == p.text.starts[r.from] || !suggesting.MatchString(Fold(p.Text(p.region(i)))) {
			continue
		}
		if rest := p.under(i).to; rest >= r.to || !slices.ContainsFunc(p.nodes[rest:r.to], isCollection) {
			r.to = i
			break
		}
	}
	return r
}

// withoutSuggestions keeps "in the cart" to what is in the cart.
func (s search) withoutSuggestions(result Result) Result {
	if s.purpose == AsPlace && s.target.GetName() != "" && !pageNames[s.name().joined] {
		for at, r := range result.Matches {
			result.Matches[at] = s.beforeSuggestions(r)
		}
	}
	return result
}

// IsPassedOver is true if text is that of one of a region's radio buttons, and of none that is chosen.
func (p *Page) IsPassedOver(r Region, text string) bool {
	n := newName(text, true)
	radios := p.outermost(r, func(i int) bool { return hasRole(p.nodes[i], "radio") })
	saying := slices.DeleteFunc(slices.Clone(radios), func(i int) bool { return p.labelled(i, n, asOption) == 0 })
	return len(radios) > 1 && len(saying) > 0 && len(saying) < len(radios) && !slices.ContainsFunc(saying, func(i int) bool { return p.nodes[i].GetChecked() })
}

var nothingFor = regexp.MustCompile(`\b(?:no|nothing|0|any)\b.{0,30} (?:for|matching|match|matches|matched):? `)

// OnlyEchoes returns the line, if text stands nowhere but after the "No results for" of a search.
func (p *Page) OnlyEchoes(text string) (line string) {
	want := flow(text)
	for at := p.text.find(want, 0, len(p.text.letters)); at >= 0; at = p.text.find(want, at+1, len(p.text.letters)) {
		block := p.ancestor(p.At(at).from, (*corev1.Node).GetBlock)
		if block < 0 || p.textLength(p.region(block)) > longestLabel {
			return ""
		}
		line = p.Text(p.region(block))
		if lead := nothingFor.FindStringIndex(Fold(line)); lead == nil || !strings.HasPrefix(strings.TrimLeft(Fold(line)[lead[1]:], ` "'`), strings.TrimSpace(Fold(text))) {
			return ""
		}
	}
	return line
}

var withholding = regexp.MustCompile(`\b(out of stock|sold out|(currently )?unavailable|(not|no longer) (available|in stock))\b`)

// Withheld says why what target means is not to be had; "" if one of its matches is. It is not sure
// if the words that say so may be about some other part of the row.
func (p *Page) Withheld(target *corev1.Target) (why string, sure bool) {
	sure = true
	for _, r := range p.findAnchors(target, []Region{p.Whole()}).Matches {
		if disabled := p.State(r, corev1.State_STATE_DISABLED); disabled != nil && *disabled {
			why = "is greyed out"
			continue
		}
		record := p.record(r.from)
		if record < 0 {
			record = p.ancestor(r.from, func(n *corev1.Node) bool { return kindFit(n, corev1.Kind_KIND_CARD) > 0 })
		}
		if record < 0 || hasRole(r.Node, "button") {
			return "", true
		}
		lines := p.Lines(p.region(record))
		at := slices.IndexFunc(lines, func(line string) bool { return withholding.MatchString(Fold(line)) })
		if at < 0 {
			return "", true
		}
		words := withholding.FindString(Fold(lines[at]))
		why, sure = `is marked "`+words+`"`, sure && p.HasPart(p.region(record), words)
	}
	return why, sure
}
