package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
)

// An Owner is one coordinator of a queue. Its executions are its own for as long as it holds the lease named ID.
type Owner struct{ Queue, ID string }

// Claim is a coordinator's right to run one execution and write its results, one at a time.
type Claim struct {
	Request *coordinatorv1.SubmitRequest
	// Epoch is higher than that of every earlier claim on the execution.
	Epoch uint64
	// Traceparent is the W3C trace context of the request; may be empty.
	Traceparent string
	// Host is the address of the browser host whose slot it has.
	Host string
	// Takeovers counts the times that it has changed owners since it left the queue.
	Takeovers uint32
	Cancelled bool
	// Attempts counts those that have ended, and Events those on record. No other claim can add to them while this one holds.
	Attempts uint32
	Events   uint64
}

// waitingWorkspaces skips through the index, so a long queue costs no more than a short one.
const waitingWorkspaces = `WITH RECURSIVE found (name) AS (SELECT MIN(workspace) FROM executions WHERE queue = $1 AND status = ` + queued + `
	UNION ALL SELECT (SELECT MIN(workspace) FROM executions WHERE queue = $1 AND status = ` + queued + ` AND workspace > found.name) FROM found WHERE found.name IS NOT NULL)
	SELECT name FROM found WHERE name IS NOT NULL`

// firstReady is a workspace's oldest execution that waits for no other to end, for no lock that one in any queue holds, and for no room in its batch.
// Its need is among those between the commas of $3.
const firstReady = `SELECT id, need FROM executions AS waiting WHERE queue = $1 AND workspace = $2 AND status = ` + queued + ` AND CAST($3 AS TEXT) LIKE '%,' || need || ',%'
	AND batch NOT IN (SELECT batch FROM executions WHERE queue = $1 AND status = ` + running + ` AND parallelism > 0 GROUP BY batch HAVING COUNT(*) >= MAX(parallelism))
	AND NOT EXISTS (SELECT 1 FROM executions AS login
		WHERE login.id = waiting.login_id AND login.queue = $1 AND login.position < waiting.position AND login.status IN (` + queued + `, ` + running + `))
	AND NOT EXISTS (SELECT 1 FROM waits CROSS JOIN executions AS earlier WHERE waits.execution_id = waiting.id AND earlier.id = waits.for_id
		AND earlier.queue = $1 AND earlier.position < waiting.position AND earlier.status IN (` + queued + `, ` + running + `))
	AND NOT EXISTS (SELECT 1 FROM locks AS wanted CROSS JOIN executions AS holder CROSS JOIN locks AS held WHERE wanted.execution_id = waiting.id
		AND holder.workspace = waiting.workspace AND holder.status = ` + running + ` AND held.execution_id = holder.id AND held.name = wanted.name)
	ORDER BY position LIMIT 1`

