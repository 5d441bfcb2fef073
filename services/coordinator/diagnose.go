package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/footprint"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// explainPatience bounds each call that is made for a root cause. None waits on a page.
const explainPatience = 20 * time.Second

// diagnose gives the attempt its root cause, and adds the last attempt to its
// flow's history. It needs the session still open, and never changes the verdict.
func (a *attempt) diagnose(ctx context.Context) {
	if verdict := a.result.GetOutcome(); verdict.GetStatus() == corev1.Status_STATUS_SKIPPED || verdict.GetReason() == corev1.Reason_REASON_STEERED {
		return
	}
	live, interrupted := ctx, ctx.Err() != nil
	ctx = context.WithoutCancel(ctx)
	req := a.gather(ctx)
	if req.GetFailure() != nil || a.stumbled {
		if err := a.addHistory(ctx, req); err != nil {
			a.warn("The flow's history could not be read: %v", err)
		}
		cause, warnings := explain(ctx, a.rca, req)
		if cause != nil && !interrupted {
			a.narrate(live, req, cause)
		}
		a.result.RootCause, a.warnings = cause, append(a.warnings, warnings...)
	}
	// A flow that never ran, or was steered, says nothing about how steady it is.
	if !a.isLast() || interrupted || a.upstream(req) != "" || a.debug.pauses > 0 {
		return
	}
	history, err := lookUp(ctx, a.journal, "run", func(ctx context.Context) (*corev1.History, error) {
		return a.Store.RecordRun(ctx, a.claim, a.site(), a.runOf(req))
	})
	if err != nil {
		a.warn("The run was not added to the flow's history: %v", err)
		return
	}
	a.result.History = history
}

// explain returns a warning in place of a cause if the agent does not answer.
func explain(ctx context.Context, rca rcav1.RcaServiceClient, req *rcav1.ExplainRequest) (cause *corev1.RootCause, warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, explainPatience)
	defer cancel()
	explained, err := rca.Explain(ctx, req)
	if err != nil {
		return nil, []string{"No root cause was found: " + status.Convert(err).Message()}
	}
	return explained.GetRootCause(), nil
}

// narrate has a model explain the last attempt's failure, unless that needs no explaining.
func (a *attempt) narrate(ctx context.Context, req *rcav1.ExplainRequest, cause *corev1.RootCause) {
	if !a.mayAsk() || a.options.GetModels().GetNoExplanations() || !a.isLast() || req.GetFailure().GetOutcome().GetStatus() != corev1.Status_STATUS_FAIL {
		return
	}
	explained, err := consult(ctx, a, nil, 0, func(ctx context.Context, grant *corev1.ModelGrant) (*rcav1.ExplainResponse, error) {
		req.Grant = grant
		return a.rca.Explain(ctx, req)
	})
	if err != nil {
		a.warn("The model did not explain the failure: %s", status.Convert(err).Message())
	}
	cause.Explanation, a.warnings = explained.GetRootCause().GetExplanation(), append(a.warnings, explained.GetWarnings()...)
}

// gather returns what the attempt itself shows, redacted.
func (a *attempt) gather(ctx context.Context) *rcav1.ExplainRequest {
	req, verdict, failed := a.trail.found, a.result.GetOutcome(), a.failedStep()
	// The trail has no failure for a block's own, or for one before the first step.
	if outcome.Passed(verdict) || req == nil || failed == nil || req.GetFailure().GetStep() != failed.GetIndex() {
		if req = a.trail.standing; req == nil {
			req = a.standing(ctx)
		}
		if !outcome.Passed(verdict) {
			req.Failure = &rcav1.Failure{Step: a.result.GetFailedStep(), Text: failed.GetText(), Outcome: verdict}
		}
	} else {
		// The step's outcome may have been put better since it was tracked.
		ended, subject := a.trail.failed.GetOutcome(), req.GetFailure().GetOutcome().GetSubject()
		req.Failure.Outcome = &corev1.Outcome{Status: ended.GetStatus(), Reason: ended.GetReason(), Advice: ended.GetAdvice(), Subject: subject}
		req.Failure.Heals = a.trail.failed.GetHeals()
	}
	req.Footprint, req.Flow, req.Template = a.strides(req.GetFailure()), a.flow.GetName(), a.flow.GetTemplateName()
	req = proto.CloneOf(req)
	// If they cannot be redacted the texts are withheld, and the cause rests on the other facts.
	_ = a.rewrite(ctx, func(visit func(string) string) { visitTexts(req, visit) })
	visitTexts(req, func(text string) string { return outcome.Clip(text, 300) }) // Only now, since a cut could leave half a secret.
	footprint.Add(req.GetFootprint(), req.GetFacts())
	req.Retried, req.HasLogin, req.Version = !a.isLast(), a.login.id != "" || a.claim.Request.GetLoginStateKey() != "", a.version()
	return req
}

