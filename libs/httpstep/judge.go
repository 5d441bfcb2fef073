package httpstep

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

var statusPattern = regexp.MustCompile(`^(?i)[1-5][\dx]{2}( or [1-5][\dx]{2})*$`)

// IsStatus reports whether text is a status such as 404, a class such as 2xx, or several with " or " between them.
func IsStatus(text string) bool { return statusPattern.MatchString(text) }

// OfScript judges or captures a script's value, which is given as JSON; empty for undefined.
func OfScript(check *corev1.ResponseCheck, value string) (captured string, verdict *corev1.Outcome) {
	if exists := check.GetTest() == corev1.ResponseTest_RESPONSE_TEST_EXISTS; value == "" || exists && value == "null" {
		verdict = outcome.Fail("The script's value is %s.", cmp.Or(value, "undefined"))
		if exists && check.GetNegated() {
			verdict.Status = corev1.Status_STATUS_PASS
		}
		return "", verdict
	}
	answer := &corev1.HttpAnswer{Body: value}
	if check.GetVariable() != "" {
		captured, verdict = Capture(check, answer)
	} else {
		verdict = Judge(check, answer)
	}
	if rest, ok := strings.CutPrefix(verdict.GetDetail(), "The response "); ok {
		verdict.Detail = "The script's value " + rest
	}
	return captured, verdict
}

// Capture returns the value that a check reads. The verdict does not show it.
func Capture(check *corev1.ResponseCheck, answer *corev1.HttpAnswer) (string, *corev1.Outcome) {
	p, verdict := find(check, answer)
	text, single := plain(p.value)
	switch {
	case verdict != nil:
		return "", verdict
	case p.missing != "":
		return "", outcome.Fail("%s", p.missing)
	case !single || p.value == nil:
		return "", outcome.Fail("%s is %s, not a value to remember.", p.label, describe(p.value, true))
	}
	return text, outcome.Pass("%s is now ${%s}.", p.label, check.GetVariable())
}

// Judge gives the verdict of a check on an answer.
func Judge(check *corev1.ResponseCheck, answer *corev1.HttpAnswer) *corev1.Outcome {
	verdict := judge(check, answer)
	if verdict.GetStatus() != corev1.Status_STATUS_ERROR {
		verdict.Confidence = 1
	}
	return verdict
}

func judge(check *corev1.ResponseCheck, answer *corev1.HttpAnswer) *corev1.Outcome {
	p, verdict := find(check, answer)
	if verdict != nil {
		return verdict
	}
	seen := p.label + " is " + describe(p.value, p.hidden) + "."
	if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS {
		seen = p.label + " is " + Status(answer) + "."
	}
	var holds bool
	switch test := check.GetTest(); {
	case test == corev1.ResponseTest_RESPONSE_TEST_EXISTS && p.missing != "":
		seen = p.missing
	case test == corev1.ResponseTest_RESPONSE_TEST_EXISTS:
		holds = true
	case p.missing != "":
		return outcome.Fail("%s", p.missing)
	case test == corev1.ResponseTest_RESPONSE_TEST_MATCHES_SCHEMA:
		return matchSchema(p, check.GetValue())
	default:
		if problem := checkExpected(check); problem != nil {
			return problem
		}
		var fits bool
		if holds, fits = compare(check, p.value); !fits {
			return outcome.Fail("%s That is another kind of value than the step speaks of.", seen)
		}
		if test == corev1.ResponseTest_RESPONSE_TEST_CONTAINS && p.hidden {
			seen = p.label + map[bool]string{true: " contains", false: " does not contain"}[holds] + " that text."
		}
	}
	if holds == check.GetNegated() {
		return outcome.Fail("%s", seen)
	}
	return outcome.Pass("%s", seen)
}

// checkExpected refuses what a variable may have put where a number belongs.
func checkExpected(check *corev1.ResponseCheck) *corev1.Outcome {
	switch check.GetTest() {
	case corev1.ResponseTest_RESPONSE_TEST_IS:
		if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS && !IsStatus(check.GetValue()) {
			return outcome.Error("%s is not a status.", outcome.Quote(check.GetValue()))
		}
	case corev1.ResponseTest_RESPONSE_TEST_CONTAINS, corev1.ResponseTest_RESPONSE_TEST_EMPTY:
	default:
		if number(check.GetValue()) == nil {
			return outcome.Error("%s is not a number.", outcome.Quote(check.GetValue()))
		}
	}
	return nil
}

// compare leaves any "not" aside. fits is false if the test makes no sense for
// such a value, which is a failure with or without a "not".
func compare(check *corev1.ResponseCheck, value any) (holds, fits bool) {
	want := check.GetValue()
	list, isList := value.([]any)
	text, isText := value.(string)
	switch check.GetTest() {
	case corev1.ResponseTest_RESPONSE_TEST_IS:
		if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS {
			got, _ := plain(value)
			return regexp.MustCompile("^(" + strings.NewReplacer("x", ".", " or ", "|").Replace(strings.ToLower(want)) + ")$").MatchString(got), true
		}
		_, single := plain(value)
		same := equals(value, want)
		return same, single && (!same || !isText || !check.GetTyped())
	case corev1.ResponseTest_RESPONSE_TEST_CONTAINS:
		nested := slices.ContainsFunc(list, func(item any) bool { _, single := plain(item); return !single })
		return isText && strings.Contains(text, want) || slices.ContainsFunc(list, func(item any) bool { return equals(item, want) }), isText || isList && !nested
	case corev1.ResponseTest_RESPONSE_TEST_EMPTY:
		object, isObject := value.(map[string]any)
		return value == nil || (isText || isList || isObject) && len(text)+len(list)+len(object) == 0, true
	case corev1.ResponseTest_RESPONSE_TEST_LENGTH:
		return number(strconv.Itoa(len(list))).Cmp(number(want)) == 0, isList
	}
	written, _ := plain(value)
	got := number(written)
	if got == nil {
		return false, false
	}
	order := got.Cmp(number(want))
	holds, fits = map[corev1.ResponseTest]bool{
		corev1.ResponseTest_RESPONSE_TEST_ABOVE: order > 0, corev1.ResponseTest_RESPONSE_TEST_AT_LEAST: order >= 0,
		corev1.ResponseTest_RESPONSE_TEST_BELOW: order < 0, corev1.ResponseTest_RESPONSE_TEST_AT_MOST: order <= 0,
	}[check.GetTest()]
	return holds, fits
}

func equals(value any, want string) bool {
	text, single := plain(value)
	if _, isNumber := value.(json.Number); isNumber && number(text) != nil && number(want) != nil {
		return number(text).Cmp(number(want)) == 0
	}
	return single && text == want
}

// number is exact for ids too long for a float64; nil if text is no JSON number.
func number(text string) *big.Float {
	const bits, longest = 512, 100
	if len(text) > longest || !IsLiteral(text) {
		return nil
	}
	parsed, _, _ := big.ParseFloat(text, 10, bits, big.ToNearestEven) // It is nil for true, false and null.
	return parsed
}
