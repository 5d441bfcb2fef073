package intake

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/totp"
)

const baseFix = `add "base_url": "http://localhost:3000" to the flow, or pass --base-url`

// A Survey is what stands between a flow and a run.
type Survey struct {
	// Mistakes are in the flow itself.
	Mistakes []error
	// Needs are what a run would have to supply: values and files.
	Needs []error
	// baseless is the first step that needs a base URL, if the flow has none.
	baseless error
	// files maps the name of each upload, as it will be bound, to its path.
	files map[string]string
	// mailboxes holds a lock for each address that is waited on, and is not the attempt's own.
	mailboxes []string
	// start is the scope of the base URL.
	start scope
}

type surveyor struct {
	Survey
	flow        *corev1.Flow
	readings    Readings
	secrets     map[string]string
	attachments *Attachments
	// index gives each step the number of the flow's own step that it is in.
	index map[*corev1.Step]int
	// definers holds the first step that defines each variable.
	definers map[string]*corev1.Step
	// excused holds the variables that are not to be reported, or not again.
	excused map[string]bool
	// unread holds the text of the steps so far that were not understood.
	unread       string
	opened, sent bool
}

// inspect surveys a flow, whose row must be among variables already.
func inspect(f *corev1.Flow, readings Readings, variables, secrets map[string]string, handed []string, attachments *Attachments) Survey {
	s := &surveyor{flow: f, readings: readings, index: map[*corev1.Step]int{}, definers: map[string]*corev1.Step{}, excused: map[string]bool{}}
	s.files, s.secrets, s.attachments = map[string]string{}, secrets, attachments
	for _, own := range flow.Whole(f) {
		index := slices.Index(f.GetSteps(), own) + 1
		for step := range flow.All([]*corev1.Step{own}) {
			s.index[step], s.index[flow.Condition(step)] = index, index
			for _, name := range readings[step].Defines {
				if s.definers[name] == nil {
					s.definers[name] = step
				}
			}
		}
	}
	w := &walk{flow: f, readings: readings, visit: s.visit, bound: func(step *corev1.Step, b *binding, in scope) {
		s.checkNames(step, flow.Variables(b.variable.GetValue()), in)
		s.checkSyntax(step, b.variable.GetValue(), in, false)
	}}
	s.start = w.begin(variables, secrets, handed)
	end := w.run(s.start)
	if criteria := f.GetSuccessCriteria(); criteria != "" {
		s.checkNames(nil, flow.Variables(criteria), end)
		s.checkSyntax(nil, criteria, end, true)
	}
	if check := f.GetLogin().GetCheck(); check != "" {
		found := grammar.Glossary(f.GetGlossary()).ReadCondition(check).Instructions
		if s.checkNames(nil, flow.Variables(check), s.start); len(found) == 0 || slices.ContainsFunc(found, func(in *corev1.Instruction) bool { return in.GetCheck() == nil }) {
			s.mistake(nil, "say what a page shows to someone who is signed in: the 'Log out' button is shown", "the login's check was not understood")
		}
	}
	if w.err != nil {
		s.Mistakes = append(s.Mistakes, w.err)
	}
	return s.Survey
}

func (s *surveyor) mistake(step *corev1.Step, fix, format string, args ...any) {
	s.Mistakes = append(s.Mistakes, flow.StepFault(s.flow, step, fix, format, args...))
}

func (s *surveyor) visit(step *corev1.Step, in scope) {
	reading := s.readings[step]
	names := flow.Variables(step.GetText())
	for _, instruction := range reading.Instructions {
		names = append(names, flow.Uses(instruction)...)
	}
	// Within a step, the run itself sees to the order.
	s.checkNames(step, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(reading.Defines, name) }), in)
	s.checkSyntax(step, step.GetText(), in, true)
	if len(reading.Instructions) == 0 {
		s.unread += " " + step.GetText() + " "
	}
	for instruction := range grammar.All(reading.Instructions) {
		s.checkInstruction(step, instruction, in)
	}
}

