package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/datadir"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/mesh"
)

// An embedded mesh starts with the first call of a tool. A client starts its servers whether or not it uses them,
// and shows a tool's error where it would not show a failure to start.
type embedded struct {
	flags *mcpFlags
	cfg   mesh.Config
	// turn has a token while the mesh is being started or stopped, and guards the rest.
	turn chan struct{}
	data *datadir.Dir
	mesh *mesh.Mesh
	conn grpc.ClientConnInterface
}

func (f *mcpFlags) embed(cmd *cobra.Command) (*embedded, error) {
	team := &mesh.Team{Gateway: mesh.Gateway{Rate: 10_000, QueueLimit: 10_000, Local: &mesh.Local{Integrations: map[string]*gatewayv1.Integration{}}}}
	for name, variables := range map[string][3]string{"jira": jiraVariables, "linear": linearVariables, "figma": figmaVariables} {
		if token := takeSecret(variables[2]); token != "" {
			team.Local.Integrations[name] = &gatewayv1.Integration{Name: name, Url: os.Getenv(variables[0]), User: os.Getenv(variables[1]), Token: token}
		}
	}
	e := &embedded{flags: f, turn: make(chan struct{}, 1), cfg: mesh.Config{Workers: f.workers, Headed: f.headed, Team: team, Log: f.logger(cmd.ErrOrStderr()), Tracing: noop.NewTracerProvider()}}
	var err error
	if e.cfg.Extras, _, err = f.readExtras(takeSecret); err != nil {
		return e, err
	} else if e.cfg.Models, team.Models, err = f.models.open(cmd.ErrOrStderr(), e.cfg.Log, false); err == nil && f.dataDir == "" {
		// A client may start it in any folder, even one that cannot be written.
		f.dataDir, err = os.UserConfigDir()
		f.dataDir = filepath.Join(f.dataDir, "qamesh", "mcp")
	}
	return e, err
}

func (e *embedded) connect(ctx context.Context) (grpc.ClientConnInterface, error) {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if e.mesh != nil && e.mesh.Alive().Err() == nil {
		return e.conn, nil
	} else if err := errors.Join(e.close(), e.start(ctx)); e.conn == nil {
		return nil, status.Errorf(codes.Unavailable, "qamesh could not start: %s", strings.NewReplacer("--headed", "HEADLESS=false").Replace(fmt.Sprint(errors.Join(err, e.close()))))
	}
	return e.conn, nil
}

func (e *embedded) start(ctx context.Context) (err error) {
	if e.cfg.Tools, err = runner.FindTools(ctx, e.flags.browserPath, e.cfg.Headed, os.Stderr); err != nil {
		return err
	} else if e.data, err = datadir.OpenPrivately(ctx, e.flags.dataDir); err != nil {
		return err
	}
	ready := make(chan grpc.ClientConnInterface, 1)
	e.cfg.Team.Local.Ready = func(conn grpc.ClientConnInterface) { ready <- conn }
	if e.mesh, err = mesh.Start(ctx, e.data, e.cfg); err != nil {
		return err
	}
	select {
	case e.conn = <-ready:
		return nil
	case <-e.mesh.Alive().Done():
		return context.Cause(e.mesh.Alive())
	}
}

func (e *embedded) close() (err error) {
	if e.mesh != nil {
		err = e.mesh.Stop()
	}
	if e.data != nil {
		err = errors.Join(err, e.data.Close())
	}
	e.mesh, e.data, e.conn = nil, nil, nil
	return err
}

// stop keeps the turn, so that no call starts it again.
func (e *embedded) stop() error {
	e.turn <- struct{}{}
	return e.close()
}
