package grammar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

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
		text := strings.TrimSpace(describeInteraction(kind.Interact))
		if kind.Interact.PasswordOf != nil {
			text = strings.TrimSuffix(text, `""`) + "the secret password"
		}
		if kind.Interact.GetOptional() {
			text += " if it is there"
		}
		return text
	case *corev1.Instruction_Check:
		return "check " + describeChecks([]*corev1.Check{kind.Check})
	case *corev1.Instruction_Conditional:
		return describeConditional(kind.Conditional)
	case *corev1.Instruction_Capture:
		return describeCapture(kind.Capture)
	case *corev1.Instruction_Browser:
		return describeBrowserAction(kind.Browser)
	case *corev1.Instruction_Request, *corev1.Instruction_Response:
		return describeRequest(instruction)
	case *corev1.Instruction_AwaitMail, *corev1.Instruction_Mail:
		return describeMail(instruction)
	case *corev1.Instruction_Script:
		return describeScript(kind.Script)
	case *corev1.Instruction_RunCommand:
		return "run the command"
	case *corev1.Instruction_Route:
		return describeRoute(kind.Route)
	case *corev1.Instruction_Audit:
		return describeAudit(kind.Audit)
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

func describeEach[T any](list []T, describe func(T) string, separator string) string {
	parts := make([]string, len(list))
	for i, item := range list {
		parts[i] = describe(item)
	}
	return strings.Join(parts, separator)
}

func describeConditional(c *corev1.Conditional) string {
	condition, then, otherwise := describeChecks(c.GetCondition()), describeEach(c.GetThen(), Describe, ", "), describeEach(c.GetOtherwise(), Describe, ", ")
	switch {
	case then == "":
		return fmt.Sprintf("unless %s (%s)", condition, otherwise)
	case otherwise == "":
		return fmt.Sprintf("if %s (%s)", condition, then)
	}
	return fmt.Sprintf("if %s (%s) else (%s)", condition, then, otherwise)
}

func describeCapture(c *corev1.Capture) string {
	what := "title"
	switch {
	case c.GetContent() != nil:
		what = describeTarget(c.GetContent())
	case c.GetCount() != nil:
		what = "count of " + describeTarget(c.GetCount())
	case c.GetUrl():
		what = "url"
	case c.GetOneTimeCode() != "":
		what = "one-time code for " + c.GetOneTimeCode()
	case c.GetAfter() != "":
		what = "text after " + strconv.Quote(c.GetAfter())
	}
	return fmt.Sprintf("read %s into ${%s}", what, c.GetVariable())
}

func describeChecks(checks []*corev1.Check) string {
	return describeEach(checks, func(k *corev1.Check) string {
		text := describeCheck(k)
		if k.GetNegated() {
			text = "not " + text
		}
		if k.GetTimeout() != nil {
			text += " within " + k.GetTimeout().AsDuration().String()
		}
		return text
	}, " and ")
}

func describeComparison(c *corev1.Comparison) string {
	text := fmt.Sprintf("%s %q", enumWord(c.GetOperator()), c.GetText())
	if c.GetOffset() != 0 {
		text += fmt.Sprintf("%+g", c.GetOffset())
	}
	return text
}

