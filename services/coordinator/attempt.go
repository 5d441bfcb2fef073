package coordinator

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/store"
)

const (
	// callMargin is what a call may take beyond its waits on the page: time in
	// the queue, and for a browser to start.
	callMargin = time.Minute
	// closePatience bounds encoding and storing an attempt's evidence.
	closePatience = 10 * time.Minute
)

// An attempt is one run of a flow in a session of its own.
type attempt struct {
	*server
	claim   *store.Claim
	flow    *corev1.Flow
	options *corev1.RunOptions
	timeout time.Duration
	// values holds variables, and references for secrets.
	values map[string]string
	result *corev1.Attempt

	host     browserhostv1.BrowserHostServiceClient
	session  *corev1.Session
	actions  uint32
	browser  browserState
	warnings []string
	// mustRedact is set once the host has learned of a password; see ActResponse.
	mustRedact bool
	// hopeless is set if another attempt would end the same way.
	hopeless bool
}

func (s *server) newAttempt(claim *store.Claim, number uint32) *attempt {
	options := claim.Request.GetOptions()
	values := map[string]string{}
	maps.Copy(values, options.GetVariables())
	for _, sealed := range options.GetSecrets() {
		values[sealed.GetName()] = secret.Reference(sealed.GetName())
	}
	values[flow.Timestamp] = strconv.FormatInt(s.timestamp(), 10)
	return &attempt{
		server: s, claim: claim, flow: claim.Request.GetFlow(), options: options, values: values,
		timeout: cmp.Or(options.GetTimeout().AsDuration(), flow.DefaultTimeout),
		result:  &corev1.Attempt{Number: number, StartTime: timestamppb.Now(), Outcome: outcome.Error("The flow did not finish."), FailedStep: 1},
	}
}

// run returns an error only if the attempt could not be recorded.
func (a *attempt) run(ctx context.Context) (*corev1.Attempt, error) {
	started := &coordinatorv1.Event{Attempt: a.result.GetNumber(), Kind: &coordinatorv1.Event_AttemptStarted{AttemptStarted: &coordinatorv1.AttemptStarted{}}}
	if err := a.record(ctx, a.claim, started); err != nil {
		return nil, err
	}
	ctx = a.forStep(ctx, 0)
	readings, err := a.prepare(ctx)
	if err != nil {
		a.result.Outcome = fault(ctx, err)
		err = nil
	} else {
		err = a.runSteps(ctx, readings)
	}
	a.result.Duration = durationpb.New(time.Since(a.result.GetStartTime().AsTime()))
	a.collectEvidence(ctx)
	a.result.Outcome.Warnings = a.warnings
	return a.result, err
}

// prepare reads every step, before a browser opens, and gets a session.
func (a *attempt) prepare(ctx context.Context) (*interpretationv1.InterpretResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	readings, err := a.interpretation.Interpret(ctx, &interpretationv1.InterpretRequest{Steps: flow.Texts(a.flow), SuccessCriteria: a.flow.GetSuccessCriteria()})
	if err != nil {
		return nil, err
	}
	if got, want := len(readings.GetSteps()), len(a.flow.GetSteps()); got != want {
		return nil, fmt.Errorf("%d steps were read, of %d", got, want)
	}
	if a.host, err = a.Hosts.At(a.Host); err != nil {
		return nil, err
	}
	opened, err := a.host.Open(ctx, &browserhostv1.OpenRequest{
		Workspace: a.claim.Request.GetWorkspace(), ExecutionId: a.claim.Request.GetExecutionId(), Attempt: a.result.GetNumber(), Epoch: a.claim.Epoch,
		Title: a.flow.GetName(), Viewport: a.flow.GetViewport(), Evidence: a.options.GetEvidence(), Secrets: a.options.GetSecrets(),
		Timeout: durationpb.New(a.timeout), Attachments: a.flow.GetAttachments(),
	})
	a.session = opened.GetSession()
	return readings, err
}

