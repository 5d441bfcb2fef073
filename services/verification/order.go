package verification

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

func examineOrder(page *match.Page, order *corev1.OrderCheck) finding {
	place := match.Result{Matches: []match.Region{page.Whole()}, Score: 1}
	if within := order.GetWithin(); within != nil {
		if column, is := asColumn(page, within); is {
			place = column
		} else if place = page.FindHolder(within); len(place.Matches) == 0 {
			if place = page.Items(within); len(place.Matches) == 0 {
				return finding{verdict: page.Miss(page.FindHolder(within), match.AsPlace)}
			}
		}
	}
	f := finding{confidence: place.Score}
	last := -1
	var runs []match.Region
	for i, text := range order.GetTexts() {
		at := page.PositionAmong(place.Matches, text)
		if at < 0 {
			// With a "not", too, the order of what is not there is no answer.
			f.verdict = outcome.Fail("%s is not shown there. The text is %s.", outcome.Quote(text), outcome.Quote(page.Text(place.Matches[0])))
			return f
		}
		if runs = append(runs, page.At(at)); page.Shuffled(runs) {
			return shuffled()
		}
		if at <= last {
			f.seen = fmt.Sprintf("%s does not come after %s.", outcome.Quote(text), outcome.Quote(order.GetTexts()[i-1]))
			return f
		}
		last = at
	}
	f.holds, f.seen = true, fmt.Sprintf("The order is %s.", strings.Join(order.GetTexts(), ", then "))
	return f
}

// asColumn takes "the titles" for the cells of that column.
func asColumn(page *match.Page, target *corev1.Target) (cells match.Result, is bool) {
	if target.GetKindWord() != "" {
		return cells, false
	}
	cells = page.Items(&corev1.Target{Name: target.GetName(), Kind: corev1.Kind_KIND_COLUMN, Within: target.GetWithin()})
	return cells, cells.Exact
}

func shuffled() finding {
	return finding{verdict: needsModel("The page draws its rows in another order than it lists them.")}
}

func examineSorted(page *match.Page, sorted *corev1.SortedCheck) finding {
	items, isColumn := asColumn(page, sorted.GetTarget())
	if !isColumn {
		items = page.Items(sorted.GetTarget())
	}
	if items.Missing != nil {
		return finding{verdict: page.Miss(items, match.AsPlace)}
	}
	if page.Shuffled(items.Matches) {
		return shuffled()
	}
	var values []string
	for _, item := range items.Matches {
		if field := page.FieldIn(item); field.GetValue() != "" {
			values = append(values, field.GetValue())
		} else if lines := page.Lines(item); len(lines) > 0 {
			values = append(values, lines[0])
		}
	}
	compare := comparerFor(values, page.Language())
	switch {
	case len(values) < 2:
		return finding{verdict: outcome.Error("There are fewer than two values in %s, so they have no order.", sorted.GetTarget().GetWords())}
	case compare == nil:
		return finding{verdict: needsModel("The values, such as %s, are not of a form whose order is plain.", outcome.Quote(values[0]))}
	}
	rises := slices.IsSortedFunc(values, compare)
	falls := slices.IsSortedFunc(values, func(a, b string) int { return compare(b, a) })
	return finding{
		holds:      rises && sorted.GetDirection() != corev1.Direction_DIRECTION_DOWN || falls && sorted.GetDirection() != corev1.Direction_DIRECTION_UP,
		seen:       fmt.Sprintf("The order is %s.", outcome.Quote(strings.Join(values, ", "))),
		confidence: items.Score, covers: items.Matches,
	}
}

// dateLayouts are those that leave no doubt about which is the day.
var dateLayouts = []string{"2006-01-02", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan. 2, 2006", "02.01.2006"}

var clockLayouts = []string{"", " 15:04", " 15:04:05", ", 15:04", ", 3:04 PM", " 3:04 PM"}

// comparerFor orders values as dates, numbers with any unit, or words; nil if they have an order that it cannot read.
func comparerFor(values []string, lang string) func(a, b string) int {
	all := func(is func(string) bool) bool {
		return !slices.ContainsFunc(values, func(v string) bool { return !is(v) })
	}
	date := func(text string) (time.Time, bool) {
		for _, layout := range dateLayouts {
			for _, clock := range clockLayouts {
				if day, err := time.Parse(layout+clock, text); err == nil {
					return day, true
				}
			}
		}
		return time.Time{}, false
	}
	switch {
	case all(func(v string) bool { _, ok := date(v); return ok }):
		return func(a, b string) int { x, _ := date(a); y, _ := date(b); return x.Compare(y) }
	case all(func(v string) bool {
		return isMeasure(v, lang) && measures(v, lang)[0].of == measures(values[0], lang)[0].of
	}):
		return func(a, b string) int {
			x, y := measures(a, lang)[0], measures(b, lang)[0]
			return cmp.Compare(x.Value*x.scale, y.Value*y.scale)
		}
	// Prices a month, say: one amount each, in the same words.
	case all(func(v string) bool {
		return figured.MatchString(v) && len(match.Amounts(v, lang)) == 1 && figures.ReplaceAllString(v, "") == figures.ReplaceAllString(values[0], "")
	}):
		return func(a, b string) int {
			return cmp.Compare(match.Amounts(a, lang)[0].Value, match.Amounts(b, lang)[0].Value)
		}
	case slices.ContainsFunc(values, unordered.MatchString), slices.ContainsFunc(values, figured.MatchString), all(graded.MatchString):
		return nil
	}
	return collate.New(language.Make(lang), collate.IgnoreCase, collate.Numeric).CompareString
}

var unordered = regexp.MustCompile(`(?i)\bago\b|\b(?:today|yesterday)\b|\d+/\d+/\d|\d ?[kmg]i?b\b|\d ?[ap]\.?m\b|\b` + months + ` \d|\d ` + months + `\b`)

var (
	// figured starts with a number whose digits do not sort as they read.
	figured = regexp.MustCompile(`^(?:[-−+]\p{Sc}?\d|\p{Sc} ?\d|\d+[.,]\d+ ?[%\p{Sc}]|\d{1,3},\d{3}\b|\d\d?\.\d\d?\.\d{4})`)
	figures = regexp.MustCompile(`[-−+\d.,]`)
	// graded words have an order of their own.
	graded = regexp.MustCompile(`(?i)^(?:` + months + `|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|low(?:est)?|medium|normal|high(?:est)?|urgent|critical|minor|major|small|large)$`)
)
