package grammar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// rememberings read a value into a variable. With no name given, the variable
// is named for the target: "Note the booking reference" sets ${booking_reference}.
var rememberings = []rule{
	on("@keep the? current? @url as|in|into|to <variable>", remember(&corev1.Capture{Of: &corev1.Capture_Url{Url: true}})),
	on("@keep the? current? @url", remember(&corev1.Capture{Variable: "url", Of: &corev1.Capture_Url{Url: true}})),
	on("@keep the? page_title as|in|into|to <variable>", remember(&corev1.Capture{Of: &corev1.Capture_Title{Title: true}})),
	on("@keep the? current? number_of|count_of|how_many <things> there_are|are_listed|are_shown|shown|listed? <place>? <naming>?", rememberCount),
	on("count the? <things> <place>? and_remember_it|and_save_it|and_store_it|and_note_it|and_remember_the_number? <naming>?", rememberCount),
	on("@keep @of? <target> <naming>", rememberContent),
	on("remember|note|note_down|make_a_note_of|take_note_of|write_down|memorize|memorise|jot_down @of? <target> for_later?", rememberContent),
}

var (
	variableName = regexp.MustCompile(`^(?:\$\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))$`)
	notAName     = regexp.MustCompile(`\W+`)
	namingWords  = setOf("as|in|into|to|as variable|as the variable|in variable|in the variable|into the variable|in a variable called|and call it|, call it")
	// Words around a noun that point back at a remembered value.
	recalledBefore = setOf("remembered|noted|saved|stored|captured|recorded|original|earlier")
	recalledAfter  = setOf(`i noted|you noted|we noted|i remembered|you remembered|i saved|you saved|noted|remembered|noted earlier|noted before|
		noted above|remembered earlier|saved earlier|i noted earlier|you noted earlier|from before|from earlier|i wrote down|you wrote down|you jotted down|i jotted down|you recorded|i recorded|recorded earlier|we remembered|you saw earlier|i saw earlier`)
	anyValue = setOf("value|number|one|text|figure|count|amount|name")
)

// variable reads ${name}, name or 'a name'.
func variable(s span) string {
	if s.isQuote() && !strings.Contains(s[0].text, "$") {
		return nameOf(s[0].text)
	}
	if len(s) != 1 || openData[s[0].word] {
		return ""
	}
	parts := variableName.FindStringSubmatch(s[0].text)
	if parts == nil || parts[1]+parts[2] == "timestamp" {
		return ""
	}
	return parts[1] + parts[2]
}

func nameOf(words string) string {
	name := strings.Trim(notAName.ReplaceAllString(words, "_"), "_")
	if !variableName.MatchString(name) {
		return ""
	}
	return name
}

// naming reads "as total". After "in" or "to" only ${total} will do, since a word there may be a place.
func naming(s span, c *captures) bool {
	rest, ok := s.cutPrefix(namingWords)
	marked := len(rest) == 1 && strings.HasPrefix(rest[0].text, "${")
	c.variable = variable(rest)
	return ok && c.variable != "" && (marked || s[0].word == "as" || len(s)-len(rest) > 1)
}

func remember(what *corev1.Capture) func(captures) instructions {
	return func(c captures) instructions {
		capture := proto.CloneOf(what)
		if c.variable != "" {
			capture.Variable = c.variable
		}
		if capture.GetVariable() == "" {
			return nil
		}
		return instructions{{Kind: &corev1.Instruction_Capture{Capture: capture}}}
	}
}

func rememberCount(c captures) instructions {
	things := inside(c.target(0), c.place)
	return remember(&corev1.Capture{Variable: nameOf(strings.ToLower(c.target(0).GetWords())) + "_count", Of: &corev1.Capture_Count{Count: things}})(c)
}

func rememberContent(c captures) instructions {
	t := c.target(0)
	// "Save the page as 'Draft'" and "Save the form" press a button.
	if c.phrase("keep") == "save" && (t.GetKind() == corev1.Kind_KIND_FORM || saveable[t.GetName()]) {
		return nil
	}
	words := t.GetName()
	if words == "" {
		words = t.GetKindWord()
	}
	return remember(&corev1.Capture{Variable: nameOf(strings.ToLower(words)), Of: &corev1.Capture_Content{Content: t}})(c)
}

var saveable = setOf("page|file|document|draft|dashboard|query|search|view|report")

// recall puts a variable in place of "the noted total" and "the total from step 3".
func (p *parser) recall(s span) span {
	for from := 0; from < len(s) && len(p.memory) > 0; from++ {
		if s[from].word != "the" {
			continue
		}
		for to := min(len(s), from+8); to > from+1; to-- {
			if name := p.recalled(s[from+1 : to]); name != "" {
				s = slices.Concat(s[:from], span{{text: "${" + name + "}", quoted: true, recalled: true, from: s[from].from, to: s[to-1].to}}, s[to:])
				break
			}
		}
	}
	return s
}

