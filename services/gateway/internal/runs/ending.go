package runs

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// loadResult looks only in the call's workspace, if there is a call.
func loadResult(tx records.Tx, id string) (result *gatewayv1.Result, err error) {
	err = tx.Row(`SELECT body FROM results WHERE id = $1 AND $2 IN ('', workspace)`, id, call.Who(tx.Context()).In()).Scan(records.Fill(&result))
	return result, call.Found(err, "result", id)
}

func saveResult(tx records.Tx, result *gatewayv1.Result) error {
	return tx.Exec(`UPDATE results SET status = $2, body = $3 WHERE id = $1`, result.GetId(), result.GetStatus(), result)
}

// endUnsent ends a flow that the coordinator never had, so its result keeps what would be in that record.
func (s *Service) endUnsent(tx records.Tx, r *record, req *coordinatorv1.SubmitRequest, verdict *corev1.Outcome) error {
	result, err := loadResult(tx, req.GetExecutionId())
	if err != nil {
		return err
	}
	attempt := &corev1.Attempt{Number: 1, Outcome: verdict}
	if verdict.GetStatus() != skipped {
		attempt.FailedStep = 1
	}
	result.Flow, result.Attempts = req.GetFlow(), []*corev1.Attempt{attempt}
	return s.endFlow(tx, r, result, &corev1.Execution{Flow: result.GetFlow(), Status: verdict.GetStatus(), Attempts: result.GetAttempts()})
}

