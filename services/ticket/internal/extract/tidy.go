package extract

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

type block = richtext.Block

var (
	handNumber = regexp.MustCompile(`(?i)^(step )?\d{1,3} ?[.):-] |^\(\d{1,3}\) |^step \d{1,3} `)
	handBullet = regexp.MustCompile(`(?i)^([-*+•◦▪–☐☑✅✔✓]\x{fe0f}? (\[[ x]?\] )?|•|\[[ x]?\] |'?ac ?[-#]?\d+(\.\d+)*'? ?[.):–—-]? )`)
	pipeRow    = regexp.MustCompile(`^\|.*\|$`)
	pipeRule   = regexp.MustCompile(`^[|: -]+-[|: -]+$`)
	pipeCell   = regexp.MustCompile(`((?:\\.|[^|\\])*)\|`)
)

// tidy gives what people type by hand the shape that markup would: lists, tables, and whole sentences.
// Of code it keeps only Gherkin.
func tidy(blocks []block) (out []block) {
	var wrapped []string
	join := func() {
		if len(wrapped) > 0 {
			out[len(out)-1].Text += " " + strings.Join(wrapped, " ")
		}
		wrapped = nil
	}
	var c cursor
	before, blocks := "", withoutRemarks(unpack(blocks))
	for i, b := range blocks {
		if b.Kind == richtext.Line || b.Kind == richtext.Item {
			if mark := handNumber.FindString(b.Text) + handBullet.FindString(b.Text); mark != "" {
				b.Kind, b.Level, b.Follows, b.Ordered, b.Text = richtext.Item, max(1, b.Level), false, b.Ordered || handNumber.MatchString(mark), b.Text[len(mark):]
			}
		}
		if b.Follows && len(out) > 0 && (isWrapped(before, b.Text) || c.wraps(before, blocks[i:])) {
			wrapped, before = append(wrapped, b.Text), b.Text
			continue
		}
		join()
		c.pass(b)
		switch before = b.Text; {
		case b.Kind != richtext.Line || !pipeRow.MatchString(b.Text):
			out = append(out, b)
		case pipeRule.MatchString(b.Text):
		case len(out) > 0 && out[len(out)-1].Kind == richtext.Table && b.Follows:
			out[len(out)-1].Rows = append(out[len(out)-1].Rows, cells(b.Text))
		default:
			out = append(out, block{Kind: richtext.Table, Rows: [][]richtext.Cell{cells(b.Text)}})
		}
	}
	join()
	return joinTables(out)
}

// isWrapped is true if a line goes on with the sentence of the long one before.
func isWrapped(before, line string) bool {
	const shortestWrapped = 50
	_, _, isStep := keyword(line)
	_, _, isLabel := label(block{Text: line})
	return len(before) >= shortestWrapped && !strings.ContainsAny(before[len(before)-1:], ".:!?|") && strings.IndexFunc(line, unicode.IsLower) == 0 && !isStep && !isLabel
}

var cellEscapes = strings.NewReplacer(`\|`, "|", `\\`, `\`)

func cells(row string) (all []richtext.Cell) {
	for _, m := range pipeCell.FindAllStringSubmatch(row[1:], -1) {
		all = append(all, richtext.Cell{{Text: cellEscapes.Replace(strings.TrimSpace(m[1]))}})
	}
	return all
}

// unpack turns into lines any Gherkin in code, and any table that is a form with its labels down the side.
func unpack(blocks []block) (out []block) {
	for _, b := range blocks {
		switch {
		case b.Kind == richtext.Code:
			var lines []block
			follows := false
			for line := range strings.Lines(b.Text) {
				if line = scenario.Line(line); line != "" && !strings.ContainsAny(line[:1], "#@") {
					lines = append(lines, block{Text: line, Level: b.Level, Follows: follows})
				}
				follows = line != ""
			}
			if isGherkin(lines) || strings.Contains(b.Text, "* ") && slices.ContainsFunc(lines, isScenarioTitle) {
				out = append(out, lines...)
			} else {
				out = append(out, block{Kind: richtext.Code})
			}
		case b.Kind == richtext.Table && isSideways(b.Rows):
			for _, row := range b.Rows {
				if _, _, isStep := keyword(row[0].Text()); isStep {
					out = append(out, block{Text: row[0].Text() + " " + row[1].Text(), Follows: true})
				} else {
					out = append(append(out, block{Kind: richtext.Heading, Level: 6, Text: row[0].Text()}), unpack(row[1])...)
				}
			}
		case b.Text != "" || b.Struck != "" || len(b.Rows) > 0:
			out = append(out, b)
		}
	}
	return out
}

func isScenarioTitle(b block) bool {
	r, _, _ := label(b)
	return r == named
}

func isSideways(rows [][]richtext.Cell) bool {
	labels := 0
	for _, row := range rows {
		if len(row) != 2 {
			return false
		}
		if _, rest, isStep := keyword(row[0].Text()); isStep && rest == "" || !slices.Contains([]role{unknown, aside}, roleOf(row[0].Text())) {
			labels++
		}
	}
	return labels >= 2
}
