// Command mesh measures everything but the browser, as docs/operations.md describes. It runs from the repository's root.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"

	"github.com/qamesh/qamesh/e2e/cluster"
)

const concurrent = 1000

type part struct {
	name string
	run  func(ctx context.Context, dir string) error
}

// The queue comes first, while this process is still small.
var parts = []part{
	{"queue", func(ctx context.Context, dir string) error {
		return embedded(ctx, dir, func(r rig) error { return queue(ctx, r) })
	}},
	{"embedded", func(ctx context.Context, dir string) error {
		return embedded(ctx, dir, func(r rig) error { return throughput(ctx, r) })
	}},
	{"cluster", func(ctx context.Context, dir string) error {
		return clustered(ctx, cluster.Options{Dir: dir, Binary: *binary, NATSNodes: *nodes, Env: map[string][]string{}}, func(r rig) error { return throughput(ctx, r) })
	}},
	{"replicas", func(ctx context.Context, dir string) error {
		return clustered(ctx, cluster.Options{Dir: dir, Binary: *binary, Env: map[string][]string{"verification": {"QAMESH_WORKERS=4"}}}, func(r rig) error { return replicas(ctx, r) })
	}},
}

var (
	binary  = flag.String("binary", "", "the program for a cluster's services; empty to build it")
	nodes   = flag.Int("nats-nodes", 3, "NATS servers in the part named cluster: 1 or 3")
	profile = flag.String("cpuprofile", "", "write this process's CPU profile to a file")
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("%q is not queue, embedded, cluster or replicas", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "qamesh-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.Chmod(dir, 0o755); err != nil { // PostgreSQL does not run as root.
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	fmt.Println(runtime.NumCPU(), "cores")
	for _, p := range parts {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), p.name) {
			fmt.Printf("\n%s\n", p.name)
			if err := p.run(ctx, filepath.Join(dir, p.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func throughput(ctx context.Context, r rig) error {
	steps := flowOf(6)
	r.offer(concurrent)
	r.host.gather(concurrent)
	before := r.usage()
	pace, err := r.pace(ctx, concurrent, steps)
	if err != nil {
		return err
	}
	fmt.Printf("  %d executions at once, of %d steps each: %.0f steps a second\n", concurrent, len(steps), pace)
	for i, after := range r.usage() {
		fmt.Printf("  %-15s %.2f ms of CPU a step, %.0f MB\n", after.name, 1000*(after.seconds-before[i].seconds)/float64(concurrent*len(steps)), after.megabytes)
	}
	return nil
}

// queue has no slots until all have been accepted.
func queue(ctx context.Context, r rig) error {
	var all []string
	for _, upTo := range []int{1000, 2500, 5000, 10_000} {
		ids, err := r.submit(ctx, upTo-len(all), flowOf(1))
		if all = append(all, ids...); err != nil {
			return err
		}
		time.Sleep(6 * time.Second) // The gateway hands them on, and looks at each once more.
		var memory runtime.MemStats
		debug.FreeOSMemory()
		runtime.ReadMemStats(&memory)
		fmt.Printf("  %6d queued: %.0f MB resident, %.0f MB of live heap, %d goroutines\n", upTo, r.usage()[0].megabytes, float64(memory.HeapAlloc)/1e6, runtime.NumGoroutine())
	}
	start := time.Now()
	r.host.slots.Store(100)
	if err := r.await(ctx, all); err != nil {
		return err
	}
	fmt.Printf("  all passed within %.0f s of there being 100 slots\n", time.Since(start).Seconds())
	return nil
}

func replicas(ctx context.Context, r rig) error {
	r.host.slowness.Store(int64(250 * time.Millisecond))
	r.offer(concurrent)
	for _, count := range []int{1, 2, 4} {
		for len(r.cluster.Processes("verification")) < count {
			if added, err := r.cluster.Add("verification"); err != nil {
				return err
			} else if err := added.Start(); err != nil {
				return err
			}
		}
		pace, err := r.pace(ctx, 100, flowOf(6))
		if err != nil {
			return err
		}
		fmt.Printf("  %d of verification, each with 4 slots and 250 ms a check: %.0f steps a second\n", count, pace)
	}
	return nil
}
