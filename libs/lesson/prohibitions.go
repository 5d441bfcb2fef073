package lesson

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/heal"
)

var (
	// "The rows do not change" is a check, so a prohibition must open its clause.
	prohibition = regexp.MustCompile(`(?i)(?:^|[(,;:.!–—-] ?|\b(?:but|and|please|you) )((?:do not|don['’]t|never|must not)\b[^().;!]+)|\b((?:without|stop(?:ping)? before|avoid) \pL+ing\b[^().;!]*)`)
	// observing verbs make a check of it: "Do not see an error".
	observing = regexp.MustCompile(`(?i)^\S+ (?:not )?(?:see|show|display|expect|find|get|have|be|appear|allow|accept|let)\b`)
	goesOn    = regexp.MustCompile(`(?i),|\b(?:and|then|but|just|instead)\b`)
	forbidder = regexp.MustCompile(`(?i)^(?:do not|don['’]t|never|must not|without|stop(?:ping)? before|avoid) (?:actually |really |ever )?(?:(?:click|press|tap|hit|use)\pL* (?:on )?)?|\b(?:button|link|yet|actually|any|anything)\b`)
)

// Prohibitions returns the clauses of an English step that say what not to do.
func Prohibitions(step string) (found []string) {
	if text, is := cutMark(step, Never); is {
		return []string{text}
	}
	quoted, rest := grammar.Quotes(step)
	for _, at := range prohibition.FindAllStringSubmatchIndex(rest, -1) {
		from := max(at[2], at[4])
		clause, before := strings.TrimSpace(rest[from:at[1]]), strings.Count(rest[:from], "¤")
		for _, text := range quoted[min(before, len(quoted)):] {
			clause = strings.Replace(clause, "¤", "'"+text+"'", 1)
		}
		if !observing.MatchString(clause) {
			found = append(found, clause)
		}
	}
	return found
}

// BindsFlow is false for a prohibition that is only about its own step, as "without saving" is.
func BindsFlow(prohibition string) bool {
	return !strings.HasPrefix(strings.ToLower(prohibition), "without ")
}

// IsProhibition is true if a step is one, and nothing else.
func IsProhibition(step string) bool {
	all := Prohibitions(step)
	return len(all) == 1 && !grammar.HasClaim(step) && !goesOn.MatchString(step) && BindsFlow(all[0]) && len(strings.Trim(step, " ().!")) <= len(all[0])+len("please ")
}

// Forbids is true if pressing a control plainly does what a prohibition names. takesCard is set on a page that asks for one.
func Forbids(prohibition string, control *corev1.Signals, takesCard bool) bool {
	banned, own := heal.Meanings(forbidder.ReplaceAllString(prohibition, "")), heal.Meanings(control.GetName())
	within := func(some, all []string) bool {
		return len(some) > 0 && !slices.ContainsFunc(some, func(term string) bool { return !slices.Contains(all, term) })
	}
	pays := func(terms []string) bool {
		return slices.Contains(terms, "pay") || within([]string{"submit", "order"}, terms) || slices.Equal(terms, []string{"order"}) && control.GetRole() == "button"
	}
	aboutMoney := pays(banned) || slices.Contains(banned, "buy") || slices.Contains(banned, "charg") || within([]string{"submit", "payment"}, banned)
	return within(banned, own) || control.GetRole() == "button" && within(own, banned) && own[0] == banned[0] ||
		aboutMoney && (pays(own) || takesCard && (control.GetSubmits() && !slices.Contains(own, "appli") || slices.Contains(own, "buy")))
}
