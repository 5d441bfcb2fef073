package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	flows "github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// FromExecution returns the result of an execution that has ended. locate turns
// an evidence key into a path, and an empty key into an empty path.
func FromExecution(execution *corev1.Execution, locate func(key string) string) Flow {
	f := Flow{Name: execution.GetFlow().GetName(), File: execution.GetFlow().GetFile(), ExecutionID: execution.GetId()}
	f.Status, f.Tags, f.Login = Error, execution.GetFlow().GetTags(), execution.GetFlow().GetLogin().GetName()
	for i, attempt := range execution.GetAttempts() {
		if i > 0 {
			f.Earlier = append(f.Earlier, f.Attempt)
		}
		f.Attempt = fromAttempt(execution.GetFlow(), attempt, locate)
		f.History = fromHistory(attempt.GetHistory())
	}
	f.Flaky = f.Status == Pass && outcome.Stumbled(execution.GetAttempts())
	f.FailedAt = f.failedAt(execution.GetFlow())
	return f
}

func fromAttempt(flow *corev1.Flow, attempt *corev1.Attempt, locate func(string) string) Attempt {
	kept := attempt.GetEvidence()
	a := Attempt{
		Status: statusOf(attempt.GetOutcome()), FailedStep: int(attempt.GetFailedStep()), Reason: reasonOf(attempt.GetOutcome()),
		DurationMS: attempt.GetDuration().AsDuration().Milliseconds(), Number: int(attempt.GetNumber()),
		ModelUse: fromUse(attempt.GetModelUse()),
		Summary:  summaryOf(flow, attempt), Warnings: attempt.GetOutcome().GetWarnings(), RootCause: fromCause(attempt.GetRootCause()),
		Evidence: Evidence{
			HAR: locate(kept.GetHar()), Console: locate(kept.GetConsole()), Video: locate(kept.GetVideo()),
			Trace: locate(kept.GetTrace()), Summary: locate(kept.GetSummary()),
		},
	}
	if p := attempt.GetPrediction(); p != nil {
		a.Prediction = &Prediction{strings.Replace(lowerName(p.GetStatus(), "STATUS_"), "unspecified", "unknown", 1), p.GetBasis(), p.GetReason()}
	}
	convert := func(result *corev1.StepResult) Step {
		a.Screenshots = append(a.Screenshots, screenshotsOf(result, locate)...)
		return FromStep(result, locate)
	}
	if result := attempt.GetBefore(); result != nil {
		if a.Before = new(convert(result)); a.Before.Status != Pass {
			a.FailedIn = "before"
		}
	}
	for i, step := range flow.GetSteps() {
		if i < len(attempt.GetSteps()) {
			a.Steps = append(a.Steps, convert(attempt.GetSteps()[i]))
		} else {
			a.Steps = append(a.Steps, Step{Index: i + 1, Text: flows.Title(step), Status: Skipped})
		}
	}
	if result := attempt.GetSuccessCriteria(); result != nil {
		a.Criteria = new(convert(result))
	} else if text := flow.GetSuccessCriteria(); text != "" {
		a.Criteria = &Step{Index: a.criteriaIndex(), Text: text, Status: Skipped}
	}
	if result := attempt.GetAfter(); result != nil {
		if a.After = new(convert(result)); a.FailedStep == a.After.Index {
			a.FailedIn = "after"
		}
	}
	return a
}

// screenshotsOf returns a step's screenshots in the order they were taken.
func screenshotsOf(result *corev1.StepResult, locate func(string) string) []Screenshot {
	var shots []Screenshot
	for _, inner := range result.GetSteps() {
		shots = append(shots, screenshotsOf(inner, locate)...)
	}
	if key := result.GetScreenshot(); key != "" {
		shots = append(shots, Screenshot{Step: int(result.GetIndex()), Description: result.GetText(), Path: locate(key)})
	}
	return shots
}

