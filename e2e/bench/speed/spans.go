package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/qamesh/qamesh/libs/datadir"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/mesh"
)

// plumbing runs the form's flows on a mesh in this process, since the command line exports no spans.
func plumbing(ctx context.Context, b *bench) error {
	s := shape{Flows: b.flows, Rounds: 1, Elements: 300}
	w, err := b.onForm("form", s)
	if err != nil {
		return err
	}
	var requests []*coordinatorv1.SubmitRequest
	for i := range s.Flows {
		flow := &corev1.Flow{Name: fmt.Sprint("Order ", i+1), BaseUrl: w.baseURL}
		for _, text := range s.steps(orderFor(i+1, 0)) {
			flow.Steps = append(flow.Steps, &corev1.Step{Text: text})
		}
		requests = append(requests, &coordinatorv1.SubmitRequest{
			ExecutionId: fmt.Sprint(i), Workspace: "bench", Flow: flow, Options: &corev1.RunOptions{Evidence: corev1.EvidenceMode_EVIDENCE_MODE_NONE},
		})
	}
	spans, err := b.record(ctx, filepath.Join(w.dir, "data"), requests)
	if err = errors.Join(err, w.tally()); err != nil {
		return err
	}
	costs := transportCosts(spans)
	if len(costs) != w.steps {
		return fmt.Errorf("%d steps have spans, of %d", len(costs), w.steps)
	}
	b.compare("form: bus, gRPC and database for a step, median ms", median(costs), 5)
	return nil
}

func (b *bench) record(ctx context.Context, dir string, requests []*coordinatorv1.SubmitRequest) ([]sdktrace.ReadOnlySpan, error) {
	data, err := datadir.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	recorder := tracetest.NewSpanRecorder()
	m, err := mesh.Start(ctx, data, mesh.Config{
		Workers: b.workers, Tools: b.tools, Log: slog.New(slog.DiscardHandler), Tracing: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)),
	})
	if err != nil {
		return nil, err
	}
	c, err := m.Client()
	if err == nil {
		ended := &verdicts{}
		if err = c.Run(ctx, requests, ended); err == nil && ended.passed != len(requests) {
			err = fmt.Errorf("%d flows passed, of %d", ended.passed, len(requests))
		}
	}
	err = errors.Join(err, m.Stop())
	return recorder.Ended(), err
}

type verdicts struct{ passed int }

func (*verdicts) Event(int, *coordinatorv1.Event) {}

func (*verdicts) Interrupted() {}

func (v *verdicts) Ended(_ int, execution *corev1.Execution) {
	if execution.GetStatus() == corev1.Status_STATUS_PASS {
		v.passed++
	}
}

// transportCosts returns, for each step, the milliseconds that its calls took outside the handlers that they reached.
func transportCosts(spans []sdktrace.ReadOnlySpan) (costs []float64) {
	children := map[trace.SpanID][]sdktrace.ReadOnlySpan{}
	for _, span := range spans {
		children[span.Parent().SpanID()] = append(children[span.Parent().SpanID()], span)
	}
	length := func(span sdktrace.ReadOnlySpan) time.Duration { return span.EndTime().Sub(span.StartTime()) }
	// cost is that of what a span holds. A call counts whole, and the handler under it is taken off again.
	var cost func(span sdktrace.ReadOnlySpan) time.Duration
	cost = func(span sdktrace.ReadOnlySpan) (sum time.Duration) {
		for _, child := range children[span.SpanContext().SpanID()] {
			if kind := child.SpanKind(); kind == trace.SpanKindClient || kind == trace.SpanKindProducer {
				sum += length(child)
			} else if child.Name() == "handle" {
				sum -= length(child)
			}
			sum += cost(child)
		}
		return sum
	}
	for _, span := range spans {
		if span.Name() == "step" {
			costs = append(costs, cost(span).Seconds()*1000)
		}
	}
	return costs
}
