package runs

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"path"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// An order is a request for an execution, however it came.
type order struct {
	// request is a CreateExecutionRequest or a SubmitFlowsRequest.
	request   proto.Message
	requestID string
	// rerunOf is set if only the flows with the identities in only are wanted.
	rerunOf  string
	only     []string
	schedule string
	protobuf bool
}

// requestSecret names the copy that is kept for a rerun. It is encrypted, since its variables may be passwords.
const requestSecret = "request"

// accept returns the execution of an order, and whether that is new.
func (s *Service) accept(ctx context.Context, o order) (e *gatewayv1.Execution, isNew bool, err error) {
	ctx, span := s.Tracer.Start(telemetry.Traced(ctx), "accept", trace.WithSpanKind(trace.SpanKindServer))
	defer span.End()
	tx, packed := s.DB.Read(ctx), &anypb.Any{}
	if err := anypb.MarshalFrom(packed, o.request, proto.MarshalOptions{Deterministic: true}); err != nil {
		return nil, false, err
	}
	digest := cmp.Or(o.rerunOf, s.Digest(packed.GetValue()))
	if e, err := repeated(tx, o.requestID, digest); e != nil || err != nil {
		return e, false, err
	} else if err := s.checkRoom(tx, 1); err != nil {
		return nil, false, err
	}
	d, err := s.plan(ctx, o)
	if err != nil {
		return nil, false, err
	}
	if id := span.SpanContext(); id.HasTraceID() {
		d.TraceId = id.TraceID().String()
	}
	if err = s.furnish(ctx, d); err == nil {
		err = s.DB.Write(ctx, func(tx records.Tx) error {
			if e, err = repeated(tx, o.requestID, digest); e != nil || err != nil {
				return err
			}
			kept, err := proto.Marshal(packed)
			if err = cmp.Or(err, s.checkRoom(tx, len(d.flows))); err != nil {
				return err
			}
			isNew = true
			return cmp.Or(s.insert(tx, d, digest, o.protobuf), s.Vault.Put(tx, d.GetId(), requestSecret, kept))
		})
	}
	if isNew && err != nil {
		return nil, false, err // The commit may have taken effect.
	} else if !isNew {
		return e, false, cmp.Or(err, s.Evidence.Remove(ctx, path.Join(call.Who(ctx).In(), d.GetId())))
	}
	span.SetAttributes(attribute.String("qamesh.workspace", call.Who(ctx).In()), attribute.String("qamesh.batch", d.GetId()))
	s.Log.InfoContext(ctx, "execution accepted", "workspace", call.Who(ctx).In(), "batch", d.GetId(), "flows", len(d.flows))
	for _, each := range d.flows {
		d.Results = append(d.Results, each.result)
	}
	return d.Execution, true, nil
}

// repeated returns nil unless a request of that id has been accepted.
func repeated(tx records.Tx, requestID, digest string) (*gatewayv1.Execution, error) {
	var id, first string
	err := tx.Row(`SELECT id, request_digest FROM batches WHERE workspace = $1 AND request_id = $2`, call.Who(tx.Context()).In(), requestID).Scan(&id, &first)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, err
	case first != digest:
		return nil, status.Errorf(codes.AlreadyExists, "request_id: it was used for a different request, which is the execution %s", id)
	}
	return whole(tx, id)
}

func (s *Service) checkRoom(tx records.Tx, flows int) error {
	open, err := records.Value[int](tx, `SELECT COUNT(*) FROM pending WHERE workspace = $1`, call.Who(tx.Context()).In())
	if err == nil && open+flows > s.QueueLimit {
		return status.Errorf(codes.ResourceExhausted, "the queue is full: a workspace may have %d flows that have not ended, and this one has %d", s.QueueLimit, open)
	}
	return err
}

