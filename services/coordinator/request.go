package coordinator

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/secret"
)

// request carries out a Request or a ResponseCheck.
func (r *stepRun) request(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	switch check := instruction.GetResponse(); {
	case check == nil:
		return r.sendSignedIn(ctx, instruction)
	case r.answer == nil:
		return outcome.Advise(outcome.Error("There is no response, because no step has sent a request."), "send one first: Send a GET request to /api/orders"), nil
	case check.GetVariable() == "":
		return httpstep.Judge(check, r.answer), nil
	default:
		value, verdict := httpstep.Capture(check, r.answer)
		if !outcome.Passed(verdict) {
			return verdict, nil
		}
		return verdict, r.keep(ctx, check.GetVariable(), value)
	}
}

// sendSignedIn sends a request again if it was turned away for a login that had expired.
func (r *stepRun) sendSignedIn(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	sent, err := r.send(ctx, instruction)
	request := instruction.GetRequest()
	ownLogin := request.GetBasicAuth() != "" || slices.ContainsFunc(request.GetHeaders(), func(h *corev1.HttpHeader) bool { return secret.IsSensitive(h.GetName()) })
	if !r.login.untried || err != nil || request.GetWithoutCookies() || ownLogin {
		return sent, err
	}
	found := answerExpiry(r.answer)
	// A GET that was let through may be public, and leaves the question to the first page.
	r.login.untried = request.GetMethod() == http.MethodGet && found.sign == ""
	if request.GetMethod() != http.MethodGet && r.answer.GetStatus() < http.StatusBadRequest {
		return sent, nil // It may have been carried out, as a logout would be.
	}
	again, verdict, err := r.mend(ctx, found)
	if again {
		return r.sendSignedIn(ctx, instruction)
	}
	return cmp.Or(verdict, sent), err
}

func (r *stepRun) route(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	response, err := r.host.SetRoute(ctx, &browserhostv1.SetRouteRequest{Session: r.session, Route: instruction.GetRoute(), Values: r.valuesFor(instruction)})
	return response.GetOutcome(), err
}

func (r *stepRun) send(ctx context.Context, instruction *corev1.Instruction) (*corev1.Outcome, error) {
	ctx, cancel := r.withDeadline(ctx)
	defer cancel()
	req := &browserhostv1.SendRequest{Session: r.session, ActionId: r.nextAction(), Request: instruction.GetRequest(), BaseUrl: r.flow.GetBaseUrl()}
	// It is stored without its values, since one may be a token from an earlier answer.
	if err := r.recordAction(ctx, req.GetActionId(), req); err != nil {
		return nil, err
	}
	req.Values = r.valuesFor(instruction)
	sent, err := r.host.Send(ctx, req)
	r.answer, r.mustRedact = sent.GetAnswer(), r.mustRedact || sent.GetMustRedact()
	r.trail.sent = append(r.trail.sent, exchangeOf(req, rpc.Origin(ctx).GetStep(), r.answer))
	if r.answer == nil && sent.GetOutcome().GetStatus() == corev1.Status_STATUS_FAIL {
		return outcome.Because(sent.GetOutcome(), corev1.Reason_REASON_UNREACHABLE, ""), nil
	}
	if r.answer.GetStatus() >= http.StatusBadRequest && !r.statusIsChecked {
		return outcome.Advise(outcome.Because(outcome.Fail("%s", sent.GetOutcome().GetDetail()), corev1.Reason_REASON_ERROR_ANSWER, ""),
			fmt.Sprintf("if that is expected, say so in the next step: The response status is %d", r.answer.GetStatus())), nil
	}
	return sent.GetOutcome(), err
}

// exchangeOf leaves the variables in a request's address unfilled, and its query out.
func exchangeOf(req *browserhostv1.SendRequest, step uint32, answer *corev1.HttpAnswer) *browserhostv1.Exchange {
	written, _, _ := strings.Cut(req.GetRequest().GetUrl(), "?")
	resolved, _ := address.Resolve(req.GetBaseUrl(), written) // One that cannot be resolved is shown as it was written.
	return &browserhostv1.Exchange{
		Method: req.GetRequest().GetMethod(), Url: cmp.Or(resolved, written), Status: answer.GetStatus(),
		Step: step, Action: req.GetActionId().GetSequence(), Resource: browserhostv1.Resource_RESOURCE_STEP,
	}
}

// checksStatus looks ahead from a request, through the rest of its step and the
// steps that follow, for a check on its status before anything else is done.
// Without one, an error status must fail the request itself.
func (a *attempt) checksStatus(rest []*corev1.Instruction, next []*corev1.Step) bool {
	for _, instruction := range rest {
		if check := instruction.GetResponse(); check == nil {
			return false
		} else if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS && check.GetVariable() == "" {
			return true
		}
	}
	switch {
	case len(next) == 0, next[0].GetLoop() != nil:
		return false
	case next[0].GetGroup() != nil:
		return a.checksStatus(nil, slices.Concat(flow.Inner(next[0]), next[1:]))
	case next[0].GetBranch() != nil:
		return a.checksStatus(a.readings[flow.Condition(next[0])].GetInstructions(), nil)
	}
	return a.checksStatus(a.readings[next[0]].GetInstructions(), next[1:])
}
