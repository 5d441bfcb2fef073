package verification

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/match"
)

// Models are bad at sums, and sure of them. So a model only sets the sum out, and it is worked here.

var (
	aboutSums = regexp.MustCompile(`(?i)\badds? up\b|\bsum of\b|\bcalculated\b|\b(?:totals?|subtotal|tax|discount|balance)\b.*\b(?:correct(?:ly)?|right|accurate)\b|\b(?:correct|right) (?:total|subtotal)\b`)
	equation  = regexp.MustCompile(`^([-+*/(). \d]*[-+*/][-+*/(). \d]*)= *(-?\d+(?:\.\d+)?) *$`)
	figure    = regexp.MustCompile(`\d+(?:\.\d+)?`)
	currency  = regexp.MustCompile(`\p{Sc}`)
)

// miscalculation says what is wrong with the sum that a "true" rests on; "" if nothing is.
func miscalculation(condition, sum string, page *match.Page) string {
	const longest, rounding = 400, 0.0051
	sides := equation.FindStringSubmatch(strings.NewReplacer("×", "*", "x", "*").Replace(currency.ReplaceAllString(sum, "")))
	if sides == nil || len(sum) > longest {
		if aboutSums.MatchString(condition) {
			return "it gave no sum that could be checked"
		}
		return ""
	}
	// As Go constants the figures are exact, and as floats they divide without a remainder.
	both, err := types.Eval(token.NewFileSet(), nil, token.NoPos, figure.ReplaceAllString("("+sides[1]+") - ("+sides[2]+")", "${0}e0"))
	if err != nil || both.Value == nil {
		return "its sum cannot be worked"
	}
	if gap, _ := constant.Float64Val(both.Value); math.Abs(gap) > rounding {
		return fmt.Sprintf("its sum, %s, is out by %.2f", strings.TrimSpace(sum), math.Abs(gap))
	}
	result := match.Amounts(sides[2], "en")
	shown := slices.ContainsFunc(textsOf(page), func(text string) bool {
		return slices.ContainsFunc(match.Amounts(text, page.Language()), func(a match.Amount) bool { return len(result) == 1 && a.Value == result[0].Value })
	})
	if !shown {
		return fmt.Sprintf("the page does not show the result of its sum, %s", strings.TrimSpace(sum))
	}
	return ""
}
