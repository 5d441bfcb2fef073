package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Progress shows a run as it goes: redrawn in place on a terminal, as plain
// lines anywhere else. Call its methods from one goroutine, and write nothing
// else to the same terminal until Close, or a redraw will erase it. Write
// errors are dropped, since a closed stderr should not stop a run.
type Progress struct {
	w           io.Writer
	term        terminal
	done, total int
	running     []*runningFlow // in the order they started
	drawn       int            // lines of the live area now on screen
	closed      bool
}

type runningFlow struct {
	id, name string
	attempt  int
	steps    []string
	done     int  // index of the last finished step
	stopped  bool // a step did not pass, so no later one will run
}

// NewProgress reports on total flows. It does not treat w as a terminal when
// TERM is "dumb" or CI is set, and it honours NO_COLOR.
func NewProgress(w io.Writer, total int) *Progress {
	return &Progress{w: w, term: terminalOf(w), total: total}
}

// Plain has it write lines even on a terminal, which others may then write to.
func (p *Progress) Plain() { p.term.size = nil }

// Say leaves a line above the live area.
func (p *Progress) Say(line string) { p.show(line + "\n") }

// Started announces an attempt, counted from 1. A retry reuses its flow's id.
func (p *Progress) Started(id, name string, attempt int, steps []string) {
	f := &runningFlow{id: id, name: name, attempt: attempt, steps: steps}
	if i := p.find(id); i >= 0 {
		p.running[i] = f
	} else {
		p.running = append(p.running, f)
	}
	var line string
	if attempt > 1 && !p.live() {
		line = fmt.Sprintf("[%s] trying again, attempt %d\n", Harmless(name), attempt)
	}
	p.show(line)
}

// StepDone records a finished step. It ignores a flow that is not running.
func (p *Progress) StepDone(id string, step Step) {
	i := p.find(id)
	if i < 0 {
		return
	}
	f := p.running[i]
	f.done = max(f.done, step.Index)
	f.stopped = f.stopped || step.Status.verdict() == Fail && !step.Soft || step.Status.verdict() == Error
	var heals string
	for _, h := range step.allHeals() {
		if h.State != healApproved {
			heals += Harmless(fmt.Sprintf("[%s] step %d heal: %s. %s", f.name, step.Index, h.change(), h.fate())) + "\n"
		}
	}
	if p.live() {
		p.show(heals)
		return
	}
	what := fmt.Sprintf("step %d/%d %s", step.Index, len(f.steps), step.Status.verdict())
	if step.Steps != nil && (step.Index == 0 || step.Index > len(f.steps)) {
		what = string(step.Status.verdict())
	} else if step.Index > len(f.steps) {
		what = "success criteria " + criteriaLabel(step.Status)
	}
	p.show(fmt.Sprintf("[%s] %s: %s (%s)\n", Harmless(f.name), what, Harmless(step.Text), shortDuration(step.DurationMS)) + heals)
}

// Finished leaves a permanent line for a flow, which need not have started.
func (p *Progress) Finished(id string, flow Flow) {
	if i := p.find(id); i >= 0 {
		p.running = slices.Delete(p.running, i, i+1)
	}
	p.done++
	p.total = max(p.total, p.done)
	note := shortDuration(flow.DurationMS)
	if flow.Number > 1 {
		note += fmt.Sprintf(", attempt %d", flow.Number)
	}
	if flow.Flaky {
		note += ", flaky"
	}
	p.show(fmt.Sprintf("%s  %s %s\n", p.term.status(flow.Status), Harmless(flow.Name), p.term.paint(ansiDim, "("+note+")")))
}

// Close replaces the live area with a blank line, which sets the results
// apart. It is safe to repeat.
func (p *Progress) Close() {
	p.closed = true
	if p.drawn > 0 {
		p.show("\n")
	}
}

func (p *Progress) live() bool { return p.term.size != nil }

func (p *Progress) find(id string) int {
	return slices.IndexFunc(p.running, func(f *runningFlow) bool { return f.id == id })
}

// show replaces the live area with permanent text and a fresh live area, in
// one write so that it does not flicker.
func (p *Progress) show(permanent string) {
	var b strings.Builder
	if p.drawn > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", p.drawn)
	}
	b.WriteString(permanent)
	p.drawn = 0
	if p.live() && !p.closed {
		for _, line := range p.liveArea() {
			b.WriteString(line + "\n")
			p.drawn++
		}
	}
	if b.Len() > 0 {
		_, _ = io.WriteString(p.w, b.String())
	}
}

// liveArea leaves the last column and the cursor's row free: a line that wraps
// or scrolls off the top could not be erased.
func (p *Progress) liveArea() []string {
	width, height := p.term.size()
	if width < 3 || height < 2 {
		return nil
	}
	clip := func(s string) string { return runewidth.Truncate(Harmless(s), width-1, "…") }
	shown := p.running[:min(len(p.running), height-2)]
	var lines []string
	for _, f := range shown {
		lines = append(lines, clip(f.line(width)))
	}
	footer := fmt.Sprintf("%d/%d done", p.done, p.total)
	if hidden := len(p.running) - len(shown); hidden > 0 {
		footer += fmt.Sprintf(", %d more running", hidden)
	}
	return append(lines, p.term.paint(ansiDim, clip(footer)))
}

// line gives the name half the width at most, so that the step stays in view.
func (f *runningFlow) line(width int) string {
	name := runewidth.Truncate(Harmless(f.name), width/2, "…")
	if f.attempt > 1 {
		name += fmt.Sprintf(" (attempt %d)", f.attempt)
	}
	if f.stopped || f.done >= len(f.steps) {
		return fmt.Sprintf("RUN   %s, finishing", name)
	}
	return fmt.Sprintf("RUN   %s, step %d/%d: %s", name, f.done+1, len(f.steps), f.steps[f.done])
}
