package store

import (
	"context"
	"database/sql"

	"google.golang.org/protobuf/types/known/anypb"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// Scrub replaces an execution's request, and some of its actions, with copies
// that lack a password. The old bytes are overwritten, in the write-ahead log too
// unless another process is reading it.
func (s *Store) Scrub(ctx context.Context, claim *Claim, request *coordinatorv1.SubmitRequest, actions []*browserhostv1.ActRequest) error {
	err := s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		for _, action := range actions {
			packed, err := anypb.New(action)
			if err == nil {
				err = insert(ctx, tx, `UPDATE actions SET request = $4 WHERE execution_id = $1 AND attempt = $2 AND sequence = $3`,
					packed, id, action.GetActionId().GetAttempt(), action.GetActionId().GetSequence())
			}
			if err != nil {
				return err
			}
		}
		return insert(ctx, tx, `UPDATE executions SET name = $2, request = $3 WHERE id = $1`, request, id, request.GetFlow().GetName())
	})
	if err == nil {
		err = s.Compact(ctx)
	}
	return err
}
