// Package lesson holds what a model's answers come to: plain steps, which the
// grammar reads like any others. They are what is checked, reported, remembered,
// replayed and saved. The package is pure, and asks no model itself.
package lesson

import (
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/match"
)

// Three kinds of step are left to a model each time, unless more is remembered of them.
const (
	Goal  = "Goal: "
	Judge = "Judge: "
	Never = "Never: "
)

func cutMark(line, mark string) (string, bool) {
	if len(line) > len(mark) && strings.EqualFold(line[:len(mark)], mark) {
		return line[len(mark):], true
	}
	return "", false
}

func marked(line string) *corev1.Instruction {
	if text, is := cutMark(line, Goal); is {
		return &corev1.Instruction{Kind: &corev1.Instruction_Goal{Goal: text}}
	} else if text, is := cutMark(line, Judge); is {
		return &corev1.Instruction{Kind: &corev1.Instruction_Check{Check: &corev1.Check{Kind: &corev1.Check_Judgement{Judgement: text}}}}
	} else if text, is := cutMark(line, Never); is {
		return &corev1.Instruction{Kind: &corev1.Instruction_Prohibition{Prohibition: text}}
	}
	return nil
}

var (
	oneClick = regexp.MustCompile(`(?i)^(?:click|tap)(?: on)? ((?:the|that|whatever|whichever) [^,;:(]+?)\.?$`)
	another  = regexp.MustCompile(`(?i)\b(?:and|then|until|twice|times|each|every|all|if|unless|should|verify|again)\b`)
)

// IsMarked is true for a step that says itself which of the three it is.
func IsMarked(step string) bool { return marked(step) != nil }

// Plain returns what a step that no rule reads comes to, if that takes no model to see; else nil.
func Plain(step string, checksOnly bool) []string {
	switch given := marked(step); {
	case given != nil && (!checksOnly || given.GetCheck() != nil):
		if goal := given.GetGoal(); goal != "" {
			return AsGoal(goal)
		}
		return []string{step}
	case grammar.IsClaim(step), checksOnly && isEnglish(step):
		return []string{Judge + step}
	case !checksOnly && IsProhibition(step):
		return []string{Never + step}
	}
	// Such a step is one click, whatever its words. As a goal it could come to many.
	if said := oneClick.FindStringSubmatch(step); said != nil && !checksOnly && !another.MatchString(step) {
		if quoted, ok := Quote(said[1]); ok {
			return []string{"Click " + quoted}
		}
	}
	return nil
}

var sequel = regexp.MustCompile(`(?i)(?:[,;.]|,? and|,? and then|,? then) ((?:verify|check that|make sure|ensure|assert|confirm that) .+)$`)

// AsGoal returns the lines of a goal. A check at its end is one of its own, so that it is made in every run.
func AsGoal(step string) []string {
	at := sequel.FindStringSubmatchIndex(step)
	if at == nil || at[0] == 0 || !grammar.IsClaim(step[at[2]:]) {
		return []string{Goal + step}
	}
	check := step[at[2]:]
	if len(grammar.Read([]string{check})[0].Instructions) == 0 {
		check = Judge + check
	}
	return []string{Goal + step[:at[0]], check}
}

// Read returns the instructions of a step's lines; nil if one cannot be read.
func Read(step string, lines []string) []*corev1.Instruction {
	var all []*corev1.Instruction
	for i, reading := range grammar.Read(lines) {
		if given := marked(lines[i]); given != nil {
			all = append(all, given)
		} else if len(reading.Instructions) == 0 {
			return nil
		} else {
			all = append(all, reading.Instructions...)
		}
	}
	// A name that the author did not quote is a model's word for the thing. If the page lacks it, that proves nothing.
	quoted, _ := grammar.Quotes(step)
	for _, instruction := range all {
		for _, target := range flow.Parts[*corev1.Target](instruction) {
			if name := target.GetName(); name != "" && !slices.Contains(quoted, name) {
				target.Quoted, target.Tentative = false, true
			}
		}
	}
	return all
}

// Says is true if text has part in it as it stands, but for case and spacing.
func Says(text, part string) bool { return strings.Contains(match.Fold(text), match.Fold(part)) }

// Quote puts text in a kind of quote that it does not hold. ok is false if the grammar would not read it back.
func Quote(text string) (_ string, ok bool) {
	for _, marks := range [][2]string{{"'", "'"}, {`"`, `"`}, {"`", "`"}, {"«", "»"}} {
		written := marks[0] + text + marks[1]
		if quoted, rest := grammar.Quotes(written + " x"); len(quoted) == 1 && quoted[0] == text && rest == "¤ x" {
			return written, true
		}
	}
	return "", false
}

// Shown is the step that checks for a text; "" if it cannot be written.
func Shown(text string) string {
	if quoted, ok := Quote(text); ok {
		return "Verify " + quoted + " is shown"
	}
	return ""
}
