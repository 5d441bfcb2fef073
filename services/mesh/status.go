package mesh

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"go.opentelemetry.io/otel/trace/noop"

	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/datadir"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
)

// StatusOf asks a cluster's servers, and changes nothing. Its error is about the settings.
func StatusOf(ctx context.Context, cluster Edges) (*clusterv1.Status, error) {
	e := &edges{}
	defer e.close()
	if err := e.dial(ctx, cluster, "qamesh status", bus.Config{Log: slog.New(slog.DiscardHandler), Tracing: noop.NewTracerProvider()}); err != nil {
		return nil, err
	}
	return e.status(ctx), nil
}

func (e *edges) status(ctx context.Context) *clusterv1.Status {
	down, status := e.probe(ctx), &clusterv1.Status{}
	ctx, cancel := context.WithTimeout(ctx, 2*probePatience)
	defer cancel()
	status.Queues = e.queues(ctx, down)
	ask(down, natsName, func() (err error) { status.DeadTasks, err = e.bus.DeadTasks(ctx); return err })
	ask(down, redisName, func() (err error) { status.Replicas, err = e.fleet.Read(ctx); return err })
	if status.Missing = sentences(down); down[redisName] == nil {
		status.Missing = append(status.Missing, absent(status.GetReplicas())...)
	}
	return status
}

// ask leaves a server that is down alone, and notes one that turns out to be.
func ask(down map[string]error, server string, question func() error) {
	if down[server] == nil {
		if err := question(); err != nil {
			down[server] = err
		}
	}
}

func (e *edges) queues(ctx context.Context, down map[string]error) (all []*clusterv1.Queue) {
	if e.store != nil {
		ask(down, databaseName, func() error {
			waiting, running, err := e.store.Depth(ctx, datadir.ServerQueue)
			if err == nil {
				all = append(all, &clusterv1.Queue{Name: "flows", Waiting: waiting, Running: running})
			}
			return err
		})
	}
	ask(down, natsName, func() error {
		others, err := e.bus.Queues(ctx)
		all = append(all, others...)
		return err
	})
	return all
}

func sentences(down map[string]error) (all []string) {
	for _, server := range slices.Sorted(maps.Keys(down)) {
		all = append(all, fmt.Sprintf("%s is missing: %v", server, down[server]))
	}
	return all
}

// absent has a sentence for each service of which none of the replicas takes work.
func absent(replicas []*clusterv1.Replica) (all []string) {
	for _, name := range Names() {
		if !slices.ContainsFunc(replicas, func(r *clusterv1.Replica) bool { return r.GetService() == name && !r.GetDraining() }) {
			all = append(all, "No "+name+" is running.")
		}
	}
	return all
}