// FromStep returns the result of a step that has run.
func FromStep(result *corev1.StepResult, locate func(key string) string) Step {
	step := Step{
		Index: int(result.GetIndex()), Text: result.GetText(), Status: statusOf(result.GetOutcome()), Reason: reasonOf(result.GetOutcome()),
		DurationMS: result.GetDuration().AsDuration().Milliseconds(), LocatorUsed: strings.Join(result.GetLocators(), "; "),
		Confidence: result.GetOutcome().GetConfidence(), Soft: result.GetSoft(), Remembered: result.GetRemembered(),
		ModelCalls: int(result.GetModelUse().GetCalls()), ModelTokens: result.GetModelUse().GetInputTokens() + result.GetModelUse().GetOutputTokens(),
		Goal: result.GetGoal(), ReadAs: result.GetReadAs(), MadeUp: result.GetMadeUp(),
	}
	for _, finding := range result.GetFindings() {
		step.Findings = append(step.Findings, fromFinding(finding, locate))
	}
	for _, picture := range result.GetPictures() {
		if step.Pictures == nil {
			step.Pictures = map[string]string{}
		}
		step.Pictures[picture.GetDescription()] = locate(picture.GetKey())
	}
	for _, inner := range result.GetSteps() {
		step.Steps = append(step.Steps, FromStep(inner, locate))
	}
	for _, heal := range result.GetHeals() {
		step.Heals = append(step.Heals, fromHeal(heal))
	}
	step.HealingTriggered = slices.ContainsFunc(step.allHeals(), Heal.triggered)
	if step.Status == Pass {
		step.Seen = result.GetOutcome().GetDetail()
	}
	return step
}

func statusOf(o *corev1.Outcome) Status {
	return Status(strings.TrimPrefix(o.GetStatus().String(), "STATUS_")).verdict()
}

func lowerName(value fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(value.String(), prefix))
}

func reasonOf(o *corev1.Outcome) string {
	switch {
	case statusOf(o) == Pass:
		return ""
	case o.GetAdvice() != "":
		return o.GetDetail() + "\nTry: " + o.GetAdvice()
	default:
		return o.GetDetail()
	}
}

func summaryOf(flow *corev1.Flow, attempt *corev1.Attempt) Summary {
	browser := attempt.GetBrowser()
	s := Summary{
		StepCount: len(flow.GetSteps()), Browser: browser.GetName(),
		Environment: Environment{BaseURL: flow.GetBaseUrl(), Platform: browser.GetPlatform(), Device: browser.GetDevice()},
	}
	if attempt.GetStartTime() != nil {
		s.StartedAt = attempt.GetStartTime().AsTime()
	}
	if viewport := browser.GetViewport(); viewport != nil {
		s.Environment.Viewport = fmt.Sprintf("%dx%d", viewport.GetWidth(), viewport.GetHeight())
	}
	return s
}

// WriteSummary writes the summary that is kept with an attempt's evidence.
func WriteSummary(w io.Writer, flow *corev1.Flow, attempt *corev1.Attempt) error {
	return Encode(w, struct {
		Flow       string `json:"flow"`
		Status     Status `json:"status"`
		Attempt    uint32 `json:"attempt"`
		FailedStep uint32 `json:"failed_step,omitempty"`
		Reason     string `json:"reason,omitempty"`
		DurationMS int64  `json:"duration_ms"`
		Summary
		Flaky     bool       `json:"flaky,omitempty"`
		RootCause *RootCause `json:"root_cause,omitempty"`
		History   *History   `json:"history,omitempty"`
	}{
		flow.GetName(), statusOf(attempt.GetOutcome()), attempt.GetNumber(), attempt.GetFailedStep(), reasonOf(attempt.GetOutcome()),
		attempt.GetDuration().AsDuration().Milliseconds(), summaryOf(flow, attempt),
		statusOf(attempt.GetOutcome()) == Pass && attempt.GetRootCause() != nil, fromCause(attempt.GetRootCause()), fromHistory(attempt.GetHistory()),
	})
}
