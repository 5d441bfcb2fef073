package report

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"
	"github.com/stretchr/testify/assert"
)

// fakeScreen keeps the lines that a terminal would still be showing.
type fakeScreen struct{ lines []string }

var eraseLines = regexp.MustCompile(`^\r\x1b\[(\d+)A\x1b\[J`)

func (s *fakeScreen) Write(p []byte) (int, error) {
	text := string(p)
	if m := eraseLines.FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1])
		s.lines, text = s.lines[:len(s.lines)-n], text[len(m[0]):]
	}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, strings.TrimSuffix(line, "\n"))
	}
	return len(p), nil
}

func onScreen(width, height, total int) (*Progress, *fakeScreen) {
	s := &fakeScreen{}
	return &Progress{w: s, term: terminal{size: sized(width, height)}, total: total}, s
}

func TestProgressOffATerminal(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out, 2)
	const name = "Log\x1bin"
	p.Started("a", name, 1, []string{"Open /"})
	p.StepDone("a", Step{Index: 1, Text: "Open\n/", Status: Fail, DurationMS: 1200})
	p.Started("a", name, 2, []string{"Open /"})
	p.StepDone("a", Step{Index: 1, Text: "Open /", Status: Pass, DurationMS: 30})
	p.StepDone("a", Step{Index: 2, Text: "Signed in", Status: Skipped})
	p.StepDone("unknown", Step{Index: 1})
	retried := flowWith(name, Pass)
	retried.Number = 2
	p.Finished("a", retried)
	p.Finished("never started", flowWith("Search", Error))
	p.Close()

	assert.Equal(t, `[Log\x1bin] step 1/1 FAIL: Open / (1.2s)
[Log\x1bin] trying again, attempt 2
[Log\x1bin] step 1/1 PASS: Open / (30ms)
[Log\x1bin] success criteria not checked: Signed in (0ms)
PASS  Log\x1bin (500ms, attempt 2)
ERROR  Search (500ms)
`, out.String())
}

func TestProgressRedrawsInPlace(t *testing.T) {
	p, screen := onScreen(80, 24, 3)
	steps := []string{"Open /", "Click\x1bGo"}
	p.Started("a", "Login", 1, steps)
	p.Started("b", "Search", 1, steps)
	p.StepDone("a", Step{Index: 1, Status: Pass})
	assert.Equal(t, []string{`RUN   Login, step 2/2: Click\x1bGo`, "RUN   Search, step 1/2: Open /", "0/3 done"}, screen.lines)

	p.StepDone("a", Step{Index: 2, Status: Pass})
	p.StepDone("b", Step{Index: 1, Status: Fail})
	assert.Equal(t, []string{"RUN   Login, finishing", "RUN   Search, finishing", "0/3 done"}, screen.lines)

	p.Started("b", "Search", 2, steps)
	p.Finished("a", flowWith("Login", Pass))
	assert.Equal(t, []string{"PASS  Login (500ms)", "RUN   Search (attempt 2), step 1/2: Open /", "1/3 done"}, screen.lines)

	p.Close()
	p.Close()
	assert.Equal(t, []string{"PASS  Login (500ms)", ""}, screen.lines)
}

func TestProgressFitsTheTerminal(t *testing.T) {
	if runewidth.StringWidth("…") != 1 {
		t.Skip("the ellipsis is wide in this locale")
	}
	p, screen := onScreen(30, 3, 9)
	for _, id := range []string{"a", "b", "c"} {
		p.Started(id, "注文", 1, []string{"注文を確定する"})
	}
	assert.Equal(t, []string{"RUN   注文, step 1/1: 注文を…", "0/9 done, 2 more running"}, screen.lines)

	p.term.size = sized(1, 1)
	p.StepDone("a", Step{Index: 1, Status: Pass})
	assert.Empty(t, screen.lines)
}
