package main

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"slices"
	"time"

	"go.opentelemetry.io/otel/trace/noop"

	"github.com/qamesh/qamesh/e2e/cluster"
	"github.com/qamesh/qamesh/libs/bus"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/fleet"
	"github.com/qamesh/qamesh/libs/rpc"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/services/mesh"
)

// A rig is a mesh with the stand-in for its only host.
type rig struct {
	host *standIn
	api  *cluster.Client
	// cluster is nil for the embedded edges.
	cluster *cluster.Cluster
}

const unlimited = 1_000_000

var log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// embedded runs what "qamesh serve" does, in this process.
func embedded(ctx context.Context, dir string, work func(rig) error) error {
	data, err := datadir.OpenForServer(ctx, dir, true)
	if err != nil {
		return err
	}
	defer data.Close()
	team := &mesh.Team{Drain: time.Millisecond, Gateway: mesh.Gateway{AdminEmail: "bench@localhost", AdminPassword: rand.Text(), Rate: unlimited, QueueLimit: unlimited, Notices: io.Discard}}
	if team.Listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	team.URL = &url.URL{Scheme: "http", Host: team.Listener.Addr().String()}
	tracing, stop, err := telemetry.Traces(ctx, "bench", log)
	if err != nil {
		return err
	}
	defer stop()
	r := rig{host: &standIn{}}
	m, err := mesh.Start(ctx, data, mesh.Config{Workers: concurrent, Team: team, Host: r.host.spec, Log: log, Tracing: tracing})
	if err != nil {
		return err
	}
	if r.api, err = cluster.SignIn(team.AdminEmail, team.AdminPassword, "", func() []string { return []string{team.URL.Host} }); err == nil {
		err = r.api.Trust(site)
	}
	if err == nil {
		err = work(r)
	}
	return errors.Join(err, m.Stop())
}

// clustered runs the compose file's topology, with the stand-in in this process.
func clustered(ctx context.Context, options cluster.Options, work func(rig) error) (err error) {
	options.Replicas, options.Variables = map[string]int{fleet.BrowserHost: 0}, map[string]string{"QAMESH_LOG_LEVEL": "warn"}
	for _, name := range mesh.Names() {
		if !slices.Contains(mesh.ForFlows(), name) && name != "gateway" {
			options.Replicas[name] = 0
		}
	}
	options.Env["gateway"] = []string{"QAMESH_RATE_LIMIT=1000000", "QAMESH_QUEUE_LIMIT=1000000"}
	r := rig{host: &standIn{}}
	if r.cluster, err = cluster.Start(options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.cluster.Stop()) }()
	data, err := datadir.OpenForReplica(ctx, options.Dir)
	if err != nil {
		return err
	}
	defer data.Close()
	m, err := mesh.Start(ctx, data, mesh.Config{
		Services: []string{fleet.BrowserHost}, Host: r.host.spec, Log: log, Tracing: noop.NewTracerProvider(),
		Team:  &mesh.Team{RPC: rpc.TCPConfig{Security: rpc.Security{Token: r.cluster.Secrets["QAMESH_RPC_TOKEN"]}}},
		Edges: mesh.Edges{NATS: bus.External{URLs: r.cluster.NATS.URL, CA: r.cluster.NATS.CA}, Redis: r.cluster.Redis.URL},
	})
	if err != nil {
		return err
	}
	if r.api, err = r.cluster.SignIn(""); err == nil {
		err = r.api.Trust(site)
	}
	if err == nil {
		err = work(r)
	}
	return errors.Join(err, m.Stop())
}
