package verification

import (
	"fmt"
	"math"
	"regexp"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// isNumeric is true for the operators that compare numbers.
func isNumeric(operator corev1.Operator) bool { return comparisons[operator] != nil }

// Amounts that differ by less than this are the same.
const tolerance = 1e-9

var comparisons = map[corev1.Operator]func(have, want float64) bool{
	corev1.Operator_OPERATOR_MORE:        func(have, want float64) bool { return have > want+tolerance },
	corev1.Operator_OPERATOR_LESS:        func(have, want float64) bool { return have < want-tolerance },
	corev1.Operator_OPERATOR_AT_LEAST:    func(have, want float64) bool { return have >= want-tolerance },
	corev1.Operator_OPERATOR_AT_MOST:     func(have, want float64) bool { return have <= want+tolerance },
	corev1.Operator_OPERATOR_SAME_NUMBER: func(have, want float64) bool { return math.Abs(have-want) <= tolerance },
}

// compareAmounts needs one number on each side, and in one currency if both name one.
func compareAmounts(text string, want *corev1.Comparison, language string) finding {
	have, wanted := measures(text, language), measures(want.GetText(), language)
	switch {
	case len(wanted) != 1:
		return finding{verdict: outcome.Error("%s is not one number, so it cannot be compared.", outcome.Quote(want.GetText())), lasting: true}
	case len(have) == 0:
		return finding{verdict: outcome.Fail("Looking for a number, found the text %s.", outcome.Quote(text))}
	case len(have) > 1:
		return finding{verdict: outcome.Advise(outcome.Error("%s has more than one number.", outcome.Quote(text)), "name the part that has the one you mean")}
	case have[0].Unit != wanted[0].Unit && have[0].Unit != "" && wanted[0].Unit != "":
		return finding{verdict: outcome.Fail("%s and %s are in different units.", outcome.Quote(text), outcome.Quote(want.GetText()))}
	case mayBeLoss.MatchString(text):
		return finding{verdict: outcome.Advise(outcome.Error("%s may or may not be a negative number.", outcome.Quote(text)), "check for that text, in quotes")}
	}
	value, ok := have[0].in(wanted[0])
	if !ok {
		return finding{verdict: outcome.Error("%s and %s do not measure the same thing.", outcome.Quote(text), outcome.Quote(want.GetText()))}
	}
	seen := fmt.Sprintf("Comparing with %s, found %s.", outcome.Quote(want.GetText()), outcome.Quote(text))
	return finding{holds: comparisons[want.GetOperator()](value, wanted[0].Value+want.GetOffset()), seen: seen, provisional: true}
}

// sameAmount is true if an unquoted number is all that a text says, written another way: 1234.5 and $1,234.50.
func sameAmount(text string, want *corev1.Comparison, language string) bool {
	if !want.GetLoose() || !match.IsAmount(want.GetText()) || !match.IsAmount(text) || mayBeLoss.MatchString(text) {
		return false
	}
	have, wanted := match.Amounts(text, language), match.Amounts(want.GetText(), language)
	// A leading zero makes it a code, not an amount.
	return (wanted[0].Unit == "" && have[0].Unit != "%" || wanted[0].Unit == have[0].Unit) && math.Abs(have[0].Value-wanted[0].Value) <= tolerance &&
		!leadingZero.MatchString(text) && !leadingZero.MatchString(want.GetText())
}

var leadingZero = regexp.MustCompile(`^\D*0\d`)

// mayBeLoss matches a loss as accounts write it, but also a rating in brackets.
var mayBeLoss = regexp.MustCompile(`^\([\d ,.']+[.,]\d\d\)$`)

func comparePattern(text string, want *corev1.Comparison) finding {
	pattern, err := regexp.Compile(want.GetText())
	if err != nil {
		return finding{verdict: outcome.Error("The pattern cannot be used: %v.", err), lasting: true}
	}
	return finding{holds: pattern.MatchString(text), seen: fmt.Sprintf("Matching /%s/, found %s.", want.GetText(), outcome.Quote(text))}
}
