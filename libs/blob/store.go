package blob

import (
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"time"
)

// A Store keeps content under keys, whose parts are joined by slashes. It refuses a key that leads outside it.
type Store interface {
	// Put replaces what was under key. A reader sees the old content or the new, never part of it.
	Put(ctx context.Context, key string, content io.Reader) error
	// Open fails with fs.ErrNotExist if nothing is under key.
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// Remove deletes every key that starts with folder and a slash. There need be none.
	Remove(ctx context.Context, folder string) error
}

var errOutside = errors.New("the key leads outside the store")

// inside is false for the store's own root too, lest a Remove empty it.
func inside(key string) bool {
	return filepath.IsLocal(filepath.FromSlash(key)) && path.Clean(key) != "."
}

// A Linker is a Store that serves its own content, by links that expire.
type Linker interface {
	Link(ctx context.Context, key string, life time.Duration, contentType, disposition string) (string, error)
}

var _ Linker = (*S3)(nil)
