// Package grammar reads steps written in plain English as instructions, with
// no model. A step is understood only if a rule accounts for every word of it;
// anything else is refused with a rewording to try, never guessed at.
//
// A step is tokenised (token.go), split into clauses (clause.go), and each clause is
// matched (pattern.go) against the tables in actions.go and statements.go. The
// words that those use are in vocabulary.go, nouns.go and measures.go.
package grammar

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// maxTokens bounds a step's words and marks; quoted text counts as one.
	maxTokens = 80
	// maxEffort bounds backtracking. The longest steps in testdata use under a tenth of it.
	maxEffort  = 200_000
	maxPresses = 100
	maxPause   = 5 * time.Minute
)

// Reading is how one step was read.
type Reading struct {
	// Instructions is empty if the step was not understood.
	Instructions []*corev1.Instruction
	// Problem and Advice then say why, and what to write instead.
	Problem, Advice string
	// Passwords are the byte ranges of the step that are typed into, or
	// compared with, a field that the step calls a password.
	Passwords [][2]int
	// Defines names the variables that the step reads a value into.
	Defines []string
}

// Read reads steps with no glossary.
func Read(steps []string) []Reading { return Glossary(nil).Read(steps) }

// Read reads a flow's steps in order, since "it" and "the same field" refer back.
func (g Glossary) Read(steps []string) []Reading {
	var readings []Reading
	past := context{glossary: g}
	for i, step := range steps {
		readings = append(readings, read(step, past, false))
		if !link(readings, past.memory) {
			readings[i] = Reading{Problem: "There is no earlier action to compare with.", Advice: "read the value first: Remember the total as before"}
		}
		found := readings[i].Instructions
		if i > 0 && len(found) > 0 && !acts(found[:1]) {
			readings[i-1].Instructions = expectRefusal(readings[i-1].Instructions)
		}
		for instruction := range All(found) {
			if capture := instruction.GetCapture(); capture != nil && !capture.GetImplied() && !slices.Contains(readings[i].Defines, capture.GetVariable()) {
				readings[i].Defines = append(readings[i].Defines, capture.GetVariable())
				past.memory = append(past.memory, memory{capture, i + 1})
			}
		}
		past = past.after(found)
	}
	return readings
}

// ReadCondition reads what a branch, a loop or success criteria judge: checks on the page, the last response, mail or a script's value.
// steps are the flow's.
func (g Glossary) ReadCondition(text string, steps ...Reading) Reading {
	past := context{glossary: g, mailed: slices.ContainsFunc(steps, func(step Reading) bool {
		return slices.ContainsFunc(step.Instructions, func(each *corev1.Instruction) bool { return each.GetAwaitMail() != nil })
	})}
	acts := func(each *corev1.Instruction) bool { return !IsCheck(each) }
	if reading, ok := readBeyond(text, past); ok && !slices.ContainsFunc(reading.Instructions, acts) {
		return reading
	}
	if reading, ok := readRequest(text); ok && len(reading.Defines) == 0 && !slices.ContainsFunc(reading.Instructions, acts) {
		return reading
	}
	readings := []Reading{read(text, past, true)}
	if !link(readings, nil) {
		return Reading{Problem: "There is no earlier action to compare with.", Advice: checkAdvice}
	}
	return readings[0]
}

// IsCheck is true for an instruction whose only effect is its verdict.
func IsCheck(instruction *corev1.Instruction) bool {
	_, ofMail := instruction.GetMail().GetUse().(*corev1.MailUse_Expected)
	value := cmp.Or(instruction.GetResponse(), instruction.GetScript().GetCheck())
	return instruction.GetCheck() != nil || instruction.GetAudit() != nil || ofMail || value != nil && value.GetVariable() == "" ||
		instruction.GetAwaitMail() != nil && !instruction.GetAwaitMail().GetImplied()
}

// All yields instructions in order, with those of both branches of each condition.
func All(found []*corev1.Instruction) iter.Seq[*corev1.Instruction] {
	return func(yield func(*corev1.Instruction) bool) {
		for _, instruction := range found {
			branches := slices.Concat(instruction.GetConditional().GetThen(), instruction.GetConditional().GetOtherwise())
			if !yield(instruction) || slices.ContainsFunc(slices.Collect(All(branches)), func(in *corev1.Instruction) bool { return !yield(in) }) {
				return
			}
		}
	}
}

