package grammar

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Describe says what an instruction means in one line of fixed form, so that
// an author can see how a step was read.
func Describe(instruction *corev1.Instruction) string {
	switch kind := instruction.GetKind().(type) {
	case *corev1.Instruction_Navigate:
		if url := kind.Navigate.GetUrl(); url != "" {
			return "navigate " + url
		}
		return "navigate " + enumWord(kind.Navigate.GetMove())
	case *corev1.Instruction_Interact:
		return strings.TrimSpace(describeInteraction(kind.Interact))
	case *corev1.Instruction_Check:
		if kind.Check.GetNegated() {
			return "check not " + describeCheck(kind.Check)
		}
		return "check " + describeCheck(kind.Check)
	case *corev1.Instruction_Browser:
		return describeBrowserAction(kind.Browser)
	case *corev1.Instruction_Request, *corev1.Instruction_Response:
		return describeRequest(instruction)
	case *corev1.Instruction_Pause:
		return "wait " + kind.Pause.AsDuration().String()
	default:
		return "screenshot"
	}
}

// enumWord turns STATE_READ_ONLY into "read only".
func enumWord(value fmt.Stringer) string {
	_, word, _ := strings.Cut(value.String(), "_")
	return strings.ToLower(strings.ReplaceAll(word, "_", " "))
}

func describeCheck(k *corev1.Check) string {
	compare := func(c *corev1.Comparison) string { return fmt.Sprintf("%s %q", enumWord(c.GetOperator()), c.GetText()) }
	switch kind := k.GetKind().(type) {
	case *corev1.Check_Text:
		return fmt.Sprintf("text %q%s", kind.Text.GetText(), describeWithin(kind.Text.GetWithin()))
	case *corev1.Check_Visible:
		return "visible " + describeTarget(kind.Visible)
	case *corev1.Check_Content:
		return describeTarget(kind.Content.GetTarget()) + " " + compare(kind.Content.GetComparison())
	case *corev1.Check_Browser:
		return describeBrowserCheck(kind.Browser)
	case *corev1.Check_Url:
		return "url " + compare(kind.Url)
	case *corev1.Check_Title:
		return "title " + compare(kind.Title)
	case *corev1.Check_State:
		return enumWord(kind.State.GetState()) + " " + describeTarget(kind.State.GetTarget())
	case *corev1.Check_Count:
		most := ""
		if kind.Count.Max != nil {
			most = strconv.Itoa(int(kind.Count.GetMax()))
		}
		return fmt.Sprintf("count %d..%s of %s", kind.Count.GetMin(), most, describeTarget(kind.Count.GetTarget()))
	default:
		return fmt.Sprintf("order %q%s", k.GetOrder().GetTexts(), describeWithin(k.GetOrder().GetWithin()))
	}
}

func describeWithin(place *corev1.Target) string {
	if place == nil {
		return ""
	}
	return " in " + describeTarget(place)
}

func describeTarget(t *corev1.Target) string {
	if t == nil {
		return ""
	}
	var parts []string
	if t.GetFocused() {
		parts = append(parts, "focused")
	}
	if t.GetOrdinal() != 0 {
		parts = append(parts, fmt.Sprintf("#%d", t.GetOrdinal()))
	}
	if t.GetKind() != corev1.Kind_KIND_UNSPECIFIED {
		parts = append(parts, enumWord(t.GetKind()))
	}
	if t.GetName() != "" {
		parts = append(parts, strconv.Quote(t.GetName()))
	}
	if t.GetAnchor() != nil {
		parts = append(parts, enumWord(t.GetRelation()), describeTarget(t.GetAnchor()))
	}
	return "[" + strings.Join(parts, " ") + describeWithin(t.GetWithin()) + "]"
}
