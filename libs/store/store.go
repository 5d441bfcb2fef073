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
	"net/url"
	"path/filepath"
	"strings"

	"github.com/pressly/goose/v3"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"
	_ "modernc.org/sqlite" // The "sqlite" driver.
)

var (
	// ErrNotFound means that no execution has that id.
	ErrNotFound = errors.New("no such execution")
	// ErrSuperseded means that the execution has ended, or has a newer owner.
	ErrSuperseded = errors.New("the execution is no longer this coordinator's")
)

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open database. It is safe for concurrent use, by several processes too.
type Store struct {
	db *sql.DB
	// readers has connections that wait for no writer. It opens none until it is used.
	readers *sql.DB
	// These run for each step, so they are prepared, and each is a transaction in one statement.
	addAction, addEvent *sql.Stmt
}

// OpenSQLite opens the file at the absolute path, creating and migrating it as
// needed. Processes that share the file must take turns to open it.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	source := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		// A transaction takes the write lock at once: upgrading to it later
		// would fail without waiting if another process had written meanwhile.
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=foreign_keys(1)&_pragma=secure_delete(1)",
	}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	// SQLite has one writer; a queue here is faster than its own sleep and retry.
	db.SetMaxOpenConns(1)
	s := &Store{db: db}
	if err = migrate(ctx, db); err == nil {
		err = s.prepare(ctx)
	}
	if source.RawQuery = "_pragma=busy_timeout(30000)&_pragma=query_only(1)"; err == nil {
		s.readers, err = sql.Open("sqlite", source.String())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	s.readers.SetMaxOpenConns(mostReaders)
	s.readers.SetMaxIdleConns(mostReaders)
	return s, nil
}

const mostReaders = 8

// Pools returns the connections, for those who own the tables that are not the coordinator's.
func (s *Store) Pools() (writer, readers *sql.DB) { return s.db, s.readers }

// Compact overwrites what is left of deleted rows in the write-ahead log, unless it is being read.
func (s *Store) Compact(ctx context.Context) error {
	_, err := s.db.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return err
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("a newer qamesh wrote this database (format %d, and this one knows %d): upgrade, or use another data directory", current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.db.Close()) }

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
}](ctx context.Context, tx *sql.Tx, query string, args ...any) ([]P, error) {
	rows, err := tx.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []P
	for rows.Next() {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return nil, err
		}
		message := P(new(T))
		if err := proto.Unmarshal(data, message); err != nil {
			return nil, err
		}
		all = append(all, message)
	}
	return all, rows.Err()
}