func (s *surveyor) checkNames(step *corev1.Step, names []string, in scope) {
	for _, name := range names {
		if in[name] != nil || flow.IsGenerated(name) || s.excused[name] {
			continue
		}
		s.excused[name] = true
		switch definer := s.definers[name]; {
		case definer != nil:
			s.mistake(step, "remember it earlier, and on both sides of any if", "${%s} may have no value here: it gets one in %s", name, flow.StepName(s.index[definer]))
		case !flow.IsVariableName(name):
			s.mistake(step, flow.NameRule+"; write $${ for a literal ${", "${%s} is not a variable", name)
		case regexp.MustCompile(`\bas ['"]?` + regexp.QuoteMeta(name) + `['".]? `).MatchString(s.unread):
			// The step that was meant to define it ends the flow first, and says why.
		default:
			fix := fmt.Sprintf("pass --var %[1]s=VALUE or --secret %[1]s, or write $${ for a literal ${", name)
			if near := in.nearest(name); near != "" {
				fix = fmt.Sprintf("write ${%s}, or %s", near, fix)
			} else if s.flow.GetRow() != nil {
				fix = "give the data table that column, with its header on the first line, or " + fix
			}
			s.Needs = append(s.Needs, flow.StepFault(s.flow, step, fix, "${%s} has no value", name))
		}
	}
}

// nearest returns the variable that name is a slip for; empty if there is none.
func (s scope) nearest(name string) string {
	for _, known := range slices.Sorted(maps.Keys(s)) {
		if document.IsSlip(name, known) {
			return known
		}
	}
	return ""
}

func (s *surveyor) checkInstruction(step *corev1.Step, instruction *corev1.Instruction, in scope) {
	to, request := instruction.GetNavigate(), instruction.GetRequest()
	switch {
	case instruction.GetResponse() != nil:
		if !s.sent && s.unread == "" {
			s.mistake(step, "send one first: Send a GET request to /api/orders", "there is no response here, because no earlier step sends a request")
		}
		s.sent = true
	case request != nil:
		s.sent = true
		s.checkAddress(step, request.GetUrl(), in)
	case instruction.GetCapture().GetOneTimeCode() != "":
		s.checkTOTP(step, instruction.GetCapture().GetOneTimeCode(), in)
	case instruction.GetAwaitMail() != nil:
		s.noteMailbox(instruction.GetAwaitMail().GetTo(), in)
	case instruction.GetPause() != nil && s.sent, flow.IsOffPage(instruction), s.flow.GetProgram().GetDesktop():
	case instruction.GetMail().GetFollow():
		s.opened = true
	case to.GetUrl() != "", to.GetMove() == corev1.Move_MOVE_HOME, !s.opened:
		s.opened = true
		s.checkAddress(step, to.GetUrl(), in)
	}
	for _, name := range instruction.GetInteract().GetGesture().GetUpload().GetFiles() {
		s.findUpload(step, name, in)
	}
}

// noteMailbox leaves a secret or a value of the file's set-up as its name, which flows share as well.
func (s *surveyor) noteMailbox(template string, in scope) {
	to, _ := in.expand(template)
	own := slices.ContainsFunc(flow.Variables(to), func(name string) bool {
		return flow.IsGenerated(name) || s.definers[name] != nil || !in[name].isShared()
	})
	if lock := "mail to " + strings.ToLower(to); !own && !slices.Contains(s.mailboxes, lock) {
		s.mailboxes = append(s.mailboxes, lock)
	}
}

// checkTOTP refuses a secret that is known now, and is none.
func (s *surveyor) checkTOTP(step *corev1.Step, template string, in scope) {
	value, settled := in.expand(template)
	what := "the step's value"
	if names := flow.Variables(template); len(names) == 1 && template == "${"+names[0]+"}" {
		if what = names[0]; s.secrets[what] != "" && s.definers[what] == nil && in[what].variable == nil {
			value, settled = s.secrets[what], true
		}
	}
	if _, err := totp.Parse(value); settled && err != nil {
		s.mistake(step, "give the key that the application shows beside its QR code, or the otpauth:// address in it", "%s is not a TOTP secret: %v", what, err)
	}
}

func (s *surveyor) checkAddress(step *corev1.Step, template string, in scope) {
	url, all := in.expand(template)
	if !all && strings.HasPrefix(url, "${") || s.flow.GetBaseUrl() != "" || s.baseless != nil {
		return
	}
	if _, err := address.Resolve("", url); errors.Is(err, address.ErrNoBase) {
		s.baseless = flow.StepFault(s.flow, step, baseFix, "%s needs a base URL, and the flow has none", flow.StepName(s.index[step]))
	}
}
