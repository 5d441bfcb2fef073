package coordinator

import (
	"context"
	"errors"
	"fmt"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// restoreLogin gives the session the state of the flow's login, if it has one.
// It returns a verdict only if the flow cannot start.
func (a *attempt) restoreLogin(ctx context.Context) (*corev1.Outcome, error) {
	id := a.claim.Request.GetLoginExecutionId()
	if id == "" {
		return nil, nil
	}
	state, err := a.Store.Login(ctx, a.claim.Request.GetWorkspace(), id)
	if errors.Is(err, store.ErrNotFound) {
		a.hopeless = true
		verdict := outcome.Error("The flow did not run, because its login, %s, did not pass.", outcome.Quote(a.flow.GetLogin().GetName()))
		return outcome.Because(verdict, corev1.Reason_REASON_LOGIN_FAILED, a.flow.GetLogin().GetName()), nil
	} else if err != nil {
		return nil, fmt.Errorf("read the login: %w", err)
	}
	a.mustRedact = true
	_, err = a.host.RestoreState(ctx, &browserhostv1.RestoreStateRequest{Session: a.session, State: state})
	return nil, err
}

// saveLogin keeps the browser's state for the flows that wait for this one.
func (a *attempt) saveLogin(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	saved, err := a.host.SaveState(ctx, &browserhostv1.SaveStateRequest{Session: a.session})
	if err != nil {
		return err
	}
	return a.Store.SaveLogin(ctx, a.claim, saved.GetState())
}
