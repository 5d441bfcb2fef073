//go:build linux

package faults

import (
	"cmp"
	"crypto/rand"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

// The faults of the servers that qamesh uses.

// outage kills them, and starts them again a while after a coordinator has missed them.
func (s *scene) outage(name string, servers ...*testbed.Server) func() error {
	for _, server := range servers {
		server.Kill()
	}
	require.NoError(s.t, await(says(s.othersThan(s.busiest)[0], name+" is missing")))
	// Some are shorter than a lease, and some longer.
	long := time.Duration(s.random.Int64N(int64(s.longestOutage))) + time.Second
	return func() (err error) {
		time.Sleep(long)
		for _, server := range servers {
			err = cmp.Or(err, server.Start())
		}
		return err
	}
}

var (
	restartNATS     = fault{"restart NATS", false, func(s *scene) func() error { return s.outage("NATS", s.NATS.Nodes...) }}
	restartRedis    = fault{"restart Redis", false, func(s *scene) func() error { return s.outage("Redis", s.Redis) }}
	restartPostgres = fault{"restart PostgreSQL", false, func(s *scene) func() error { return s.outage("PostgreSQL", s.Postgres) }}
	restartS3       = fault{"restart S3", false, func(s *scene) func() error {
		since, mend := time.Now(), s.outage("S3", s.S3)
		return func() error {
			// Services try for 30 s to store evidence, and a busy machine can take longer to start the server.
			defer func() { s.shaky = time.Since(since) > 25*time.Second }()
			return mend()
		}
	}}
)

// The node that leads the tasks' stream stays away until the flows have ended.
var loseNATSNode = fault{"lose a NATS node", false, func(s *scene) func() error {
	js, err := jetstream.New(s.dialNATS(s.t))
	require.NoError(s.t, err)
	var copies *jetstream.ClusterInfo
	require.NoError(s.t, await(func() error {
		tasks, err := js.Stream(s.t.Context(), "QAMESH_TASKS")
		if err != nil {
			return err
		}
		copies = tasks.CachedInfo().Cluster
		return unless(copies.Leader != "" && len(copies.Replicas) == 2, "the stream is not on three nodes: %+v", copies)
	}))
	leader := s.NATS.Nodes[slices.Index([]string{"nats-1", "nats-2", "nats-3"}, copies.Leader)]
	leader.Kill()
	s.checks = append(s.checks, func() { require.NoError(s.t, leader.Start()) })
	return nil
}}

// Each task is published again at once, and again when its flow has gone on to later steps.
var deliverTwice = fault{"deliver every task twice", false, func(s *scene) func() error {
	const mark = "Copy"
	conn, copies := s.dialNATS(s.t), new(atomic.Int32)
	listening, err := conn.Subscribe("qamesh.task.*", func(task *nats.Msg) {
		if task.Header.Get(mark) != "" {
			return
		}
		for _, delay := range []time.Duration{0, time.Duration(copies.Add(1)%10+1) * 100 * time.Millisecond} {
			time.AfterFunc(delay, func() {
				_ = conn.PublishMsg(&nats.Msg{Subject: task.Subject, Data: task.Data, Header: nats.Header{mark: {"yes"}, jetstream.MsgIDHeader: {rand.Text()}}}) // The check below shows that they arrive.
			})
		}
	})
	require.NoError(s.t, cmp.Or(err, conn.Flush()))
	refused := func() float64 { return total(s.Processes(host), "qamesh_stage_errors_total", `code="Aborted"`) }
	before := refused()
	s.checks = append(s.checks, func() {
		require.NoError(s.t, listening.Unsubscribe())
		assert.Greater(s.t, refused(), before, "no host was asked to do a stale task")
	})
	return nil
}}
