package bus

import (
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

func TestEmbedded(t *testing.T) {
	t.Parallel()
	embedded, err := Embed(t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, embedded.Close()) })
	conform(t, servers{embedded.Dial, 1})
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := testbed.NATSCluster(t, 3)
	s := servers{func() (*nats.Conn, error) { return External{URLs: cluster.URL, CA: cluster.CA}.Dial("test") }, 3}
	conform(t, s)
	t.Run("wrong settings are named without the password", func(t *testing.T) { wrongSettingsAreNamed(t, cluster) })
	t.Run("work goes on without a node", func(t *testing.T) { workOutlivesANode(newWorld(t, s), cluster) })
}

// conform runs all the cases at once, whatever -parallel says, since they mostly wait. Each has an agent of its own.
func conform(t *testing.T, s servers) {
	first := newWorld(t, s)
	first.eventually(func() error { return first.bus.Prepare(first.ctx) })
	var running sync.WaitGroup
	defer running.Wait()
	for name, test := range map[string]func(*world){
		"each server holds each stream":                   streamsAreReplicated,
		"a task gets its answer or its error":             taskIsAnswered,
		"a large task overflows":                          largeTaskOverflows,
		"what cannot be a task is refused":                badTaskIsRefused,
		"replicas share a queue, whose depth is known":    queueIsShared,
		"a task whose worker vanishes goes to another":    func(w *world) { taskMovesOn(w, worker.vanish) },
		"a task whose worker stops goes to another":       func(w *world) { taskMovesOn(w, worker.stop) },
		"a long task is not delivered again":              longTaskRunsOnce,
		"a task that the stream loses is sent again":      lostTaskIsSentAgain,
		"expired and malformed tasks are dead, never run": uselessTasksAreDead,
		"a task that kills its workers is given up":       killerIsDead,
		"events reach their workspace in order":           eventsArrive,
		"nudges reach all on their topic":                 nudgesArrive,
		"flow requests are submitted until taken":         requestsAreSubmitted,
		"public requests come until taken":                publicRequestsArrive,
		"public events are kept":                          publicEventsAreKept,
	} {
		running.Go(func() { t.Run(name, func(t *testing.T) { test(newWorld(t, s)) }) })
	}
}

func streamsAreReplicated(w *world) {
	for _, name := range []string{taskStream, deadStream, requestStream, publicRequestStream, publicEventStream} {
		assert.Equal(w, w.count, w.stream(name).CachedInfo().Config.Replicas, name)
	}
}