// runSteps stops at the first step that does not pass.
func (a *attempt) runSteps(ctx context.Context, readings *interpretationv1.InterpretResponse) error {
	for i, step := range a.flow.GetSteps() {
		result := a.runStep(ctx, uint32(i+1), step, readings.GetSteps()[i])
		a.result.Steps = append(a.result.Steps, result)
		if err := a.finishStep(ctx, result); err != nil || !outcome.Passed(result.GetOutcome()) {
			return err
		}
	}
	if a.flow.GetSuccessCriteria() != "" {
		result := a.checkCriteria(ctx, readings.GetSuccessCriteria())
		a.result.SuccessCriteria = result
		verdict := result.GetOutcome().GetStatus()
		if err := a.finishStep(ctx, result); err != nil || verdict != corev1.Status_STATUS_PASS && verdict != corev1.Status_STATUS_SKIPPED {
			return err
		}
	}
	a.result.Outcome, a.result.FailedStep = outcome.Pass(""), 0
	return nil
}

// finishStep records a step, and makes it the attempt's verdict until a later one is.
func (a *attempt) finishStep(ctx context.Context, result *corev1.StepResult) error {
	if a.mustRedact {
		a.redact(ctx, result)
	}
	verdict := result.GetOutcome()
	for _, warning := range verdict.GetWarnings() {
		a.warn("Step %d: %s", result.GetIndex(), warning)
	}
	a.result.FailedStep = result.GetIndex()
	if !outcome.Passed(verdict) {
		a.result.Outcome = &corev1.Outcome{Status: verdict.GetStatus(), Detail: verdict.GetDetail(), Advice: verdict.GetAdvice()}
	}
	return a.record(ctx, a.claim, &coordinatorv1.Event{Attempt: a.result.GetNumber(), Kind: &coordinatorv1.Event_StepFinished{StepFinished: result}})
}

func (a *attempt) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(a.warnings, warning) {
		a.warnings = append(a.warnings, warning)
	}
}

// collectEvidence runs after a cancellation too. What cannot be collected is a
// warning: it does not change what the test found.
func (a *attempt) collectEvidence(ctx context.Context) {
	if a.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	closed, err := a.host.Close(ctx, &browserhostv1.CloseRequest{Session: a.session, Passed: outcome.Passed(a.result.GetOutcome())})
	if err != nil {
		a.warn("The evidence was lost: %s", status.Convert(err).Message())
		return
	}
	a.result.Evidence, a.result.Browser = cmp.Or(closed.GetEvidence(), &corev1.Evidence{}), closed.GetBrowser()
	a.warnings = append(a.warnings, closed.GetWarnings()...)
	if !a.keeps(outcome.Passed(a.result.GetOutcome())) {
		return
	}
	key := blob.AttemptFolder(a.claim.Request.GetWorkspace(), a.claim.Request.GetExecutionId(), a.result.GetNumber()).File("summary.json")
	var summary bytes.Buffer
	if err = report.WriteSummary(&summary, a.flow, a.result); err == nil {
		err = a.Evidence.Put(ctx, key, &summary)
	}
	if err != nil {
		a.warn("The summary was not kept: %v", err)
		return
	}
	a.result.Evidence.Summary = key
}

// keeps says whether the evidence mode keeps the record of something that passed, or did not.
func (a *attempt) keeps(passed bool) bool {
	switch a.options.GetEvidence() {
	case corev1.EvidenceMode_EVIDENCE_MODE_NONE:
		return false
	case corev1.EvidenceMode_EVIDENCE_MODE_FAILURES:
		return !passed
	default:
		return true
	}
}

func (a *attempt) forStep(ctx context.Context, step uint32) context.Context {
	return rpc.WithOrigin(ctx, &corev1.Origin{ExecutionId: a.claim.Request.GetExecutionId(), Attempt: a.result.GetNumber(), Step: step})
}

// fault is the outcome of a call that failed. It is always ERROR: trouble of
// qamesh's own says nothing about the application.
func fault(ctx context.Context, err error) *corev1.Outcome {
	switch {
	case ctx.Err() != nil:
		return outcome.Error("The run was interrupted.")
	case status.Code(err) == codes.DeadlineExceeded:
		return outcome.Error("qamesh could not finish the step in time.")
	default:
		return outcome.Error("qamesh could not go on: %s", status.Convert(err).Message())
	}
}
