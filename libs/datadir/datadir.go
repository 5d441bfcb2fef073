// Package datadir lays out the folder where local runs keep their records and
// evidence. Any number of runs may use one at once:
//
//	qamesh.db     the records, shared
//	evidence/     the file store, shared
//	baselines/    what pages are compared with, shared
//	tmp/<run>/    one run's JetStream store and unfinished recordings
//
// Each run holds a lock on its own folder, which the system releases however
// the run ends. That is how a later run knows what was abandoned.
package datadir

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/store"
)

// Dir is one run's hold on a data directory.
type Dir struct {
	Store    *store.Store
	Evidence *blob.Files
	// Baselines is a folder.
	Baselines string
	// Queue names this run's executions in the store.
	Queue string
	// Private is this run's own folder, which Close removes.
	Private string
	lock    *flock.Flock
}

// Open creates the directory if need be, and cleans up after runs that died.
func Open(ctx context.Context, path string) (*Dir, error) {
	d, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("use the data directory %s: %w", path, err)
	}
	return d, nil
}

func open(ctx context.Context, path string) (*Dir, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(root); errors.Is(err, os.ErrNotExist) {
		// Evidence holds what pages showed, and does not belong in a repository.
		if err := errors.Join(os.MkdirAll(root, 0o755), os.WriteFile(filepath.Join(root, ".gitignore"), []byte("*\n"), 0o644)); err != nil {
			return nil, err
		}
	}
	tmp := filepath.Join(root, "tmp")
	if err := os.MkdirAll(tmp, 0o700); err != nil {
		return nil, err
	}
	// Runs take turns from here, so that none migrates the database under
	// another, or sweeps a folder that is made but not yet locked.
	turn := flock.New(filepath.Join(tmp, turnLock))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, err
	}
	defer turn.Close()

	d := &Dir{Evidence: blob.NewFiles(filepath.Join(root, "evidence")), Baselines: filepath.Join(root, "baselines"), Queue: runPrefix + rand.Text()}
	if d.Store, err = store.OpenSQLite(ctx, filepath.Join(root, "qamesh.db")); err != nil {
		return nil, err
	}
	d.Private = filepath.Join(tmp, d.Queue)
	d.lock = flock.New(d.Private + lockSuffix)
	if err := errors.Join(d.sweep(ctx, tmp), d.lock.Lock(), os.Mkdir(d.Private, 0o700)); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

const (
	runPrefix  = "run-"
	lockSuffix = ".lock"
	turnLock   = "open.lock"
)

// Sweep ends the executions of runs that have died since Open, and so frees their locks. It leaves that to any run that is opening.
func (d *Dir) Sweep(ctx context.Context) error {
	tmp := filepath.Dir(d.Private)
	turn := flock.New(filepath.Join(tmp, turnLock))
	if free, err := turn.TryLock(); !free {
		return err
	}
	defer turn.Close()
	return d.sweep(ctx, tmp)
}

func (d *Dir) sweep(ctx context.Context, tmp string) error {
	entries, err := os.ReadDir(tmp)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		queue, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		if !isLock || !strings.HasPrefix(queue, runPrefix) {
			continue
		}
		lock := flock.New(filepath.Join(tmp, entry.Name()))
		if free, err := lock.TryLock(); err != nil || !free {
			continue
		}
		if err := d.release(ctx, queue, lock); err != nil {
			return err
		}
	}
	return nil
}

// release ends what a run left unfinished and removes its files, the lock last.
func (d *Dir) release(ctx context.Context, queue string, lock *flock.Flock) error {
	err := errors.Join(
		d.Store.Abandon(ctx, queue, outcome.Error("The qamesh process ended before this flow did.")),
		d.Store.ForgetLogins(ctx, queue),
		os.RemoveAll(strings.TrimSuffix(lock.Path(), lockSuffix)),
		lock.Close())
	if err != nil {
		return err
	}
	return os.RemoveAll(lock.Path())
}

// Close gives up the directory.
func (d *Dir) Close() error {
	return errors.Join(d.release(context.Background(), d.Queue, d.lock), d.Store.Close())
}
