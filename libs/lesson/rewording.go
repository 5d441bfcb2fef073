package lesson

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// A model's rewording is followed with no second look, in this run and later
// ones. So it is used only where it can be seen to add nothing and drop nothing.

var (
	english = regexp.MustCompile(`(?i)\b(?:the|are|should|shows|shown|there|that|with|been|looks)\b`)
	number  = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	// denial is in the languages that flows are most often written in.
	denial = regexp.MustCompile(`(?i)(?:^|\PL)(?:no|not|never|none|nothing|neither|nor|without|gone|absent|hidden|empty|disappear\pL*|vanish\pL*|removed|deleted|free of|` +
		`nicht|kein\pL*|nie|ohne|verschw\pL+|pas|aucun\pL*|jamais|sans|dispar\pL+|sin|ning\pL+|nunca|desapar\pL+|não|nenhum\pL*|sem|non|nessun\pL*|senza|niet|geen|inte|ingen|ikke|bez|brak|не|нет|без|değil|yok)(?:$|\PL)|` +
		`n['’]t\b|ない|ません|なし|没有|沒有|不|無|无|않|없`)
)

func isEnglish(step string) bool {
	_, rest := grammar.Quotes(step)
	return english.MatchString(rest)
}

// Denies is true if a step, outside its quotes, says that something is not so.
func Denies(step string) bool {
	_, rest := grammar.Quotes(step)
	return denial.MatchString(rest)
}

// Settle returns the lines to follow for a step that a model has reworded. What cannot be trusted
// is left to be worked out on the page: a check by judgement, and actions as a goal.
func Settle(step string, reworded []string, isCheck bool) []string {
	fallback := AsGoal(step)
	if isCheck {
		fallback = []string{Judge + step}
	}
	// The grammar reads the simple checks of English, so one that it did not read says more than any rewording.
	if len(reworded) == 0 || !keepsLiterals(step, strings.Join(reworded, " ")) || isCheck && isEnglish(step) {
		return fallback
	}
	lines := slices.Clone(reworded)
	acts, checks, denies := false, false, false
	for i, reading := range grammar.Read(reworded) {
		claim := grammar.IsClaim(lines[i])
		sound := marked(lines[i]) == nil && len(reading.Instructions) > 0 && len(reading.Defines) == 0
		for _, instruction := range reading.Instructions {
			check := instruction.GetCheck()
			claim = claim && check != nil
			checks, acts = checks || check != nil, acts || check == nil
			sound = sound && isSound(step, instruction) && (check == nil || !isEnglish(step))
		}
		switch denies = denies || Denies(lines[i]); {
		case sound:
		case claim && !isCheck:
			lines[i], checks = Judge+lines[i], true
		default:
			return fallback
		}
	}
	if acts == isCheck || !checks && grammar.HasClaim(step) || denies != Denies(step) {
		return fallback
	}
	return lines
}

// keepsLiterals is true if two wordings have the same variables and numbers, and the second has all that the first quotes.
func keepsLiterals(step, reworded string) bool {
	quoted, _ := grammar.Quotes(step)
	again, _ := grammar.Quotes(reworded)
	set := func(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }
	return !slices.ContainsFunc(quoted, func(text string) bool { return !slices.Contains(again, text) }) && !strings.Contains(reworded, "⟦") &&
		slices.Equal(set(flow.Variables(step)), set(flow.Variables(reworded))) && slices.Equal(set(number.FindAllString(step, -1)), set(number.FindAllString(reworded, -1)))
}

// isSound is true for an instruction that types, opens and looks for only what the step spells out.
func isSound(step string, instruction *corev1.Instruction) bool {
	switch kind := instruction.GetKind().(type) {
	case *corev1.Instruction_Interact:
		gesture := kind.Interact.GetGesture()
		return Says(step, gesture.GetFill()) && gesture.GetUpload() == nil && !kind.Interact.GetOptional() && kind.Interact.PasswordOf == nil
	case *corev1.Instruction_Navigate:
		if url := kind.Navigate.GetUrl(); url != "" {
			return NamesAddress(step, url)
		}
		return kind.Navigate.GetMove() != corev1.Move_MOVE_STAY
	case *corev1.Instruction_Pause:
		return number.MatchString(step)
	case *corev1.Instruction_Check:
		return isSoundCheck(step, instruction)
	}
	return false
}

// NamesAddress is true if an address is one of a step's words.
func NamesAddress(step, address string) bool {
	return address != "" && slices.ContainsFunc(strings.Fields(step), func(word string) bool { return strings.Trim(word, `'"„“”«»().,;`) == address })
}

// isSoundCheck refuses a translated name, since the page is likely to be in the step's language too.
func isSoundCheck(step string, instruction *corev1.Instruction) bool {
	quoted, _ := grammar.Quotes(step)
	var sought []string
	for _, check := range flow.Parts[*corev1.TextCheck](instruction) {
		sought = append(sought, check.GetText())
	}
	for _, target := range flow.Parts[*corev1.Target](instruction) {
		sought = append(sought, target.GetName())
	}
	sought = slices.DeleteFunc(sought, func(text string) bool { return text == "" })
	spelledOut := func(text string) bool {
		return slices.Contains(quoted, text) || Says(step, text) && strings.ContainsAny(text, "0123456789/{")
	}
	for _, comparison := range flow.Parts[*corev1.Comparison](instruction) {
		sought = append(sought, comparison.GetText())
	}
	check := instruction.GetCheck()
	return len(sought) > 0 && !slices.ContainsFunc(sought, func(text string) bool { return !spelledOut(text) }) &&
		check.GetGist() == nil && check.GetBaseline() == nil && check.GetBrowser() == nil && check.GetAny() == nil
}

// WithClaim adds a check that a step's English translation has, and its lines have lost.
func WithClaim(lines []string, english string) []string {
	checks := func(line string) bool { return grammar.HasClaim(line) || marked(line).GetCheck() != nil }
	if !grammar.HasClaim(english) || slices.ContainsFunc(lines, checks) {
		return lines
	}
	if found := sequel.FindStringSubmatch(english); found != nil {
		english = found[1]
	}
	return append(lines, Judge+english)
}
