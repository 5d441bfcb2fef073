package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// It is not parallel, since it kills the server that the others use.
func TestAKilledServerIsAnOutageThatEnds(t *testing.T) {
	w := newWorld(t, postgresAt(t, newDatabase(t)))
	shared := must(postgresServer())(t)
	defer func() { assert.NoError(t, shared.Start()) }()
	claim := w.start(&request{ExecutionId: "1"})
	require.NoError(t, w.RecordEvent(w.ctx, claim, stepPassed()))
	idle := w.another()

	// One call is in a transaction when the server dies, and another waits for its answer.
	waiting := make(chan error, 1)
	interrupted := w.inTurn(w.ctx, "claims", func(tx *sql.Tx) error {
		must(tx.ExecContext(w.ctx, `SET LOCAL idle_in_transaction_session_timeout = 0`))(t)
		go func() { waiting <- errorOf(w.ClaimNext(w.ctx, bob, forAll(roomy), 1)) }()
		w.eventually("a claim waited for its turn", func() bool { return len(w.dump("(SELECT 1 FROM pg_locks WHERE NOT granted) AS waits")) > 0 })
		shared.Kill()
		return nil
	})
	for i, err := range append(w.writeAll(claim), interrupted, <-waiting, w.Ping(w.ctx), errorOf(w.Lease(w.ctx, "a", "a", long)), errorOf(w.open())) {
		assert.True(t, IsOutage(err), "call %d: %v", i, err)
	}

	require.NoError(t, shared.Start())
	// The idle store finds its dead connections only now.
	for _, w := range []*world{w, idle} {
		w.eventually("the store worked again", func() bool {
			err := cmp.Or(w.Ping(w.ctx), w.RecordEvent(w.ctx, claim, stepPassed()))
			require.True(t, err == nil || IsOutage(err), err)
			return err == nil
		})
	}
	assert.Len(t, w.dump("events"), 3)
	assert.NoError(t, errors.Join(w.writeAll(claim)...))
}

func TestAPausedProcessLosesItsTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, postgresAt(t, newDatabase(t)))
	w.add(&request{ExecutionId: "1"})
	ctx, cancel := context.WithTimeout(w.ctx, time.Minute)
	defer cancel()
	err := w.transact(w.ctx, func(tx *sql.Tx) error {
		require.NoError(t, w.await(w.ctx, tx, "claims", brief))
		assert.Len(t, must(w.ClaimNext(ctx, bob, forAll(roomy), 1))(t), 1)
		return nil
	})
	assert.True(t, IsOutage(err), err)
}

func TestWrongSettingsAreNoOutageAndShowNoPassword(t *testing.T) {
	t.Parallel()
	right := newDatabase(t)
	password, _ := right.User.Password()
	for want, spoil := range map[string]func(*url.URL){
		"password authentication failed": func(u *url.URL) { u.User = url.UserPassword("qamesh", password+"x") },
		"does not exist":                 func(u *url.URL) { u.Path = "absent" },
	} {
		wrong := *right
		spoil(&wrong)
		_, err := postgresAt(t, &wrong)()
		require.ErrorContains(t, err, want)
		assert.False(t, IsOutage(err), want)
		assert.NotContains(t, err.Error(), password)
	}
	for _, err := range []error{nil, ErrNotFound, ErrSuperseded, errorOf(newWorld(t, postgresAt(t, right)).db.Exec(`SELECT nothing`))} {
		assert.False(t, IsOutage(err), err)
	}
}

// An unescaped password can spill into the host or the database, which the errors of connecting name. NewPostgres does not connect.
func TestAnAddressThatWouldShowThePasswordIsRefused(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{
		"postgres://u:hunter2%zz@127.0.0.1/db", "postgres://u:hunter2@127.0.0.1:port/db", "postgres://u:hunter2@127.0.0.1/db?sslmode=perhaps", "mysql://u:hunter2@127.0.0.1/db",
		"postgres://u:x/hunter2@127.0.0.1/db", "postgres://u:1/hunter2@127.0.0.1/db", "postgres://u:/hunter2@127.0.0.1/db", "postgres://u:x@hunter2@127.0.0.1/db",
	} {
		if _, err := NewPostgres(bad); assert.ErrorContains(t, err, "is not an address", bad) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