func describeCheck(k *corev1.Check) string {
	switch kind := k.GetKind().(type) {
	case *corev1.Check_Text:
		return fmt.Sprintf("text %q%s", kind.Text.GetText(), describeWithin(kind.Text.GetWithin()))
	case *corev1.Check_Visible:
		return "visible " + describeTarget(kind.Visible)
	case *corev1.Check_Content:
		return phrases(describeTarget(kind.Content.GetTarget()), kind.Content.GetAttribute(), describeComparison(kind.Content.GetComparison()))
	case *corev1.Check_Browser:
		return describeBrowserCheck(kind.Browser)
	case *corev1.Check_Baseline:
		return describeBaseline(kind.Baseline)
	case *corev1.Check_Url:
		return "url " + describeComparison(kind.Url)
	case *corev1.Check_Title:
		return "title " + describeComparison(kind.Title)
	case *corev1.Check_State:
		return enumWord(kind.State.GetState()) + " " + describeTarget(kind.State.GetTarget())
	case *corev1.Check_Count:
		return describeCount(kind.Count)
	case *corev1.Check_Any:
		return "(" + describeEach(kind.Any.GetOptions(), func(all *corev1.AllChecks) string { return describeChecks(all.GetChecks()) }, " or ") + ")"
	case *corev1.Check_Every:
		return fmt.Sprintf("every %s (%s)", describeTarget(kind.Every.GetTarget()), describeChecks(kind.Every.GetChecks()))
	case *corev1.Check_Gist:
		return phrases(when(kind.Gist.GetTopic(), "topic"), fmt.Sprintf("gist %q%s", kind.Gist.GetText(), describeWithin(kind.Gist.GetSource())))
	case *corev1.Check_Pattern:
		return phrases("some", kind.Pattern.GetLabel(), enumWord(kind.Pattern.GetShape())) + describeWithin(kind.Pattern.GetWithin())
	case *corev1.Check_SignedIn:
		return phrases("signed in", when(kind.SignedIn.GetUser() != "", "as "+strconv.Quote(kind.SignedIn.GetUser())))
	case *corev1.Check_Sorted:
		return phrases("sorted", when(kind.Sorted.GetDirection() != 0, enumWord(kind.Sorted.GetDirection())), describeTarget(kind.Sorted.GetTarget()))
	default:
		return fmt.Sprintf("order %q%s", k.GetOrder().GetTexts(), describeWithin(k.GetOrder().GetWithin()))
	}
}

func describeCount(count *corev1.CountCheck) string {
	if count.GetComparison() != nil {
		return fmt.Sprintf("count of %s %s", describeTarget(count.GetTarget()), describeComparison(count.GetComparison()))
	}
	return fmt.Sprintf("count %d..%s of %s", count.GetMin(), when(count.Max != nil, strconv.Itoa(int(count.GetMax()))), describeTarget(count.GetTarget()))
}

func describeWithin(place *corev1.Target) string {
	return when(place != nil, " in "+describeTarget(place))
}

func describeTarget(t *corev1.Target) string {
	if t == nil {
		return ""
	}
	named := func(value interface {
		fmt.Stringer
		Number() protoreflect.EnumNumber
	}) string {
		return when(value.Number() != 0, enumWord(value))
	}
	return "[" + phrases(
		when(t.GetFocused(), "focused"), when(t.GetFresh(), "new"), when(t.GetOrdinal() != 0, fmt.Sprintf("#%d", t.GetOrdinal())),
		when(t.GetSize() > 0, "largest"), when(t.GetSize() < 0, "smallest"), t.GetColour(), when(t.GetNotInState(), "not"), named(t.GetState()),
		when(t.GetSelector() != nil, strings.TrimPrefix(enumWord(t.GetSelector().GetLanguage()), "language ")+" "+strconv.Quote(t.GetSelector().GetSource())),
		named(t.GetDuty()), named(t.GetKind()), when(t.GetName() != "", strconv.Quote(t.GetName())),
		when(t.GetAliases() != nil, fmt.Sprintf("also %q", t.GetAliases())), when(t.GetHolding() != nil, fmt.Sprintf("showing %q", t.GetHolding())),
		describeEach(t.GetColumns(), func(c *corev1.ColumnText) string { return fmt.Sprintf("%s=%q", c.GetColumn(), c.GetText()) }, " "),
		when(t.GetReason() != "", "to "+strconv.Quote(t.GetReason())),
		when(t.GetPosition() != nil, "at"), named(t.GetPosition().GetVertical()), named(t.GetPosition().GetHorizontal()),
		when(t.GetAdjacent(), "just"), named(t.GetRelation()), describeTarget(t.GetAnchor()),
	) + describeWithin(t.GetWithin()) + "]" + describeEach(t.GetAlternatives(), func(t *corev1.Target) string { return " or " + describeTarget(t) }, "")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// phrases joins those that are not empty.
func phrases(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), " ")
}
