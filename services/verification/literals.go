package verification

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/footprint"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// The exact strings and numbers in a condition are compared with the page, whatever a model thinks.

var (
	everyWord = regexp.MustCompile(`(?i)\b(?:all|every|each|only)\b`)
	looksWord = regexp.MustCompile(`(?i)\b(?:colou?r\w*|red|green|blue|yellow|orange|purple|pink|gr[ae]y|black|white|bold|font|aligned|centred|centered|overlap\w*|layout|` +
		`contrast|blurr\w+|highlighted|looks? (?:\w+ly )?(?:good|nice|professional|clean|tidy|modern|polished|broken)|visually)\b`)
	// These, just before or after it, make a quotation an example, or a number a limit.
	looseBefore = regexp.MustCompile(`(?i)(?:\b(?:like|such as|similar to|e\.g\.?|for example|or|either|about|roughly|around|approx\w*\.?|than|under|over|above|below|between|least|most|` +
		`up to|within|from|before|after|if|unless|means?|related to|relevant to|relates? to|format|multiples? of|plus|minus|by|oder|ou|o|als|que|unter|über)(?: \w+){0,2} |[<>≤≥~]=? ?)$`)
	looseAfter = regexp.MustCompile(`(?i)^(?: \w+)? (?:or|off|more|less|cheaper|higher|lower|each|translated|oder|ou)\b`)
	clauseEnd  = regexp.MustCompile(`(?i),? (?:and|but|while|und|et|y) |[,;] | (?:with (?:no|nothing)|without) `)
	// denied finds, among a condition's quotations, one that it says is not there.
	denied = regexp.MustCompile(`(?i)\b(?:no|not|never|without|kein\w*|nicht)(?: \w+){0,3} ¤|¤(?: \w+){0,3} (?:not|no longer|nowhere|gone|nicht)(?: (?:be )?(?:shown|visible|displayed|listed|appears?|there|present)|\W*$| any| on| in)`)
	// claim is the part of a goal that says what should be so.
	claim = regexp.MustCompile(`(?i)\b(?:verify|check that|make sure|ensure|confirm that)\b.*`)
	// exactAmount is a price or a decimal; wholeNumber one that does not count the word after it.
	exactAmount = regexp.MustCompile(`\p{Sc} ?\d[\d.,]*\d|\p{Sc} ?\d|\d[\d.,]* ?\p{Sc}|\b\d+[.,]\d\d\b`)
	wholeNumber = regexp.MustCompile(`(?:\b(?:is|be|of|to|equals?|shows?|says|reads|number) |#)(\d+)(?:\W*$|,| and\b)`)
)

type literals struct {
	// present and amounts must be on the page, and absent must not be.
	present, amounts, absent []string
	// onlyDenies is set if all that the condition says is that something is not so.
	onlyDenies bool
}

func literalsOf(req *verificationv1.JudgeRequest) (l literals) {
	condition := req.GetCondition()
	if req.GetGoal() {
		condition = claim.FindString(condition)
	}
	quoted, rest := grammar.Quotes(condition)
	// A part of a step is in the grammar's own notation, which quotes descriptions too.
	authors := func(text string) bool {
		own, _ := grammar.Quotes(req.GetStep())
		return strings.TrimSpace(text) != "" && (req.GetStep() == "" || slices.Contains(own, text))
	}
	l.onlyDenies = true
	done, from, denies := 0, 0, false
	for _, end := range append(clauseEnd.FindAllStringIndex(rest, -1), []int{len(rest), len(rest)}) {
		clause := rest[from:end[0]]
		// In "not 'A' and 'B'" and "between 1 and 5", the second is of a piece with the first.
		tail := from > 0 && len(strings.Fields(clause)) <= 3 && (denies || strings.Contains(rest[:from], "between "))
		denies = lesson.Denies(clause) || denies && tail
		from, l.onlyDenies = end[0], l.onlyDenies && denies
		isExact := func(at []int) bool {
			return !denies && !tail && !looseBefore.MatchString(clause[:at[0]]) && !looseAfter.MatchString(clause[at[1]:])
		}
		for _, at := range quotation.FindAllStringIndex(clause, -1) {
			if done++; done > len(quoted) || !authors(quoted[done-1]) {
				continue
			} else if isExact(at) {
				l.present = append(l.present, quoted[done-1])
			} else if slices.ContainsFunc(denied.FindAllStringIndex(clause, -1), func(span []int) bool { return span[0] <= at[0] && at[1] <= span[1] }) {
				l.absent = append(l.absent, quoted[done-1])
			}
		}
		spans := exactAmount.FindAllStringIndex(clause, -1)
		for _, at := range wholeNumber.FindAllStringSubmatchIndex(clause, -1) {
			if !counting.MatchString(clause) {
				spans = append(spans, at[2:])
			}
		}
		for _, at := range spans {
			if isExact(at) {
				l.amounts = append(l.amounts, clause[at[0]:at[1]])
			}
		}
	}
	return l
}

var quotation = regexp.MustCompile(`¤`)

var counting = regexp.MustCompile(`(?i)\b(?:number of|count|sum|adds?|length|status)\b`)

// textsOf is all that a page says, holds or has just said.
func textsOf(page *match.Page) []string {
	texts := []string{page.GetTitle(), footprint.Portless(page.GetUrl()), strings.Join(page.Lines(page.Whole()), " ")}
	for _, node := range page.GetNodes() {
		if node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE {
			texts = append(texts, node.GetName(), node.GetValue(), node.GetAttributes()["placeholder"], node.GetAttributes()["title"])
		}
	}
	for _, appeared := range page.GetJournal() {
		if appeared.GetNotice() {
			texts = append(texts, appeared.GetText())
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}

func anyHas(texts []string, want string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return match.CompareText(text, contains, want) })
}

// missing is the verdict if the page lacks one; else nil.
func (l literals) missing(page *match.Page) *corev1.Outcome {
	texts := textsOf(page)
	lacks := func(literal string) *corev1.Outcome {
		if page.GetIncomplete() != "" {
			return outcome.Error("Did not find %s, but %s.", outcome.Quote(literal), page.GetIncomplete())
		}
		return outcome.Fail("The page does not show %s. It shows: %s", outcome.Quote(literal), outcome.Quote(page.Text(page.Main())))
	}
	for _, text := range l.present {
		if !anyHas(texts, text) {
			return lacks(text)
		}
	}
	for _, written := range l.amounts {
		for _, want := range match.Amounts(written, "") {
			same := func(have match.Amount) bool {
				return have.Value == want.Value && (have.Unit == want.Unit || have.Unit == "" || want.Unit == "")
			}
			if !slices.ContainsFunc(texts, func(text string) bool { return slices.ContainsFunc(match.Amounts(text, page.Language()), same) }) && !anyHas(texts, written) {
				return lacks(written)
			}
		}
	}
	return nil
}

// doubt says why a model's "true" cannot stand; "" if it can.
func (l literals) doubt(page *match.Page) string {
	for _, text := range l.absent {
		if page.Compare(page.Whole(), contains, text) {
			return "the page shows " + outcome.Quote(text)
		}
	}
	return ""
}
