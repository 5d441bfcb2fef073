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
	foreign = regexp.MustCompile(`\$?\{\{ *[$\pL_][\pL\pN_.]* *\}\}|\{ *[\pL_][\pL\pN_ +:-]*\}|<[\pL_][\pL\pN_]*>|%[\pL_]\w*%|\$\([\pL_]\w*\)|\$\{?[\pL_]\w*`)
	// nearlyGenerated matches a generated value that is not quite spelt as one.
	nearlyGenerated = regexp.MustCompile(`(?i)^\{+ *\$?(timestamp|uuid|unique.?email|random|today)`)
	quoteMark       = regexp.MustCompile("['\"‘’“”`]")
)

// checkSyntax refuses what is plainly meant as a variable and would be taken as
// text: such a check for absence would always pass. A step, unlike a value, may
// also not have {{anything}} as the whole of a value.
func (s *surveyor) checkSyntax(step *corev1.Step, text string, in scope, isStep bool) {
	var rest strings.Builder
	for _, piece := range flow.Pieces(text) {
		if piece.Variable && piece.Text[0] == '{' && strings.Contains(text, "{"+piece.Text+"}") {
			s.mistake(step, "write "+piece.Text, "{%s} is not how a generated value is written", piece.Text)
		}
		if piece.Variable || piece.Text == "${" {
			piece.Text = "\x00"
		}
		rest.WriteString(piece.Text)
	}
	text = rest.String()
	for _, at := range foreign.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		name := strings.Trim(found, "{}<>%$() ")
		known := in[name] != nil || s.definers[name] != nil
		switch double := strings.Contains(found, "{{"); {
		case nearlyGenerated.MatchString(found) && !known:
			s.mistake(step, "use one of "+flow.GeneratedHelp, "%s is not a generated value", found)
		case !isStep && !double, found[0] == '<' && strings.Contains(text, "</"):
		case known, double && isStep && standsAlone(text, at[0], at[1]):
			s.mistake(step, "write ${"+name+"}; if it is meant as text, put it in a variable", "%s is not how a variable is written", found)
		}
	}
}

// standsAlone is true for a part of a step that has quotes of its own, or is outside any.
func standsAlone(text string, from, to int) bool {
	marks := quoteMark.FindAllStringIndex(text, -1)
	next := slices.IndexFunc(marks, func(at []int) bool { return at[0] >= to })
	return next < 0 || next%2 == 0 || marks[next-1][1] == from && marks[next][0] == to
}
