// Package report shows the results of a run: as JSON, JUnit XML, an HTML page
// and terminal output. Every format is made from the same [Flow] values, so
// they cannot disagree about a verdict.
package report

import "time"

// Status is the verdict on a flow or a step.
type Status string

// The verdicts. Skipped marks the steps after the one that ended a flow.
const (
	Pass    Status = "PASS"
	Fail    Status = "FAIL"
	Error   Status = "ERROR"
	Skipped Status = "SKIPPED"
	// Simulated is all that mock mode gives in place of a pass or a failure.
	Simulated Status = "SIMULATED"
)

// Flow is the result of one flow, and one item of the --json array. Scripts
// depend on these fields: add to them, never change them.
type Flow struct {
	Name string `json:"flow"`
	// Attempt is the last attempt, which gives the flow its verdict.
	Attempt
	File        string   `json:"file"`
	ExecutionID string   `json:"execution_id"`
	Tags        []string `json:"tags,omitempty"`
	// Login names the flow whose browser state this one starts with.
	Login string `json:"login,omitempty"`
	// Renewal is set for a login that ran because its state had expired.
	Renewal bool `json:"renewal,omitempty"`
	// Flaky is set if the flow passed, but only on a retry.
	Flaky   bool     `json:"flaky,omitempty"`
	History *History `json:"history,omitempty"`
	// Earlier holds the attempts that did not pass and were tried again.
	Earlier []Attempt `json:"earlier_attempts,omitempty"`
	// FailedAt is where the step that ended the flow is written.
	FailedAt *Place `json:"failed_at,omitempty"`
	Shard    *Shard `json:"shard,omitempty"`
}

// Attempt is one run of a flow in a fresh browser context.
type Attempt struct {
	Status Status `json:"status"`
	// FailedStep counts from 1 and is absent for a pass. The success criteria
	// count as one step after the last.
	FailedStep int `json:"failed_step,omitempty"`
	// FailedIn is "before" or "after" if the first step not to pass was one of those.
	FailedIn string `json:"failed_in,omitempty"`
	// Reason may have several lines; one that starts with "Try:" is advice.
	Reason     string `json:"reason"`
	DurationMS int64  `json:"duration_ms"`
	Number     int    `json:"attempt"`
	Steps      []Step `json:"steps"`
	// Criteria is the flow's success_criteria; Skipped if it was not checked.
	Criteria *Step `json:"success_criteria,omitempty"`
	// Before and After hold the flow's before and after steps, if they ran.
	Before      *Step        `json:"before,omitempty"`
	After       *Step        `json:"after,omitempty"`
	Screenshots []Screenshot `json:"screenshots"`
	Evidence    Evidence     `json:"evidence"`
	Summary     Summary      `json:"summary"`
	// RootCause is absent for a pass at the first attempt.
	RootCause *RootCause `json:"root_cause,omitempty"`
	Warnings  []string   `json:"warnings"`
	ModelUse  ModelUse   `json:"model"`
	// Prediction is set if the status is Simulated.
	Prediction *Prediction `json:"prediction,omitempty"`
}

// Prediction is how a flow would likely end, if it were run.
type Prediction struct {
	// Outcome is "pass", "fail" or "unknown", and Basis is "history", "memory", "model" or "none".
	Outcome string `json:"outcome"`
	Basis   string `json:"basis"`
	Reason  string `json:"reason"`
}

// RootCause is the likely reason why an attempt did not pass, or needed a retry.
type RootCause struct {
	// Class is "application", "test", "environment" or "flaky".
	Class    string `json:"class"`
	Summary  string `json:"summary"`
	Evidence []Clue `json:"evidence"`
	Advice   string `json:"advice"`
	// Group is the same for flows that share the cause, and Title is true of them all.
	Group string `json:"group"`
	Title string `json:"title"`
	// Explanation is a model's fuller account.
	Explanation string `json:"explanation,omitempty"`
}