// context is what earlier steps and clauses have left to refer to.
type context struct {
	// previous is what "it" means; nil if nothing has been named yet.
	previous *corev1.Target
	// topic is previous, if a check named it.
	topic *corev1.Target
	// acted holds the last few targets of actions, newest first. followed is set
	// if the newest was clicked, with no check since.
	acted    []*corev1.Target
	followed bool
	typedIn  *corev1.Target
	// list is what "them" means, and things what was counted in it.
	list, things *corev1.Target
	// checked is the last instruction, if that was a check.
	checked   *corev1.Check
	requested bool
	memory    []memory
	glossary  Glossary
	// address is the last that was typed or waited on. mailed is set once a step
	// has waited for a message, and mailLast while nothing else has been spoken of since.
	address          string
	mailed, mailLast bool
}

// after is the context that instructions leave.
func (c context) after(found instructions) context {
	c.previous, c.topic = lastTarget(found, c.previous), topicOf(found)
	for _, instruction := range found {
		if in := instruction.GetInteract(); in.GetTarget() != nil {
			c.acted, c.followed = append([]*corev1.Target{in.GetTarget()}, c.acted[:min(len(c.acted), 8)]...), in.GetGesture().GetClick() != nil
		} else if instruction.GetCheck().GetText() == nil {
			c.followed = false
		}
		if in := instruction.GetInteract(); in.GetGesture().GetFill() != "" {
			c.typedIn = in.GetTarget()
		}
		c.address, c.mailed = cmp.Or(addressIn(instruction), c.address), c.mailed || instruction.GetAwaitMail() != nil && !instruction.GetAwaitMail().GetNegated()
		c.mailLast = c.mailed && (instruction.GetAwaitMail() != nil || instruction.GetMail() != nil && !instruction.GetMail().GetFollow())
		c.checked, c.requested = instruction.GetCheck(), c.requested || instruction.GetRequest() != nil
		if content := instruction.GetCheck().GetContent(); content.GetComparison().GetOperator() == corev1.Operator_OPERATOR_CONTAINS && strings.HasSuffix(content.GetTarget().GetWords(), "s") {
			c.list = content.GetTarget()
		}
		if things := instruction.GetCheck().GetCount().GetTarget(); things != nil {
			c.things = things
			c.list = cmp.Or(things.GetWithin(), &corev1.Target{Kind: corev1.Kind_KIND_LIST, KindWord: "list", Words: "the list"})
		}
	}
	return c
}

func (c context) clicked() *corev1.Target {
	if !c.followed {
		return nil
	}
	return c.acted[0]
}

type parser struct {
	context
	step       string
	checksOnly bool
	// asked is set if the step ends in a question mark, and inflected once it has had a subject.
	asked, inflected bool
	// awaited is set while reading what follows "wait for" or "expect".
	awaited  bool
	targets  map[targetKey]*corev1.Target
	hopeless map[sentenceKey]bool
	// values holds where in the step each instruction's value stands.
	values map[*corev1.Instruction]value
	effort int
}

func read(step string, past context, checksOnly bool) Reading {
	if looks := readLooks(step, checksOnly); looks != nil {
		return Reading{Instructions: instructions{looks}}
	}
	if !checksOnly {
		if flow.IsRunCommand(step) {
			return Reading{Instructions: instructions{{Kind: &corev1.Instruction_RunCommand{RunCommand: &corev1.RunCommand{}}}}}
		} else if reading, ok := readBeyond(step, past); ok {
			return reading
		}
	}
	// "A POST to /api succeeded" looks like a request to send, and is a check on one that the page sent.
	request, isRequest := readRequest(step)
	// Until the flow has sent one, "the response body" is something on the page.
	onPage := !past.requested && responseBody.MatchString(step)
	if isRequest && !checksOnly && request.Instructions != nil && !onPage {
		return request
	}
	reading := readWords(step, past, checksOnly)
	if isRequest && !checksOnly && (reading.Instructions == nil || reading.Instructions[0].GetCheck().GetBrowser() == nil && (!onPage || acts(reading.Instructions))) {
		return request
	}
	return reading
}

var responseBody = regexp.MustCompile(`(?i)\bresponse (?:body|headers)\b`)

