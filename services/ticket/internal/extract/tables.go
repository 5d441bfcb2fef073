package extract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

const mostColumns = 50

// The kinds of column, by their headers. Any other holds input.
var (
	nameColumn    = whole(`scenario|(test )?case|test( name)?|description`)
	asideColumn   = whole(`|no|nr|id|ref|ac|(test|case|step|ac) (id|no)|notes?|comments?|priority|why|reason|actual( results?)?|pass fail`)
	givenColumn   = whole(`given|pre ?conditions?`)
	whenColumn    = whole(`when|(test )?steps?|(user )?actions?`)
	thenColumn    = whole(`then|(expected )?(results?|outcomes?|behaviou?r)|expected|expectation`)
	messageColumn = whole(`expected .+|(.+ )?(error|message)( text| shown)?`)
	// rulesColumn is in a table that describes values, and does not give them.
	rulesColumn = whole(`field( name)?|rules?|validation( rules?)?|conditions?|input|state|situation`)
)

type table struct {
	// header is as plain gives it, and labels are as written.
	header, labels []string
	rows           [][]richtext.Cell
	width          int
}

// fault is the reason why a row cannot be read; empty if it can.
func (t table) fault(row []richtext.Cell) string {
	if len(row) > t.width {
		return `A row has more cells than its header. Write a "|" in a value as "\|".`
	}
	return ""
}

func (t table) column(kind *regexp.Regexp) int { return slices.IndexFunc(t.header, kind.MatchString) }

var blank = regexp.MustCompile(`(?i)^([(<\[](empty|blank|none)[)>\]]|[–—-]|)$`)

var wholeQuotation = whole(quotation)

// value returns a cell's text without any quotes around it.
func value(cell richtext.Cell) string {
	text := cell.Text()
	if runes := []rune(text); wholeQuotation.MatchString(text) {
		return string(runes[1 : len(runes)-1])
	} else if blank.MatchString(text) {
		return ""
	}
	return text
}

func (r *reader) table(rows [][]richtext.Cell, s section) {
	if r.tables++; r.tables > mostTables {
		r.omit("table", "", fmt.Sprintf("It is past the limit of %d tables to a ticket.", mostTables))
		return
	}
	t := table{width: len(rows[0])}
	for _, cell := range rows[0][:min(len(rows[0]), mostColumns)] {
		t.header, t.labels = append(t.header, plain(cell.Text())), append(t.labels, value(cell))
	}
	for _, row := range rows[1:] {
		// A row is struck out if a cell is left with nothing else.
		if all := slices.Concat(row...); all.Text() != "" && !slices.ContainsFunc(row, func(c richtext.Cell) bool { return len(c) > 0 && c[0].Struck != "" && c.Text() == "" }) {
			t.rows = append(t.rows, append(slices.Clip(row), make([]richtext.Cell, max(0, len(t.header)-len(row)))...))
		}
	}
	outline := r.held
	if outline == nil && len(r.report.steps) > 0 {
		outline = &draft{name: cmp.Or(r.report.name, r.Title), origin: "steps", steps: slices.Concat(r.report.steps, r.report.expected)}
	}
	if outline == nil && s.role == examples {
		outline = r.outline
	}
	hasResult := max(t.column(thenColumn), t.column(messageColumn)) >= 0
	criterion := slices.IndexFunc(t.header, func(h string) bool { return h != "ac" && roleOf(h) == criteria })
	switch {
	case outline != nil && t.isReferredTo(outline.steps):
		r.examples(t, outline, t.fill)
	case hasResult && max(t.column(whenColumn), t.column(givenColumn)) >= 0:
		r.cases(t)
	case criterion >= 0:
		for _, row := range t.rows {
			if why := t.fault(row); why != "" {
				r.omit("table", row[criterion].Text(), why)
			} else {
				r.statements(section{amongCriteria: true, blocks: tidy(row[criterion])})
			}
		}
	case hasResult && outline != nil && t.column(rulesColumn) < 0 && (s.role == examples || !slices.ContainsFunc(outline.steps, isOwnResult)):
		r.examples(t, outline, t.mapped)
	case r.held != nil && s.role != examples && (r.held.hasTable && !hasResult || pointsOn.MatchString(r.held.steps[len(r.held.steps)-1].text)):
		last := &r.held.steps[len(r.held.steps)-1]
		last.text, r.held.hasTable = withTable(last.text, rows), false
	case hasResult || s.role == examples || s.amongCriteria:
		r.omit("table", strings.Join(t.labels, " | "), fmt.Sprintf("No steps say what to do with its %s.", scenario.Count(len(t.rows), "row")))
	}
}

