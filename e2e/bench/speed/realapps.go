package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/qamesh/qamesh/e2e/bench/rig"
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
	w.baseURL, stop, err = rig.Serve(ctx, filepath.Join(b.corpus, "apps", app))
	return w, stop, err
}
