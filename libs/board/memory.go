package board

import (
	"bytes"
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Each kind of entry has these limits to itself, so that a busy cache cannot push out a lease.
const (
	maxEntries = 1 << 16
	maxBytes   = 32 << 20
)

type memory struct {
	mu                     sync.Mutex
	notes                  *shelf[string]
	buckets, cache, firsts *shelf[digest]
}

// NewMemory returns a board for one process. When it is full, what was used longest ago is dropped.
func NewMemory() Board {
	return &memory{notes: newShelf[string](), buckets: newShelf[digest](), cache: newShelf[digest](), firsts: newShelf[digest]()}
}

func (m *memory) Post(_ context.Context, id string, note []byte, life time.Duration) error {
	if err := checkLife(life); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes.put(id, note, time.Now().Add(life))
	return nil
}

func (m *memory) Withdraw(_ context.Context, id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes.Remove(id)
	return nil
}

func (m *memory) Notes(context.Context) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	notes := map[string][]byte{}
	for _, id := range m.notes.Keys() {
		if note, found := m.notes.get(id); found {
			notes[id] = bytes.Clone(note.value)
		}
	}
	return notes, nil
}

// Allow keeps only the time at which the bucket is full again, as Redis's side does.
func (m *memory) Allow(_ context.Context, key string, rate Rate) (time.Duration, error) {
	if err := rate.check(); err != nil {
		return 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	full := now
	if bucket, found := m.buckets.get(digestOf(key)); found {
		full = bucket.until
	}
	if owed := full.Sub(now); int(owed/rate.Every) >= rate.Burst-1 {
		if wait := owed - time.Duration(rate.Burst-1)*rate.Every; wait > 0 {
			return wait, nil
		}
	}
	m.buckets.put(digestOf(key), nil, full.Add(rate.Every))
	return 0, nil
}

func (m *memory) Get(_ context.Context, key string) ([]byte, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	cached, found := m.cache.get(digestOf(key))
	return bytes.Clone(cached.value), found, nil
}

func (m *memory) Put(_ context.Context, key string, value []byte, life time.Duration) error {
	if err := checkLife(life); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cache.put(digestOf(key), value, time.Now().Add(life))
	return nil
}

func (m *memory) First(_ context.Context, key string, life time.Duration) (bool, error) {
	if err := checkLife(life); err != nil {
		return false, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	_, taken := m.firsts.get(digestOf(key))
	if !taken {
		m.firsts.put(digestOf(key), nil, time.Now().Add(life))
	}
	return !taken, nil
}

func (*memory) Ping(context.Context) error { return nil }
func (*memory) Close() error               { return nil }

// A digest stands for a key, whose length a stranger may choose.
type digest [sha256.Size]byte

func digestOf(key string) digest { return sha256.Sum256([]byte(key)) }

type entry struct {
	value []byte
	until time.Time
}

// A shelf is an LRU whose entries lapse. The library's own has one life for all, and a goroutine.
type shelf[K comparable] struct {
	*simplelru.LRU[K, entry]
	bytes int
}

func newShelf[K comparable]() *shelf[K] {
	s := &shelf[K]{}
	// It refuses only a size below one.
	s.LRU, _ = simplelru.NewLRU(maxEntries, func(_ K, gone entry) { s.bytes -= len(gone.value) })
	return s
}

func (s *shelf[K]) get(key K) (entry, bool) {
	if e, found := s.Get(key); found && time.Now().Before(e.until) {
		return e, true
	}
	s.Remove(key)
	return entry{}, false
}

func (s *shelf[K]) put(key K, value []byte, until time.Time) {
	s.Remove(key)
	if len(value) > maxBytes {
		return
	}
	s.Add(key, entry{append([]byte{}, value...), until})
	for s.bytes += len(value); s.bytes > maxBytes; {
		s.RemoveOldest()
	}
}
