// Package records runs the queries of those who keep their own tables in the store's database.
// A protobuf message stands for its encoding, both as an argument and as a column to scan into.
package records

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
)

// DB is safe for concurrent use.
type DB struct {
	writer, readers *sql.DB
	await           func(context.Context, *sql.Tx) error
}

// New takes the store's pools. await returns once no other process has a transaction from Write.
func New(writer, readers *sql.DB, await func(context.Context, *sql.Tx) error) *DB {
	return &DB{writer, readers, await}
}

// Tx runs statements: in a transaction if it is from Write, and each by itself if it is from Read.
type Tx struct {
	ctx context.Context
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
	after *[]func()
}

// Read sees what has been committed, and waits for no writer.
func (db *DB) Read(ctx context.Context) Tx { return Tx{ctx: ctx, on: db.readers} }

// Write commits what work does, unless it returns an error. There is one writer, so work must not wait for another.
func (db *DB) Write(ctx context.Context, work func(Tx) error) error {
	tx, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to undo.
	var after []func()
	if err := db.await(ctx, tx); err != nil {
		return err
	} else if err := work(Tx{ctx, tx, &after}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	for _, do := range after {
		do()
	}
	return nil
}

// Context is that of the call that the statements are for.
func (tx Tx) Context() context.Context { return tx.ctx }

// Then has do called once the transaction has been committed.
func (tx Tx) Then(do func()) { *tx.after = append(*tx.after, do) }

// Exec runs a statement that returns no rows.
func (tx Tx) Exec(query string, args ...any) error {
	_, err := tx.on.ExecContext(tx.ctx, query, encoded(args)...)
	return err
}

// Row is the first row of a query's answer.
type Row struct{ row *sql.Row }

// Row runs a query for one row.
func (tx Tx) Row(query string, args ...any) Row {
	return Row{tx.on.QueryRowContext(tx.ctx, query, encoded(args)...)}
}

// Scan returns sql.ErrNoRows if there is none.
func (r Row) Scan(into ...any) error { return r.row.Scan(encoded(into)...) }

// Value runs a query for one column of one row.
func Value[T any](tx Tx, query string, args ...any) (value T, err error) {
	err = tx.Row(query, args...).Scan(&value)
	return value, err
}

// Values runs a query for one column.
func Values[T any](tx Tx, query string, args ...any) ([]T, error) {
	return Rows(tx, func(value *T) []any { return []any{value} }, query, args...)
}

// Messages runs a query for one column of messages.
func Messages[M proto.Message](tx Tx, query string, args ...any) ([]M, error) {
	return Rows(tx, func(m *M) []any { return []any{Fill(m)} }, query, args...)
}

// Fill sets *m to a new, empty message, and returns that.
func Fill[M proto.Message](m *M) M {
	*m, _ = (*m).ProtoReflect().New().Interface().(M)
	return *m
}

// Rows scans each row of a query's answer into the columns of a new T.
func Rows[T any](tx Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := tx.on.QueryContext(tx.ctx, query, encoded(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var each T
		if err := rows.Scan(encoded(columns(&each))...); err != nil {
			return nil, err
		}
		all = append(all, each)
	}
	return all, rows.Err()
}

type message struct{ proto.Message }

func (m message) Value() (driver.Value, error) {
	return proto.MarshalOptions{}.MarshalAppend([]byte{}, m.Message) // Never nil, which would be NULL.
}

func (m message) Scan(column any) error {
	data, is := column.([]byte)
	if !is && column != nil {
		return fmt.Errorf("a column of type %T holds no message", column)
	}
	return proto.Unmarshal(data, m.Message)
}

func encoded(args []any) []any {
	all := make([]any, len(args))
	for i, arg := range args {
		if m, is := arg.(proto.Message); is {
			arg = message{m}
		}
		all[i] = arg
	}
	return all
}

// List returns "($2, $3)" or the like for values, which must not be empty, and all the arguments of a statement that has others before them.
func List[T any](values []T, before ...any) (list string, args []any) {
	var names []string
	for _, value := range values {
		before = append(before, value)
		names = append(names, fmt.Sprint("$", len(before)))
	}
	return "(" + strings.Join(names, ", ") + ")", before
}