func readWords(step string, past context, checksOnly bool) Reading {
	tokens, err := tokenize(step)
	if err != nil {
		return Reading{Problem: "The step was not understood: " + err.Error() + ".", Advice: "close the quote, or use another kind of quote around text that holds one"}
	}
	if len(tokens) > maxTokens {
		return Reading{Problem: fmt.Sprintf("The step has more than %d words outside quotes.", maxTokens), Advice: "split it into shorter steps"}
	}
	p := newParser(step, past, checksOnly)
	reading, done := readStandIns(step, tokens, past, checksOnly)
	if !done {
		if reading.Instructions = p.whole(tokens); reading.Instructions == nil || p.effort > maxEffort {
			return Reading{Problem: problem(tokens), Advice: advise(step, tokens, past, checksOnly), Passwords: p.likelyPasswords(tokens)}
		}
		reading.Passwords = p.passwords(slices.Collect(All(reading.Instructions)), past.previous)
	}
	if past.mailed && mistakesMail(reading.Instructions, checksOnly) {
		return Reading{Problem: "The step could be about the message or about the page.", Advice: "in a step of its own, say which: The email does not contain 'Error'"}
	}
	for instruction := range All(reading.Instructions) {
		if max(instruction.GetPause().AsDuration(), instruction.GetCheck().GetTimeout().AsDuration()) > maxPause {
			return Reading{Problem: "A step may wait for at most 5 minutes.", Advice: "wait for what you expect instead: Wait until 'Done' appears"}
		}
	}
	return reading
}

func newParser(step string, past context, checksOnly bool) *parser {
	return &parser{
		step: step, context: past, checksOnly: checksOnly,
		targets: map[targetKey]*corev1.Target{}, hopeless: map[sentenceKey]bool{}, values: map[*corev1.Instruction]value{},
	}
}

var fullStops = setOf(".|!|;")

func (p *parser) whole(s span) instructions {
	s, _ = s.cutSuffix(fullStops)
	s = withoutHeading(s)
	if n := len(s) - 1; n > 0 && copulas[s[0].word] || n > 0 && auxiliaries[s[0].word] {
		if p.asked = strings.HasSuffix(s[n].word, "?"); s[n].word == "?" {
			s = s[:n]
		} else if p.asked {
			s = slices.Clone(s)
			s[n].word, s[n].text, s[n].to = strings.TrimSuffix(s[n].word, "?"), strings.TrimSuffix(s[n].text, "?"), s[n].to-1
		}
	}
	if found := p.firstRule(captioned, s); found != nil && !p.checksOnly {
		return found
	}
	s = p.recall(s)
	s = p.withoutReasons(s)
	// After a dash, a name that went on would swallow the remark.
	if s.has(dashes) {
		if found := p.withAsides(s); found != nil && !s.isPlain() {
			return found
		}
		clear(p.targets)
		clear(p.hopeless)
	}
	if found := p.withComment(s); found != nil {
		return found
	}
	if found := p.conditional(s); found != nil {
		return found
	}
	return p.withAsides(s)
}

// topicOf is the element that the last instruction checked; nil if it checked none.
func topicOf(found instructions) *corev1.Target {
	if len(found) == 0 {
		return nil
	}
	k := found[len(found)-1].GetCheck()
	if k.GetNegated() && k.GetVisible() != nil {
		return nil
	}
	return cmp.Or(k.GetVisible(), agentOf(k.GetContent().GetTarget()), k.GetContent().GetTarget(), k.GetState().GetTarget(), k.GetGist().GetSource())
}

func lastTarget(found instructions, otherwise *corev1.Target) *corev1.Target {
	for i, instruction := range slices.Backward(found) {
		if text := instruction.GetCheck().GetText(); text != nil {
			return &corev1.Target{Name: text.GetText(), Quoted: text.GetQuoted(), Within: text.GetWithin(), Words: text.GetText()}
		}
		target := cmp.Or(instruction.GetInteract().GetTarget(), instruction.GetCheck().GetVisible(), topicOf(found[:i+1]), instruction.GetCapture().GetContent())
		if count := instruction.GetCheck().GetCount(); count.GetMax() == 1 {
			target = proto.CloneOf(count.GetTarget())
			target.Ordinal = 1
		}
		if target != nil {
			return target
		}
	}
	return otherwise
}
