package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/toolchain"
)

func newDoctorCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing from this machine, and how to get it",
		Long:  "Say what is missing from this machine, and how to get it. Nothing is installed.\n\nExit code: 0 flows can run; 2 something that they need is missing.",
		Args:  cobra.NoArgs,
		RunE:  flags.doctor,
	}
	flags.declareBrowser(cmd.Flags())
	return cmd
}

func (f *runFlags) doctor(cmd *cobra.Command, _ []string) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), time.Minute)
	defer cancel()
	ready := true
	for _, need := range []struct {
		name     string
		optional bool
		examine  func(context.Context) (string, error)
	}{
		{"browser", false, f.examineBrowser},
		{"others", true, func(context.Context) (string, error) {
			return cmp.Or(strings.Join(slices.Sorted(maps.Keys(toolchain.FindOthers())), ", "), "none of chrome, edge, firefox and webkit, which only --browser needs"), nil
		}},
		{"node", false, examineNode},
		{"driver", false, examineDriver},
		{"ffmpeg", true, examineFFmpeg},
		{"ocr", true, func(context.Context) (string, error) { return toolchain.FindTesseract() }},
		{"desktop", true, func(context.Context) (string, error) { return toolchain.FindDesktop() }},
		{"axe", true, examineAxe},
	} {
		verdict := "ok"
		found, err := need.examine(ctx)
		if err != nil {
			verdict, found = "warning", strings.ReplaceAll(err.Error(), "\n  ", "\n"+strings.Repeat(" ", 17))
			if !need.optional {
				verdict, ready = "MISSING", false
			}
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%-8s %-7s %s\n", verdict, need.name, found)
	}
	if !ready {
		return errors.New("flows cannot run until what is missing is installed")
	}
	return nil
}

func (f *runFlags) examineBrowser(ctx context.Context) (string, error) {
	path, err := toolchain.FindBrowser(f.browserPath, false)
	if err != nil || runtime.GOOS == "windows" { // There, --version opens a window.
		return path, err
	}
	output, err := exec.CommandContext(ctx, path, "--version").CombinedOutput()
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	if version := lines[len(lines)-1]; err == nil && (strings.Contains(version, "Chrom") || strings.Contains(version, "Edge")) {
		return fmt.Sprintf("%s (%s)", path, version), nil
	}
	return "", &toolchain.Missing{
		Problem: fmt.Sprintf("%s does not run as Chromium or Chrome (it says %q)", path, lines[0]), Fix: "reinstall it, or name another with --browser-path",
	}
}

func examineNode(ctx context.Context) (string, error) {
	path, version, err := toolchain.FindNode(ctx)
	return fmt.Sprintf("%s (%s)", path, version), err
}

func examineDriver(context.Context) (string, error) {
	dir, installed, err := toolchain.DriverFolder()
	if !installed {
		return fmt.Sprintf("playwright-core %s is not here yet; the first run fetches it from npm", toolchain.DriverVersion), err
	}
	return dir, nil
}

func examineAxe(context.Context) (string, error) {
	path, installed, err := toolchain.AxeFile()
	if !installed {
		return fmt.Sprintf("axe-core %s is not here yet; the first audit fetches it from npm", toolchain.AxeVersion), err
	}
	return path, nil
}

func examineFFmpeg(ctx context.Context) (string, error) {
	path, err := toolchain.FindFFmpeg()
	if err != nil {
		return "", err
	}
	if encoders, err := exec.CommandContext(ctx, path, "-hide_banner", "-encoders").Output(); err != nil || !strings.Contains(string(encoders), "libx264") {
		return "", &toolchain.Missing{Problem: path + " cannot encode H.264, so there will be no video", Fix: "install an ffmpeg that has libx264"}
	}
	return path, nil
}
