package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

// What an attempt does before its first step.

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