// failedStep is nil if the attempt passed, or ended before its steps.
func (a *attempt) failedStep() *corev1.StepResult {
	for _, result := range slices.Concat([]*corev1.StepResult{a.result.GetBefore()}, a.result.GetSteps(), []*corev1.StepResult{a.result.GetSuccessCriteria(), a.result.GetAfter()}) {
		if verdict := result.GetOutcome().GetStatus(); verdict == corev1.Status_STATUS_FAIL || verdict == corev1.Status_STATUS_ERROR {
			return result
		}
	}
	return nil
}

// standing is how things are now.
func (a *attempt) standing(ctx context.Context) *rcav1.ExplainRequest {
	return &rcav1.ExplainRequest{Facts: a.account(ctx), Url: a.browser.standing.GetUrl()}
}

// upstream is the execution whose failure kept this one from running; "" if none did.
func (a *attempt) upstream(req *rcav1.ExplainRequest) string {
	return map[corev1.Reason]string{
		corev1.Reason_REASON_LOGIN_FAILED: a.login.id, corev1.Reason_REASON_SETUP_FAILED: a.claim.Request.GetSetupExecutionId(),
	}[req.GetFailure().GetOutcome().GetReason()]
}

func (a *attempt) addHistory(ctx context.Context, req *rcav1.ExplainRequest) error {
	workspace := a.claim.Request.GetWorkspace()
	execution, err := a.execution(ctx, a.claim.Request.GetExecutionId())
	if err != nil {
		return err
	}
	for _, earlier := range execution.GetAttempts() {
		req.Earlier = append(req.Earlier, cmp.Or(earlier.GetRootCause(), &corev1.RootCause{}))
	}
	if id := a.upstream(req); id != "" {
		login, err := a.execution(ctx, id)
		if n := len(login.GetAttempts()); n > 0 && login.GetWorkspace() == workspace {
			req.Login = login.GetAttempts()[n-1].GetRootCause()
		}
		return err
	}

	// Only so much fits in a task.
	const mostPasses, mostNoise = 3, 500
	own, err := lookUpAll(ctx, a.journal, "runs", func(ctx context.Context) ([]*rcav1.Run, error) { return a.Store.Runs(ctx, workspace, req.GetFlow()) })
	if err != nil {
		return err
	}
	others, err := lookUpAll(ctx, a.journal, "neighbours", func(ctx context.Context) ([]*rcav1.Run, error) {
		return a.Store.Neighbours(ctx, workspace, req.GetFlow(), a.site())
	})
	passes := 0
	for _, run := range own {
		if run.GetFootprint() == nil {
			continue
		}
		if passes++; passes > mostPasses {
			run.Footprint = nil
		} else if passes > 1 {
			run.Footprint = &rcav1.Footprint{Noise: run.GetFootprint().GetNoise()}
		}
	}
	req.History = own
	for _, run := range others {
		if req.GetSibling() == nil && run.GetTemplate() != "" && run.GetTemplate() == req.GetTemplate() {
			req.Sibling = &rcav1.Footprint{Requests: run.GetFootprint().GetRequests()}
		}
		for _, noise := range run.GetFootprint().GetNoise() {
			if len(req.GetNeighboursNoise()) < mostNoise && !slices.Contains(req.GetNeighboursNoise(), noise) {
				req.NeighboursNoise = append(req.NeighboursNoise, noise)
			}
		}
	}
	return err
}

func (a *attempt) runOf(req *rcav1.ExplainRequest) *rcav1.Run {
	cause := a.result.GetRootCause()
	run := &rcav1.Run{Flow: req.GetFlow(), Template: req.GetTemplate(), Version: req.GetVersion(), Passed: req.GetFailure() == nil}
	for _, earlier := range req.GetEarlier() {
		run.Groups = append(run.Groups, earlier.GetGroup())
	}
	if run.GetPassed() {
		run.Flaky, run.Footprint = a.stumbled, req.GetFootprint()
	} else {
		run.Flaky, run.Groups = cause.GetClass() == corev1.CauseClass_CAUSE_CLASS_FLAKY, append(run.Groups, cause.GetGroup())
	}
	return run
}

func (a *attempt) site() string {
	host, _, _ := footprint.Split(a.flow.GetBaseUrl())
	return host
}

// version leaves out the ports in addresses, which may be new in each run.
func (a *attempt) version() uint32 {
	texts := []string{a.site(), footprint.Page(a.flow.GetBaseUrl()), a.flow.GetSuccessCriteria(), fmt.Sprint(a.checksums(), a.options.GetHeal(), a.options.GetStrict())}
	build := a.claim.Request.GetCommit() + a.claim.Request.GetBranch() + a.options.GetDevice() + a.flow.GetProgram().GetCommand() + a.flow.GetProgram().GetSetup()
	for _, key := range flow.PlatformKeys[1:] { // A mock run must find those that were real.
		build += strings.TrimPrefix(flow.Setting(a.options.GetPlatform(), key), flow.Browsers[0])
	}
	if build != "" {
		texts = append(texts, build)
	}
	for step := range flow.All(flow.Whole(a.flow)) {
		texts = append(texts, flow.Title(step))
	}
	return crc32.ChecksumIEEE([]byte(footprint.Portless(fmt.Sprintf("%q", texts))))
}
