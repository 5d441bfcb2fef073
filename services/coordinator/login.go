package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	navigationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/navigation/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// login is how an attempt stands with the browser state that it began with.
type login struct {
	// id is the execution that the state is from; empty for a file's.
	id string
	// untried is set until the application has shown whether it takes the state. Only that first
	// contact can show that it has expired: to be signed out later is the application's doing.
	untried bool
	// renewed is set if the state is that of the login's second run.
	renewed bool
	// check is the flow's own test of that; nil if it has none.
	check *corev1.Step
}

// restoreLogin gives the session the state of the flow's login, if it has one.
// It returns a verdict only if the flow cannot start.
func (a *attempt) restoreLogin(ctx context.Context) (*corev1.Outcome, error) {
	req := a.claim.Request
	if id := req.GetRenewal().GetExecutionId(); id != "" {
		if _, err := a.savedLogin(ctx, id); err == nil {
			a.login.untried, a.login.renewed = true, true
			return a.restoreFrom(ctx, id)
		}
	}
	a.login.untried = req.GetRenewal() != nil || req.GetLoginStateKey() != ""
	if key := req.GetLoginStateKey(); key != "" {
		a.mustRedact = true
		_, err := a.host.RestoreState(ctx, &browserhostv1.RestoreStateRequest{Session: a.session, StateKey: key})
		return nil, err
	} else if id := req.GetLoginExecutionId(); id != "" {
		return a.restoreFrom(ctx, id)
	}
	return nil, nil
}

func (a *attempt) savedLogin(ctx context.Context, id string) (*corev1.Secret, error) {
	return lookUp(ctx, a.journal, "login", func(ctx context.Context) (*corev1.Secret, error) {
		return a.Store.Login(ctx, a.claim.Request.GetWorkspace(), id)
	})
}

