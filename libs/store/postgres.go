package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const (
	// idlePatience is how long a paused process can keep others from the rows that it holds.
	idlePatience = 4 * time.Second
	// A process opens at most this many connections.
	postgresWriters, postgresReaders, postgresLeasers = 8, 5, 2
)

var postgres = dialect{
	now: `CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)`, pairs: `json_each_text($1)`, holdRow: ` FOR NO KEY UPDATE`,
	takeTurn: `SELECT set_config('idle_in_transaction_session_timeout', $2, TRUE), pg_advisory_xact_lock(hashtextextended('qamesh ' || $1, 0))`,
}

// NewPostgres checks the address, and makes no connection. The store can be used once Migrate has succeeded.
func NewPostgres(address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil || spills(address) {
		// Its own message has the address, and may miss the password in it.
		return nil, errors.New("it is not an address such as postgres://user:password@host:5432/qamesh?sslmode=verify-full, or names a file that cannot be read")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 5*time.Second)
	// The kernel's own settings would wait minutes for a server that has vanished.
	config.DialFunc = (&net.Dialer{KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}}).DialContext
	pool := func(size int) *sql.DB {
		db := sql.OpenDB(connector{stdlib.GetConnector(*config, stdlib.OptionAfterConnect(func(ctx context.Context, c *pgx.Conn) error {
			_, err := c.Exec(ctx, fmt.Sprintf(`SET idle_in_transaction_session_timeout = %d; SET jit = off`, idlePatience.Milliseconds()))
			return err
		}))})
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxIdleTime(time.Minute)
		return db
	}
	return &Store{dialect: postgres, db: pool(postgresWriters), readers: pool(postgresReaders), prompt: pool(postgresLeasers), served: map[string]time.Time{}}, nil
}

// spills is true if a password's unescaped "@" or "/" would make part of it the host or the database, which errors name.
func spills(address string) bool {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	return strings.HasPrefix(scheme, "postgres") && strings.LastIndexByte(rest, '@') > strings.IndexAny(rest, "@/")
}

// Migrate brings a PostgreSQL database up to date. Any number of processes may call it at once.
func (s *Store) Migrate(ctx context.Context) error {
	// goose's own lock does not cover the making of its table.
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := s.await(ctx, tx, "migrations", time.Hour); err != nil {
			return err
		} else if err := migrate(ctx, s.db, goose.DialectPostgres, "postgres"); err != nil {
			return err
		}
		return s.prepare(ctx)
	})
}

// IsOutage is true of an error that a database server's return would cure. The statement may have taken effect.
func IsOutage(err error) bool {
	if refusal, is := errors.AsType[*pgconn.PgError](err); is {
		// A lost connection, a deadlock, a read-only standby or an idle transaction, a lack of resources, a shutdown.
		return slices.Contains([]string{"08", "40", "25", "53", "57"}, refusal.Code[:min(2, len(refusal.Code))])
	}
	_, isConnecting := errors.AsType[*pgconn.ConnectError](err)
	_, isNetwork := errors.AsType[*net.OpError](err)
	return isConnecting || isNetwork || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF)
}

type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	made, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return connection{made.(*stdlib.Conn)}, nil
}

// A connection takes arguments as SQLite's does.
type connection struct{ *stdlib.Conn }

func (connection) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value)
	switch value := arg.Value.(type) {
	case string:
		// PostgreSQL's text can hold neither. Such columns only repeat what a message has whole.
		arg.Value = strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
	case []byte:
		if value == nil {
			arg.Value = []byte{}
		}
	}
	return err
}
