package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// A report is steps with a result: a bug's, or a test case's. Its parts come in any order.
type report struct {
	name                    string
	isBug                   bool
	steps, expected, actual []step
	// spent is set once examples have used its steps.
	spent bool
}

func (r *reader) addToReport(s section) {
	isSteps := s.role != expected && s.role != actual
	if (s.role == procedure || s.role == expected) && isGherkin(s.blocks) && opening.MatchString(s.blocks[0].Text) {
		r.statements(s)
		return
	}
	if s.role != actual && s.role != named && slices.ContainsFunc(s.blocks[:min(2, len(s.blocks))], func(b block) bool { return b.Kind == richtext.Line && r.cutsOff(b) }) {
		return
	}
	p := &r.report
	if s.resumes {
		p.steps, p.expected = append(p.steps, p.expected...), nil
	} else if isSteps && len(p.steps) > 0 {
		r.endReport()
	}
	p.name, p.isBug = cmp.Or(p.name, s.title), p.isBug || s.role == reproduction || s.role == actual
	switch lines := r.lines(s); s.role {
	case expected:
		p.expected = append(p.expected, lines...)
		r.counts[anExpected] += min(1, len(lines))
	case actual:
		p.actual = append(p.actual, lines...)
		r.counts[anActual] += min(1, len(lines))
	default:
		r.release()
		if s.role == named && isStarred(s.blocks) {
			for i := range lines {
				if lines[i].part = unsaid; stray.MatchString(lines[i].text) {
					_, lines[i].text, _ = keyword(lines[i].text)
				}
			}
			lines = slices.DeleteFunc(lines, func(s step) bool { return s.text == "" })
		}
		p.steps = append(p.steps, lines...)
		r.counts[aStep] += len(lines)
	}
	for _, b := range s.blocks {
		if b.Kind == richtext.Table {
			r.table(b.Rows, s)
		}
	}
}

var inlineNumber = regexp.MustCompile(quotation + `|(\s\d{1,2}[.)] )`)

// lines returns a section's steps. A bullet under a step is a remark on it, unless the step leads to it with a colon.
func (r *reader) lines(s section) (steps []step) {
	var head block
	part := when
	if s.role == expected || s.role == actual {
		part = then
	}
	asGherkin := part == when && isGherkin(s.blocks) && opening.MatchString(s.blocks[0].Text)
	for _, b := range s.blocks {
		switch {
		case b.Text == "":
			continue
		case part == when && head.Kind == richtext.Item && b.Level > head.Level && !b.Ordered && !strings.HasSuffix(head.Text, ":"):
			r.omit(aStep+"s", b.Text, "It is a remark on a step, with no steps or result of its own.")
			continue
		case head.Text == "" || b.Level <= head.Level || head.Kind != richtext.Item:
			head = b
		}
		if said, rest, isStep := keyword(b.Text); isStep && asGherkin {
			part = cmp.Or(said, part)
			steps = append(steps, clauses(rest, part)...)
			continue
		}
		text, from := " "+b.Text, 0
		for _, at := range inlineNumber.FindAllStringSubmatchIndex(text, -1) {
			if at[2] >= 0 && (b.Ordered || strings.HasPrefix(b.Text, "1")) {
				steps, from = append(steps, step{text: strings.TrimSpace(text[from:at[0]]), part: part}), at[1]
			}
		}
		steps = append(steps, step{text: strings.TrimSpace(text[from:]), part: part})
	}
	steps = slices.DeleteFunc(steps, func(s step) bool { return s.text == "" })
	if asGherkin && s.role == reproduction {
		// What follows Then in steps to reproduce is the bug.
		if at := slices.IndexFunc(steps, func(s step) bool { return s.part == then }); at >= 0 {
			r.report.actual, steps = append(r.report.actual, steps[at:]...), steps[:at]
		}
	}
	return steps
}

// observes is true of a last step that looks at the bug, and would fail once that is fixed.
func observes(s step) bool {
	return s.part != then && (observation.MatchString(s.text) || len(s.text) < longestContext && grammar.IsClaim(s.text) && !checking.MatchString(s.text))
}

