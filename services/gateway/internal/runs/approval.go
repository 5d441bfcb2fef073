package runs

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

// mostUntrusted is more than anyone would read before approving.
const mostUntrusted = 50

// gate has a draft wait, if anything says that it must.
func (s *Service) gate(tx records.Tx, d *draft) error {
	w, aims := call.Who(tx.Context()).Workspace, intake.Aims(d.withRenewals()...)
	var reasons, untrusted []string
	for _, aim := range aims {
		host := net.JoinHostPort(aim.Hostname(), address.Port(aim))
		if !s.Local && !slices.Contains(untrusted, host) && !slices.ContainsFunc(w.GetTrustedDomains(), func(domain string) bool { return address.OnHost(domain, aim) }) {
			untrusted = append(untrusted, host)
		}
		if len(untrusted) > mostUntrusted || strings.Contains(host, "*") {
			return call.Invalid("", "the flows are aimed at more than %d hosts that are not trusted, or at one with a * in its name", mostUntrusted)
		}
	}
	if untrusted != nil {
		reasons = append(reasons, fmt.Sprintf("It is aimed outside the trusted domains: %.2000s.", strings.Join(untrusted, ", ")))
	}
	if !slices.ContainsFunc(d.withRenewals(), func(req *coordinatorv1.SubmitRequest) bool { return !flow.IsMock(req.GetOptions()) }) {
		return nil // Nothing will be contacted.
	} else if w.GetRequireApproval() {
		reasons = append(reasons, "The workspace requires approval.")
	}
	guarded, err := catalog.All[*gatewayv1.Environment](tx, catalog.NeedsApproval)
	for _, e := range guarded {
		base, _ := url.Parse(e.GetBaseUrl()) // It was checked when it was saved.
		if slices.ContainsFunc(d.flows, func(f planned) bool { return f.result.GetEnvironmentId() == e.GetId() }) ||
			slices.ContainsFunc(aims, func(aim *url.URL) bool { return address.SameHost(base, aim) || address.SameHost(aim, base) }) {
			reasons = append(reasons, fmt.Sprintf("The environment %q requires approval.", e.GetName()))
		}
	}
	if reasons != nil {
		d.Status, d.Reason = awaiting, strings.Join(reasons, " ")
		d.Approval = &gatewayv1.Approval{UntrustedHosts: untrusted, ExpireTime: timestamppb.New(time.Now().Add(w.GetApprovalTimeout().AsDuration()))}
	}
	return err
}

// decide gives the same answer to a decision that has been made already.
func (s *Service) decide(ctx context.Context, id, comment string, approved bool) (*gatewayv1.Execution, error) {
	who := call.Who(ctx)
	err := s.change(ctx, id, func(tx records.Tx, r *record) error {
		switch {
		case r.GetStatus() != awaiting:
			return nil
		case r.hasExpired():
			return s.expire(tx, r)
		case approved && !who.IsAdmin() && r.GetApproval().GetUntrustedHosts() != nil:
			return status.Error(codes.PermissionDenied, "it takes an admin to approve a run that is aimed outside the trusted domains")
		case approved && !who.IsAdmin() && r.GetCreatedBy() == who.Actor:
			return status.Error(codes.PermissionDenied, "it takes someone else, or an admin, to approve your own run")
		case approved && !who.IsAdmin() && (r.GetScheduleId() != "" || r.GetCreatedBy() == natsActor):
			return status.Error(codes.PermissionDenied, "it takes an admin to approve a run from a schedule or from NATS, since it may be your own")
		}
		if r.Approval.DecidedBy, r.Approval.Approved, r.Approval.Comment = who.Actor, approved, comment; !approved {
			return s.skip(tx, r, strings.TrimSpace(fmt.Sprintf("Approval was refused by %s. %s", who.Actor, comment)))
		}
		return s.release(tx, r)
	})
	if err != nil {
		return nil, err
	}
	e, err := whole(s.DB.Read(ctx), id)
	if err == nil && (e.GetApproval().GetDecidedBy() == "" || e.GetApproval().GetApproved() != approved) {
		err = status.Error(codes.FailedPrecondition, strings.TrimSpace("the execution is not waiting for approval. "+e.GetReason()))
	}
	return e, err
}

func (s *Service) release(tx records.Tx, r *record) error {
	r.Status, r.Reason, r.attend.Valid = queued, "", false
	results, err := records.Messages[*gatewayv1.Result](tx, `SELECT body FROM results WHERE batch_id = $1`, r.GetId())
	for _, result := range results {
		result.Status = queued
		err = cmp.Or(err, saveResult(tx, result))
	}
	tx.Then(s.wakeTracker)
	return cmp.Or(err, tx.Exec(`UPDATE pending SET stage = $2, queue = $4 WHERE batch_id = $1 AND stage = $3`, r.GetId(), ready, held, s.Queue),
		s.tell(tx, r, &gatewayv1.Event{Kind: &gatewayv1.Event_Approved{Approved: r.Execution}}))
}

func (r *record) hasExpired() bool {
	return r.GetStatus() == awaiting && !time.Now().Before(r.GetApproval().GetExpireTime().AsTime())
}

func (s *Service) expire(tx records.Tx, r *record) error {
	return s.skip(tx, r, "Nobody approved it in time. "+r.GetReason())
}

// skip ends an execution that is waiting.
func (s *Service) skip(tx records.Tx, r *record, reason string) error {
	requests, err := records.Messages[*coordinatorv1.SubmitRequest](tx, `SELECT request FROM pending WHERE batch_id = $1 AND stage = $2 ORDER BY position`, r.GetId(), held)
	for _, req := range requests {
		err = cmp.Or(err, s.endUnsent(tx, r, req, &corev1.Outcome{Status: skipped, Detail: reason}))
	}
	r.Status, r.Reason = skipped, reason
	return cmp.Or(err, s.end(tx, r))
}

func (s *Service) ApproveExecution(ctx context.Context, req *gatewayv1.ApproveExecutionRequest) (*gatewayv1.ApproveExecutionResponse, error) {
	e, err := s.decide(ctx, req.GetId(), req.GetComment(), true)
	return &gatewayv1.ApproveExecutionResponse{Execution: e}, err
}

func (s *Service) RefuseExecution(ctx context.Context, req *gatewayv1.RefuseExecutionRequest) (*gatewayv1.RefuseExecutionResponse, error) {
	e, err := s.decide(ctx, req.GetId(), req.GetComment(), false)
	return &gatewayv1.RefuseExecutionResponse{Execution: e}, err
}

func (s *Service) CancelExecution(ctx context.Context, req *gatewayv1.CancelExecutionRequest) (*gatewayv1.CancelExecutionResponse, error) {
	if err := s.change(ctx, req.GetId(), func(tx records.Tx, r *record) error {
		if r.Cancelled = true; r.GetStatus() == awaiting {
			return s.skip(tx, r, fmt.Sprintf("It was cancelled by %s before it was approved.", call.Who(ctx).Actor))
		}
		r.Reason = fmt.Sprintf("It was cancelled by %s.", call.Who(ctx).Actor)
		r.attendAt(time.Now())
		tx.Then(s.wakeTracker)
		return nil
	}); err != nil {
		return nil, err
	}
	e, err := whole(s.DB.Read(ctx), req.GetId())
	return &gatewayv1.CancelExecutionResponse{Execution: e}, err
}
