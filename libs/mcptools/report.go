package mcptools

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/sight"
)

// A reporter runs one flow, and writes the report of run_qa_test.
type reporter struct {
	*call
	// unrun is set if a part of the scenario was not taken for a step.
	isWhole, unrun bool
	warnings       []string
	report         *mcpv1.QaReport
	// pictures holds the key of each screenshot among the artifacts, in their order.
	pictures []string
}

const (
	mostPictures = 3
	// previewRoom is what the previews of one report may take up together, in bytes before base64.
	previewRoom = 5000
)

var severities = []string{"critical", "high", "medium", "low"}

func (r *reporter) run(req *gatewayv1.CreateExecutionRequest) (*mcpv1.QaReport, error) {
	test := req.GetFlow()
	usual := cmp.Or(r.Viewport, &corev1.Viewport{Width: 1280, Height: 800})
	test.Viewport = &corev1.Viewport{Width: cmp.Or(test.GetViewport().GetWidth(), usual.GetWidth()), Height: cmp.Or(test.GetViewport().GetHeight(), usual.GetHeight())}
	e, err := r.execute(req, longestWait)
	if err != nil {
		return nil, err
	}
	r.report = &mcpv1.QaReport{Status: "error", ExecutionId: e.GetId(), Metadata: &mcpv1.QaMetadata{ScenarioName: test.GetName(), BaseUrl: req.GetBaseUrl(), Viewport: test.GetViewport(), Timestamp: e.GetCreateTime()}}
	if e.GetEndTime() == nil {
		r.report.Summary = "The scenario has not been carried out. " + e.GetReason() + " " + nextFor(e)
		return r.report, nil
	}
	// A login that it needed has a result too.
	own := e.GetResults()[max(0, slices.IndexFunc(e.GetResults(), func(each *gatewayv1.Result) bool { return each.GetTestCaseId() == "" }))]
	result, attempt, err := r.result(&mcpv1.Which{ResultId: own.GetId()})
	if err != nil {
		return nil, err
	}
	r.report.Duration = uint32(attempt.GetDuration().AsDuration().Milliseconds())
	r.find(result, attempt)
	r.report.Warnings = slices.Concat(r.warnings, result.GetWarnings())
	r.conclude(e, result)
	files, err := r.illustrate()
	if r.trace(result, attempt); r.isWhole {
		whole := proto.CloneOf(r.report)
		for i, file := range files {
			whole.Artifacts[i].Base64Data = base64.StdEncoding.EncodeToString(file)
		}
		r.whole = whole
	}
	return r.report, err
}

// picture returns the name of the artifact that a screenshot becomes; "" if there are enough already.
func (r *reporter) picture(key string) string {
	if key == "" || !slices.Contains(r.pictures, key) && len(r.pictures) == mostPictures {
		return ""
	} else if !slices.Contains(r.pictures, key) {
		r.pictures = append(r.pictures, key)
	}
	return pictureName(key)
}

func pictureName(key string) string {
	return strings.TrimSuffix("step-"+path.Base(path.Dir(key))+"-"+strings.TrimSuffix(path.Base(key), ".png"), "-screenshot")
}

func (r *reporter) find(result *gatewayv1.Result, attempt *corev1.Attempt) {
	steps := api.StepsRun(attempt)
	upTo := func(index uint32) (texts []string) {
		for _, step := range steps {
			if step.GetIndex() <= index {
				texts = append(texts, step.GetText())
			}
		}
		return texts[max(0, len(texts)-20):]
	}
	add := func(severity, category, title, description string, repro []string, screenshot string) {
		r.report.Findings = append(r.report.Findings, &mcpv1.QaFinding{Severity: severity, Category: category, Title: title, Description: description, ReproSteps: repro, ScreenshotName: screenshot})
	}
	for _, step := range steps {
		audited := flow.Parts[*corev1.Finding](step)
		if step.GetOutcome().GetStatus() == failed && (audited == nil || len(step.GetSteps()) > 0) {
			severity, title := "high", fmt.Sprintf("Step %d failed: %s", step.GetIndex(), step.GetText())
			if cause := result.GetRootCause(); step.GetIndex() == result.GetFailedStep() && cause != nil && cause.GetClass() != corev1.CauseClass_CAUSE_CLASS_TEST {
				title = cause.GetSummary()
			}
			if !step.GetSoft() && step.GetOutcome().GetReason() != corev1.Reason_REASON_UNSPECIFIED {
				severity = "critical" // Nothing after it could be done.
			}
			add(severity, "functional", title, fmt.Sprintf("Step %d, %s\n%s", step.GetIndex(), step.GetText(), step.GetOutcome().GetDetail()), upTo(step.GetIndex()), step.GetScreenshot())
		}
		for _, f := range audited {
			add(lower(f.GetSeverity()), lower(f.GetCategory()), f.GetTitle(), f.GetDescription(), f.GetReproSteps(), f.GetScreenshot())
		}
	}
	// A page can look well while its server or its script fails.
	said := fmt.Sprint(r.report.GetFindings())
	requests, messages := r.troubles(result, attempt)
	for _, x := range requests {
		if isCause := x.GetStep() == result.GetFailedStep() && strings.Contains(said, fmt.Sprint(x.GetStatus())); x.GetStatus() >= 500 && !isCause && !strings.Contains(said, x.GetUrl()) {
			add("high", "functional", fmt.Sprintf("%s %s answered %d", x.GetMethod(), digest.Clip(x.GetUrl(), 200), x.GetStatus()), fmt.Sprintf("In step %d. get_network_request has it as number %d.", x.GetStep(), x.GetNumber()), upTo(x.GetStep()), "")
		}
	}
	for _, m := range messages {
		if line, _, _ := strings.Cut(m.GetText(), "\n"); m.GetLevel() == "exception" && !strings.Contains(said, line) {
			add("medium", "functional", "The page threw an uncaught exception", digest.Clip(m.GetText(), 500), upTo(m.GetStep()), "")
		}
	}
	slices.SortStableFunc(r.report.Findings, func(a, b *mcpv1.QaFinding) int {
		return slices.Index(severities, a.GetSeverity()) - slices.Index(severities, b.GetSeverity())
	})
	if last := shownStep(steps); last != nil {
		r.picture(last.GetScreenshot())
	}
	for _, f := range r.report.GetFindings() {
		f.ScreenshotName = r.picture(f.GetScreenshotName())
	}
}

