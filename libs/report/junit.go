package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strings"
)

// WriteJUnit writes a testsuite for each flow file and a testcase for each
// flow. A suite's time is the sum of its flows', even if they ran in parallel.
// Characters that XML cannot hold become U+FFFD.
func WriteJUnit(w io.Writer, flows []Flow) error {
	var files []string
	byFile := map[string][]Flow{}
	for _, f := range flows {
		if byFile[f.File] == nil {
			files = append(files, f.File)
		}
		byFile[f.File] = append(byFile[f.File], f)
	}
	doc := junitSuites{junitTotals: junitTotalsOf("qamesh", flows)}
	for _, file := range files {
		suite := junitSuite{junitTotals: junitTotalsOf(file, byFile[file])}
		for _, f := range byFile[file] {
			suite.Cases = append(suite.Cases, junitCaseOf(f))
		}
		doc.Suites = append(doc.Suites, suite)
	}
	body, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, body)
	}
	if err != nil {
		return fmt.Errorf("write JUnit report: %w", err)
	}
	return nil
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTotals
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTotals
	Cases []junitCase `xml:"testcase"`
}

type junitTotals struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	Classname string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitProblem `xml:"failure"`
	Error     *junitProblem `xml:"error"`
	Skipped   *junitProblem `xml:"skipped"`
	// Each earlier attempt is one of these, as in Maven Surefire's reports: flaky
	// if the flow went on to pass, and a rerun if it did not.
	RerunFailures []junitRerun `xml:"rerunFailure"`
	FlakyFailures []junitRerun `xml:"flakyFailure"`
	RerunErrors   []junitRerun `xml:"rerunError"`
	FlakyErrors   []junitRerun `xml:"flakyError"`
	SystemOut     string       `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	// Type is the root cause's class.
	Type   string `xml:"type,attr,omitempty"`
	Detail string `xml:",chardata"`
}

type junitRerun struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Detail  string `xml:"stackTrace"`
}

func junitProblemOf(a Attempt) *junitProblem {
	lines := append([]string{a.endedAt(), a.Reason}, a.causeLines(math.MaxInt)...)
	problem := &junitProblem{Message: defuse(a.cause()), Detail: defuse(strings.TrimSpace(strings.Join(lines, "\n")))}
	if a.RootCause != nil {
		problem.Type = a.RootCause.Class
	}
	return problem
}

func junitTotalsOf(name string, flows []Flow) junitTotals {
	var ms int64
	for _, f := range flows {
		ms += f.DurationMS
	}
	t := tallyOf(flows)
	return junitTotals{Name: name, Tests: t.Total, Failures: t.Failed, Errors: t.Errors, Skipped: t.Skipped + t.Simulated, Time: junitTime(ms)}
}

func junitTime(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }

func junitCaseOf(f Flow) junitCase {
	c := junitCase{Name: f.Name, Classname: f.File, File: f.File, Time: junitTime(f.DurationMS), SystemOut: junitOutput(f)}
	failures, errs := &c.RerunFailures, &c.RerunErrors
	if f.Flaky {
		failures, errs = &c.FlakyFailures, &c.FlakyErrors
	}
	for _, a := range f.Earlier {
		list := errs
		if a.Status == Fail {
			list = failures
		}
		*list = append(*list, junitRerun(*junitProblemOf(a)))
	}
	problem := junitProblemOf(f.Attempt)
	switch f.Status.verdict() {
	case Fail:
		c.Failure = problem
	case Error:
		c.Error = problem
	case Skipped, Simulated:
		c.Skipped = problem
	}
	return c
}

func junitOutput(f Flow) string {
	var out strings.Builder
	say := func(format string, args ...any) { out.WriteString(defuse(fmt.Sprintf(format, args...)) + "\n") }
	for _, a := range f.Earlier {
		say("Attempt %d: %s %s", a.Number, a.Status.verdict(), a.cause())
	}
	if f.Flaky && f.RootCause != nil {
		say("%s", f.RootCause.line())
	}
	if history := f.History.String(); history != "" {
		say("History: %s", history)
	}
	var sayInner func(steps []Step, indent string)
	sayInner = func(steps []Step, indent string) {
		for _, s := range steps {
			say("%s- %s %s (%s)", indent, s.Status.verdict(), s.Text, shortDuration(s.DurationMS))
			sayInner(s.Steps, indent+"  ")
		}
	}
	sayHook := func(hook *Step) {
		if hook != nil {
			say("%s:", hook.Text)
			sayInner(hook.Steps, "   ")
		}
	}
	sayHook(f.Before)
	for _, s := range f.Steps {
		say("%d. %s %s (%s)", s.Index, s.Status.verdict(), s.Text, shortDuration(s.DurationMS))
		sayInner(s.Steps, "   ")
		for _, h := range s.allHeals() {
			say("   Heal: %s. %s", h.change(), h.fate())
		}
	}
	if c := f.Criteria; c != nil {
		say("Success criteria (%s): %s", criteriaLabel(c.Status), c.Text)
	}
	sayHook(f.After)
	for _, warning := range f.Warnings {
		say("Warning: %s", warning)
	}
	e := f.Evidence
	for _, path := range []string{f.failingScreenshot(), e.Video, e.Trace, e.HAR, e.Console, e.Summary} {
		if path != "" {
			out.WriteString("[[ATTACHMENT|" + path + "]]\n")
		}
	}
	return out.String()
}

// defuse breaks attachment markers in quoted text. A CI server publishes
// whatever file a marker names, and a page under test must not get to choose.
func defuse(s string) string { return strings.ReplaceAll(s, "[[ATTACHMENT|", "[[ ATTACHMENT|") }
