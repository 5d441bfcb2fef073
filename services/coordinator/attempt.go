package coordinator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/qamesh/qamesh/libs/blob"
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
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// callMargin is what a call may take beyond its waits on the page: time in
	// the queue, and for a browser to start.
	callMargin = time.Minute
	// closePatience bounds encoding and storing an attempt's evidence.
	closePatience = 10 * time.Minute
)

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

// begin gives the attempt its values.
func (a *attempt) begin(ctx context.Context) error {
	a.flow, a.options, a.values = a.claim.Request.GetFlow(), a.claim.Request.GetOptions(), map[string]string{}
	a.timeout, a.mustRedact = cmp.Or(a.options.GetTimeout().AsDuration(), flow.DefaultTimeout), len(a.options.GetEnvironment().GetHidden()) > 0
	a.result = &corev1.Attempt{Number: a.claim.Attempts + 1, Outcome: outcome.Error("The flow did not finish."), FailedStep: 1}
	maps.Copy(a.values, a.options.GetVariables())
	for _, sealed := range a.options.GetSecrets() {
		a.values[sealed.GetName()] = secret.Reference(sealed.GetName())
	}
	a.events = a.claim.Events
	before, _ := lookUp(ctx, a.journal, "events", func(context.Context) (*wrapperspb.UInt64Value, error) { return wrapperspb.UInt64(a.events), nil })
	a.events, a.result.StartTime = before.GetValue(), timestamppb.New(a.now())
	stamp, err := lookUp(context.WithoutCancel(ctx), a.journal, "stamp", func(ctx context.Context) (*timestamppb.Timestamp, error) {
		at, err := a.Store.Stamp(ctx)
		return timestamppb.New(at), err
	})
	if err != nil {
		return err
	}
	a.generate(a.flow, stamp.AsTime().Local())
	return nil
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

// prepare reads every step, before a browser opens, and gets a session. It
// returns a verdict only if the flow cannot start.
func (a *attempt) prepare(ctx context.Context) (*corev1.Outcome, error) {
	patience, mock := callMargin, flow.IsMock(a.options)
	if flow.IsRemote(a.options.GetPlatform()) {
		patience += flow.LongestQueue
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := a.interpret(ctx)
	if err == nil {
		err = a.recall(ctx)
	}
	if err != nil {
		return nil, err
	}
	waiting, _ := a.Store.Waiting(ctx, a.Queue, min(a.Workers, 8)) // It is only a hint.
	opened, err := a.host.Open(ctx, &browserhostv1.OpenRequest{
		Workspace: a.claim.Request.GetWorkspace(), ExecutionId: a.claim.Request.GetExecutionId(), Attempt: a.result.GetNumber(), Epoch: a.claim.Epoch,
		Title: a.flow.GetName(), Viewport: a.flow.GetViewport(), Evidence: a.options.GetEvidence(), Secrets: a.options.GetSecrets(),
		Timeout: durationpb.New(a.timeout), Attachments: a.flow.GetAttachments(), KeepCredentials: a.options.GetKeepCredentials(), Waiting: waiting,
		Environment: a.options.GetEnvironment(), BaseUrl: a.flow.GetBaseUrl(), ReadsMail: a.readsMail() && !mock, Device: map[bool]string{false: a.options.GetDevice()}[mock],
		Platform: a.options.GetPlatform(), Program: a.flow.GetProgram(), File: a.flow.GetFile(), Values: a.valuesForProgram(),
		RequestsOnly: flow.OnlySendsRequests(a.claim.Request, func(step *corev1.Step) []*corev1.Instruction { return a.readings[step].GetInstructions() }),
	})
	if code := status.Code(err); code == codes.Unavailable || code == codes.ResourceExhausted {
		a.halt(fmt.Errorf("%w: %s", errTurnedAway, status.Convert(err).Message()))
	}
	if err != nil {
		return nil, err
	}
	if a.session = opened.GetSession(); mock {
		maps.Copy(a.values, a.knownValues())
		return nil, nil
	}
	for _, inherit := range []func(context.Context) (*corev1.Outcome, error){a.restoreLogin, a.takeOver} {
		if verdict, err := inherit(ctx); verdict != nil || err != nil {
			return verdict, err
		}
	}
	return nil, a.setVariables()
}

// setVariables works out the flow's own variables, apart from those that the run gives.
func (a *attempt) setVariables() (err error) {
	for _, variable := range a.flow.GetVariables() {
		name := variable.GetName()
		if _, given := a.options.GetVariables()[name]; given || a.values[name] == secret.Reference(name) {
			continue
		}
		if err = flow.CheckKnown(variable.GetValue(), a.values); err == nil {
			a.values[name], err = flow.Evaluate(variable, a.values)
		} else if a.cleansUp() {
			continue // The set-up did not get that far.
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) interpret(ctx context.Context) error {
	plain, conditions := flow.Wording(a.flow)
	if check := a.flow.GetLogin().GetCheck(); check != "" {
		a.login.check = &corev1.Step{Text: check}
		conditions = append(conditions, a.login.check)
	}
	a.readings = map[*corev1.Step]*interpretationv1.Reading{}
	return a.read(ctx, nil, plain, conditions)
}

// read adds the readings of some steps, which may refer to the earlier ones.
func (a *attempt) read(ctx context.Context, earlier, plain, conditions []*corev1.Step) error {
	read, err := a.interpretation.Interpret(ctx, &interpretationv1.InterpretRequest{
		Steps: flow.Titles(slices.Concat(earlier, plain)), Conditions: flow.Titles(conditions), SuccessCriteria: a.flow.GetSuccessCriteria(), Glossary: a.flow.GetGlossary(),
	})
	if err != nil {
		return err
	}
	readings := slices.Concat(read.GetSteps(), read.GetConditions())
	if want := len(earlier) + len(plain) + len(conditions); len(readings) != want {
		return fmt.Errorf("%d steps were read, of %d", len(readings), want)
	}
	for i, step := range slices.Concat(plain, conditions) {
		a.readings[step] = readings[len(earlier)+i]
	}
	a.criteria = read.GetSuccessCriteria()
	return nil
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

// collectEvidence runs after a cancellation too. What cannot be collected is a
// warning: it does not change what the test found.
func (a *attempt) collectEvidence(ctx context.Context) {
	if a.session == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closePatience)
	defer cancel()
	passed := outcome.Passed(a.result.GetOutcome())
	if a.keeps(passed) && a.isLast() {
		// The next flow can start once this one's pages have gone. If they have not, closing says why.
		if _, err := a.host.Leave(ctx, &browserhostv1.LeaveRequest{Session: a.session, Passed: passed}); err == nil {
			a.release()
		}
	}
	closed, err := a.host.Close(ctx, &browserhostv1.CloseRequest{Session: a.session, Passed: passed})
	if err != nil {
		a.warn("The evidence was lost: %s", status.Convert(err).Message())
		return
	}
	a.result.Evidence, a.result.Browser = cmp.Or(closed.GetEvidence(), &corev1.Evidence{}), closed.GetBrowser()
	a.warnings = append(a.warnings, closed.GetWarnings()...)
	if !a.keeps(passed) || a.going.Err() != nil {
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

func (a *attempt) keeps(passed bool) bool { return flow.Keeps(a.options.GetEvidence(), passed) }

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