func lower(value protoreflect.Enum) string {
	return strings.ToLower(enumWord(value.Descriptor(), value.Number()))
}

// conclude gives "passed" only for a flow that passed, with all that was asked for done, and nothing found.
func (r *reporter) conclude(e *gatewayv1.Execution, result *gatewayv1.Result) {
	var counts []string
	for _, severity := range severities {
		if n := len(slices.DeleteFunc(slices.Clone(r.report.GetFindings()), func(f *mcpv1.QaFinding) bool { return f.GetSeverity() != severity })); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", severity))
		}
	}
	found := fmt.Sprintf("%d issue(s) found: %s.", len(r.report.GetFindings()), strings.Join(counts, ", "))
	steps := api.StepsRun(api.LastAttempt(result))
	stopped := slices.IndexFunc(steps, func(s *corev1.StepResult) bool { return s.GetOutcome().GetStatus() == errored })
	uncritiqued := slices.ContainsFunc(result.GetWarnings(), func(w string) bool { return strings.Contains(w, "critique") })
	switch {
	case stopped >= 0:
		verdict := steps[stopped].GetOutcome()
		r.report.Summary = fmt.Sprintf("The scenario could not be carried out. Step %d, %s: %s", steps[stopped].GetIndex(), outcome.Quote(steps[stopped].GetText()), verdict.GetDetail())
		if verdict.GetAdvice() != "" {
			r.report.Summary += " Try: " + verdict.GetAdvice()
		}
	case result.GetStatus() != passed && result.GetStatus() != failed, result.GetStatus() == passed && e.GetStatus() != passed, result.GetStatus() == failed && counts == nil:
		r.report.Summary = "The scenario could not be carried out. " + cmp.Or(result.GetReason(), e.GetReason())
	case result.GetStatus() == failed && result.GetRootCause().GetClass() == corev1.CauseClass_CAUSE_CLASS_ENVIRONMENT:
		r.report.Summary = "The scenario could not be carried out. " + result.GetRootCause().GetSummary()
	case uncritiqued:
		r.report.Summary = "The critique could not be made: it takes a vision model (QAMESH_VISION_MODEL). Only what can be measured was checked."
	case counts != nil:
		r.report.Status, r.report.Summary = "issues_found", "Test completed with "+found
		if left := len(result.GetFlow().GetSteps()) - len(api.LastAttempt(result).GetSteps()); left > 0 {
			r.report.Summary = fmt.Sprintf("Test stopped at step %d, with %s not run. %s", len(api.LastAttempt(result).GetSteps()), scenario.Count(left, "step"), found)
		}
		return
	default:
		r.report.Status, r.report.Summary = "passed", "Test completed with no issues found."
		if r.unrun {
			r.report.Summary = "The listed steps passed. Other text in the scenario was not run; see warnings."
		}
	}
	if counts != nil {
		r.report.Summary += " So far, " + found
	}
}

// illustrate shows the first picture, and links to all.
func (r *reporter) illustrate() (files [][]byte, _ error) {
	for i, key := range r.pictures {
		file, err := r.evidence(key)
		if err != nil {
			return nil, err
		}
		picture, err := sight.Decode(file)
		if err != nil {
			return nil, err
		} else if r.link(key); i == 0 {
			r.show(picture, 0)
		}
		files = append(files, file)
		r.report.Artifacts = append(r.report.Artifacts, &mcpv1.QaArtifact{
			Type: "screenshot", Name: pictureName(key), ContentType: "image/png", Uri: evidenceScheme + key, Base64Data: base64.StdEncoding.EncodeToString(preview(picture, previewRoom/len(r.pictures))),
		})
	}
	return files, nil
}

func (r *reporter) trace(result *gatewayv1.Result, attempt *corev1.Attempt) {
	key := attempt.GetEvidence().GetTrace()
	if !r.Trace || key == "" {
		return
	}
	artifact := &mcpv1.QaArtifact{Type: "trace", Name: "trace-" + result.GetId(), ContentType: "application/zip", Uri: result.GetLinks()[key]}
	if r.report.Artifacts = append(r.report.Artifacts, artifact); r.TraceDir == "" {
		return
	}
	file := filepath.Join(r.TraceDir, artifact.GetName()+".zip")
	content, err := r.evidence(key)
	if err == nil {
		err = errors.Join(os.MkdirAll(r.TraceDir, 0o700), os.WriteFile(file, content, 0o600))
	}
	if err != nil {
		r.report.Warnings = append(r.report.Warnings, "The trace was not copied to TRACE_DIR: "+status.Convert(err).Message())
	} else {
		artifact.Uri = (&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String()
	}
}