// ClaimNext takes up to most executions that are ready, each with a slot of one of the hosts. slots returns how many each has in all, of those that meet a need.
// The workspace with the fewest running goes first and, of equals, the one that has waited longest; within one, the oldest execution does.
func (s *Store) ClaimNext(ctx context.Context, owner Owner, slots func(need string) map[string]int, most int) (claims []*Claim, err error) {
	err = s.inTurn(ctx, "claims", func(tx *sql.Tx) error {
		var workspaces []string
		var host, workspace string
		var count int
		err := scan(ctx, tx, []any{&workspace}, func() error { workspaces = append(workspaces, workspace); return nil }, waitingWorkspaces, owner.Queue)
		if err != nil || workspaces == nil {
			return err
		}
		onHost, inWorkspace := map[string]int{}, map[string]int{}
		err = scan(ctx, tx, []any{&host, &workspace, &count}, func() error {
			onHost[host] += count
			inWorkspace[workspace] += count
			return nil
		}, `SELECT host, workspace, COUNT(*) FROM executions WHERE queue = $1 AND status = `+running+` GROUP BY host, workspace`, owner.Queue)
		s.mu.Lock()
		defer s.mu.Unlock()
		for err == nil && len(claims) < most && len(workspaces) > 0 {
			met := slices.DeleteFunc(slices.Clone(flow.Needs), func(need string) bool { return roomiest(slots(need), onHost) == "" })
			if len(met) == 0 {
				break
			}
			workspace = slices.MinFunc(workspaces, func(a, b string) int {
				return cmp.Or(cmp.Compare(inWorkspace[a], inWorkspace[b]), s.served[a].Compare(s.served[b]))
			})
			var id, need string
			var claim *Claim
			if err = tx.QueryRowContext(ctx, firstReady, owner.Queue, workspace, ","+strings.Join(met, ",")+",").Scan(&id, &need); errors.Is(err, sql.ErrNoRows) {
				workspaces, err = slices.DeleteFunc(workspaces, func(each string) bool { return each == workspace }), nil
			} else if err == nil {
				host = roomiest(slots(need), onHost)
				claim, err = claimQueued(ctx, tx, owner, id, host)
				claims, s.served[workspace] = append(claims, claim), time.Now()
				onHost[host]++
				inWorkspace[workspace]++
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return claims, nil
}

// roomiest returns the host with the greatest share of its slots free; "" if none has any.
func roomiest(slots, taken map[string]int) (best string) {
	for host, all := range slots {
		if taken[host] < all && (best == "" || taken[host]*slots[best] < taken[best]*all) {
			best = host
		}
	}
	return best
}

// ClaimQueued takes one execution out of turn, whether or not the host has room. It returns ErrNotFound unless that execution is waiting in the queue.
func (s *Store) ClaimQueued(ctx context.Context, owner Owner, id, host string) (claim *Claim, err error) {
	err = s.inTurn(ctx, "claims", func(tx *sql.Tx) error {
		claim, err = claimQueued(ctx, tx, owner, id, host)
		return err
	})
	return claim, err
}

func claimQueued(ctx context.Context, tx *sql.Tx, owner Owner, id, host string) (*Claim, error) {
	return take(ctx, tx, owner, id, `, host = $4, takeovers = 0`, `status = `+queued, host)
}

// ClaimRunning takes an execution over. It returns ErrNotFound if that has ended, or has had another epoch since.
func (s *Store) ClaimRunning(ctx context.Context, owner Owner, from Holding) (claim *Claim, err error) {
	err = s.transact(ctx, func(tx *sql.Tx) error {
		claim, err = take(ctx, tx, owner, from.ID, `, takeovers = takeovers + 1`, `status = `+running+` AND epoch = $4`, from.Epoch)
		return err
	})
	return claim, err
}

// take gives an execution to owner if a condition holds. The parameters of that, and of what else to set, start at $4.
func take(ctx context.Context, tx *sql.Tx, owner Owner, id, set, condition string, args ...any) (*Claim, error) {
	claim := &Claim{Request: &coordinatorv1.SubmitRequest{}}
	var request []byte
	err := tx.QueryRowContext(ctx, `UPDATE executions SET status = `+running+`, epoch = epoch + 1, owner = $3`+set+` WHERE id = $1 AND queue = $2 AND `+condition+`
		RETURNING epoch, traceparent, host, takeovers, cancelled, request`, append([]any{id, owner.Queue, owner.ID}, args...)...).
		Scan(&claim.Epoch, &claim.Traceparent, &claim.Host, &claim.Takeovers, &claim.Cancelled, &request)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	} else if err == nil && claim.Epoch > 1 {
		// In the statement above, these would miss what the last owner wrote while it waited for the row.
		err = tx.QueryRowContext(ctx, `SELECT (SELECT COALESCE(MAX(sequence), 0) FROM events WHERE execution_id = $1), (SELECT COUNT(*) FROM attempts WHERE execution_id = $1)`, id).
			Scan(&claim.Events, &claim.Attempts)
	}
	return claim, cmp.Or(err, proto.Unmarshal(request, claim.Request))
}

// Move gives a claim a slot of the least busy of the hosts, even if it has none free, so that no queued execution gets the next. It returns that host.
func (s *Store) Move(ctx context.Context, claim *Claim, slots map[string]int) (best string, err error) {
	err = s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		var host string
		var count int
		taken := map[string]int{}
		if err := scan(ctx, tx, []any{&host, &count}, func() error { taken[host] = count; return nil }, `SELECT host, COUNT(*) FROM executions WHERE status = `+running+` GROUP BY host`); err != nil {
			return err
		}
		best = slices.MinFunc(slices.Sorted(maps.Keys(slots)), func(a, b string) int { return cmp.Compare(taken[a]*slots[b], taken[b]*slots[a]) })
		_, err := tx.ExecContext(ctx, `UPDATE executions SET host = $2 WHERE id = $1`, id, best)
		return err
	})
	return best, err
}

// Requeue gives up a claim, with its slot and its locks. The execution keeps its place in the queue.
func (s *Store) Requeue(ctx context.Context, claim *Claim) error {
	return s.fenced(ctx, claim, func(tx *sql.Tx, id string) error {
		_, err := tx.ExecContext(ctx, `UPDATE executions SET status = `+queued+`, owner = '', host = '' WHERE id = $1`, id)
		return err
	})
}
