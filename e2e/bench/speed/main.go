// Command speed races qamesh against @playwright/test, as docs/performance.md
// describes. It runs from the repository's root; make bench sets it up.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/qamesh/qamesh/e2e/bench/rig"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// watchCommand is how this program starts itself to measure one run.
const watchCommand = "watch-tree"

type bench struct {
	binary, corpus         string
	flows, rounds, workers int
	tools                  toolchain.Tools
	// dir is inside the repository, so that the peer's tests find its node_modules.
	dir     string
	form    formApp
	formURL string

	results     []*contestant
	comparisons []comparison
}

func main() {
	var err error
	if len(os.Args) > 3 && os.Args[1] == watchCommand {
		err = watchTree(os.Args[3:], os.Args[2] == "true")
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "bin/qamesh", "the program to measure")
	flag.StringVar(&b.corpus, "corpus", "../shared/realapps", "the folder of real applications")
	flag.IntVar(&b.flows, "flows", 20, "flows in a workload on the form")
	flag.IntVar(&b.rounds, "rounds", 3, "timed runs of each contestant")
	flag.IntVar(&b.workers, "workers", 2, "flows at once, for both runners")
	flag.Parse()
	chosen, err := chooseParts(flag.Args())
	if err != nil {
		return err
	}
	if min(b.flows, b.rounds, b.workers) < 1 {
		return errors.New("-flows, -rounds and -workers must each be at least 1")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := b.setUp(ctx); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	site := httptest.NewServer(b.form.handler())
	defer site.Close()
	b.formURL = site.URL

	defer b.report(os.Stdout)
	for _, p := range chosen {
		if err := p.run(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// chooseParts returns them all if there are no names.
func chooseParts(names []string) ([]part, error) {
	var known []string
	for _, p := range parts {
		known = append(known, p.name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no part %q, only %v", name, known)
		}
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return len(names) > 0 && !slices.Contains(names, p.name) }), nil
}

func (b *bench) setUp(ctx context.Context) (err error) {
	if b.tools.Browser, err = toolchain.FindBrowser("", false); err != nil {
		return err
	}
	if b.tools.FFmpeg, err = toolchain.FindFFmpeg(); err != nil {
		return err
	}
	if b.tools.Driver, err = toolchain.EnsureDriver(ctx, os.Stderr); err != nil {
		return err
	}
	home, err := filepath.Abs(".tools")
	if err = errors.Join(err, os.MkdirAll(home, 0o755)); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(home, "bench-"); err != nil {
		return err
	}
	return rig.LendFFmpeg(b.tools.FFmpeg, "node_modules/playwright-core", b.dir)
}
