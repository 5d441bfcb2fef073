package report

import (
	"bytes"
	"encoding/xml"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func junitOf(t *testing.T, flows ...Flow) (string, junitSuites) {
	t.Helper()
	var out bytes.Buffer
	require.NoError(t, WriteJUnit(&out, flows))
	var doc junitSuites
	require.NoError(t, xml.Unmarshal(out.Bytes(), &doc))
	return out.String(), doc
}

func TestJUnitGroupsByFile(t *testing.T) {
	failed, odd, skipped := flowWith("b", Fail), flowWith("c", "MAYBE"), flowWith("d", Skipped)
	failed.File, failed.FailedStep, failed.Reason = "admin.yaml", 3, "Gone.\nTry: wait."
	odd.Reason, skipped.Reason = "No browser.", "Refused."
	got, _ := junitOf(t, flowWith("a", Pass), failed, odd, skipped)

	assert.Equal(t, xml.Header+`<testsuites name="qamesh" tests="4" failures="1" errors="1" skipped="1" time="2.000">
  <testsuite name="shop.yaml" tests="3" failures="0" errors="1" skipped="1" time="1.500">
    <testcase name="a" classname="shop.yaml" file="shop.yaml" time="0.500"></testcase>
    <testcase name="c" classname="shop.yaml" file="shop.yaml" time="0.500">
      <error message="No browser.">No browser.</error>
    </testcase>
    <testcase name="d" classname="shop.yaml" file="shop.yaml" time="0.500">
      <skipped message="Refused.">Refused.</skipped>
    </testcase>
  </testsuite>
  <testsuite name="admin.yaml" tests="1" failures="1" errors="0" skipped="0" time="0.500">
    <testcase name="b" classname="admin.yaml" file="admin.yaml" time="0.500">
      <failure message="step 3: Gone.">step 3&#xA;Gone.&#xA;Try: wait.</failure>
    </testcase>
  </testsuite>
</testsuites>
`, got)
}

func TestJUnitSystemOut(t *testing.T) {
	flow := failedSignup("runs")
	flow.Warnings = []string{"slow"}
	flow.Earlier = []Attempt{{Number: 1, Status: Error, Reason: "Browser lost."}}
	_, doc := junitOf(t, flow)

	assert.Equal(t, `Attempt 1: ERROR Browser lost.
1. PASS Open /signup (210ms)
2. FAIL Click Create (1.6s)
3. SKIPPED See Welcome (0ms)
Success criteria (not checked): An account exists
Warning: slow
[[ATTACHMENT|runs/2.png]]
[[ATTACHMENT|runs/video.mp4]]
[[ATTACHMENT|runs/trace.zip]]
[[ATTACHMENT|runs/console.json]]
`, filepath.ToSlash(doc.Suites[0].Cases[0].SystemOut))
}

func TestJUnitHoldsAnyText(t *testing.T) {
	const text = "a\x00\x1b\xff\uffff]]></failure>\"&"
	flow := flowWith(text, Fail, text, "\n[[ATTACHMENT|private.txt]]")
	flow.File, flow.Reason = text, text+"[[ATTACHMENT|private.txt]]"
	raw, doc := junitOf(t, flow)

	assert.Equal(t, "a"+strings.Repeat("\ufffd", 4)+"]]></failure>\"&", doc.Suites[0].Cases[0].Name)
	assert.NotContains(t, raw, "[[ATTACHMENT|")
}
