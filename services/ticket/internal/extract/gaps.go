package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

const (
	// longestGap is how many lines with no keyword may lie between two steps.
	longestGap = 5
	// docString stands at the end of a step for the one that it had.
	docString = ` """`
)

// A cursor knows where in a scenario the lines so far have ended.
type cursor struct {
	// part is unsaid outside a scenario's steps.
	part corev1.StepPart
	// named is set under a title of Gherkin's own, such as "Scenario:".
	named bool
	// inSetting is set in a background, which no When goes on with.
	inSetting bool
	gap       int
}

func (c *cursor) pass(b block) {
	if said, rest, isStep := keyword(b.Text); isStep {
		if c.part, c.gap = cmp.Or(said, c.part), 0; c.part != unsaid {
			for _, s := range clauses(rest, c.part) {
				c.part = s.part
			}
		}
	} else if r, _, _ := label(b); r > aside || b.Kind == richtext.Heading {
		*c = cursor{named: b.Kind == richtext.Line && (r == named || r == background || r == examples), inSetting: r == background || r == preconditions}
	} else if c.gap++; c.gap > longestGap {
		c.part = unsaid
	}
}

// goesOn is true if the next step in rest belongs to the scenario in hand.
func (c cursor) goesOn(rest []block) bool {
	if c.part == unsaid {
		return false
	}
	listed := false
	for i, b := range rest[:min(len(rest), longestGap+1)] {
		if said, _, isStep := keyword(b.Text); isStep {
			if c.inSetting && c.part == given {
				return said == unsaid
			}
			follows := said == unsaid || said == then || !listed && (c.part == given || said == when && (c.named || c.part == when))
			return follows && (c.named || c.part == then || isGherkin(append([]block{{Text: "Given"}}, rest[i:min(len(rest), i+lookahead)]...)))
		} else if r, _, _ := label(b); r > aside || b.Kind == richtext.Heading || isTitled(b.Text) {
			return false
		}
		listed = listed || b.Kind == richtext.Item && !c.named
	}
	return false
}

var (
	// remarkLine is a comment, a note or some tags. "#12" is a number.
	remarkLine   = regexp.MustCompile(`(?i)^(#+(\D|$)|// |(notes?|nb|todo):.|(@\S+ ?)+$)`)
	opensString  = regexp.MustCompile("^([\"“”]{3}|```)")
	closesString = regexp.MustCompile("([\"“”]{3}|```)$")
)

// withoutRemarks drops the comments in scenarios, marks the steps that have a docstring, and drops other code.
func withoutRemarks(blocks []block) (out []block) {
	var c cursor
	for i := 0; i < len(blocks); i++ {
		b, inScenario := blocks[i], c.part != unsaid || c.named
		switch {
		case b.Kind == richtext.Code:
			if inScenario && c.gap == 0 && (c.named && c.part != unsaid || c.goesOn(blocks[i+1:]) || pointsOn.MatchString(out[len(out)-1].Text)) {
				addDocString(out)
			}
			continue
		case inScenario && opensString.MatchString(b.Text):
			if addDocString(out); !closesString.MatchString(opensString.ReplaceAllString(b.Text, "")) {
				end := slices.IndexFunc(blocks[i+1:], func(b block) bool { return closesString.MatchString(b.Text) || opensString.MatchString(b.Text) })
				i += end + 1
			}
		case inScenario && b.Kind == richtext.Line && remarkLine.MatchString(b.Text) && (c.named || c.gap == 0 || c.goesOn(blocks[i:])):
			if !b.Follows && i+1 < len(blocks) && !c.goesOn(blocks[i+1:]) {
				blocks[i+1].Follows = false
			}
			continue
		case inScenario && c.isComment(out[len(out)-1], blocks[i:]):
		default:
			c.pass(b)
			out = append(out, b)
			continue
		}
		if i+1 < len(blocks) && blocks[i+1].Kind == richtext.Line && (b.Hashed || c.goesOn(blocks[i+1:])) {
			blocks[i+1].Follows = true
		}
	}
	return out
}

// addDocString marks the last of the blocks.
func addDocString(blocks []block) {
	if last := &blocks[len(blocks)-1]; !strings.HasSuffix(last.Text, docString) {
		last.Text += docString
	}
}

// isComment is true if markup took the first of rest for a heading or a list, though a scenario goes on after it.
func (c cursor) isComment(before block, rest []block) bool {
	b := rest[0]
	if !b.Hashed {
		return false
	}
	next := slices.IndexFunc(rest[:min(len(rest), lookahead)], func(b block) bool { return !b.Hashed })
	if r, _, _ := label(b); next < 0 || r > aside && (b.Kind == richtext.Item || b.Level > 1 || !c.named) {
		return false
	}
	// In wiki markup it may be a step in a list, and is kept as one if there is any sign of that.
	if _, text, _ := keyword(before.Text); b.Kind == richtext.Item && (next > 1 || before.Kind == richtext.Item || opening.MatchString(b.Text) || !isName(b.Text) ||
		c.part != unsaid && (text == "" || pointsOn.MatchString(text))) {
		return false
	}
	said, _, isStep := keyword(rest[next].Text)
	if isRow := rest[next].Kind == richtext.Table || pipeRow.MatchString(rest[next].Text); b.Level > 1 {
		return (c.part == given || said != when) && said != given && isStep && c.goesOn(rest[next:])
	} else if isRow || isStep && c.part == unsaid || rest[next].Kind == richtext.Item && b.Kind == richtext.Heading && c.part == unsaid {
		return c.named
	}
	return c.goesOn(rest[next:])
}

// wraps is true if the first of rest goes on with the sentence of the step before.
func (c cursor) wraps(before string, rest []block) bool {
	line := rest[0].Text
	if c.part == unsaid || c.gap > 0 || line == "" || opening.MatchString(line) || pipeRow.MatchString(line) || isTitled(line) {
		return false
	}
	_, text, _ := keyword(before)
	if _, _, isLabel := label(rest[0]); isLabel || text == "" || strings.ContainsAny(text[len(text)-1:], ".:!?|") || namesScenario(rest[0], rest[1:]) && !c.goesOn(rest) {
		return false
	}
	isOpen := strings.Count(before, `"`)%2 == 1 && opening.MatchString(before)
	return isOpen || strings.IndexFunc(line, unicode.IsLower) == 0 || strings.IndexFunc(line, unicode.IsUpper) != 0 && !strings.HasSuffix(text, `"`)
}

// joinTables makes a table inside a scenario part of the line before it.
func joinTables(blocks []block) (out []block) {
	var c cursor
	for i, b := range blocks {
		if b.Kind == richtext.Table && i > 0 && blocks[i-1].Kind != richtext.Table {
			afterStep, beforeStep := opening.MatchString(blocks[i-1].Text), false
			if i+1 < len(blocks) {
				part, _, isStep := keyword(blocks[i+1].Text)
				beforeStep = isStep && part != given
			}
			if c.goesOn(blocks[i:]) || afterStep && (c.part == given && c.named || beforeStep && !isGherkin(blocks[i-1:i])) {
				out[len(out)-1].Text = withTable(blocks[i-1].Text, b.Rows)
				continue
			}
		}
		c.pass(b)
		out = append(out, b)
	}
	return out
}
