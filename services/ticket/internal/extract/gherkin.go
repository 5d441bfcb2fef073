package extract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

const (
	unsaid = corev1.StepPart_STEP_PART_UNSPECIFIED
	given  = corev1.StepPart_STEP_PART_GIVEN
	when   = corev1.StepPart_STEP_PART_WHEN
	then   = corev1.StepPart_STEP_PART_THEN

	whenWords = `when|quando|cuando|wenn|quand|lorsque`
	thenWords = `then|então|entonces|dann|alors`
	// quotation takes a single quote for one only at the edges of words.
	quotation = `"[^"]*"|“[^“”]*”|«[^«»]*»|‘[^‘’]*’|` + "`[^`]*`" + `|\B'(?:[^']|\b'\b)*'\B`
)

type step struct {
	text  string
	part  corev1.StepPart
	doubt string
}

var (
	opening = regexp.MustCompile(`(?i)^(?:(given(?: that)?|dad[oa](?: que)?|angenommen|étant donné(?: que)?)|(` + whenWords + `)|(` + thenWords + `)|and(?: when| then)?|but|e|y|und|et|mas|pero|aber|mais)(?:[\s,:]+(?:[–—-] )?|$)`)
	turning = regexp.MustCompile(quotation + `|(?i:(\band )?\b(?:(` + whenWords + `)|(` + thenWords + `))[\s,:]+)|(\b(?:AND|BUT) )`)
	titled  = regexp.MustCompile(`(?i)^([^:"]{2,80}?)(?::| [–—-]) ((?:given|when) .*)$`)
)

// keyword takes off a line's first word, if it is one of Gherkin's. The part of "and" is unsaid.
func keyword(line string) (part corev1.StepPart, rest string, ok bool) {
	m := opening.FindStringSubmatch(line)
	if m == nil {
		return unsaid, line, false
	}
	for i, each := range []corev1.StepPart{given, when, then} {
		if m[i+1] != "" {
			part = each
		}
	}
	if strings.HasSuffix(strings.ToLower(strings.TrimSpace(m[0])), " when") {
		part = when
	}
	return part, line[len(m[0]):], true
}

// clauses splits a line, less its keyword, wherever it goes on to a later part.
func clauses(line string, part corev1.StepPart) (steps []step) {
	from := 0
	add := func(to int) {
		if text := strings.Trim(line[from:to], " ,;"); text != "" {
			steps = append(steps, step{text: text, part: part})
		}
	}
	for _, at := range turning.FindAllStringSubmatchIndex(line, -1) {
		next := part
		switch {
		case at[4] >= 0 && part == given:
			next = when
		case at[6] >= 0 && at[2] < 0 && part != then:
			next = then
		case at[8] < 0:
			continue
		}
		add(at[0])
		from, part = at[1], next
	}
	add(len(line))
	return steps
}

// isGherkin is true if some lines go from Given or When to Then.
func isGherkin(lines []block) bool {
	opened := false
	for _, b := range lines {
		switch part, rest, _ := keyword(b.Text); {
		case part == then && opened:
			return true
		case part == given || part == when:
			if opened = true; hasPart(clauses(rest, part), then) {
				return true
			}
		}
	}
	return false
}

// isTitled is true for a name and a whole scenario on one line.
func isTitled(line string) bool {
	m := titled.FindStringSubmatch(line)
	return m != nil && !opening.MatchString(line) && isGherkin([]block{{Text: m[2]}})
}

func hasPart(steps []step, part corev1.StepPart) bool {
	return slices.ContainsFunc(steps, func(s step) bool { return s.part == part })
}

// readScenario takes one scenario from the start of blocks, and says how many it used: none if they start no scenario.
// One that has a name may go from Then to When again; isWhole is set if that name is its section's "Scenario:".
func readScenario(blocks []block, isNamed, isWhole bool) (steps []step, used int) {
	var part corev1.StepPart
	var head block // the last line with a keyword
	bare, hasGiven := false, false
	for i, b := range blocks {
		said, rest, isStep := keyword(b.Text)
		if b.Text == "" && b.Struck != "" && i > 0 {
			continue
		} else if !isStep || i == 0 && said != given && said != when {
			// The steps of a keyword may be listed under it.
			listed := b.Level > head.Level || bare && b.Level == head.Level
			trails := b.Follows && i > 1 && !isTitled(b.Text) && !namesScenario(b, blocks[i+1:])
			if i == 0 || b.Text == "" || !listed && !trails && !(cursor{part: part, named: isWhole}).goesOn(blocks[i:]) {
				return steps, i
			}
			steps = append(steps, step{text: b.Text, part: part})
			continue
		}
		more := clauses(rest, cmp.Or(said, part))
		apart := !b.Follows && (head.Follows || b.Level < head.Level)
		if part > given && said == given || part == then && said == when && (hasPart(more, then) || isGherkin([]block{head}) || !isNamed && (apart || !hasGiven)) {
			return steps, i
		}
		if steps = append(steps, more...); len(more) > 0 {
			part = more[len(more)-1].part
		} else if said != unsaid {
			part = said
		}
		head, bare, hasGiven = b, len(more) == 0, hasGiven || said == given
	}
	return steps, len(blocks)
}

// withStars gives a keyword to the "*" steps that come before a scenario's first.
func withStars(blocks []block) []block {
	first := slices.IndexFunc(blocks, func(b block) bool { return opening.MatchString(b.Text) })
	blocks = slices.Clone(blocks)
	for i := first - 1; i >= 0 && isStar(blocks[i]) && blocks[first].Kind == richtext.Line; i-- {
		blocks[i] = block{Text: "Given " + blocks[i].Text, Follows: true}
	}
	return blocks
}

func isStar(b block) bool { return b.Kind == richtext.Item && !b.Ordered }

func isStarred(blocks []block) bool {
	return slices.ContainsFunc(blocks, isStar) && !slices.ContainsFunc(blocks, func(b block) bool { return b.Ordered })
}
