package cases

import (
	"regexp/syntax"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
)

// readable is false for a pattern that Go cannot read, such as one that looks ahead.
func readable(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}

// fromPattern returns a text that is likely to fit a pattern. What may repeat does so that many times, if it can, and with random digits.
func fromPattern(pattern string, times int) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	return spell(parsed, times)
}

func spell(re *syntax.Regexp, times int) string {
	const longest = 2000
	switch re.Op {
	case syntax.OpLiteral:
		return scenario.Literal(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, r := range "aA1_-. " {
			if inClass(re, r) {
				return string(r)
			}
		}
		return string(re.Rune[:min(1, len(re.Rune))])
	case syntax.OpCapture, syntax.OpAlternate:
		return spell(re.Sub[0], times)
	case syntax.OpConcat:
		var out strings.Builder
		for _, part := range re.Sub {
			if out.WriteString(spell(part, times)); out.Len() > longest {
				break
			}
		}
		return out.String()
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		n, part := max(times, re.Min), re.Sub[0]
		if re.Op == syntax.OpRepeat && re.Max >= 0 {
			n = min(n, re.Max)
		}
		if part.Op == syntax.OpCharClass && inClass(part, '0') && inClass(part, '9') && 0 < n && n < 100 {
			return digits(n)
		} else if len(part.Sub) > 0 {
			n = min(n, max(1, re.Min))
		}
		once := spell(part, times)
		return strings.Repeat(once, min(n, 1+longest/(1+len(once))))
	}
	return ""
}

func inClass(class *syntax.Regexp, r rune) bool {
	for i := 0; i < len(class.Rune); i += 2 {
		if class.Rune[i] <= r && r <= class.Rune[i+1] {
			return true
		}
	}
	return false
}
