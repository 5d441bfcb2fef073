// Command video records flows in a real browser, and scores what the video agent reads back from the pixels,
// as docs/video.md describes. It runs from the repository's root; make bench-video sets it up.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/mxschmitt/playwright-go"
	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/e2e/bench/rig"
	"github.com/qamesh/qamesh/examples/shop"
	"github.com/qamesh/qamesh/libs/toolchain"
)

type bench struct {
	binary, corpus, dir, scratch string
	replay, verbose              bool
	tools                        toolchain.Tools
	// headed is a browser that can show a window.
	headed string
	driver *playwright.Playwright
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	flag.StringVar(&b.binary, "binary", "bin/qamesh", "the program that runs flows")
	flag.StringVar(&b.corpus, "corpus", "../shared/realapps", "the folder of real applications")
	flag.StringVar(&b.dir, "dir", ".tools/recordings", "where recordings are kept; only those that are missing are made")
	flag.BoolVar(&b.replay, "replay", true, "run each flow that was read")
	flag.BoolVar(&b.verbose, "v", false, "print the steps that were read")
	only := flag.String("only", "", "a regular expression for the recordings to use, which are named as in shop-cart.drawn.webm")
	flag.Parse()
	chosen, err := regexp.Compile(*only)
	var flows []flow
	if err = errors.Join(err, yaml.Unmarshal(flowFile, &flows), os.MkdirAll(b.dir, 0o755)); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp(b.dir, "scratch-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	totals := table{}
	for _, f := range flows {
		if _, err := os.Stat(filepath.Join(b.corpus, "apps", f.app())); err != nil && f.app() != "shop" {
			fmt.Printf("%s is skipped: %s has no %s\n", f.Name, b.corpus, f.app())
			continue
		}
		for _, s := range styles {
			file := filepath.Join(b.dir, f.Name+"."+s.name+s.extension)
			if !chosen.MatchString(filepath.Base(file)) {
				continue
			}
			if err := b.ensure(ctx, f, s, file); errors.Is(err, errNoDesktop) {
				fmt.Printf("%s is skipped: %v\n", filepath.Base(file), err)
				continue
			} else if err != nil {
				return fmt.Errorf("record %s: %w", file, errors.Join(err, os.RemoveAll(file)))
			}
			result, err := b.measure(ctx, f, file)
			if err != nil {
				return err
			}
			totals.add(f.app(), s.name, result)
		}
	}
	return totals.print(os.Stdout)
}

// ensure makes a recording unless it is there.
func (b *bench) ensure(ctx context.Context, f flow, s style, file string) error {
	if _, err := os.Stat(file); err == nil {
		return nil
	} else if err := b.startDriver(ctx); err != nil {
		return err
	}
	return b.onFresh(ctx, f.app(), func(base string) error { return s.record(b, ctx, f, base, file) })
}

// startDriver starts it once. It ends with this program.
func (b *bench) startDriver(ctx context.Context) error {
	if b.driver != nil {
		return nil
	}
	var errs [4]error
	b.tools.Browser, errs[0] = toolchain.FindBrowser("", false)
	b.headed, errs[1] = toolchain.FindBrowser("", true)
	b.tools.FFmpeg, errs[2] = toolchain.FindFFmpeg()
	b.tools.Driver, errs[3] = toolchain.EnsureDriver(ctx, os.Stderr)
	err := errors.Join(errs[:]...)
	if err == nil {
		err = errors.Join(rig.LendFFmpeg(b.tools.FFmpeg, filepath.Join(b.tools.Driver, "package"), b.scratch), os.Setenv("PLAYWRIGHT_BROWSERS_PATH", b.scratch))
	}
	if err == nil {
		b.driver, err = playwright.Run(&playwright.RunOptions{DriverDirectory: b.tools.Driver})
	}
	return err
}

// onFresh starts an application in its first state, for as long as use takes.
func (b *bench) onFresh(ctx context.Context, app string, use func(base string) error) error {
	if app == "shop" {
		handler, err := shop.New(shop.Options{})
		if err != nil {
			return err
		}
		site := httptest.NewServer(handler)
		defer site.Close()
		return use(site.URL)
	}
	base, stop, err := rig.Serve(ctx, filepath.Join(b.corpus, "apps", app))
	if err != nil {
		return err
	}
	defer stop()
	return use(base)
}

// runSteps has qamesh run them, and returns its data directory. It is an error if they do not pass.
func (b *bench) runSteps(ctx context.Context, f flow, base string, steps []string, evidence string) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "run-")
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "flow.json")
	text, err := json.Marshal(map[string]any{"name": f.Name, "steps": steps})
	if err = errors.Join(err, os.WriteFile(file, text, 0o644)); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, b.binary, "run", file, "--base-url", base, "--data-dir", filepath.Join(dir, "data"), "--evidence", evidence, "--timeout", "5s")
	if f.Password != "" {
		cmd.Args, cmd.Env = append(cmd.Args, "--secret", "PASSWORD"), append(os.Environ(), "PASSWORD="+f.Password)
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return dir, nil
}
