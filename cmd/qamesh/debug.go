package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// readyToDebug opens the prompt if flows may pause. They then run one at a time, once, and in sight if they can.
func (f *runFlags) readyToDebug(cmd *cobra.Command) (err error) {
	if f.debug || f.pauseAt != nil {
		f.prompt, f.debugging = &prompt{}, &corev1.Debugging{OnFailure: true}
		f.prompt.purpose = &debugger{prompt: f.prompt, fixes: map[string]string{}}
	} else if f.prompt == nil {
		return nil
	}
	f.workers, f.retries, f.prompt.lines = 1, 0, newLines(os.Stdin, os.Stderr)
	if _, err := toolchain.FindBrowser(f.browserPath, true); !cmd.Flags().Changed("headed") && !f.headed {
		f.headed = err == nil && runner.HasDisplay() && f.prompt.editor != nil
	}
	if f.prompt.glossary, err = f.glossary(); err == nil {
		f.prompt.intake, err = f.intake()
	}
	return err
}

// letPause tells each request where to.
func (f *runFlags) letPause(b batch.Batch) error {
	if f.prompt == nil {
		return nil
	}
	unmet := slices.Clone(f.pauseAt)
	for i, req := range b.Requests {
		asked := proto.CloneOf(f.debugging)
		// A number is that of a step of the flows that were asked for, not of what they bring.
		for at, title := range flow.Texts(b.Flows[i]) {
			for _, given := range f.pauseAt {
				number, err := strconv.Atoi(given)
				if err == nil && number == at+1 && !b.Brought[b.Flows[i]] || err != nil && strings.Contains(strings.ToLower(title), strings.ToLower(given)) {
					asked.Steps, unmet = append(asked.Steps, uint32(at+1)), slices.DeleteFunc(unmet, func(each string) bool { return each == given })
				}
			}
		}
		req.Options.Debugging, req.Flow.Glossary = asked, f.prompt.glossary.Targets
	}
	if len(unmet) > 0 {
		return fmt.Errorf("--pause-at: no selected flow has a step %q\n  Try: its number, or some of its words", unmet[0])
	}
	return nil
}

// A debugger is the prompt at a flow's own step.
type debugger struct {
	*prompt
	// fixes holds what has been written to files, by the place and the words that a step had when the run began.
	fixes map[string]string
}

func failed(h halt) bool { return h.GetStep().GetOutcome() != nil }

func (d *debugger) greet(h halt) {
	where := fmt.Sprint("step ", h.GetStep().GetIndex())
	if index := h.GetStep().GetIndex(); index == 0 || int(index) > len(h.flow.GetSteps()) {
		where = flow.StepName(0)
	}
	if !failed(h) {
		d.say("\nPaused before %s: %s", where, h.GetStep().GetText())
	} else {
		d.say("\nPaused at %s: %s", where, h.GetStep().GetText())
		d.showResult(h, h.GetStep())
	}
	d.say("Type a step to try it, or: why, save, continue, help")
}

func (d *debugger) help() string {
	return `  save [N]     write a step that passed to the file, in place of this one
  continue     go on: with the next step if this one failed or was replaced, and else with this one
  next         the same, and pause again
  retry        run this step again
  skip         go on with the next step
  stop         end this flow; its after steps still run
  quit         end the whole run
`
}

func (d *debugger) place(h halt) (step *corev1.Step, file, key string) {
	plain, _ := flow.Wording(h.flow)
	step = plain[h.GetPosition()]
	file = cmp.Or(step.GetFile(), h.flow.GetFile())
	return step, file, fmt.Sprint(file, ":", step.GetLine(), ":", step.GetText())
}

var saveCommand = regexp.MustCompile(`^save(?: +(\d{1,4}))?$`)

func (d *debugger) command(h halt, line string) (*coordinatorv1.SteerRequest, bool) {
	if found := saveCommand.FindStringSubmatch(line); found != nil {
		d.save(h, found[1])
		return nil, true
	}
	switch line {
	case "continue", "c", "next", "n":
		order := resume(coordinatorv1.Resume_RESUME_RUN)
		if _, _, key := d.place(h); failed(h) || len(d.passed) > 0 && d.fixes[key] != "" {
			d.say("Going on with the next step. The flow cannot pass in this run; run it again to confirm a fix.")
			order = resume(coordinatorv1.Resume_RESUME_SKIP)
		}
		order.SingleStep = line[0] == 'n'
		return order, true
	case "retry":
		return resume(coordinatorv1.Resume_RESUME_RUN), true
	case "skip":
		return resume(coordinatorv1.Resume_RESUME_SKIP), true
	case "stop":
		return resume(coordinatorv1.Resume_RESUME_STOP), true
	case "quit", "q", "exit":
		h.quit()
		return resume(coordinatorv1.Resume_RESUME_STOP), true
	}
	return nil, false
}

// leave ends the run if a person asked for that. With nobody there, the other flows still run.
func (d *debugger) leave(h halt) *coordinatorv1.SteerRequest {
	if d.editor != nil {
		h.quit()
	}
	return resume(coordinatorv1.Resume_RESUME_STOP)
}

// replacement returns the tried step of that number or else the only one that, like old, does or does not act.
func (d *debugger) replacement(old, number string) string {
	if n, _ := strconv.Atoi(number); n > 0 && n <= len(d.passed) { // With none, it is 0.
		return d.passed[n-1]
	}
	// kind is 0 for a step that the rules do not read.
	kind := func(text string) int {
		found := d.glossary.Targets.Read([]string{text})[0].Instructions
		return min(1, len(found)) + min(1, len(slices.DeleteFunc(found, grammar.IsCheck)))
	}
	alike := slices.Compact(slices.DeleteFunc(slices.Clone(d.passed), func(text string) bool { return kind(text)*kind(old) != 0 && kind(text) != kind(old) }))
	if len(alike) == 1 && number == "" {
		return alike[0]
	}
	d.say("Say which should take this step's place:")
	for i, text := range d.passed {
		d.say("  save %d    %s", i+1, text)
	}
	return ""
}

func (d *debugger) save(h halt, number string) {
	if len(d.passed) == 0 {
		d.say("There is nothing to save: try a step first. Only one that passes is written.")
		return
	}
	step, file, key := d.place(h)
	text := d.replacement(step.GetText(), number)
	if text == "" {
		return
	}
	if err := flowfile.Reword(file, int(step.GetLine()), cmp.Or(d.fixes[key], step.GetText()), text); err != nil {
		d.say("Not saved: %v", err)
		return
	}
	if d.fixes[key] = text; strings.HasSuffix(file, ".feature") {
		keyword, _, _ := strings.Cut(step.GetText(), " ")
		d.fixes[key] = keyword + " " + strings.TrimPrefix(text, keyword+" ")
	}
	d.say("Saved in %s:%d: %s", file, step.GetLine(), text)
}
