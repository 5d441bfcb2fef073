package fleet

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/board"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
)

// A shakyBoard can be emptied or lost, as Redis can.
type shakyBoard struct {
	board.Board
	lost atomic.Bool
}

func (b *shakyBoard) Post(ctx context.Context, id string, note []byte, life time.Duration) error {
	if b.lost.Load() {
		return assert.AnError
	}
	return b.Board.Post(ctx, id, note, life)
}

func (b *shakyBoard) Notes(ctx context.Context) (map[string][]byte, error) {
	if b.lost.Load() {
		return nil, assert.AnError
	}
	return b.Board.Notes(ctx)
}

// A world has a directory that follows a board, on a fake clock.
type world struct {
	*testing.T
	*Directory
	shaky *shakyBoard
}

func inWorld(t *testing.T, test func(w world)) {
	synctest.Test(t, func(t *testing.T) {
		shaky := &shakyBoard{Board: board.NewMemory()}
		w := world{t, New(shaky), shaky}
		go w.Follow(t.Context())
		test(w)
	})
}

// host announces one from another process until it is paused, and returns once it has been read.
func (w world) host(id string) (pause func()) {
	ctx, pause := context.WithCancel(w.Context())
	go func() {
		for own, tick := New(w.shaky), time.Tick(Renewal); ctx.Err() == nil; {
			_ = own.Announce(ctx, &clusterv1.Replica{Service: BrowserHost, Id: id, Address: id})
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	}()
	pass(Renewal)
	return pause
}

func pass(span time.Duration) {
	time.Sleep(span)
	synctest.Wait()
}

func ids(replicas []*clusterv1.Replica) (all []string) {
	for _, replica := range replicas {
		all = append(all, replica.GetId())
	}
	return all
}

// stay asserts that these are the hosts throughout a span.
func (w world) stay(span time.Duration, want ...string) {
	w.Helper()
	for end := time.Now().Add(span); !time.Now().After(end); pass(Renewal / 10) {
		require.ElementsMatch(w, want, ids(w.Of(BrowserHost)))
	}
}

func TestReplicasAreFoundByServiceUnlessDraining(t *testing.T) {
	inWorld(t, func(w world) {
		for i, replica := range []*clusterv1.Replica{
			{Service: Coordinator, Id: "c"}, {Service: BrowserHost, Id: "old"}, {Service: BrowserHost, Id: "draining", Draining: true}, {Service: BrowserHost, Id: "new"},
		} {
			replica.StartTime = timestamppb.New(time.Unix(int64(i), 0))
			require.NoError(w, New(w.shaky).Announce(w.Context(), replica))
		}
		require.NoError(w, w.shaky.Post(w.Context(), "malformed", []byte("\xff"), time.Hour))
		all, err := w.Read(w.Context())
		require.NoError(w, err)
		assert.Equal(w, []string{"old", "draining", "new", "c"}, ids(all))
		w.stay(0, "old", "new")
	})
}

func TestAReplicaLapsesOrWithdraws(t *testing.T) {
	inWorld(t, func(w world) {
		w.host("alive")
		w.host("paused")()
		w.stay(life, "alive", "paused")
		pass(absence + Renewal)
		w.stay(time.Minute, "alive")

		w.host("left")()
		require.NoError(w, w.Withdraw(w.Context(), "left"))
		pass(absence + 2*Renewal)
		w.stay(0, "alive")
	})
}

func TestReplicasOutliveAnEmptiedOrLostBoard(t *testing.T) {
	inWorld(t, func(w world) {
		w.host("a")
		for range 3 {
			require.NoError(w, w.shaky.Withdraw(w.Context(), "a"))
			w.stay(life, "a")
		}
		w.shaky.lost.Store(true)
		w.stay(time.Minute, "a")
		w.shaky.lost.Store(false)
		w.stay(time.Minute, "a")

		w.shaky.lost.Store(true)
		assert.Error(w, w.Announce(w.Context(), &clusterv1.Replica{Service: BrowserHost, Id: "own"}))
		w.stay(0, "a", "own")
	})
}
