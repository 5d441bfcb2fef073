package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	reloadings = setOf("reloading|refreshing|a reload|a refresh|a page reload|a page refresh|reload|refresh|reloading the page|refreshing the page")
	loadings   = setOf("the page loads|the page has loaded|the page is loaded|the page reloads|it loads")
)

// afterwards reads a sentence that opens with what comes before it. "After
// saving" points back at the last action; "after clicking Save" is that click, unless it has just been made.
func (p *parser) afterwards(s span, from carried) (found instructions, is bool) {
	end := slices.IndexFunc(s, func(t token) bool { return t.word == "," })
	if end < 2 || s[0].word != "after" && !loadings[s[1:end].phrase()] || leadIns[s[:end+1].phrase()] || conditionWords[s[0].word] {
		return nil, false
	}
	var first instructions
	switch event := s[1:end]; {
	case loadings[event.phrase()] && (s[0].word == "after" || leadIns[s[0].word]):
		first = move(corev1.Move_MOVE_STAY)(captures{})
	case s[0].word != "after":
		return nil, false
	case reloadings[event.phrase()]:
		first = move(corev1.Move_MOVE_RELOAD)(captures{})
	case len(event) == 1 && strings.HasSuffix(event[0].word, "ing") && len(p.acted) > 0:
		first = instructions{}
	default:
		first = p.firstRule(actions, baseForm(event, true))
		if len(first) == 1 && len(p.acted) > 0 && p.acted[0].GetName() != "" && strings.EqualFold(first[0].GetInteract().GetTarget().GetName(), p.acted[0].GetName()) {
			first = instructions{}
		}
	}
	if rest := p.sentence(s[end+1:], from); first != nil && rest != nil && (len(first) == 0 || !p.checksOnly) {
		return append(first, rest...), true
	}
	return nil, true
}
