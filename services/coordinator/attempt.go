package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	discoveryv1 "github.com/qamesh/qamesh/libs/gen/qamesh/discovery/v1"
	healingv1 "github.com/qamesh/qamesh/libs/gen/qamesh/healing/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	verificationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/verification/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/rpc"
)

// callMargin is what a call may take beyond its waits on the page: time in
// the queue, and for a browser to start.
const callMargin = time.Minute

type agents struct {
	interpretation interpretationv1.InterpretationServiceClient
	navigation     navigationv1.NavigationServiceClient
	discovery      discoveryv1.DiscoveryServiceClient
	verification   verificationv1.VerificationServiceClient
	healing        healingv1.HealingServiceClient
	rca            rcav1.RcaServiceClient
}

// An attempt is one run of a flow in a session of its own.
type attempt struct {
	*flight
	*journal
	agents
	flow    *corev1.Flow
	options *corev1.RunOptions
	timeout time.Duration
	// values holds variables, and references for secrets.
	values map[string]string
	result *corev1.Attempt
	// readings holds one for each plain step and each condition.
	readings map[*corev1.Step]*interpretationv1.Reading
	criteria *interpretationv1.Reading
	login    login
	debug    debug
	troubles troubles
	// tidying is nil until the clean-up begins.
	tidying *tidying
	trail   trail
	slots   []*slot
	lessons lessons
	// applied holds the heals, as results show them, whose fate is that of the attempt.
	applied []*corev1.Heal
	// typed holds the actions on record that could hold a password.
	typed []*browserhostv1.ActRequest

	host     browserhostv1.BrowserHostServiceClient
	actions  uint32
	browser  browserState
	warnings []string
	// opened is set once the flow has gone to a page, and launched once it has started its desktop application.
	opened, launched bool
	// answer is that to the last request; nil if there is none.
	answer *corev1.HttpAnswer
	// mail is the message that a step last took, and mailAction the action that did.
	mail       *corev1.Mail
	mailAction uint32
	// selecting is set while the host watches some selectors.
	selecting bool
	// innerShots counts the screenshots that were taken inside blocks, and pictureSets the audits and comparisons.
	innerShots, pictureSets uint32
	// baselines counts the checks so far that have each name.
	baselines map[string]int
	// mustRedact is set once the host has learned of a password; see ActResponse.
	mustRedact bool
	// hopeless is set if another attempt would end the same way.
	hopeless bool
	// stumbled is set if an earlier attempt did not pass, and was not just interrupted.
	stumbled bool
}

func (f *flight) newAttempt(host grpc.ClientConnInterface) *attempt {
	j := &journal{owner: f, keeper: browserhostv1.NewBrowserHostServiceClient(host)}
	j.going, j.halt = context.WithCancelCause(f.held)
	agent := func(name string) journaled { return journaled{f.Bus.Agent(name), j, false} }
	return &attempt{flight: f, journal: j, host: browserhostv1.NewBrowserHostServiceClient(journaled{host, j, true}), agents: agents{
		interpretationv1.NewInterpretationServiceClient(agent("interpretation")), navigationv1.NewNavigationServiceClient(agent("navigation")),
		discoveryv1.NewDiscoveryServiceClient(agent("discovery")), verificationv1.NewVerificationServiceClient(agent("verification")),
		healingv1.NewHealingServiceClient(agent("healing")), rcav1.NewRcaServiceClient(agent("rca")),
	}}
}

// run leaves a result that counts unless the attempt has been halted.
func (a *attempt) run(ctx context.Context) {
	if err := a.begin(ctx); err != nil {
		a.halt(err)
		return
	}
	verdict, err := a.prepare(ctx)
	switch {
	case err != nil:
		a.result.Outcome = fault(ctx, err)
	case verdict != nil:
		a.result.Outcome = verdict
	case flow.IsMock(a.options):
		if err := a.simulate(ctx); err != nil {
			a.result.Outcome = fault(ctx, err)
		}
	case errors.Join(a.runSteps(ctx), a.cleanUp(ctx)) == nil:
		a.handOn(ctx)
	}
	a.result.Duration = durationpb.New(a.now().Sub(a.result.GetStartTime().AsTime()))
	if a.options.GetProbe() {
		a.keepPage(ctx)
	} else if !flow.IsMock(a.options) {
		a.remember(ctx)
		a.diagnose(ctx)
	}
	a.collectEvidence(ctx)
	a.result.Outcome.Warnings = a.warnings
}