// Clue is one fact behind a root cause.
type Clue struct {
	// Kind is "request", "console", "element", "message", "change" or "history".
	Kind string `json:"kind"`
	// Text is the whole fact; the other fields repeat its parts.
	Text    string `json:"text"`
	Step    int    `json:"step,omitempty"`
	Method  string `json:"method,omitempty"`
	URL     string `json:"url,omitempty"`
	Status  int    `json:"status,omitempty"`
	Failure string `json:"failure,omitempty"`
	Source  string `json:"source,omitempty"`
}

// History counts a flow's latest executions, this one included.
type History struct {
	Runs      int     `json:"runs"`
	Flaky     int     `json:"flaky"`
	FlakeRate float64 `json:"flake_rate"`
}

// Step is the result of one of the author's steps.
type Step struct {
	Index            int    `json:"index"`
	Text             string `json:"text"`
	Status           Status `json:"status"`
	DurationMS       int64  `json:"duration_ms"`
	LocatorUsed      string `json:"locator_used"`
	HealingTriggered bool   `json:"healing_triggered"`
	ModelCalls       int    `json:"model_calls"`
	ModelTokens      uint64 `json:"model_tokens,omitempty"`
	// Reason says why the step did not pass.
	Reason string `json:"reason,omitempty"`
	// Seen says what the page showed when a check held.
	Seen string `json:"seen,omitempty"`
	// Confidence is from 0 to 1, for a check that got a verdict.
	Confidence float32 `json:"confidence,omitempty"`
	// Soft is set if the step failed and the flow went on.
	Soft bool `json:"soft,omitempty"`
	// Steps holds those that ran inside a block, or toward a goal. They share its index.
	Steps []Step `json:"steps,omitempty"`
	// Heals holds those that the step made, followed or left as suggestions.
	Heals []Heal `json:"heals,omitempty"`
	// Remembered is set if each element that it acted on was the one remembered for it.
	Remembered bool `json:"remembered,omitempty"`
	// Goal is set if a model chose its Steps, in this run or an earlier one.
	Goal bool `json:"goal,omitempty"`
	// ReadAs holds the plain steps that a model took its words for.
	ReadAs []string `json:"read_as,omitempty"`
	// MadeUp holds the data that a goal left open, each as field and value.
	MadeUp   []string  `json:"made_up,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Pictures has the paths of a failed comparison's "baseline", "actual" and "diff".
	Pictures map[string]string `json:"pictures,omitempty"`
}

// Heal is another element in place of one that was lost.
type Heal struct {
	ID string `json:"id"`
	// State is "suggested", "applied", "kept", "discarded" or "approved".
	State      string  `json:"state"`
	Before     string  `json:"before"`
	After      string  `json:"after"`
	Confidence float32 `json:"confidence"`
	// Doubt says why a suggestion was not applied.
	Doubt string `json:"doubt"`
	// Earlier is set if an earlier run made the heal, and this one only followed it.
	Earlier bool `json:"earlier"`
}

// Screenshot is the picture taken at the end of a step.
type Screenshot struct {
	Step        int    `json:"step"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

// Evidence holds absolute paths; one is absent when that file was not kept.
type Evidence struct {
	HAR     string `json:"har,omitempty"`
	Console string `json:"console,omitempty"`
	Video   string `json:"video,omitempty"`
	Trace   string `json:"trace,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// Summary says when, where and in what an attempt ran.
type Summary struct {
	StartedAt time.Time `json:"started_at,omitzero"`
	StepCount int       `json:"step_count"`
	// Browser is empty when the attempt ended before one opened.
	Browser     string      `json:"browser"`
	Environment Environment `json:"environment"`
}

// Environment is what an attempt ran against, and on.
type Environment struct {
	BaseURL  string `json:"base_url"`
	Viewport string `json:"viewport"`
	Platform string `json:"platform"`
	Device   string `json:"device,omitempty"`
}

// ConsoleEntry is one item of the JSON array in the file at Evidence.Console.
type ConsoleEntry struct {
	Time time.Time `json:"time"`
	Step int       `json:"step"`
	// Level is the console method ("log", "warning", "error" and so on), or
	// "exception" for an uncaught one.
	Level    string `json:"level"`
	Text     string `json:"text"`
	Location string `json:"location,omitempty"`
}
