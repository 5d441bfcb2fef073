package verification

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// count returns a finding with a verdict if the number cannot be known.
func count(page *match.Page, target *corev1.Target) (int, finding) {
	result := page.Count(target)
	if result.Missing != nil {
		if doubt := doubtAbsence(page, target, result); doubt != nil {
			return 0, finding{verdict: doubt}
		}
	}
	n := len(result.Matches)
	return n, finding{confidence: result.Score, covers: result.Matches, seen: fmt.Sprintf("Counting %s gives %d.%s", target.GetWords(), n, page.List(result.Matches))}
}

func examineCount(page *match.Page, check *corev1.Check, want *corev1.CountCheck) finding {
	target := want.GetTarget()
	holds := func(n float64) bool {
		return n >= float64(want.GetMin()) && (want.Max == nil || n <= float64(want.GetMax()))
	}
	// In "the Lisbon row shows 40 desks", Desks is a column.
	if cells := page.Cell(target).Matches; len(cells) == 1 && want.GetComparison() == nil {
		if amounts := match.Amounts(page.Value(cells[0]), page.Language()); len(amounts) == 1 {
			return finding{holds: holds(amounts[0].Value), locator: page.Locator(cells[0]), seen: fmt.Sprintf("For %s, the row has %s.", target.GetWords(), outcome.Quote(page.Value(cells[0])))}
		}
	}
	n, f := count(page, target)
	if wantsNone(check) && n == 0 {
		if toast, known := cameAndWent(page, &corev1.Check{Negated: true, Change: check.GetChange()}, target); known && (toast.holds || toast.verdict != nil) {
			return finding{seen: toast.seen, verdict: toast.verdict}
		}
	}
	if f.holds = holds(float64(n)); want.GetComparison() != nil && f.verdict == nil {
		compared := compareAmounts(strconv.Itoa(n), want.GetComparison(), "")
		f.holds, f.verdict, f.lasting = compared.holds, compared.verdict, compared.lasting
	}
	if f.holds && page.OnlyPlaceholders(f.covers) {
		f.verdict = outcome.Error("The table has no data yet, and does not say that it is empty.%s", page.List(f.covers))
		return f
	}
	if f.holds && f.verdict == nil {
		if f.seen, _, _ = strings.Cut(f.seen, "\n"); want.Max == nil && want.GetComparison() == nil {
			f.covers = nil // More could only add to it.
		}
		return f
	}
	// The page may give the number in the author's own words. But "10 rows per page" does not make ten.
	if words := want.GetText(); words != "" && (n == 0 || target.GetKind() != corev1.Kind_KIND_ROW) {
		said := examineText(page, &corev1.Check{}, &corev1.TextCheck{Text: words, Quoted: true, Within: target.GetWithin()})
		if other := page.OtherNumber(words, target.GetWithin()); !said.holds && f.verdict != nil && other != "" {
			return finding{confidence: 0.8, seen: fmt.Sprintf("Looking for %s, found %s.", outcome.Quote(words), outcome.Quote(other))}
		}
		if said.holds && (f.verdict != nil || target.GetKind() == corev1.Kind_KIND_UNSPECIFIED || target.GetWithin().GetKind() != corev1.Kind_KIND_LIST && target.GetWithin().GetKind() != corev1.Kind_KIND_TABLE) {
			return said
		}
	}
	return f
}

func wantsNone(check *corev1.Check) bool {
	count := check.GetCount()
	return count != nil && !check.GetNegated() && count.Max != nil && count.GetMax() == 0
}
