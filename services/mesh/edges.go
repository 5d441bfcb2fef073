package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/board"
	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/fleet"
	"github.com/qamesh/qamesh/libs/store"
)

// Edges says which servers take the places of the embedded edges. The zero value has none.
type Edges struct {
	NATS bus.External
	// Replicas is as in bus.Config.
	Replicas int
	// Redis and Database are URLs.
	Redis, Database string
	S3              blob.S3Config
}

// IsCluster is true if there are the two servers that processes find one another through.
func (e Edges) IsCluster() bool { return e.NATS.URLs != "" && e.Redis != "" }

const (
	natsName, redisName, databaseName, s3Name = "NATS", "Redis", "PostgreSQL", "S3"
	// probePatience is shorter than a readiness probe's.
	probePatience = 2 * time.Second
)

// edges are a process's, whichever kind they are. What it has no use for is nil.
type edges struct {
	bus                 *bus.Bus
	board               board.Board
	fleet               *fleet.Directory
	store               *store.Store
	evidence, baselines blob.Store
	// servers holds those that are outside the process.
	servers []server
	// stops undoes each part, in the order they were started.
	stops []func() error
}

type server struct {
	name string
	// prepare is nil if the server need not be waited for.
	ping, prepare func(context.Context) error
}

// dial checks the settings, and waits for no server.
func (e *edges) dial(ctx context.Context, to Edges, name string, cfg bus.Config) (err error) {
	if e.board = board.NewMemory(); to.Redis != "" {
		if e.board, err = board.OpenRedis(to.Redis); err != nil {
			return fmt.Errorf("--redis-url: %w", err)
		}
		e.add(server{redisName, e.board.Ping, nil}, e.board.Close)
	}
	e.fleet = fleet.New(e.board)
	if to.NATS.URLs != "" {
		conn, err := to.NATS.Dial(name)
		if err != nil {
			return fmt.Errorf("--nats-url: %w", err)
		}
		cfg.Replicas = to.Replicas
		e.bus, err = bus.New(conn, cfg)
		if e.add(server{natsName, e.bus.Ping, e.bus.Prepare}, func() error {
			_ = conn.FlushTimeout(time.Second) // The last acknowledgements save a second delivery.
			conn.Close()
			return nil
		}); err != nil {
			return err
		}
	}
	if to.Database != "" {
		if e.store, err = store.NewPostgres(to.Database); err != nil {
			return fmt.Errorf("--database-url: %w", err)
		}
		e.add(server{databaseName, e.store.Ping, e.store.Migrate}, e.store.Close)
	}
	if to.S3.URL != "" {
		bucket, err := blob.OpenS3(ctx, to.S3)
		if err != nil {
			return fmt.Errorf("--s3-url: %w", err)
		}
		// No workspace can have that name.
		e.evidence, e.baselines = bucket, bucket.Under(".baselines")
		e.add(server{s3Name, bucket.Ready, bucket.Ready}, bucket.Close)
	}
	return nil
}

func (e *edges) add(s server, stop func() error) {
	e.servers, e.stops = append(e.servers, s), append(e.stops, stop)
}

// await returns once each server has been prepared. waiting is told each new reason why one has not.
func (e *edges) await(ctx context.Context, waiting func(server string, why error)) error {
	for _, s := range e.servers {
		for last := ""; s.prepare != nil; time.Sleep(250 * time.Millisecond) {
			err := s.prepare(ctx)
			if err == nil {
				break
			} else if ctx.Err() != nil {
				return ctx.Err()
			} else if s.name == databaseName && !store.IsOutage(err) {
				return fmt.Errorf("--database-url: %w", err)
			} else if err.Error() != last {
				last = err.Error()
				waiting(s.name, err)
			}
		}
	}
	return nil
}

// probe returns why each of the servers that do not answer does not.
func (e *edges) probe(ctx context.Context) map[string]error {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	var probes sync.WaitGroup
	failures, down := make([]error, len(e.servers)), map[string]error{}
	for i, s := range e.servers {
		probes.Go(func() { failures[i] = s.ping(ctx) })
	}
	probes.Wait()
	for i, err := range failures {
		if err != nil {
			down[e.servers[i].name] = err
		}
	}
	return down
}

func (e *edges) close() (err error) {
	for _, stop := range slices.Backward(e.stops) {
		err = errors.Join(err, stop())
	}
	return err
}
