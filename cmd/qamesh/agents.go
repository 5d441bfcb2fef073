package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/mesh"
)

// longestJob bounds what a command asks of generators.
const longestJob = 2 * time.Hour

// onAgents does work with the services that cfg names. With no data directory, it leaves nothing behind.
func onAgents(ctx context.Context, dataDir string, cfg mesh.Config, work func(context.Context, *mesh.Mesh) error) (err error) {
	open := datadir.Open
	if dataDir == "" {
		if dataDir, err = os.MkdirTemp("", "qamesh-"); err != nil {
			return err
		}
		defer os.RemoveAll(dataDir)
		open = datadir.OpenForReplica
	}
	data, err := open(ctx, dataDir)
	if err != nil {
		return err
	}
	cfg.Workers, cfg.Tracing = max(1, cfg.Workers), noop.NewTracerProvider()
	m, err := mesh.Start(ctx, data, cfg)
	if err != nil {
		return errors.Join(err, data.Close())
	}
	ctx, cancel := context.WithTimeout(ctx, longestJob)
	defer cancel()
	defer context.AfterFunc(m.Alive(), cancel)()
	if err = plainly(work(ctx, m)); m.Alive().Err() != nil {
		err = exit{exitError, context.Cause(m.Alive())}
	}
	return errors.Join(err, m.Stop(), data.Close())
}

// plainly words an agent's error for a person. It leaves any other as it is.
func plainly(err error) error {
	answer, is := status.FromError(err)
	if err == nil || !is {
		return err
	}
	var lines []string
	for line := range strings.SplitSeq(answer.Message(), "\n") {
		lines = append(lines, report.Harmless(line))
	}
	switch err = errors.New(strings.Join(lines, "\n")); answer.Code() {
	case codes.InvalidArgument, codes.NotFound, codes.FailedPrecondition, codes.ResourceExhausted, codes.OutOfRange:
		return err
	case codes.Canceled:
		return exit{exitError, errors.New("interrupted")}
	}
	return exit{exitError, err}
}
