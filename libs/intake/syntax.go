package intake

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	// foreign matches how other tools write a variable.
	foreign = regexp.MustCompile(`\{\{ *[$\pL_][\pL\pN_.]* *\}\}|\{ *[\pL_][\pL\pN_ +:-]*\}|<[\pL_][\pL\pN_]*>|%[\pL_]\w*%|\$\([\pL_]\w*\)|\$[\pL_]\w*`)
	// nearlyGenerated matches a generated value that is not quite spelt as one.
	nearlyGenerated = regexp.MustCompile(`(?i)^\{+ *\$?(timestamp|uuid|unique.?email|random|today)`)
	quoteAround     = regexp.MustCompile(`^['"‘“` + "`" + `]$`)
)

// checkSyntax refuses what is plainly meant as a variable and would be taken as
// text: such a check for absence would always pass. A step, unlike a value, may
// also not have {{anything}} as the whole of a value.
func (s *surveyor) checkSyntax(step *corev1.Step, text string, in scope, isStep bool) {
	for _, piece := range flow.Pieces(text) {
		if piece.Variable {
			text = strings.Replace(text, piece.Text, "\x00", 1)
		}
	}
	if strings.Contains(text, "{\x00}") && !strings.Contains(text, `"`) || strings.Contains(text, "\"{\x00}\"") {
		s.mistake(step, "write one pair of braces: "+flow.GeneratedHelp, "a variable or generated value has a second pair of braces around it")
	}
	text = strings.ReplaceAll(text, "$${", "\x00")
	for _, at := range foreign.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		name := strings.Trim(found, "{}<>%$() ")
		known := in[name] != nil || s.definers[name] != nil
		switch double := strings.HasPrefix(found, "{{"); {
		case nearlyGenerated.MatchString(found) && !known:
			s.mistake(step, "use one of "+flow.GeneratedHelp, "%s is not a generated value", found)
		case !isStep && !double, found[0] == '<' && strings.Contains(text, "</"):
		case known && (isStep || double), double && isStep && standsAlone(text, at[0], at[1]):
			s.mistake(step, "write ${"+name+"}; if it is meant as text, put it in a variable", "%s is not how a variable is written", found)
		}
	}
}

// standsAlone is true for a part of a step that has quotes of its own, or is outside any.
func standsAlone(text string, from, to int) bool {
	before := strings.Split(text[:from], "")
	marks := slices.DeleteFunc(slices.Clone(before), func(char string) bool { return !strings.ContainsAny(char, "'\"‘’“”`") })
	if len(marks)%2 == 0 {
		return true
	}
	return quoteAround.MatchString(before[len(before)-1]) && to < len(text) && strings.ContainsAny(string([]rune(text[to:])[0]), "'\"’”`")
}
