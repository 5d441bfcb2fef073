package grammar

import (
	"cmp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// moreThings reads "there is one more row than before".
func moreThings(c captures) instructions {
	fewer := slices.ContainsFunc(c.said, func(s said) bool { return s.phrase == "fewer" || s.phrase == "less" })
	c.difference = differenceOf(c.number, fewer, earlier)
	if len(c.targets) == 2 {
		c.targets, c.place = c.targets[1:], c.target(0)
	}
	return numberOf(c)
}

// differenceOf is for a number that is by more, or less, than another; by any amount if by is 0.
func differenceOf(by float64, less bool, than string) *corev1.Comparison {
	switch {
	case by == 0 && less:
		return &corev1.Comparison{Operator: corev1.Operator_OPERATOR_LESS, Text: than}
	case by == 0:
		return &corev1.Comparison{Operator: corev1.Operator_OPERATOR_MORE, Text: than}
	case less:
		by = -by
	}
	return &corev1.Comparison{Operator: corev1.Operator_OPERATOR_SAME_NUMBER, Text: than, Offset: by}
}

var (
	rises     = setOf("increased|increases|increase|gone up|goes up|go up|went up|up|risen|rises|grown|grows|incremented")
	falls     = setOf("decreased|decreases|decrease|gone down|goes down|go down|went down|down|dropped|drops|fallen|decremented")
	higher    = setOf("more than|higher than|greater than|larger than")
	lower     = setOf("less than|lower than|fewer than|smaller than")
	unchanged = setOf("unchanged|the same|the same as before|the same as it was|the same as earlier|what it was|what it was before")
	changed   = setOf("changed|changes|change|different|different from before")
	differs   = setOf("different from|differs from|differ from")
	thenTimes = setOf("before|earlier|it was|it was before|previously")
)

// difference reads a whole predicate that compares with an earlier value: "has
// gone up by 1", "is one more than ${count}", "is unchanged".
func (p *parser) difference(s span, c *captures) bool {
	verb := 0
	for verb < len(s) && (auxiliaries[s[verb].word] || copulas[s[verb].word] || s[verb].word == "not") {
		verb++
	}
	if !verbGroup(s[:verb], s[:verb].has(copulas), c) {
		return false
	}
	s = s[verb:]
	than := func(s span) string {
		if thenTimes[s.phrase()] {
			return earlier
		} else if len(s) == 1 && valueSlots["amount"](s) {
			return amount(p.value(s))
		}
		return ""
	}
	if rest, ok := s.cutPrefix(differs); ok && than(rest) != "" || changed[s.phrase()] || unchanged[s.phrase()] {
		c.negated = c.negated == unchanged[s.phrase()]
		c.difference = &corev1.Comparison{Operator: corev1.Operator_OPERATOR_EQUALS, Text: cmp.Or(than(rest), earlier)}
		return true
	}
	rest, up := s.cutPrefix(rises)
	rest, down := rest.cutPrefix(falls)
	if up != down && (verb > 0 || s[0].word != "up" && s[0].word != "down") {
		by, ok := 0.0, len(rest) == 0
		if len(rest) == 2 && rest[0].word == "by" {
			by, ok = number(rest[1:])
			ok = ok && by > 0
		}
		c.difference = differenceOf(by, down, earlier)
		return ok
	}
	by, counted := number(s[:min(1, len(s))])
	if counted {
		s = s[1:]
	}
	rest, up = s.cutPrefix(higher)
	rest, down = rest.cutPrefix(lower)
	c.difference = differenceOf(by, down, than(rest))
	return up != down && than(rest) != "" && counted == (by > 0)
}
