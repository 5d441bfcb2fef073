package runs

import (
	"cmp"
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
)

// inTurn is how many of a workspace's flows are submitted before the next workspace's.
const inTurn = 100

// withReady skips through the index, so a long queue costs no more than a short one.
const withReady = `WITH RECURSIVE found (name) AS (SELECT MIN(workspace) FROM pending WHERE stage = $1
	UNION ALL SELECT (SELECT MIN(workspace) FROM pending WHERE stage = $1 AND workspace > found.name) FROM found WHERE found.name IS NOT NULL)
	SELECT name FROM found WHERE name IS NOT NULL`

func (s *Service) dispatch(ctx context.Context) error {
	workspaces, err := records.Values[string](s.DB.Read(ctx), withReady, ready)
	for _, id := range workspaces {
		submitted, failure := s.submit(ctx, id)
		if len(submitted) > 0 {
			list, args := records.List(submitted, sent)
			failure = cmp.Or(failure, s.DB.Write(ctx, func(tx records.Tx) error {
				return tx.Exec(`UPDATE pending SET stage = $1, request = NULL WHERE result_id IN `+list, args...)
			}))
			s.stir(submitted...)
		}
		err = cmp.Or(err, failure)
	}
	return err
}

// submit sends a workspace's next flows under the trust that holds now. A flow that is submitted twice runs once.
func (s *Service) submit(ctx context.Context, workspace string) (submitted []string, err error) {
	tx := s.DB.Read(ctx)
	const next = `SELECT request FROM pending WHERE stage = $1 AND workspace = $2 AND queue = $3 ORDER BY position LIMIT $4`
	requests, err := records.Messages[*coordinatorv1.SubmitRequest](tx, next, ready, workspace, s.Queue, inTurn)
	w, failure := accounts.Workspace(tx, workspace)
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	r := &record{}
	for _, req := range requests {
		if r.GetId() != req.GetBatch() {
			if r, err = load(tx, req.GetBatch()); err != nil {
				return submitted, err
			}
		}
		guard := s.Guard(append(w.GetTrustedDomains(), r.GetApproval().GetUntrustedHosts()...), s.MailListener)
		if req.Options.Environment.Guard = guard; req.GetRenewal() != nil {
			req.Renewal.Options.Environment.Guard = guard
		}
		// One that would be refused again must not hold up those behind it.
		if _, err = s.Coordinator.Submit(telemetry.Under(ctx, r.traceparent), req); status.Code(err) == codes.InvalidArgument || status.Code(err) == codes.ResourceExhausted {
			err = s.refuse(ctx, req, outcome.Error("The flow could not be queued: %s", status.Convert(err).Message()))
		} else if err == nil {
			submitted = append(submitted, req.GetExecutionId())
		}
		if err != nil {
			break
		}
	}
	return submitted, err
}

func (s *Service) refuse(ctx context.Context, req *coordinatorv1.SubmitRequest, verdict *corev1.Outcome) error {
	return s.change(ctx, req.GetBatch(), func(tx records.Tx, r *record) error {
		// Another gateway may have been first.
		if unsent, err := records.Values[string](tx, `SELECT result_id FROM pending WHERE result_id = $1`, req.GetExecutionId()); unsent == nil {
			return err
		}
		return s.endUnsent(tx, r, req, verdict)
	})
}

// endAbandoned ends the flows that a local gateway had not handed on when its process ended.
func (s *Service) endAbandoned(ctx context.Context) error {
	requests, err := records.Messages[*coordinatorv1.SubmitRequest](s.DB.Read(ctx), `SELECT request FROM pending WHERE stage = $1 AND queue = ''`, ready)
	for _, req := range requests {
		err = cmp.Or(err, s.refuse(ctx, req, outcome.Because(outcome.Error("The run was interrupted."), corev1.Reason_REASON_INTERRUPTED, "")))
	}
	return err
}

// Guard is nil on a person's own machine.
func (s *Service) Guard(trusted []string, mailListener string) *corev1.Guard {
	if s.Local {
		return nil
	}
	return &corev1.Guard{TrustedHosts: trusted, MailListener: mailListener}
}
