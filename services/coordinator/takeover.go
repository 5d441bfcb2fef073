package coordinator

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/rpc"
)

const (
	// mostTakeovers keeps an execution that kills its coordinator from doing so for long.
	mostTakeovers = 20
	// hostPatience bounds a call to the host that waits on nothing.
	hostPatience = 15 * time.Second
	heartbeat    = 30 * time.Second
)

var (
	errHandedOver = errors.New("the coordinator has handed the execution over")
	// errTurnedAway means that the attempt has done nothing, and needs another host.
	errTurnedAway = errors.New("the browser host does not open sessions")
	errNoPages    = errors.New("the server that had its browser stopped")
)

// nextSession is that of the attempt which has not ended, whether or not the host has it.
func (f *flight) nextSession() *corev1.Session {
	return hosts.Session(f.claim.Host, f.id(), f.claim.Attempts+1)
}

func (f *flight) origin(ctx context.Context) context.Context {
	return rpc.WithOrigin(ctx, &corev1.Origin{ExecutionId: f.id(), Attempt: f.claim.Attempts + 1, Epoch: f.claim.Epoch})
}

// resume returns as much of the attempt's journal as the host has. inherited says that another claim may have begun the attempt.
func (f *flight) resume(ctx context.Context, host browserhostv1.BrowserHostServiceClient, inherited bool) (past [][]byte, err error) {
	ctx = context.WithoutCancel(ctx)
	call, cancel := context.WithTimeout(ctx, hostPatience)
	defer cancel()
	found, refusal := host.Resume(call, &browserhostv1.ResumeRequest{Session: f.nextSession()})
	if mustLetGo(refusal) {
		return nil, refusal
	} else if inherited && f.claim.Takeovers > mostTakeovers {
		return nil, fmt.Errorf("it lost its coordinator %d times", f.claim.Takeovers)
	} else if len(found.GetEntries()) > 0 {
		whole := &coordinatorv1.SubmitRequest{}
		if err = proto.Unmarshal(found.GetRequest(), whole); err == nil {
			f.claim.Request = whole
		}
		return found.GetEntries(), err
	} else if status.Code(refusal) == codes.DataLoss {
		return nil, errors.New(status.Convert(refusal).Message())
	}
	return nil, f.start(ctx, inherited, refusal)
}

// start records the start of an attempt that has no journal, if it may be run from the top on a host that gave that refusal or none.
func (f *flight) start(ctx context.Context, inherited bool, refusal error) (err error) {
	ctx = context.WithoutCancel(ctx)
	var recorded *corev1.Attempt
	var acted bool
	if inherited {
		recorded, acted, err = f.Store.Unfinished(ctx, f.claim)
	}
	switch {
	case err != nil:
		return err
	case acted:
		return errNoPages
	case f.claim.Attempts > f.claim.Request.GetOptions().GetRetries():
		return errors.New("a password has been taken out of its record, so it cannot be tried again from that")
	case refusal != nil:
		return fmt.Errorf("%w: %s", errTurnedAway, status.Convert(refusal).Message())
	case recorded.GetStartTime() != nil && recorded.GetSteps() == nil:
		return nil
	}
	event := &coordinatorv1.Event{Attempt: f.claim.Attempts + 1, Kind: &coordinatorv1.Event_AttemptStarted{AttemptStarted: &coordinatorv1.AttemptStarted{}}}
	if err = f.Store.RecordEvent(ctx, f.claim, event); err == nil {
		f.announce(ctx, event)
	}
	return err
}

// keepWanted tells the host, until ctx ends, that the session has not been abandoned.
func keepWanted(ctx context.Context, host browserhostv1.BrowserHostServiceClient, session *corev1.Session) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-tick:
			_, _ = host.Keep(ctx, &browserhostv1.KeepRequest{Session: session}) // The attempt's next call will show what is wrong.
		case <-ctx.Done():
			return
		}
	}
}

// giveUp returns the result of an attempt that cannot go on: what is on record of it, and any evidence that the host still has.
func (f *flight) giveUp(ctx context.Context, why error) (*corev1.Attempt, error) {
	ctx = context.WithoutCancel(ctx)
	f.Log.WarnContext(ctx, "attempt given up", "error", why)
	result, _, err := f.Store.Unfinished(ctx, f.claim)
	if err != nil {
		return nil, err
	}
	result.Outcome = outcome.Because(outcome.Error("The flow could not go on: %v.", why), corev1.Reason_REASON_INTERRUPTED, "")
	result.RootCause, result.Outcome.Warnings = explain(ctx, f.rca, &rcav1.ExplainRequest{Failure: &rcav1.Failure{Outcome: result.GetOutcome()}})
	if host, err := f.Hosts.At(f.claim.Host); err == nil {
		ctx, cancel := context.WithTimeout(ctx, closePatience)
		defer cancel()
		defer context.AfterFunc(f.held, cancel)()
		closed, _ := host.Close(ctx, &browserhostv1.CloseRequest{Session: f.nextSession()}) // It may well have no such session.
		result.Evidence, result.Browser = closed.GetEvidence(), closed.GetBrowser()
	}
	return result, nil
}
