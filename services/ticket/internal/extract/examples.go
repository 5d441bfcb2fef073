package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

const placeholder = `<[^<>]+>|\{\{?[^{}]+\}\}?|\[[^\[\]]+\]`

var (
	placeholders = regexp.MustCompile(placeholder)
	fillable     = regexp.MustCompile(quotation + `|` + placeholder)
	// amount is left out of quotes, where it can be a count or be compared.
	amount = regexp.MustCompile(`^[$€£]?\d+([.,]\d+)*%?$`)
)

func (t table) find(placeholder string) int {
	if name := plain(placeholder); name != "" {
		return slices.Index(t.header, name)
	}
	return -1
}

func (t table) isReferredTo(steps []step) bool {
	return slices.ContainsFunc(placeholders.FindAllString(words(steps), -1), func(p string) bool { return t.find(p) >= 0 })
}

const noResult = "The row gives no result to check."

// fill puts a row's values in place of placeholders. A check for an empty text could not fail, and is left out.
func (t table) fill(outline []step, row []richtext.Cell) (steps []step, why string) {
	for _, s := range outline {
		empty := false
		put := func(p string) string {
			i := t.find(p)
			if i < 0 {
				if p[0] == '<' {
					why = "The table has no column for " + p + "."
				}
				return p
			}
			empty = empty || value(row[i]) == ""
			return value(row[i])
		}
		text := fillable.ReplaceAllStringFunc(s.text, func(found string) string {
			if runes := []rune(found); wholeQuotation.MatchString(found) && placeholders.MatchString(found) {
				return scenario.QuoteTemplate(placeholders.ReplaceAllStringFunc(string(runes[1:len(runes)-1]), put))
			} else if wholeQuotation.MatchString(found) {
				return found
			}
			filled := put(found)
			if filled == found || found == s.text || amount.MatchString(filled) {
				return filled
			}
			return scenario.QuoteTemplate(filled)
		})
		if empty && s.part == unsaid && (checking.MatchString(text) || grammar.IsClaim(text)) {
			why = "The row leaves a check empty."
		}
		if s.text = text; text != "" && (!empty || s.part != then) {
			steps = append(steps, s)
		}
	}
	if hasPart(outline, then) && !hasPart(steps, then) {
		why = noResult
	}
	return steps, why
}

var (
	typing = regexp.MustCompile(`(?i)^(i |the user |user )?(enters?|types?|fills?|inputs?|provides?|completes?)\b`)
	// filling is a step that only stands for the table.
	filling   = regexp.MustCompile(`(?i)^(?:i |the user |user )?(?:enters?|fills?(?: in| out)?|completes?) (?:the|these|my|their) (?:\S+ )?(?:form|details|values|fields|data|following|credentials)(?: below| as follows)?(?:[.:]?$|,? and )`)
	quotedAny = regexp.MustCompile(quotation)
	shownAs   = regexp.MustCompile(`(?i)^(?:error|message|error message|warning|toast):? (` + quotation + `)\.?$`)
)

// mapped reads a row by its headers. Each input goes to the one step that types into a field of its name.
// If no step types, all are fields to fill before the last action.
func (t table) mapped(outline []step, row []richtext.Cell) (steps []step, why string) {
	steps = slices.DeleteFunc(slices.Clone(outline), func(s step) bool { return s.part == then && !isOwnResult(s) })
	if why := unfinished(steps); why != "" {
		return nil, why
	}
	var results, fields, states []step
	typed := map[int][]step{}
	for i, h := range t.header {
		if thenColumn.MatchString(h) || messageColumn.MatchString(h) {
			results = append(results, t.result(i, row)...)
			continue
		} else if nameColumn.MatchString(h) || asideColumn.MatchString(h) {
			continue
		}
		field, at := scenario.QuoteTemplate(t.labels[i]), -1
		states = append(states, step{"The " + t.labels[i] + " is " + scenario.QuoteTemplate(value(row[i])), given, "the ticket does not say how to bring this about"})
		for j, s := range steps {
			if !typing.MatchString(s.text) || !strings.Contains(" "+plain(s.text)+" ", " "+h+" ") {
				continue
			} else if at >= 0 {
				return nil, "More than one step could take the column " + field + "."
			}
			for _, name := range quotedAny.FindAllString(s.text, -1) {
				if strings.Contains(plain(name), h) {
					field = name
				}
			}
			at = j
		}
		entry := step{text: "Type " + scenario.QuoteTemplate(value(row[i])) + " in the " + field + " field", part: when}
		if fields = append(fields, entry); at >= 0 {
			typed[at], states = append(typed[at], entry), states[:len(states)-1]
		}
	}
	if len(results) == 0 {
		return nil, noResult
	}
	if len(typed) == 0 {
		at := slices.IndexFunc(steps, func(s step) bool { return filling.MatchString(s.text) })
		for j := len(steps) - 1; at < 0 && j >= 0; j-- {
			if (steps[j].part == when || steps[j].part == unsaid) && submitting.MatchString(steps[j].text) {
				steps, at = slices.Insert(steps, j, step{part: when}), j
			}
		}
		if at < 0 {
			return nil, "No step says where its values go."
		}
		typed[at], states = fields, nil
	}
	var all []step
	for j, s := range steps {
		if entries, takes := typed[j]; takes {
			all, states = slices.Concat(all, states, entries), nil
			s.text = afterTyping.FindString(s.text)
			s.text = s.text[strings.Index(s.text, " ")+1:]
		}
		if s.text != "" {
			all = append(all, s)
		}
	}
	return append(all, results...), ""
}

var (
	submitting  = regexp.MustCompile(`(?i)\b(click|press|tap|submit|hit)`)
	afterTyping = regexp.MustCompile(`(?i)\b(and|then) (i )?(click|press|tap|submit|hit).*`)
	// vague is a result that only points to the table.
	vague = regexp.MustCompile(`(?i)\b(expected|corresponding|matching|appropriate|relevant|below|following|table)\b|\bthe (error|message|error message|result)( is shown| is displayed| appears)?[.:]?$`)
)

func isOwnResult(s step) bool {
	return s.part == then && (quotedAny.MatchString(s.text) || !vague.MatchString(s.text))
}

// result words the cell of an expected result: a text to see, a value, or a sentence of the ticket's own.
func (t table) result(i int, row []richtext.Cell) []step {
	text, header := row[i].Text(), t.header[i]
	if value(row[i]) == "" {
		return nil
	}
	switch m := shownAs.FindStringSubmatch(text); {
	case m != nil:
		text = m[1] + " is shown"
	case thenColumn.MatchString(header) && !wholeQuotation.MatchString(text):
	case thenColumn.MatchString(header) || strings.Contains(header, "error") || strings.Contains(header, "message") || strings.HasSuffix(header, "text"):
		text = scenario.QuoteTemplate(value(row[i])) + " is shown"
	default:
		text = "The " + strings.TrimPrefix(header, "expected ") + " is " + scenario.QuoteTemplate(value(row[i]))
	}
	return []step{{text: text, part: then}}
}
