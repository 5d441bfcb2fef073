package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // The "sqlite" driver.
)

var sqlite = dialect{now: `CAST(unixepoch('subsec') * 1000 AS INTEGER)`, pairs: `json_each($1)`, compact: `PRAGMA wal_checkpoint(TRUNCATE)`}

// OpenSQLite opens the file at the absolute path, creating and migrating it as
// needed. Processes that share the file must take turns to open it.
func OpenSQLite(ctx context.Context, path string) (*Store, error) {
	const mostReaders = 8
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
	s := &Store{dialect: sqlite, db: db, prompt: db, served: map[string]time.Time{}}
	if err = migrate(ctx, db, goose.DialectSQLite3, "sqlite"); err == nil {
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
