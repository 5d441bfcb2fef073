//go:build linux

package faults

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/e2e/cluster"
	"github.com/qamesh/qamesh/libs/testbed"
)

const (
	// patience bounds every wait for something that should happen.
	patience = 2 * time.Minute

	gateway, coordinator, host = "gateway", "coordinator", "browser-host"
	slotsOfAHost               = 3
	recycleAfter               = 8
)

var agents = []string{"interpretation", "navigation", "discovery", "verification", "healing", "rca"}

// A world is one cluster, with two of each service that holds something, and the shop that it tests.
type world struct {
	*cluster.Cluster
	shop   *shop
	traces *receiver
	random *rand.Rand
	db     *sql.DB
	// These are set once it is up.
	api         *cluster.Client
	testCases   map[bug]string
	environment string
	// calm has each service's goroutines before any fault.
	calm map[string]float64

	mu    sync.Mutex
	flows []*flow
}

// newWorld starts only the edges. SEED chooses the order of things; their timing is the machine's.
func newWorld(t *testing.T, seed uint64) *world {
	for _, program := range []string{"nats-server", "initdb", "redis-server", "weed"} {
		testbed.Program(t, program)
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SEED"), fmt.Sprint(seed)), 10, 64)
	require.NoError(t, err)
	t.Logf("SEED=%d", seed)
	dir, err := os.MkdirTemp("", "qamesh-faults-")
	require.NoError(t, err)
	w := &world{shop: openShop(t), traces: receiveTraces(t), calm: map[string]float64{}, random: rand.New(rand.NewPCG(seed, 0))}
	w.Cluster, err = cluster.New(cluster.Options{
		Dir: dir, NATSNodes: 3, Replicas: map[string]int{gateway: 2, coordinator: 2, host: 2}, Traces: w.traces.URL,
		Variables: map[string]string{"BROWSER_SLOTS": fmt.Sprint(slotsOfAHost), "QAMESH_LOG_LEVEL": "debug"},
		Env: map[string][]string{
			"":   {"OTEL_BSP_SCHEDULE_DELAY=500", "QAMESH_DRAIN=1s"},
			host: {"QAMESH_DRAIN=5m", fmt.Sprint("QAMESH_RECYCLE_AFTER=", recycleAfter)},
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		for _, p := range w.Processes() {
			p.Kill()
		}
		if assert.NoError(t, w.Stop()); t.Failed() {
			t.Log("The logs are in", dir)
		} else {
			assert.NoError(t, os.RemoveAll(dir))
		}
	})
	w.db, err = sql.Open("pgx", w.Postgres.URL)
	require.NoError(t, err)
	w.db.SetMaxIdleConns(0) // PostgreSQL gets killed.
	return w
}

func (w *world) signIn(t *testing.T, workspace string) *cluster.Client {
	api, err := w.SignIn(workspace)
	require.NoError(t, err)
	require.NoError(t, api.Trust(w.shop.URL))
	return api
}

// furnish stores the test cases, and runs one, so that its elements are remembered.
func (w *world) furnish(t *testing.T) {
	w.api = w.signIn(t, "")
	w.testCases = map[bug]string{}
	for _, b := range []bug{noBug, renamed, wrongTotal} {
		w.testCases[b] = w.add(t, "test-cases", "%s", b.testCase())
	}
	w.environment = w.add(t, "environments", `{"name": "shop", "base_url": %q, "parameters": [{"name": "PASSWORD", "type": "password", "value": %q}]}`, w.shop.URL, secretPassword)
	first := &flow{evidence: "full"}
	require.NoError(t, w.submit(first))
	w.judge(t, first)
}

func (w *world) add(t *testing.T, kind, format string, args ...any) string {
	made, err := w.api.Do("POST /api/"+kind, format, args...)
	require.NoError(t, err)
	return made.Get("id").Str
}

func (w *world) count(t *testing.T, query string, args ...any) (n int) {
	require.NoError(t, w.db.QueryRow(query, args...).Scan(&n))
	return n
}

func (w *world) dialNATS(t *testing.T) *nats.Conn {
	conn, err := nats.Connect(w.NATS.URL, nats.RootCAs(w.NATS.CA), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond))
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// total adds up a metric over those of the processes that serve it now.
func total(processes []*cluster.Process, name string, labels ...string) (sum float64) {
	for _, p := range processes {
		value, _ := p.Metric(name, labels...)
		sum += value
	}
	return sum
}

// await returns the last reason why not, if check never returns nil.
func await(check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// atOnce returns when all have.
func atOnce(t *testing.T, work ...func() error) {
	var all sync.WaitGroup
	failures := make([]error, len(work))
	for i, each := range work {
		all.Go(func() { failures[i] = each() })
	}
	all.Wait()
	for _, err := range failures {
		require.NoError(t, err)
	}
}