var observation = regexp.MustCompile(`(?i)^(then |and )?(you('ll| will)? |i )?(see|observe|notice|note|look at|watch)\b`)

// endReport takes the steps from a numbered list in the introduction if no title gave any.
func (r *reader) endReport() {
	p := r.report
	if len(p.steps) == 0 && len(p.expected)+len(p.actual) > 0 {
		p.steps, r.intro = r.lines(section{blocks: slices.DeleteFunc(r.intro, func(b block) bool { return !b.Ordered })}), nil
		r.counts[aStep] += len(p.steps)
	}
	if r.report = (report{}); len(p.steps)+len(p.expected)+len(p.actual) == 0 || p.spent {
		return
	}
	r.release()
	r.reported = true
	d := draft{name: cmp.Or(p.name, r.Title), origin: "steps"}
	if p.isBug = p.isBug || r.IsBug; p.isBug {
		d.origin = "bug report"
		for last := len(p.steps) - 1; last >= 0 && last < mostSteps && observes(p.steps[last]); last-- {
			p.steps, p.actual = p.steps[:last], append(p.actual, p.steps[last])
		}
		d.notes = []string{"It should fail while the bug exists."}
	}
	switch message := wrongMessage(p); {
	case len(p.steps) == 0 && !p.isBug:
		for _, s := range p.expected {
			r.emit(draft{origin: r.next(aCriterion), steps: []step{s}})
		}
	case len(p.steps) == 0:
		r.omit(d.origin, words(slices.Concat(p.expected, p.actual)), "It gives no steps to reproduce the bug.")
	case len(p.expected) > 0 || !p.isBug:
		d.steps = slices.Concat(p.steps, p.expected)
	case message != "":
		d.steps = append(p.steps, step{scenario.QuoteTemplate(message) + " is not shown", then, "the report gives no expected result, so this checks only that its message is gone"})
	default:
		r.omit(d.origin, words(p.steps), "It gives no expected result, and quotes no message that the bug shows.")
	}
	r.emit(d)
}

func words(steps []step) string {
	var texts []string
	for _, s := range steps {
		texts = append(texts, s.text)
	}
	return strings.Join(texts, "; ")
}

var (
	checking = regexp.MustCompile(`(?i)^(verify|check|make sure|ensure|confirm|expect|wait)\b`)
	shown    = regexp.MustCompile(`(?i)\b(errors?|messages?|alert|toast|banner|warning|says?|saying|reads?|shows?|shown|displays?|displayed|appears?|gets?|see)\b`)
	// otherwise is a sign that the quoted words are what is missing, or a control's name.
	otherwise = regexp.MustCompile(`(?i)\b(not?|never|nothing|missing|without|instead of|rather than|disappears?|should|but|twice)\b|n['’]t\b|¤ (button|link|field|tab|page|menu)`)
)

// wrongMessage returns the one text that the actual result says is shown.
func wrongMessage(p report) string {
	quoted, rest := grammar.Quotes(words(p.actual))
	if len(quoted) != 1 || otherwise.MatchString(rest) || strings.Contains(words(p.steps), quoted[0]) || !shown.MatchString(rest) && plain(rest) != "" {
		return ""
	}
	return quoted[0]
}

var expecting = regexp.MustCompile(`(?i)\b(expected|should)\b`)

// proseReport reads a bug that is told in sentences.
func (r *reader) proseReport(sections []section) {
	for _, s := range sections {
		for _, b := range s.blocks {
			for _, text := range sentence.FindAllString(b.Text, -1) {
				if s := (step{text: strings.TrimSpace(text), part: then}); b.Ordered || b.Text == r.Title {
					continue
				} else if expecting.MatchString(text) {
					r.report.expected = append(r.report.expected, s)
				} else {
					r.report.actual = append(r.report.actual, s)
				}
			}
		}
	}
	r.counts[anExpected], r.counts[anActual] = min(1, len(r.report.expected)), min(1, len(r.report.actual))
	r.endReport()
}
