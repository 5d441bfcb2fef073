package runs

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

const (
	awaiting  = corev1.Status_STATUS_AWAITING_APPROVAL
	queued    = corev1.Status_STATUS_QUEUED
	running   = corev1.Status_STATUS_RUNNING
	passed    = corev1.Status_STATUS_PASS
	failed    = corev1.Status_STATUS_FAIL
	errored   = corev1.Status_STATUS_ERROR
	skipped   = corev1.Status_STATUS_SKIPPED
	simulated = corev1.Status_STATUS_SIMULATED
)

// The stages of a row of pending.
const held, ready, sent, spare = "held", "ready", "sent", "spare"

// A record is an execution's row.
type record struct {
	*gatewayv1.Execution
	workspace   string
	protobuf    bool
	traceparent string
	// attend is when the tracker is next to look at it.
	attend sql.NullInt64
}

// load looks only in the call's workspace, if there is a call.
func load(tx records.Tx, id string) (*record, error) {
	r := &record{}
	err := tx.Row(`SELECT body, workspace, protobuf, traceparent, attend_at FROM batches WHERE id = $1 AND $2 IN ('', workspace)`, id, call.Who(tx.Context()).In()).
		Scan(records.Fill(&r.Execution), &r.workspace, &r.protobuf, &r.traceparent, &r.attend)
	return r, call.Found(err, "execution", id)
}

func (r *record) hasEnded() bool { return r.GetEndTime() != nil }

func (r *record) attendAt(t time.Time) { r.attend = sql.NullInt64{Int64: t.UnixMilli(), Valid: true} }

func (r *record) save(tx records.Tx) error {
	return tx.Exec(`UPDATE batches SET status = $2, ended_at = $3, attend_at = $4, body = $5 WHERE id = $1`,
		r.GetId(), r.GetStatus(), sql.NullInt64{Int64: r.GetEndTime().AsTime().UnixMilli(), Valid: r.hasEnded()}, r.attend, r.Execution)
}

// change saves what edit makes of an execution that has not ended.
func (s *Service) change(ctx context.Context, id string, edit func(records.Tx, *record) error) error {
	return s.DB.Write(ctx, func(tx records.Tx) error { return change(tx, id, edit) })
}

func change(tx records.Tx, id string, edit func(records.Tx, *record) error) error {
	r, err := load(tx, id)
	if err != nil || r.hasEnded() {
		return err
	}
	return cmp.Or(edit(tx, r), r.save(tx))
}

// whole returns an execution with its results.
func whole(tx records.Tx, id string) (*gatewayv1.Execution, error) {
	r, err := load(tx, id)
	if err == nil {
		r.Results, err = records.Messages[*gatewayv1.Result](tx, `SELECT body FROM results WHERE batch_id = $1 ORDER BY position`, id)
	}
	brief(r.GetResults()...)
	return r.Execution, err
}

// brief drops what the result of a flow that never reached the coordinator keeps for GetResult.
func brief(results ...*gatewayv1.Result) {
	for _, result := range results {
		result.Flow, result.Attempts = nil, nil
	}
}

// tell adds an event to an execution's log, and makes it known once that is committed.
func (s *Service) tell(tx records.Tx, r *record, event *gatewayv1.Event) (err error) {
	event = proto.CloneOf(event)
	event.ExecutionId, event.RequestId, event.Time = r.GetId(), r.GetRequestId(), cmp.Or(event.GetTime(), timestamppb.Now())
	if event.Sequence, err = records.Value[uint32](tx, `SELECT COALESCE(MAX(sequence), 0) + 1 FROM batch_events WHERE batch_id = $1`, r.GetId()); err != nil {
		return err
	}
	tx.Then(func() {
		s.announce(tx.Context(), r.workspace, r.protobuf, event)
		s.wakeWatchers(r.GetId())
		s.Bus.Nudge(eventTopic, r.GetId())
	})
	return tx.Exec(`INSERT INTO batch_events (batch_id, sequence, body) VALUES ($1, $2, $3)`, r.GetId(), event.GetSequence(), event)
}

// announce may fail without harm: the database is the record.
func (s *Service) announce(ctx context.Context, workspace string, protobuf bool, event *gatewayv1.Event) {
	encode, contentType := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal, "application/json"
	if protobuf {
		encode, contentType = proto.Marshal, "application/protobuf"
	}
	event.Links = s.links(workspace, event)
	data, err := encode(event)
	if err == nil {
		err = s.Bus.Announce(workspace, event.GetRequestId(), contentType, data)
	}
	s.warn(ctx, "event not published", err)
}

// within returns the context of work that the server does by itself in a workspace.
func (s *Service) within(ctx context.Context, workspace, actor string) (context.Context, error) {
	w, err := accounts.Workspace(s.DB.Read(ctx), workspace)
	return call.By(ctx, call.Caller{Actor: actor, Workspace: w, Role: gatewayv1.Role_ROLE_EDITOR}), err
}
