// Package datadir lays out the folder where local runs and a server keep their records and
// evidence. Any number of runs may use one at once:
//
//	qamesh.db     the records, shared
//	evidence/     the file store, shared
//	baselines/    what pages are compared with, shared
//	tmp/<run>/    one run's JetStream store and unfinished recordings
//	server/       the server's JetStream store and encryption keys
//
// Each run holds a lock on its own folder, which the system releases however
// the run ends. That is how a later run knows what was abandoned.
package datadir

import (
	"cmp"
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
	// Store is nil if the records are elsewhere.
	Store    *store.Store
	Evidence *blob.Files
	// Baselines is a folder.
	Baselines string
	// Queue names this run's executions in the store.
	Queue string
	// Private is this run's own folder, which Close removes.
	Private string
	// Kept is the folder that outlasts a server; empty for a run.
	Kept string
	// Keys is the file of the encryption keys; empty for a replica. InTurn makes its folder.
	Keys string
	lock *flock.Flock
}

// Open creates the directory if need be, and cleans up after runs that died.
func Open(ctx context.Context, path string) (*Dir, error) {
	return openAs(ctx, path, runPrefix+rand.Text(), true)
}

// OpenPrivately is Open for a directory that will hold a gateway's keys, and that only its owner may read if it is new.
func OpenPrivately(ctx context.Context, path string) (*Dir, error) {
	if err := create(path, 0o700); err != nil {
		return nil, fmt.Errorf("use the data directory %s: %w", path, err)
	}
	return Open(ctx, path)
}

// OpenForServer is Open for the one server that a directory may have. Its queue outlasts it, and the next takes that up.
func OpenForServer(ctx context.Context, path string, hasRecords bool) (*Dir, error) {
	return openAs(ctx, path, ServerQueue, hasRecords)
}

// OpenForReplica is Open for a part of a cluster, which keeps nothing there but its own folder.
func OpenForReplica(ctx context.Context, path string) (*Dir, error) {
	return openAs(ctx, path, replicaPrefix+rand.Text(), false)
}

// Make creates the directory, unless it is there. Evidence holds what pages showed, so git is told to ignore it.
func Make(path string) error { return create(path, 0o755) }

func create(path string, mode os.FileMode) error {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return errors.Join(os.MkdirAll(path, mode), os.WriteFile(filepath.Join(path, ".gitignore"), []byte("*\n"), 0o644))
	}
	return nil
}

func openAs(ctx context.Context, path, queue string, hasRecords bool) (*Dir, error) {
	d, err := open(ctx, path, queue, hasRecords)
	if err != nil {
		return nil, fmt.Errorf("use the data directory %s: %w", path, err)
	}
	return d, nil
}

func open(ctx context.Context, path, queue string, hasRecords bool) (*Dir, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	mode := os.FileMode(0o755)
	if !strings.HasPrefix(queue, runPrefix) {
		mode = 0o700
	}
	if err := create(root, mode); err != nil {
		return nil, err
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

	d := &Dir{Evidence: blob.NewFiles(filepath.Join(root, "evidence")), Baselines: filepath.Join(root, "baselines"), Queue: queue}
	d.Private = filepath.Join(tmp, d.Queue)
	d.lock = flock.New(d.Private + lockSuffix)
	if free, err := d.lock.TryLock(); !free {
		return nil, cmp.Or(err, errors.New("another server is using it"))
	}
	if hasRecords {
		if d.Store, err = store.OpenSQLite(ctx, filepath.Join(root, "qamesh.db")); err != nil {
			return nil, errors.Join(err, d.lock.Close(), os.Remove(d.lock.Path()))
		} else if queue == ServerQueue {
			err = d.Store.EndAllLeases(ctx) // The last server has gone.
		}
	}
	if !strings.HasPrefix(queue, replicaPrefix) {
		d.Keys = filepath.Join(root, "server", "encryption-keys")
	}
	if queue == ServerQueue {
		d.Kept = filepath.Join(root, "server")
		err = errors.Join(err, os.RemoveAll(d.Private), os.MkdirAll(d.Kept, 0o700))
	}
	if err := errors.Join(err, d.sweep(ctx, tmp), os.Mkdir(d.Private, 0o700)); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// ServerQueue names the executions of a server, or of a cluster.
const ServerQueue = "server"

const (
	replicaPrefix = "replica-"
	runPrefix     = "run-"
	lockSuffix    = ".lock"
	turnLock      = "open.lock"
)

// InTurn does work on the keys while no other process that uses the directory does.
func (d *Dir) InTurn(ctx context.Context, work func() error) error {
	if d.Keys == "" {
		return work()
	}
	turn := flock.New(filepath.Join(filepath.Dir(d.Private), turnLock))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer turn.Close()
	if err := os.MkdirAll(filepath.Dir(d.Keys), 0o700); err != nil {
		return err
	}
	return work()
}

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
		if !isLock || !strings.HasPrefix(queue, replicaPrefix) && (d.Store == nil || !strings.HasPrefix(queue, runPrefix)) {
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
	var err error
	if strings.HasPrefix(queue, runPrefix) {
		err = errors.Join(d.Store.Abandon(ctx, queue, outcome.Error("The qamesh process ended before this flow did.")), d.Store.ForgetLogins(ctx, queue))
	}
	if err := errors.Join(err, os.RemoveAll(strings.TrimSuffix(lock.Path(), lockSuffix)), lock.Close()); err != nil {
		return err
	}
	return os.RemoveAll(lock.Path())
}

// Close gives up the directory.
func (d *Dir) Close() (err error) {
	if d.Queue == ServerQueue {
		err = errors.Join(os.RemoveAll(d.Private), d.lock.Close())
	} else {
		err = d.release(context.Background(), d.Queue, d.lock)
	}
	if d.Store != nil {
		err = errors.Join(err, d.Store.Close())
	}
	return err
}
