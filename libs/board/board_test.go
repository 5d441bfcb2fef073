package board

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

// No test counts on anything brief being still there, or waits for anything long.
const brief, long = 30 * time.Millisecond, time.Hour

func TestMemory(t *testing.T) {
	t.Parallel()
	conform(t, func(*testing.T) (Board, Board) {
		b := NewMemory()
		return b, b
	})
}

func TestRedis(t *testing.T) {
	t.Parallel()
	conform(t, func(t *testing.T) (Board, Board) {
		server := testbed.Redis(t)
		return open(t, server.URL), open(t, server.URL)
	})
}

// conform gives each case an empty board, as two replicas see it.
func conform(t *testing.T, replicas func(*testing.T) (Board, Board)) {
	for name, test := range map[string]func(t *testing.T, a, b Board){
		"notes are posted, replaced and withdrawn": notesAreShared,
		"a note lapses unless posted again":        notesLapse,
		"a burst is shared":                        burstIsShared,
		"tokens come back":                         tokensComeBack,
		"the cache keeps any bytes":                cacheKeepsBytes,
		"a cached value lapses":                    cacheLapses,
		"one caller is first":                      oneIsFirst,
		"kinds of key do not collide":              kindsAreApart,
		"a life or rate of zero is refused":        zeroIsRefused,
	} {
		t.Run(name, func(t *testing.T) {
			a, b := replicas(t)
			require.NoError(t, a.Ping(t.Context()))
			test(t, a, b)
		})
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "never happened: %s", what)
	}
}

func notesOf(t *testing.T, b Board) map[string]string {
	notes, err := b.Notes(t.Context())
	require.NoError(t, err)
	texts := map[string]string{}
	for id, note := range notes {
		texts[id] = string(note)
	}
	return texts
}

func waitOf(t *testing.T, b Board, key string, rate Rate) time.Duration {
	wait, err := b.Allow(t.Context(), key, rate)
	assert.NoError(t, err)
	return wait
}

func isFirst(t *testing.T, b Board, key string, life time.Duration) bool {
	first, err := b.First(t.Context(), key, life)
	assert.NoError(t, err)
	return first
}

func cached(t *testing.T, b Board, key string) ([]byte, bool) {
	value, found, err := b.Get(t.Context(), key)
	require.NoError(t, err)
	return value, found
}

// winners is how many of 20 callers at once, half on each replica, get true.
func winners(a, b Board, try func(Board) bool) int {
	var count atomic.Int32
	var callers sync.WaitGroup
	for i := range 20 {
		callers.Go(func() {
			if try([]Board{a, b}[i%2]) {
				count.Add(1)
			}
		})
	}
	callers.Wait()
	return int(count.Load())
}

const binary = "12 \x00\xff\r\n %s"

func notesAreShared(t *testing.T, a, b Board) {
	ctx := t.Context()
	assert.Empty(t, notesOf(t, b))
	note := []byte(binary)
	require.NoError(t, a.Post(ctx, "host 1", []byte("old"), long))
	require.NoError(t, a.Post(ctx, "host 1", note, long))
	require.NoError(t, b.Post(ctx, "empty", nil, long))
	clear(note)
	read, err := b.Notes(ctx)
	require.NoError(t, err)
	clear(read["host 1"])
	assert.Equal(t, map[string]string{"host 1": binary, "empty": ""}, notesOf(t, b))

	require.NoError(t, b.Withdraw(ctx, "host 1"))
	require.NoError(t, b.Withdraw(ctx, "host 1"))
	assert.Equal(t, map[string]string{"empty": ""}, notesOf(t, a))
}

func notesLapse(t *testing.T, a, b Board) {
	for _, post := range []struct {
		id   string
		life time.Duration
	}{{"renewed", brief}, {"renewed", long}, {"shortened", long}, {"shortened", brief}, {"left", brief}} {
		require.NoError(t, a.Post(t.Context(), post.id, []byte("note"), post.life))
	}
	eventually(t, "the note lapsed", func() bool { return notesOf(t, b)["left"] == "" })
	assert.Equal(t, map[string]string{"renewed": "note"}, notesOf(t, b))
}

func burstIsShared(t *testing.T, a, b Board) {
	for key, burst := range map[string]int{"one": 1, "five": 5} {
		rate := Rate{Burst: burst, Every: long}
		assert.Equal(t, burst, winners(a, b, func(b Board) bool { return waitOf(t, b, key, rate) == 0 }))
		assert.InEpsilon(t, long, waitOf(t, a, key, rate), 0.25, "a refusal takes no token")
	}
}

func tokensComeBack(t *testing.T, a, b Board) {
	rate := Rate{Burst: 2, Every: brief}
	var wait time.Duration
	eventually(t, "a refusal", func() bool { wait = waitOf(t, a, "key", rate); return wait > 0 })
	require.LessOrEqual(t, wait, rate.Every)
	// This is what a refused caller is told to do. The extra covers Redis's rounding.
	time.Sleep(wait + time.Millisecond)
	assert.Zero(t, waitOf(t, b, "key", rate))
}

func cacheKeepsBytes(t *testing.T, a, b Board) {
	_, found := cached(t, b, "key")
	assert.False(t, found)
	for _, want := range []string{binary, ""} {
		given := []byte(want)
		require.NoError(t, a.Put(t.Context(), "key", given, long))
		got, _ := cached(t, b, "key")
		clear(given)
		clear(got)
		got, found := cached(t, b, "key")
		assert.True(t, found)
		assert.Equal(t, want, string(got))
	}
}

func cacheLapses(t *testing.T, a, b Board) {
	require.NoError(t, a.Put(t.Context(), "key", []byte("old"), long))
	require.NoError(t, a.Put(t.Context(), "key", []byte("new"), brief))
	eventually(t, "the value lapsed", func() bool { _, found := cached(t, b, "key"); return !found })
}

func oneIsFirst(t *testing.T, a, b Board) {
	assert.Equal(t, 1, winners(a, b, func(b Board) bool { return isFirst(t, b, "key", long) }))
	require.True(t, isFirst(t, a, "other", brief))
	eventually(t, "the mark lapsed, whatever life the losers gave", func() bool { return isFirst(t, b, "other", long) })
}

func kindsAreApart(t *testing.T, a, _ Board) {
	const key = "notes"
	require.NoError(t, a.Post(t.Context(), key, []byte("note"), long))
	require.NoError(t, a.Put(t.Context(), key, []byte("value"), long))
	assert.True(t, isFirst(t, a, key, long))
	assert.Zero(t, waitOf(t, a, key, Rate{Burst: 1, Every: long}))
	value, _ := cached(t, a, key)
	assert.Equal(t, "value", string(value))
	assert.Equal(t, map[string]string{key: "note"}, notesOf(t, a))
}

func zeroIsRefused(t *testing.T, a, _ Board) {
	ctx := t.Context()
	assert.ErrorContains(t, a.Post(ctx, "id", nil, 0), "under a millisecond")
	assert.ErrorContains(t, a.Put(ctx, "key", nil, 0), "under a millisecond")
	_, err := a.First(ctx, "key", time.Microsecond)
	assert.ErrorContains(t, err, "under a millisecond")
	for _, rate := range []Rate{{Burst: 1}, {Every: long}} {
		_, err = a.Allow(ctx, "key", rate)
		assert.ErrorContains(t, err, "not above zero")
	}
}
