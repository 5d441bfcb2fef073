//go:build linux

package faults

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/e2e/cluster"
	"github.com/qamesh/qamesh/libs/testbed"
)

const (
	// spareContexts is how many a host makes ahead. Each may keep a worn browser open.
	spareContexts = 2
	// spareGoroutines allows for pools of connections, and the spare contexts' relays.
	spareGoroutines = 25
)

func commandLine(pid int) string {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // It is empty for a process that has ended.
	return strings.ReplaceAll(string(line), "\x00", " ")
}

// browserParts returns Chromium's processes of a type below a host; with no type, the browsers themselves.
func browserParts(host int, kind string) []int {
	return slices.DeleteFunc(testbed.Descendants(host), func(pid int) bool {
		line := commandLine(pid)
		if kind == "" {
			return !strings.Contains(line, "--remote-debugging-pipe") || strings.Contains(line, "--type=")
		}
		return !strings.Contains(line, "--type="+kind)
	})
}

func gone(pids []int) error {
	return cmp.Or(unless(len(pids) > 3, "there was no browser"), await(func() (err error) {
		for _, pid := range pids {
			err = cmp.Or(err, unless(commandLine(pid) == "", "process %d was left: %.200s", pid, commandLine(pid)))
		}
		return err
	}))
}

// leavesNothing checks a cluster whose flows have ended. The first call sets the level of goroutines.
func (w *world) leavesNothing(t *testing.T) {
	for _, p := range w.Processes() {
		require.NotZero(t, p.PID(), "%s has ended by itself", p.Name)
		require.NoError(t, await(func() error { _, err := p.Get("/readyz"); return err }), p.Name)
	}
	isZero := func(p *cluster.Process, name string, labels ...string) error {
		value, err := p.Metric(name, labels...)
		return cmp.Or(err, unless(value == 0, "%s of %s is %v", name, p.Name, value))
	}
	require.NoError(t, await(func() error { return isZero(w.Processes(coordinator)[0], "qamesh_queue_depth") }))
	for _, p := range w.Processes(host) {
		require.NoError(t, await(func() error {
			browsers, pages := len(browserParts(p.PID(), "")), len(browserParts(p.PID(), "renderer"))
			return cmp.Or(isZero(p, "qamesh_slots", `state="busy"`), unless(browsers <= spareContexts && pages <= spareContexts, "%s has %d browsers and %d renderers", p.Name, browsers, pages))
		}))
	}
	for _, p := range w.Processes() {
		require.NoError(t, await(func() error {
			now, err := p.Metric("go_goroutines")
			w.calm[p.Service] = cmp.Or(w.calm[p.Service], now)
			return cmp.Or(err, unless(now <= w.calm[p.Service]+spareGoroutines, "%s has %v goroutines, and had %v", p.Name, now, w.calm[p.Service]))
		}))
	}
}

// stopsCleanly ends the world.
func (w *world) stopsCleanly(t *testing.T) {
	for _, f := range w.flows {
		if f.result.Exists() {
			now, err := w.api.Do("GET /api/executions/"+f.id, "")
			require.NoError(t, err)
			assert.Equal(t, f.execution.Get("[status,end_time,counts]").Value(), now.Get("[status,end_time,counts]").Value(), "%s has ended again", f.name)
			assert.False(t, slices.ContainsFunc(f.submitted(), func(s submit) bool { return s.at.After(f.result.Get("end_time").Time()) }), "%s acted after its end", f.name)
		}
	}
	assert.Equal(t, len(w.flows), w.count(t, `SELECT COUNT(*) FROM executions`), "a request was run twice, or never")

	options, err := redis.ParseURL(w.Redis.URL)
	require.NoError(t, err)
	board := redis.NewClient(options)
	defer board.Close()
	leases := func() []int {
		notes, err := board.HLen(t.Context(), "qamesh:notes").Result()
		require.NoError(t, err)
		return []int{int(notes), w.count(t, `SELECT COUNT(*) FROM leases WHERE expires_at > 1000 * EXTRACT(EPOCH FROM now())`)}
	}
	// Those of killed processes lapse. Each coordinator has one in the database, and one gateway does.
	require.NoError(t, await(func() error {
		return unless(slices.Equal(leases(), []int{len(w.Processes()), 3}), "the leases are %v", leases())
	}))
	var family []int
	for _, p := range w.Processes(host) {
		family = append(family, testbed.Descendants(p.PID())...)
	}
	require.NoError(t, cluster.Together(w.Processes(), (*cluster.Process).Stop))
	assert.Equal(t, []int{0, 0}, leases())
	assert.Zero(t, w.count(t, `SELECT COUNT(*) FROM leases`))
	assert.NoError(t, gone(family))
}

func (w *world) logsHoldNoSecret(t *testing.T) {
	for _, p := range w.Processes() {
		output := p.Output()
		require.Contains(t, output, `"level":"INFO"`, p.Name)
		for name, secret := range w.Secrets {
			assert.False(t, strings.Contains(output, secret), "%s wrote %s", p.Name, name)
		}
		for _, text := range []string{secretPassword, typedPassword, w.api.Key, "panic"} {
			assert.False(t, strings.Contains(output, text), "%s wrote %s", p.Name, text)
		}
	}
}
