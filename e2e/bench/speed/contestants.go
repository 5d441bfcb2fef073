package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

//go:embed peer
var peerFiles embed.FS

// A contestant is one way to run a workload.
type contestant struct {
	name string
	// prepare clears away the last run, and returns the command line and what it adds to the environment.
	prepare func() (command, env []string, err error)
	// audit fails if the run left less evidence than it should have.
	audit func() error
	runs  []usage
	load  workload
}

func (b *bench) newPeerFolder() (string, error) {
	dir, err := os.MkdirTemp(b.dir, "load-")
	if err != nil {
		return "", err
	}
	files, err := fs.Sub(peerFiles, "peer")
	if err != nil {
		return "", err
	}
	return dir, os.CopyFS(dir, files)
}

// peer takes none, full or lean for its evidence.
func (b *bench) peer(w workload, evidence string) *contestant {
	results := filepath.Join(w.dir, "results")
	c := &contestant{name: "peer, " + evidence, load: w, audit: func() error { return nil }}
	c.prepare = func() ([]string, []string, error) {
		command := []string{"node", "node_modules/@playwright/test/cli.js", "test", "--config", w.dir, "--output", results, "--workers", strconv.Itoa(b.workers), w.spec}
		env := []string{"BENCH_URL=" + w.baseURL, "BENCH_EVIDENCE=" + evidence, "BENCH_BROWSER=" + b.tools.Browser, "PLAYWRIGHT_BROWSERS_PATH=" + b.dir}
		return command, env, os.RemoveAll(results)
	}
	if evidence != "none" {
		c.audit = func() error {
			return holds(results, map[string]int{"step-*.png": w.steps, "video.webm": w.flows, "trace.zip": w.flows})
		}
	}
	return c
}

// ours keeps its data directory from run to run, unless it is cold.
func (b *bench) ours(w workload, evidence string, cold bool) *contestant {
	c := &contestant{name: "qamesh, " + evidence, load: w, audit: func() error { return nil }}
	if cold {
		c.name += ", cold"
	}
	data := filepath.Join(w.dir, fmt.Sprint("data-", evidence, "-", cold))
	stale := filepath.Join(data, "evidence")
	if cold {
		stale = data
	}
	c.prepare = func() ([]string, []string, error) {
		return []string{
			b.binary, "run", w.flowFile(), "--base-url", w.baseURL, "--evidence", evidence, "--data-dir", data,
			"--workers", strconv.Itoa(b.workers), "--browser-path", b.tools.Browser,
		}, nil, os.RemoveAll(stale)
	}
	if evidence == "full" {
		c.audit = func() error {
			return holds(stale, map[string]int{"screenshot.png": w.steps, "video.mp4": w.flows, "trace.zip": w.flows, "network.har": w.flows, "console.json": w.flows})
		}
	}
	return c
}

// holds fails unless there are that many files, none empty, for each pattern under dir.
func holds(dir string, want map[string]int) error {
	got := map[string]int{}
	err := filepath.Walk(dir, func(_ string, file fs.FileInfo, err error) error {
		for pattern := range want {
			if err == nil && file.Size() > 0 {
				if fits, _ := filepath.Match(pattern, file.Name()); fits {
					got[pattern]++
				}
			}
		}
		return err
	})
	for pattern, count := range want {
		if err == nil && got[pattern] != count {
			err = fmt.Errorf("the run left %d of %s, not %d", got[pattern], pattern, count)
		}
	}
	return err
}