func (a *attempt) restoreFrom(ctx context.Context, id string) (*corev1.Outcome, error) {
	a.login.id = id
	state, err := a.savedLogin(ctx, id)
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

// save keeps what the session hands to the flows that wait for this one.
func (a *attempt) save(ctx context.Context, req *browserhostv1.SaveStateRequest) error {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	req.Session = a.session
	saved, err := a.host.SaveState(ctx, req)
	if err != nil {
		return err
	}
	return a.do(ctx, "save", func(ctx context.Context) error { return a.Store.SaveLogin(ctx, a.claim, saved.GetState()) })
}

func (s *server) GetLogin(ctx context.Context, req *coordinatorv1.GetLoginRequest) (*coordinatorv1.GetLoginResponse, error) {
	state, err := s.Store.Login(ctx, req.GetWorkspace(), req.GetExecutionId())
	if errors.Is(err, store.ErrNotFound) {
		return nil, status.Error(codes.NotFound, "no login of that id has passed")
	}
	return &coordinatorv1.GetLoginResponse{State: state}, err
}

// An expiry is a sign that the application no longer takes the state. One that is not sure counts only against a file's.
type expiry struct {
	sign string
	sure bool
}

const checkFailed = "its check did not hold"

var signInAddress = regexp.MustCompile(`(?i)[/.#_-](log[_-]?(in|on)|sign[_-]?in|authorize|sso)\b`)

func (r *stepRun) pageExpiry(ctx context.Context, opened *navigationv1.NavigateResponse) (found expiry, err error) {
	holds := func(check *corev1.Check) corev1.Status {
		verdict, failed := r.verifyByRules(ctx, check, true, false)
		err, r.needsJudgement = cmp.Or(err, failed), false
		return verdict.GetStatus()
	}
	if r.login.check != nil {
		for _, instruction := range r.readings[r.login.check].GetInstructions() {
			if _, err := r.watchSelectors(ctx, instruction); err != nil {
				return found, err
			}
			if holds(flow.Bind(instruction, r.values).GetCheck()) == corev1.Status_STATUS_FAIL {
				return expiry{checkFailed, true}, err
			}
		}
		return found, err
	}
	if opened.GetHttpStatus() == http.StatusUnauthorized {
		return expiry{"the first page answered 401", true}, nil
	} else if !opened.GetRedirected() && r.login.id != "" {
		return found, nil
	}
	page, _, _ := strings.Cut(opened.GetOutcome().GetDetail(), "?")
	signedIn := holds(&corev1.Check{Kind: &corev1.Check_SignedIn{SignedIn: &corev1.SignedInCheck{}}})
	password := &corev1.Check{Kind: &corev1.Check_Visible{Visible: &corev1.Target{Duty: corev1.Duty_DUTY_PASSWORD, Words: "the password field"}}}
	if signedIn == corev1.Status_STATUS_FAIL || signedIn != corev1.Status_STATUS_PASS && (opened.GetRedirected() && signInAddress.MatchString(page) || holds(password) == corev1.Status_STATUS_PASS) {
		found = expiry{"the first page asks to sign in", opened.GetRedirected()}
	}
	return found, err
}

func answerExpiry(answer *corev1.HttpAnswer) expiry {
	for _, header := range answer.GetHeaders() {
		if to, _, _ := strings.Cut(header.GetValue(), "?"); strings.EqualFold(header.GetName(), "location") && answer.GetStatus()/100 == 3 && signInAddress.MatchString(to) {
			return expiry{"the first request was sent on to sign in", true}
		}
	}
	if code := answer.GetStatus(); code == http.StatusUnauthorized || code == http.StatusForbidden {
		return expiry{fmt.Sprintf("the first request was answered %d", code), code == http.StatusUnauthorized}
	}
	return expiry{}
}

// mend has the login run again if the state has expired. With again set, what showed that is to be done again.
func (a *attempt) mend(ctx context.Context, found expiry) (again bool, verdict *corev1.Outcome, err error) {
	renewal := a.claim.Request.GetRenewal()
	switch {
	case found.sign == "", !found.sure && a.login.id != "":
		return false, nil, nil
	case a.login.renewed && found.sign == checkFailed:
		a.hopeless = true
		verdict = outcome.Error("The login ran again, and %s even then.", found.sign)
		return false, outcome.Advise(verdict, "correct the check, or end the login with a step that shows it has worked"), nil
	case a.login.renewed:
		a.warn("The login has just run again, and yet %s.", found.sign)
		return false, nil, nil
	case renewal == nil && !found.sure:
		a.warn("The saved login may have expired: %s.", found.sign)
		return false, nil, nil
	case renewal == nil:
		a.hopeless = true
		verdict = outcome.Because(outcome.Error("The saved login has expired: %s.", found.sign), corev1.Reason_REASON_LOGIN_EXPIRED, "")
		return false, outcome.Advise(verdict, fmt.Sprintf("qamesh login %s -o %s, or name a login flow", cmp.Or(a.flow.GetBaseUrl(), "URL"), a.flow.GetLogin().GetStateFile())), nil
	}
	if err := a.do(ctx, "renew", func(ctx context.Context) error { return a.renew(ctx, renewal) }); err != nil {
		return false, nil, fmt.Errorf("renew the login: %w", err)
	}
	a.warn("The login had expired (%s), so %s ran again.", found.sign, outcome.Quote(renewal.GetFlow().GetName()))
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	a.login.untried, a.login.renewed = true, true
	verdict, err = a.restoreFrom(ctx, renewal.GetExecutionId())
	return verdict == nil && err == nil, verdict, err
}

// renew returns once the renewal has ended. It lends this attempt's worker and locks, since there may be no others.
func (a *attempt) renew(ctx context.Context, renewal *coordinatorv1.SubmitRequest) error {
	const poll = 100 * time.Millisecond
	id := renewal.GetExecutionId()
	err := a.Store.Enqueue(ctx, a.Queue, renewal, a.claim.Traceparent)
	for giveUp := time.Now().Add(callMargin); err == nil; time.Sleep(poll) {
		// In a cluster, this attempt's own host may be draining.
		slots, _ := a.room()
		if !a.HandsOver {
			slots[a.claim.Host] = 1
		}
		if hosts := slices.Sorted(maps.Keys(slots)); hosts != nil {
			f, land, err := a.takeQueued(ctx, id, hosts[max(0, slices.Index(hosts, a.claim.Host))])
			if err != nil {
				return err
			} else if f != nil {
				land(f.execute())
			}
		}
		var record *corev1.Execution
		record, err = a.Store.Execution(ctx, id)
		switch state := record.GetStatus(); {
		case state == corev1.Status_STATUS_QUEUED && time.Now().After(giveUp):
			return errors.New("no browser host took it")
		case state != corev1.Status_STATUS_QUEUED && state != corev1.Status_STATUS_RUNNING:
			return err
		}
	}
	return err
}