// runSteps stops at the first step that does not pass, unless that is a soft check or the flow cleans up.
func (a *attempt) runSteps(ctx context.Context) error {
	if goesOn, err := a.setUp(ctx); !goesOn || err != nil {
		return err
	}
	steps := a.flow.GetSteps()
	if a.cleansUp() {
		a.tidying = &tidying{}
	}
	for i, step := range steps {
		ctx, span := a.tracer.Start(ctx, "step", trace.WithAttributes(attribute.Int("qamesh.step", i+1)))
		var result *corev1.StepResult
		if a.cleansUp() {
			result = a.tidy(ctx, uint32(i+1), steps[i:], false)
		} else {
			result = a.runStep(ctx, uint32(i+1), step, steps[i+1:], false)
		}
		a.result.Steps = append(a.result.Steps, result)
		err := a.finishStep(ctx, result)
		if span.End(); err != nil || !outcome.Passed(result.GetOutcome()) && !result.GetSoft() && !a.cleansUp() {
			return err
		}
	}
	if a.flow.GetSuccessCriteria() != "" {
		a.result.SuccessCriteria = a.checkCriteria(ctx, a.criteria)
		if err := a.finishStep(ctx, a.result.GetSuccessCriteria()); err != nil {
			return err
		}
	}
	if a.leaveToPerson(ctx); len(a.troubles) > 0 {
		return nil
	}
	if a.claim.Request.GetIsLogin() {
		if err := a.save(ctx, &browserhostv1.SaveStateRequest{}); err != nil {
			a.end(1, fault(ctx, err))
			return nil
		}
	}
	a.result.Outcome, a.result.FailedStep = outcome.Pass(""), 0
	return nil
}

// end gives an attempt that has had no trouble a verdict that is no step's own.
func (a *attempt) end(step uint32, verdict *corev1.Outcome) {
	a.troubles.add("", verdict)
	a.result.Outcome, a.result.FailedStep = verdict, step
}

// finishStep records a step. The first that does not pass gives the attempt its verdict.
func (a *attempt) finishStep(ctx context.Context, result *corev1.StepResult) error {
	a.redact(ctx, result)
	verdict := result.GetOutcome()
	name, where := fmt.Sprintf("Step %d", result.GetIndex()), fmt.Sprintf("Also step %d: %s", result.GetIndex(), result.GetText())
	if result == a.result.GetBefore() || result == a.result.GetAfter() {
		name, where = result.GetText(), "Also in the after steps"
	}
	for _, warning := range verdict.GetWarnings() {
		a.warn("%s: %s", name, warning)
	}
	if unrun := verdict.GetStatus() == corev1.Status_STATUS_SKIPPED && !a.cleansUp(); !outcome.Passed(verdict) && !unrun {
		if len(a.troubles) == 0 {
			a.result.FailedStep, where = max(1, result.GetIndex()), ""
		}
		a.troubles.add(where, verdict)
		a.result.Outcome = a.troubles.verdict()
	}
	return a.record(ctx, &coordinatorv1.Event{Attempt: a.result.GetNumber(), Kind: &coordinatorv1.Event_StepFinished{StepFinished: result}})
}

func (a *attempt) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(a.warnings, warning) {
		a.warnings = append(a.warnings, warning)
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
		return outcome.Because(outcome.Error("The run was interrupted."), corev1.Reason_REASON_INTERRUPTED, "")
	case status.Code(err) == codes.DeadlineExceeded:
		return outcome.Because(outcome.Error("qamesh could not finish the step in time."), corev1.Reason_REASON_FAULT, "")
	default:
		return outcome.Because(outcome.Error("qamesh could not go on: %s", status.Convert(err).Message()), corev1.Reason_REASON_FAULT, "")
	}
}
