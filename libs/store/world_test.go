package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// No test counts on anything brief being still there, or waits for anything long.
const brief, long = 30 * time.Millisecond, time.Hour

var (
	ann, bob = Owner{"q", "ann"}, Owner{"q", "bob"}
	roomy    = map[string]int{"host": 10_000}
)

type request = coordinatorv1.SubmitRequest

// An opener opens one database again, as another process would.
type opener func() (*Store, error)

func sqliteAt(t *testing.T, path string) opener {
	return func() (*Store, error) { return OpenSQLite(t.Context(), path) }
}

// A world is a test with its store.
type world struct {
	*testing.T
	*Store
	ctx  context.Context
	open opener
}

func newWorld(t *testing.T, open opener) *world {
	s := must(open())(t)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	require.NoError(t, s.Ping(t.Context()))
	return &world{t, s, t.Context(), open}
}

func (w *world) another() *world { return newWorld(w.T, w.open) }

// processes returns four stores on the database.
func (w *world) processes() []*world { return []*world{w, w.another(), w.another(), w.another()} }

// together must be given no work that uses require.
func together(all []*world, do func(i int, w *world)) {
	var working sync.WaitGroup
	for i, w := range all {
		working.Go(func() { do(i, w) })
	}
	working.Wait()
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func each[T, U any](all []T, get func(T) U) (got []U) {
	for _, one := range all {
		got = append(got, get(one))
	}
	return got
}

func idOf(claim *Claim) string { return claim.Request.GetExecutionId() }

func (w *world) eventually(what string, is func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !is(); time.Sleep(5 * time.Millisecond) {
		require.True(w, time.Now().Before(deadline), "never happened: %s", what)
	}
}

func (w *world) add(all ...*request) {
	w.Helper()
	for _, req := range all {
		require.NoError(w, w.Enqueue(w.ctx, "q", req, ""))
	}
}

// ready claims all that can be, which must be those named.
func (w *world) ready(want ...string) []*Claim {
	w.Helper()
	claims := must(w.ClaimNext(w.ctx, ann, forAll(roomy), 100))(w)
	require.Equal(w, want, each(claims, idOf))
	return claims
}

func (w *world) start(req *request) *Claim {
	w.Helper()
	w.add(req)
	return must(w.ClaimQueued(w.ctx, ann, req.GetExecutionId(), "host"))(w)
}

func (w *world) end(claim *Claim, verdict *corev1.Outcome) {
	w.Helper()
	must(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: claim.Attempts + 1, Outcome: verdict}, true))(w)
}

func (w *world) status(id string) corev1.Status { return must(w.Execution(w.ctx, id))(w).GetStatus() }

func stepPassed() *coordinatorv1.Event {
	return &coordinatorv1.Event{Kind: &coordinatorv1.Event_StepFinished{StepFinished: &corev1.StepResult{Outcome: outcome.Pass("")}}}
}

// dump has the values in the tables, bytes as they are.
func (w *world) dump(tables ...string) (all []string) {
	for _, table := range tables {
		rows := must(w.db.QueryContext(w.ctx, `SELECT * FROM `+table))(w)
		values := make([]sql.NullString, len(must(rows.Columns())(w)))
		var columns []any
		for i := range values {
			columns = append(columns, &values[i])
		}
		for rows.Next() {
			require.NoError(w, rows.Scan(columns...))
			all = append(all, fmt.Sprint(table, each(values, func(v sql.NullString) string { return v.String })))
		}
		require.NoError(w, rows.Err())
	}
	slices.Sort(all)
	return all
}

// ofExecutions are the tables that hold anything of one.
var ofExecutions = []string{"executions", "attempts", "actions", "events", "logins", "runs", "locks", "waits", "spending"}

func forAll(slots map[string]int) func(string) map[string]int {
	return func(string) map[string]int { return slots }
}