var pointsOn = regexp.MustCompile(`(?i)(:|\b(following|these|below)( \w+)?)$`)

// withTable returns a step with the table that is part of it, since it would say less without.
func withTable(text string, rows [][]richtext.Cell) string {
	var values []string
	for _, cell := range slices.Concat(rows...) {
		values = append(values, scenario.QuoteTemplate(value(cell)))
	}
	return strings.TrimSuffix(text, ":") + " " + strings.Join(values, ", ")
}

// cases reads a table whose cells are steps. With no names or conditions, a column of single steps is one test.
func (r *reader) cases(t table) {
	name, action := t.column(nameColumn), t.column(whenColumn)
	isOne := name < 0 && t.column(givenColumn) < 0 && strings.Contains(strings.Join(t.header, " ")+" ", "step ")
	all := draft{name: r.Title, origin: "steps"}
	for _, row := range t.rows {
		d := draft{fault: t.fault(row)}
		all.fault = cmp.Or(all.fault, d.fault)
		for _, part := range []corev1.StepPart{given, when, then} {
			for i, h := range t.header {
				kind := map[corev1.StepPart]*regexp.Regexp{given: givenColumn, when: whenColumn, then: thenColumn}[part]
				if part == then && !kind.MatchString(h) && messageColumn.MatchString(h) {
					d.steps = append(d.steps, t.result(i, row)...)
				}
				for _, b := range tidy(row[i]) {
					if _, text, _ := keyword(b.Text); kind.MatchString(h) && strings.Trim(text, "0123456789.-–— ") != "" {
						d.steps = append(d.steps, step{text: text, part: part})
					}
				}
			}
		}
		if data := slices.IndexFunc(t.header, func(h string) bool { return strings.HasSuffix(h, "data") || h == "input" }); data >= 0 && action >= 0 && value(row[data]) != "" {
			if at := slices.IndexFunc(d.steps, func(s step) bool { return s.part == when }); at >= 0 {
				d.steps[at].text += " with " + scenario.QuoteTemplate(value(row[data]))
			}
		}
		if all.steps = append(all.steps, d.steps...); isOne {
			r.counts[aStep]++
			continue
		} else if name >= 0 {
			d.name = row[name].Text()
		}
		d.origin = r.next(aScenario)
		r.hold(d)
	}
	if isOne {
		r.hold(all)
	}
	r.release()
}

// examples emits an outline once for each row. apply gives a row's steps, or the reason why there are none.
func (r *reader) examples(t table, outline *draft, apply func([]step, []richtext.Cell) ([]step, string)) {
	r.report.spent = r.report.spent || r.held == nil
	r.held, r.outline = nil, outline
	r.settled++
	if len(t.rows) == 0 {
		r.omit(outline.origin, cmp.Or(outline.name, words(outline.steps)), "Its table of examples has no rows.")
	}
	for _, row := range t.rows {
		var values []string
		for _, cell := range row[:len(t.header)] {
			values = append(values, cmp.Or(value(cell), "empty"))
		}
		origin, about := outline.origin+", "+r.next(anExample), strings.Join(values, ", ")
		if !r.hasRoom(outline.steps) || len(r.omissions) > mostScenarios {
			r.omit(origin, about, pastLimit)
		} else if steps, why := apply(outline.steps, row); cmp.Or(t.fault(row), why) != "" {
			r.omit(origin, about, cmp.Or(t.fault(row), why))
		} else {
			r.emit(draft{name: strings.TrimPrefix(cmp.Or(outline.name, r.Title)+": "+about, ": "), origin: origin, steps: steps, fault: outline.fault, isFilled: true})
		}
	}
}
