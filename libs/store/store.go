// Package store is the record of executions. Whatever it has committed has
// happened, and a coordinator that has lost an execution can write no more to it.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/records"
)

var (
	// ErrNotFound means that no execution has that id.
	ErrNotFound = errors.New("no such execution")
	// ErrSuperseded means that the execution has ended, or has a newer owner.
	ErrSuperseded = errors.New("the execution is no longer this coordinator's")
)

//go:embed migrations
var migrations embed.FS

// Store is an open database. It is safe for concurrent use, by several processes too.
type Store struct {
	dialect
	db *sql.DB
	// readers has connections that wait for no writer. It opens none until it is used.
	readers *sql.DB
	// prompt is the pool that can write with the least wait.
	prompt *sql.DB
	// These run for each step, so they are prepared, and each is a transaction in one statement.
	addAction, addEvent *sql.Stmt

	mu sync.Mutex
	// served holds when each workspace last had an execution claimed.
	served map[string]time.Time
}

// A dialect is all the SQL that differs between the databases, apart from their migrations.
type dialect struct {
	// now is the database's own time, in milliseconds since the Unix epoch.
	now string
	// pairs is a table with the key and value of each member of the JSON object $1.
	pairs string
	// holdRow ends a SELECT, to keep other transactions from changing its rows.
	holdRow string
	// takeTurn has a transaction wait for all others that ran it with the same $1; empty if all transactions take turns.
	takeTurn string
	// compact may be empty.
	compact string
}

// Records is for those who own the tables that are not the coordinator's.
func (s *Store) Records() *records.DB {
	return records.New(s.db, s.readers, func(ctx context.Context, tx *sql.Tx) error { return s.await(ctx, tx, "records", 30*time.Second) })
}

// await returns once tx has that turn. If it is then left idle for longer than patience, as by a paused process, it is ended.
func (s *Store) await(ctx context.Context, tx *sql.Tx, turn string, patience time.Duration) (err error) {
	if s.takeTurn != "" {
		_, err = tx.ExecContext(ctx, s.takeTurn, turn, fmt.Sprint(patience.Milliseconds()))
	}
	return err
}

// Compact overwrites what is left of deleted rows in SQLite's write-ahead log, unless it is being read.
func (s *Store) Compact(ctx context.Context) (err error) {
	if s.compact != "" {
		_, err = s.db.ExecContext(ctx, s.compact)
	}
	return err
}

// Ping is nil if the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.prompt.PingContext(ctx) }

// ErrTooNew means that the database has been migrated by a later version.
var ErrTooNew = errors.New("a newer qamesh wrote this database")

func migrate(ctx context.Context, db *sql.DB, kind goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations, "migrations/"+folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(kind, db, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("%w (format %d, and this one knows %d): upgrade, or use another", ErrTooNew, current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.prompt.Close(), s.db.Close()) }

// startSpan adds the database's time to the caller's trace, if it has one.
func startSpan(ctx context.Context) trace.Span {
	_, span := trace.SpanFromContext(ctx).TracerProvider().Tracer("qamesh/store").Start(ctx, "database", trace.WithSpanKind(trace.SpanKindClient))
	return span
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	defer startSpan(ctx).End()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // The first error is the one that matters.
		return err
	}
	return tx.Commit()
}

// inTurn is a transaction that overlaps no other of the same turn.
func (s *Store) inTurn(ctx context.Context, turn string, work func(*sql.Tx) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := s.await(ctx, tx, turn, idlePatience); err != nil {
			return err
		}
		return work(tx)
	})
}

// A querier is a transaction or a pool.
type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

// scan calls row for each of a query's, after scanning it into columns.
func scan(ctx context.Context, on querier, columns []any, row func() error, query string, args ...any) error {
	rows, err := on.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		} else if err := row(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// insert runs a statement whose last parameter is the encoded message.
func insert(ctx context.Context, tx *sql.Tx, query string, message proto.Message, args ...any) error {
	data, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, query, append(args, data)...)
	return err
}

// messages runs a query for one column of encoded messages.
func messages[T any, P interface {
	*T
	proto.Message
}](ctx context.Context, on querier, query string, args ...any) (all []P, err error) {
	var data []byte
	err = scan(ctx, on, []any{&data}, func() error {
		all = append(all, new(T))
		return proto.Unmarshal(data, all[len(all)-1])
	}, query, args...)
	return all, err
}
