package mesh

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/protobuf/encoding/protojson"
)

// serveOps answers probes and scrapes from now until the mesh has stopped.
func (m *Mesh) serveOps(listener net.Listener, registry *prometheus.Registry) {
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	if m.runs(coordinatorName) {
		registry.MustRegister(depths{&m.edges})
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", m.readiness)
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintln(w, protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Format(m.status(r.Context())))
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go server.Serve(listener) //nolint:errcheck // It ends with Close.
	m.stops = append(m.stops, server.Close)
}

// readiness names the services that are absent, but does not wait for them: work queues until they come.
func (m *Mesh) readiness(w http.ResponseWriter, r *http.Request) {
	down := m.probe(r.Context())
	lines, started := sentences(down), m.started.Load()
	if started {
		for name, check := range m.checks {
			if err := check(); err != nil {
				down[name], lines = err, append(lines, fmt.Sprintf("%s cannot work: %v", name, err))
			}
		}
	}
	if replicas, err := m.fleet.Read(r.Context()); err == nil {
		lines = append(lines, absent(replicas)...)
	}
	if m.runs(gatewayName) {
		delete(down, redisName) // That must not take the API away.
	}
	verdict := "ready"
	switch {
	case m.stopping.Load():
		verdict = "stopping"
	case len(down) > 0:
		verdict = "not ready"
	case !started:
		verdict = "starting"
	}
	if w.Header().Set("Content-Type", "text/plain; charset=utf-8"); verdict != "ready" {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintln(w, strings.Join(append([]string{verdict}, lines...), "\n"))
}

// depths reads the queues at each scrape.
type depths struct{ *edges }

var depth = prometheus.NewDesc("qamesh_queue_depth", "Flows or tasks in a queue. Every coordinator reports the same.", []string{"queue", "state"}, nil)

func (depths) Describe(into chan<- *prometheus.Desc) { into <- depth }

func (d depths) Collect(into chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), probePatience)
	defer cancel()
	for _, queue := range d.queues(ctx, map[string]error{}) {
		into <- prometheus.MustNewConstMetric(depth, prometheus.GaugeValue, float64(queue.GetWaiting()), queue.GetName(), "waiting")
		into <- prometheus.MustNewConstMetric(depth, prometheus.GaugeValue, float64(queue.GetRunning()), queue.GetName(), "running")
	}
}