func (p *parser) recalled(s span) string {
	noun, before := s.cutPrefix(recalledBefore)
	noun, after := noun.cutSuffix(recalledAfter)
	step := 0.0
	if n := len(noun); n > 3 && noun[n-2].word == "step" && (noun[n-3].word == "from" || noun[n-3].word == "in") {
		step, _ = number(noun[n-1:])
		noun, _ = noun[:n-3].cutSuffix(recalledAfter)
	}
	if !before && !after && step == 0 || !noun.isPlain() || noun.has(logic) {
		return ""
	}
	var fitting []string
	for _, m := range p.memory {
		words := strings.Fields(strings.ToLower(notAName.ReplaceAllString(strings.ReplaceAll(m.capture.GetVariable()+" "+subjectOf(m.capture).GetWords(), "_", " "), " ")))
		named := !slices.ContainsFunc(noun, func(t token) bool { return !slices.Contains(words, t.word) && !anyValue[t.word] && t.word != "of" })
		if named && (step == 0 || int(step) == m.step) && !slices.Contains(fitting, m.capture.GetVariable()) {
			fitting = append(fitting, m.capture.GetVariable())
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// A memory is a value that an earlier step read.
type memory struct {
	capture *corev1.Capture
	// step counts from 1.
	step int
}

func subjectOf(capture *corev1.Capture) *corev1.Target {
	if capture.GetCount() != nil {
		return capture.GetCount()
	}
	return capture.GetContent()
}

// earlier stands in a comparison for the value before the last action, until link names it.
const earlier = "${…}"

// link gives each check that compares with "before" its earlier value: the one
// that the author noted or, failing that, one read just before the last action.
// It returns false if there is neither.
func link(readings []Reading, memories []memory) bool {
	current := &readings[len(readings)-1]
	for i := 0; i < len(current.Instructions); i++ {
		k := current.Instructions[i].GetCheck()
		comparison, capture := k.GetContent().GetComparison(), &corev1.Capture{Of: &corev1.Capture_Content{Content: k.GetContent().GetTarget()}}
		switch {
		case k.GetCount() != nil:
			comparison, capture.Of = k.GetCount().GetComparison(), &corev1.Capture_Count{Count: k.GetCount().GetTarget()}
		case k.GetUrl() != nil:
			comparison, capture.Of = k.GetUrl(), &corev1.Capture_Url{Url: true}
		}
		if comparison.GetText() != earlier {
			continue
		}
		for _, m := range memories {
			a, b := subjectOf(m.capture), subjectOf(capture)
			if m.capture.GetUrl() == capture.GetUrl() && (m.capture.GetCount() == nil) == (capture.GetCount() == nil) &&
				strings.EqualFold(a.GetName(), b.GetName()) && (a.GetName() != "" || a.GetKind() == b.GetKind()) && proto.Equal(a.GetAnchor(), b.GetAnchor()) {
				capture.Variable = m.capture.GetVariable()
			}
		}
		if capture.GetVariable() == "" {
			capture.Variable, capture.Implied = fmt.Sprintf("before_%d", implied(readings)+1), true
			size := len(current.Instructions)
			if !insertBeforeLastAction(readings, i, &corev1.Instruction{Kind: &corev1.Instruction_Capture{Capture: capture}}) {
				return false
			}
			i += len(current.Instructions) - size
		}
		comparison.Text = "${" + capture.GetVariable() + "}"
	}
	return true
}

// implied counts the values that have been read without the author's asking.
func implied(readings []Reading) (n int) {
	for _, reading := range readings {
		for _, instruction := range reading.Instructions {
			if instruction.GetCapture().GetImplied() {
				n++
			}
		}
	}
	return n
}

// insertBeforeLastAction looks back from instruction i of the last reading, and
// inserts before all that the nearest acting step does.
func insertBeforeLastAction(readings []Reading, i int, capture *corev1.Instruction) bool {
	for at := len(readings) - 1; at >= 0; at-- {
		found := readings[at].Instructions
		if at < len(readings)-1 {
			i = len(found)
		}
		first := slices.IndexFunc(found[:i], func(in *corev1.Instruction) bool { return in.GetInteract() != nil || in.GetConditional() != nil })
		if first < 0 && at > 0 {
			first = slices.IndexFunc(found[:i], func(in *corev1.Instruction) bool { return in.GetNavigate() != nil })
		}
		if first >= 0 {
			readings[at].Instructions = slices.Insert(found, first, capture)
			readings[at].Defines = append(readings[at].Defines, capture.GetCapture().GetVariable())
			return true
		}
	}
	return false
}
