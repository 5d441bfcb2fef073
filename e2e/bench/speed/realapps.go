package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// onRealApp starts an application of the corpus, and writes a workload of its flows that pass.
func (b *bench) onRealApp(ctx context.Context, app string) (w workload, stop func(), err error) {
	var flows []map[string]any
	var expected map[string]struct {
		Status   string
		Versions []string
	}
	script, err := os.ReadFile(filepath.Join(b.corpus, "reference", app+".mjs"))
	err = errors.Join(err, readJSON(filepath.Join(b.corpus, "flows", app+".json"), &flows), readJSON(filepath.Join(b.corpus, "expected", app+".json"), &expected))
	if err != nil {
		return w, nil, err
	}
	flows = slices.DeleteFunc(flows, func(flow map[string]any) bool {
		want := expected[fmt.Sprint(flow["name"])]
		return want.Status != "PASS" || !slices.Contains(want.Versions, "new")
	})
	w = workload{name: app, spec: "reference/app.spec.mjs", flows: len(flows)}
	for _, flow := range flows {
		steps, _ := flow["steps"].([]any)
		w.steps += len(steps)
	}
	if w.dir, err = b.newPeerFolder(); err != nil {
		return w, nil, err
	}
	spec := filepath.Join(w.dir, w.spec)
	if err := errors.Join(os.Mkdir(filepath.Dir(spec), 0o755), os.WriteFile(spec, script, 0o644), writeJSON(w.flowFile(), flows)); err != nil {
		return w, nil, err
	}
	w.baseURL, stop, err = serve(ctx, filepath.Join(b.corpus, "apps", app))
	return w, stop, err
}

// serve installs an application with the corpus's script, and returns once it answers.
func serve(ctx context.Context, script string) (address string, stop func(), err error) {
	if output, err := exec.CommandContext(ctx, script, "install").CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("%s install: %w\n%s", script, err, output)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = "http://" + free.Addr().String()
	server := exec.Command(script, "serve", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	if err := errors.Join(free.Close(), server.Start()); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Process.Signal(syscall.SIGTERM) // An error means that it has ended.
		_ = server.Wait()
	}
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp) && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if answer, err := http.Get(address); err == nil {
			return address, stop, answer.Body.Close()
		}
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start", script)
}
