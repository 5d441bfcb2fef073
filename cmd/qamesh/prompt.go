package main

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/report"
)

// A halt is a flow that has paused.
type halt struct {
	coordinator coordinatorv1.CoordinatorServiceClient
	execution   string
	*coordinatorv1.Pause
	// flow is as it was written.
	flow   *corev1.Flow
	locate func(key string) string
	// quit interrupts the whole run.
	quit func()
}

func (h halt) steer(ctx context.Context, req *coordinatorv1.SteerRequest) (*coordinatorv1.SteerResponse, error) {
	req.ExecutionId, req.Pause = h.execution, h.GetNumber()
	return h.coordinator.Steer(ctx, req)
}

func resume(how coordinatorv1.Resume) *coordinatorv1.SteerRequest {
	return &coordinatorv1.SteerRequest{Order: &coordinatorv1.SteerRequest_Resume{Resume: how}}
}

// A purpose is what a prompt is for: it has the commands beyond trying steps and asking why.
type purpose interface {
	greet(h halt)
	help() string
	// command is false for a line that is none. It returns how to go on, or nil to stay.
	command(h halt, line string) (*coordinatorv1.SteerRequest, bool)
	// leave is for the end of the input.
	leave(h halt) *coordinatorv1.SteerRequest
}

// A prompt lets a person try steps in a paused flow's browser.
type prompt struct {
	*lines
	purpose
	glossary *flowfile.Glossary
	intake   intake.Run
	// passed holds the steps that have, at this pause, as they may be written down.
	passed []string
	// passwords holds the variable for each that has been spelled out.
	passwords map[string]string
}

const promptHelp = `  any step     try it: Click the 'Save' button
  why [STEP]   rank the elements that the last step, or this one, could mean
  page         list the page's controls
`

func (p *prompt) say(format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		fmt.Fprintln(p.out, report.Harmless(strings.TrimRight(line, "\n")))
	}
}

// attend returns once the flow has been told to go on, or the run is interrupted.
func (p *prompt) attend(ctx context.Context, h halt) {
	p.passed = nil
	p.greet(h)
	for {
		line, ok := p.next(ctx)
		var order *coordinatorv1.SteerRequest
		if line = strings.TrimSpace(line); !ok {
			order = p.leave(h)
		} else if given, is := p.command(h, line); is {
			order = given
		} else if err := p.obey(ctx, h, line); err != nil && ctx.Err() == nil {
			p.say("%s", status.Convert(err).Message())
		}
		if order != nil {
			_, _ = h.steer(context.WithoutCancel(ctx), order) // If the flow has gone on by itself, its result says why.
			return
		}
	}
}

func (p *prompt) obey(ctx context.Context, h halt, line string) error {
	req := &coordinatorv1.SteerRequest{}
	switch word, rest, _ := strings.Cut(line, " "); {
	case line == "":
		return nil
	case line == "help", line == "?":
		p.say("%s%s", promptHelp, p.help())
		return nil
	case line == "page":
		req.Order = &coordinatorv1.SteerRequest_Survey{Survey: true}
	case word == "why":
		req.Order = &coordinatorv1.SteerRequest_Explain{Explain: strings.TrimSpace(rest)}
	default:
		step, err := p.glossary.Step(line)
		if err != nil {
			return err
		}
		req.Order = &coordinatorv1.SteerRequest_Try{Try: step}
	}
	response, err := h.steer(ctx, req)
	if err != nil {
		return err
	}
	if result := response.GetResult(); result != nil {
		if p.showResult(h, result) && req.GetTry() != nil {
			p.passed = append(p.passed, p.withoutPasswords(line, result.GetText()))
		}
	} else {
		p.showRankings(response)
	}
	return nil
}

func (p *prompt) showResult(h halt, result *corev1.StepResult) (passed bool) {
	step := report.FromStep(result, h.locate)
	p.say("%s", strings.TrimSpace(fmt.Sprintf("%s  %s", step.Status, step.LocatorUsed)))
	for _, text := range append([]string{step.Reason, step.Seen, h.locate(result.GetScreenshot())}, result.GetOutcome().GetWarnings()...) {
		for line := range strings.Lines(text) {
			p.say("  %s", line)
		}
	}
	return step.Status == report.Pass
}

func (p *prompt) showRankings(response *coordinatorv1.SteerResponse) {
	if len(response.GetRankings()) == 0 {
		p.say("The step names no element. Try: why Click Save")
	}
	for _, ranking := range response.GetRankings() {
		if ranking.GetWords() != "" {
			p.say("For %s (* marks what the words pick):", ranking.GetWords())
		}
		if len(ranking.GetCandidates()) == 0 {
			p.say("  nothing on the page")
		}
		for _, c := range ranking.GetCandidates() {
			if ranking.GetWords() == "" {
				p.say("  %s", c.GetLocator())
				continue
			}
			p.say("%s %.2f  %s", map[bool]string{true: "*", false: " "}[c.GetPicked()], c.GetScore(), c.GetLocator())
			for _, reason := range c.GetReasons() {
				p.say("          %s", reason)
			}
		}
	}
}
