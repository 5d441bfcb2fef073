package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// statements reads Given/When/Then and tables anywhere, and other lines only among criteria.
func (r *reader) statements(s section) {
	title, blocks, kind := s.title, slices.Clone(s.blocks), aScenario
	if s.amongCriteria {
		kind = aCriterion
	}
	// loose is a Given that led to nothing, and own is set once this section has given a scenario.
	loose, own := false, false
	for len(blocks) > 0 {
		b, used := blocks[0], 1
		if isTitled(b.Text) {
			m := titled.FindStringSubmatch(b.Text)
			title, blocks[0].Text = m[1], m[2]
		}
		steps, n := readScenario(blocks, title != "", s.role == named)
		switch {
		case b.Kind == richtext.Table:
			r.table(b.Rows, s)
		case hasPart(steps, then):
			d := draft{name: title, origin: r.next(kind), steps: steps, isGherkin: true, hasTable: n < len(blocks) && blocks[n].Kind == richtext.Table}
			if loose && !hasPart(steps, given) {
				d.fault = "Other text parts it from its Given."
			}
			r.hold(d)
			title, used, loose, own = "", n, false, true
		case n > 0 && (s.amongCriteria || hasPart(steps, given) && hasPart(steps, when)):
			r.hold(draft{name: title, origin: r.next(kind), steps: openEnded(steps), isGherkin: true})
			title, used, own = "", n, true
		case n > 0 || b.Text == "":
			used, loose = max(1, n), loose || hasPart(steps, given)
		case (own || len(s.blocks)-len(blocks) <= 1) && r.cutsOff(b):
		case s.amongCriteria && stray.MatchString(b.Text):
			r.omit("", b.Text, "It is the end of a scenario whose start was not found.")
		case namesScenario(b, blocks[1:]):
			title = b.Text
		case s.amongCriteria && s.role != examples:
			used = r.criterion(blocks)
		}
		blocks = blocks[used:]
	}
}

var stray = regexp.MustCompile(`(?i)^(then|and|but)\b`)

// cutsOff rules out the scenario in hand if b is a later step of it.
func (r *reader) cutsOff(b block) bool {
	if r.held == nil || !r.held.isGherkin || !stray.MatchString(b.Text) {
		return false
	}
	r.held.fault = cmp.Or(r.held.fault, "Other text parts it from its step "+scenario.Quote(digest.Clip(b.Text, longestName))+".")
	return true
}

// openEnded is for steps with no Then, whose last may hold the result too: "When I save, a message is shown".
func openEnded(steps []step) []step {
	if last := len(steps) - 1; last >= 0 && steps[last].part == when {
		steps[last] = step{text: "When " + steps[last].text}
	}
	return steps
}

// namesScenario is true for a line with Given or When directly under it.
func namesScenario(b block, rest []block) bool {
	if len(rest) == 0 {
		return false
	}
	part, _, _ := keyword(rest[0].Text)
	under := rest[0].Follows || rest[0].Level > b.Level || b.Kind != rest[0].Kind && !strings.HasSuffix(b.Text, ".")
	return under && len(b.Text) <= longestName && (part == given || part == when) && isGherkin(rest[:min(len(rest), lookahead)])
}

// criterion takes the first block with those listed under it, and says how many that is.
func (r *reader) criterion(blocks []block) (used int) {
	head := blocks[0]
	leads := strings.HasSuffix(head.Text, ":")
	var under []string
	short := true
	for used = 1; used < len(blocks) && blocks[used].Kind != richtext.Table; used++ {
		b := blocks[used]
		if inItem := head.Kind == richtext.Item && b.Kind == richtext.Line && b.Level == head.Level; !inItem && (b.Level <= head.Level || head.Kind != richtext.Item && !leads && !head.Bold) {
			break
		} else if b.Text != "" {
			under, short = append(under, b.Text), short && len(strings.Fields(b.Text)) <= 3
		}
	}
	d := draft{name: head.Text, steps: []step{{text: head.Text}}}
	switch {
	case len(under) == 0 && leads && used < len(blocks) && blocks[used].Kind == richtext.Table:
		if r.held != nil || len(r.report.steps) > 0 {
			return used
		}
	case len(under) > 0 && leads && short:
		d.steps[0].text = strings.TrimSuffix(head.Text, ":") + " " + list(under)
	case len(under) > 0 && isName(head.Text) && (head.Bold || leads && head.Kind != richtext.Item || len(strings.Fields(head.Text)) <= 2):
		return 1 // it only names a group
	default:
		for _, text := range under {
			d.steps = append(d.steps, step{text: text})
		}
	}
	d.origin = r.next(aCriterion)
	r.hold(d)
	return used
}

var detail = regexp.MustCompile(quotation + `|(^|[\s(])/\w|://`)

// isName is false for a line with a quotation or a path, which says something of its own.
func isName(line string) bool { return !detail.MatchString(line) }

func list(items []string) string {
	last := len(items) - 1
	return strings.TrimPrefix(strings.Join(items[:last], ", ")+" and "+items[last], " and ")
}

var (
	sentence = regexp.MustCompile(`(?:` + quotation + `|[^.!?]|[.!?]+[^\s.!?])+[.!?]*`)
	modal    = regexp.MustCompile(`(?i)\b(must|should(n['’]t)?|shall|needs? to|ha(s|ve) to)\b`)
	// chatter is about the work, and not about the product.
	chatter = regexp.MustCompile(`(?i)\b(we|you|someone|i think|i|this|that|it)( \w+)? (must|should|shall|needs? to|ha(s|ve) to) (\w+ )?(be )?(fixed|merged?|deployed|done|ready|closed?|review(ed)?|discuss|ask|check|look|investigate|work now)\b|\bwe( \w+)? (must|should|shall|need|have to)\b|\?$|^should\b`)
)

// requirements takes each sentence that says what must be so.
func (r *reader) requirements(sections []section) {
	for _, s := range sections {
		if s.role != unknown && s.role != aside {
			continue
		}
		for _, b := range s.blocks {
			for _, text := range sentence.FindAllString(b.Text, -1) {
				if text = strings.TrimSpace(text); modal.MatchString(text) && !chatter.MatchString(text) {
					r.emit(draft{origin: r.next(aRequirement), steps: []step{{text: text}}})
				}
			}
		}
	}
}

// unmarked reads a description that has no titled parts. In pasted text, a list is what was pasted for.
func (r *reader) unmarked(sections []section) {
	if r.IsBug {
		r.proseReport(sections)
		return
	}
	if items := slices.DeleteFunc(r.intro, func(b block) bool { return b.Level == 0 }); len(items) == 0 || !r.Pasted {
		r.requirements(sections)
	} else if items[0].Ordered {
		r.walk([]section{{role: procedure, blocks: items}})
	} else {
		r.walk([]section{{role: criteria, amongCriteria: true, blocks: items}})
	}
}