func (s *Service) plan(ctx context.Context, o order) (d *draft, err error) {
	switch req := o.request.(type) {
	case *gatewayv1.CreateExecutionRequest:
		d, err = s.planStored(ctx, req)
	case *gatewayv1.SubmitFlowsRequest:
		d, err = s.planSubmitted(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	if o.rerunOf != "" && !d.narrow(o.only) {
		return nil, status.Error(codes.FailedPrecondition, "a flow that did not pass is no longer part of what was run; start a new execution")
	}
	d.Id, d.RerunOf, d.ScheduleId, d.CreatedBy, d.CreateTime = newID(), o.rerunOf, o.schedule, call.Who(ctx).Actor, timestamppb.Now()
	d.RequestId, d.Status, d.Counts = cmp.Or(o.requestID, d.GetId()), queued, &gatewayv1.Counts{Total: uint32(len(d.flows))}
	return d, nil
}

// furnish gives a draft its ids, its files and any need of approval.
func (s *Service) furnish(ctx context.Context, d *draft) error {
	keys, err := d.adopt(call.Who(ctx).Workspace, s.Models)
	if err == nil {
		err = s.gate(s.DB.Read(ctx), d)
	}
	if err != nil {
		return err
	}
	for key, old := range keys {
		content, err := d.files[old]()
		if err != nil {
			return err
		} else if err := s.Evidence.Put(ctx, key, bytes.NewReader(content)); err != nil {
			s.warn(ctx, "upload not stored", err)
			return status.Error(codes.Unavailable, "the files could not be stored; try again")
		}
	}
	return nil
}

func (s *Service) insert(tx records.Tx, d *draft, digest string, protobuf bool) error {
	r, stage := &record{Execution: d.Execution, workspace: call.Who(tx.Context()).In(), protobuf: protobuf}, ready
	if d.GetStatus() == awaiting {
		stage = held
		r.attendAt(d.GetApproval().GetExpireTime().AsTime())
	}
	err := tx.Exec(`INSERT INTO batches (id, workspace, request_id, request_digest, status, test_case_id, suite_id, plan_id, schedule_id, environment_id,
		commit_id, branch, pull_request, created_at, attend_at, protobuf, traceparent, body, name) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)`,
		d.GetId(), r.workspace, d.GetRequestId(), digest, d.GetStatus(), d.GetTestCaseId(), d.GetSuiteId(), d.GetPlanId(), d.GetScheduleId(), d.GetEnvironmentId(),
		d.GetCommit(), d.GetBranch(), d.GetPullRequest(), d.GetCreateTime().AsTime().UnixMilli(), r.attend, protobuf, telemetry.Traceparent(tx.Context()), d.Execution,
		strings.ToLower(d.GetName()))
	const addPending = `INSERT INTO pending (result_id, batch_id, workspace, stage, request, queue) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`
	for _, each := range d.flows {
		result := each.result
		result.Id, result.ExecutionId, result.Status = each.GetExecutionId(), d.GetId(), d.GetStatus()
		result.Mock = flow.IsMock(each.GetOptions())
		result.Name, result.File, result.Device = each.GetFlow().GetName(), each.GetFlow().GetFile(), each.GetOptions().GetDevice()
		if err = cmp.Or(err, insertResult(tx, r, result, each.identity)); each.GetRenewal() != nil {
			err = cmp.Or(err, tx.Exec(addPending, each.GetRenewal().GetExecutionId(), d.GetId(), r.workspace, spare, nil, s.Queue))
		}
	}
	for _, i := range batch.Order(d.requests()) {
		err = cmp.Or(err, tx.Exec(addPending, d.flows[i].GetExecutionId(), d.GetId(), r.workspace, stage, d.flows[i].SubmitRequest, s.Queue))
	}
	if tx.Then(s.wakeTracker); stage == held {
		err = cmp.Or(err, s.Notify(tx, d.Execution))
	}
	return cmp.Or(err, s.tell(tx, r, &gatewayv1.Event{Kind: &gatewayv1.Event_Accepted{Accepted: d.Execution}}))
}

func insertResult(tx records.Tx, r *record, result *gatewayv1.Result, identity string) error {
	return tx.Exec(`INSERT INTO results (id, batch_id, workspace, test_case_id, status, identity, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		result.GetId(), r.GetId(), r.workspace, result.GetTestCaseId(), result.GetStatus(), identity, result)
}

func (s *Service) CreateExecution(ctx context.Context, req *gatewayv1.CreateExecutionRequest) (*gatewayv1.CreateExecutionResponse, error) {
	e, _, err := s.accept(ctx, order{request: req, requestID: req.GetRequestId()})
	return &gatewayv1.CreateExecutionResponse{Execution: e}, err
}

func (s *Service) SubmitFlows(ctx context.Context, req *gatewayv1.SubmitFlowsRequest) (*gatewayv1.SubmitFlowsResponse, error) {
	e, _, err := s.accept(ctx, order{request: req, requestID: req.GetRequestId()})
	return &gatewayv1.SubmitFlowsResponse{Execution: e}, err
}

func (s *Service) RerunExecution(ctx context.Context, req *gatewayv1.RerunExecutionRequest) (*gatewayv1.RerunExecutionResponse, error) {
	tx, o, packed := s.DB.Read(ctx), order{requestID: req.GetRequestId(), rerunOf: req.GetId()}, &anypb.Any{}
	r, err := load(tx, req.GetId())
	if err != nil {
		return nil, err
	}
	kept, err := s.Vault.Get(tx, r.GetId())
	if err == nil {
		o.only, err = records.Values[string](tx, `SELECT identity FROM results WHERE batch_id = $1 AND status <> $2 AND identity <> ''`, r.GetId(), passed)
	}
	switch {
	case err != nil:
		return nil, err
	case !r.hasEnded():
		return nil, status.Error(codes.FailedPrecondition, "the execution has not ended")
	case len(o.only) == 0:
		return nil, status.Error(codes.FailedPrecondition, "every flow of the execution passed")
	}
	if err = proto.Unmarshal([]byte(kept[requestSecret]), packed); err == nil {
		o.request, err = packed.UnmarshalNew()
	}
	if err != nil {
		return nil, err
	}
	e, _, err := s.accept(ctx, o)
	return &gatewayv1.RerunExecutionResponse{Execution: e}, err
}

func (s *Service) GetRunner(ctx context.Context, _ *gatewayv1.GetRunnerRequest) (*gatewayv1.GetRunnerResponse, error) {
	known, err := s.Targets(ctx)
	return &gatewayv1.GetRunnerResponse{Browsers: known.GetBrowsers(), Devices: known.GetDevices(), Others: known.GetOthers(), SealingKey: s.Sealer.Public()}, err
}
