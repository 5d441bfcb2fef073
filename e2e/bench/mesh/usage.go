package main

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// A usage is what one process has used so far. What the system does not tell is 0.
type usage struct {
	name               string
	seconds, megabytes float64
}

const cpuMetric, memoryMetric = "process_cpu_seconds_total", "process_resident_memory_bytes"

// usage starts with this process's.
func (r rig) usage() []usage {
	registry, all := prometheus.NewRegistry(), []usage{{name: "this process"}}
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	families, _ := registry.Gather()
	for _, family := range families {
		switch first := family.GetMetric()[0]; family.GetName() {
		case cpuMetric:
			all[0].seconds = first.GetCounter().GetValue()
		case memoryMetric:
			all[0].megabytes = first.GetGauge().GetValue() / 1e6
		}
	}
	if r.cluster == nil {
		return all
	}
	for _, p := range r.cluster.Processes() {
		seconds, _ := p.Metric(cpuMetric)
		bytes, _ := p.Metric(memoryMetric)
		all = append(all, usage{p.Service, seconds, bytes / 1e6})
	}
	return all
}