func (s *Service) endFlow(tx records.Tx, r *record, result *gatewayv1.Result, ran *corev1.Execution) error {
	last := ran.GetAttempts()[len(ran.GetAttempts())-1]
	result.Name, result.Status, result.EndTime = ran.GetFlow().GetName(), ran.GetStatus(), timestamppb.Now()
	result.Duration, result.FailedStep, result.RootCause = last.GetDuration(), last.GetFailedStep(), last.GetRootCause()
	result.Warnings = append(result.Warnings, last.GetOutcome().GetWarnings()...)
	result.Flaky = ran.GetStatus() == passed && outcome.Stumbled(ran.GetAttempts()) || last.GetRootCause().GetClass() == corev1.CauseClass_CAUSE_CLASS_FLAKY
	for _, heal := range flow.Parts[*corev1.Heal](last) {
		if !heal.GetEarlier() {
			result.Heals++
			if err := tx.Exec(`INSERT INTO heal_results (result_id, heal_id, workspace) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, result.GetId(), heal.GetId(), r.workspace); err != nil {
				return err
			}
		}
	}
	if ran.GetStatus() != passed {
		result.Reason = strings.TrimSuffix(last.GetOutcome().GetDetail()+"\nTry: "+last.GetOutcome().GetAdvice(), "\nTry: ")
	}
	count(r.GetCounts(), result)
	err := cmp.Or(saveResult(tx, result), tx.Exec(`DELETE FROM pending WHERE result_id = $1`, result.GetId()))
	if ran.GetStatus() != skipped && last.GetOutcome().GetReason() != corev1.Reason_REASON_INTERRUPTED && !result.GetRenewal() && !result.GetMock() {
		err = cmp.Or(err, sample(tx, r, result, ran.GetAttempts()))
	}
	open, failure := records.Value[bool](tx, `SELECT EXISTS (SELECT 1 FROM pending WHERE batch_id = $1 AND stage IN ($2, $3, $4))`, r.GetId(), held, ready, sent)
	if !open {
		r.attendAt(time.Now())
	}
	shown := proto.CloneOf(result)
	brief(shown)
	return cmp.Or(err, failure, s.tell(tx, r, &gatewayv1.Event{ResultId: result.GetId(), Attempt: last.GetNumber(), Kind: &gatewayv1.Event_FlowFinished{FlowFinished: shown}}))
}

func count(counts *gatewayv1.Counts, result *gatewayv1.Result) {
	switch verdict := result.GetStatus(); {
	case verdict == passed:
		counts.Passed++
	case verdict == simulated:
		counts.Simulated++
	case verdict == skipped:
		counts.Skipped++
	case result.GetQuarantined():
		counts.Quarantined++
	case verdict == failed:
		counts.Failed++
	default:
		counts.Errors++
	}
}

// settle ends an execution whose flows all have, once the logins that ran again are among them and their secrets are gone.
func (s *Service) settle(ctx context.Context, id string) error {
	spares, err := records.Values[string](s.DB.Read(ctx), `SELECT result_id FROM pending WHERE batch_id = $1`, id)
	if err != nil {
		return err
	}
	for _, each := range spares {
		got, err := s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: each})
		if state := got.GetExecution().GetStatus(); state == queued || state == running {
			// A restart has left it behind, with nothing waiting for it.
			_, err = s.Coordinator.Cancel(ctx, &coordinatorv1.CancelRequest{ExecutionIds: []string{each}})
			return err
		} else if err == nil {
			err = s.change(ctx, id, func(tx records.Tx, r *record) error {
				result := &gatewayv1.Result{Id: each, ExecutionId: id, File: got.GetExecution().GetFlow().GetFile(), Renewal: true}
				r.Counts.Total++
				return cmp.Or(insertResult(tx, r, result, ""), s.endFlow(tx, r, result, got.GetExecution()))
			})
		}
		if err != nil && status.Code(err) != codes.NotFound {
			return err
		}
	}
	if err := s.forget(ctx, id, true); err != nil {
		return err
	}
	return s.change(ctx, id, func(tx records.Tx, r *record) error {
		verdict, reason := verdictOf(r.Execution)
		r.Status, r.Reason = verdict, strings.TrimSpace(r.GetReason()+" "+reason)
		return s.end(tx, r)
	})
}

// forget has the coordinator delete an execution's flows, or only their secrets.
func (s *Service) forget(ctx context.Context, id string, onlySecrets bool) error {
	flows, err := records.Values[string](s.DB.Read(ctx), `SELECT id FROM results WHERE batch_id = $1`, id)
	for some := range slices.Chunk(flows, inOneGo) {
		if err == nil {
			_, err = s.Coordinator.Forget(ctx, &coordinatorv1.ForgetRequest{ExecutionIds: some, OnlySecrets: onlySecrets})
		}
	}
	return err
}

// verdictOf gives a pass only if every flow is accounted for.
func verdictOf(e *gatewayv1.Execution) (corev1.Status, string) {
	c, reason := e.GetCounts(), ""
	if c.GetPassed() < c.GetTotal() {
		reason = fmt.Sprintf("%d of %d flows passed.", c.GetPassed(), c.GetTotal())
	}
	if c.GetQuarantined() > 0 {
		reason += fmt.Sprintf(" Of the others, %d are quarantined.", c.GetQuarantined())
	}
	switch {
	case c.GetFailed() > 0:
		return failed, reason
	case e.GetCancelled() || c.GetPassed()+c.GetQuarantined()+c.GetSimulated() != c.GetTotal():
		return errored, reason
	case c.GetSimulated() > 0:
		return simulated, fmt.Sprintf("%d of %d flows were only simulated.", c.GetSimulated(), c.GetTotal())
	}
	return passed, reason
}

// end records the last event of an execution that has its verdict.
func (s *Service) end(tx records.Tx, r *record) (err error) {
	r.EndTime, r.attend.Valid = timestamppb.Now(), false
	if r.GetCounts().GetPassed() == r.GetCounts().GetTotal() {
		err = s.Vault.Drop(tx, r.GetId()) // There is nothing to rerun.
	}
	tx.Then(func() {
		ctx, cancel := context.WithTimeout(tx.Context(), tick) // What is left goes when the execution does.
		defer cancel()
		s.warn(tx.Context(), "uploads not removed", s.Evidence.Remove(ctx, path.Join(r.workspace, r.GetId())))
	})
	return cmp.Or(err, tx.Exec(`DELETE FROM pending WHERE batch_id = $1`, r.GetId()), s.Notify(tx, r.Execution),
		s.tell(tx, r, &gatewayv1.Event{Kind: &gatewayv1.Event_Finished{Finished: r.Execution}}))
}
