package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/export"
	"github.com/qamesh/qamesh/libs/flow"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/mesh"
)

var frameworks = map[string]codegenv1.Framework{
	"playwright-ts": codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_TS, "playwright-python": codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_PYTHON,
	"selenium-python": codegenv1.Framework_FRAMEWORK_SELENIUM_PYTHON, "selenium-java": codegenv1.Framework_FRAMEWORK_SELENIUM_JAVA,
}

type exportFlags struct {
	runFlags
	framework codegenv1.Framework
	dir       string
}

func newExportCommand() *cobra.Command {
	f := exportFlags{runFlags: runFlags{timeout: flow.DefaultTimeout}, framework: codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_TS}
	cmd := &cobra.Command{
		Use:   "export PATH... --to FRAMEWORK -o DIR",
		Short: "Write flows as a Playwright or Selenium project",
		Long: "Write flows as a Playwright or Selenium project. Run them first: remembered elements give the best locators.\n\n" +
			"Exit code: 0 all exported; 2 bad input, and nothing was written; 3 a step could not be exported, and fails its test.",
		Args: needsPaths,
		RunE: f.export,
	}
	flags := cmd.Flags()
	flags.Var(oneOf(&f.framework, frameworks), "to", "the `FRAMEWORK`: playwright-ts, playwright-python, selenium-python or selenium-java")
	flags.StringVarP(&f.dir, "output", "o", "", "write the project into `DIR`")
	for _, name := range []string{"to", "output"} {
		flags.Lookup(name).Annotations = map[string][]string{notASetting: {}}
	}
	flags.Var(timeoutValue(&f.timeout), "timeout", "let a step wait this `long` for the page")
	f.declareBaseURL(flags)
	f.declareSelection(flags)
	f.declareEnvironments(flags)
	f.declareMemory(flags)
	flags.Lookup("lock").Usage, flags.Lookup("branch").Usage = "take the remembered elements from `FILE` too", "on a server, take the remembered elements of `BRANCH`"
	return cmd
}

func (f *exportFlags) export(cmd *cobra.Command, paths []string) error {
	if f.project = projectOf(cmd); f.dir == "" {
		return errors.New("no folder was named for the project\n  Try: -o exported")
	}
	suite, err := f.selectFlows(cmd, paths)
	if err != nil {
		return err
	}
	run, err := f.intake()
	if err != nil {
		return err
	}
	return f.withMemories(cmd, func(_ keeper, _ runner.Lock, memories []*corev1.Memory) error {
		req, warnings, err := export.Request(f.framework, suite, run, memories)
		if err != nil {
			return err
		}
		cfg := mesh.Config{Services: []string{"codegen"}, Log: slog.New(slog.DiscardHandler)}
		return onAgents(cmd.Context(), "", cfg, func(ctx context.Context, m *mesh.Mesh) error {
			made, err := codegenv1.NewCodegenServiceClient(m.Agent("codegen")).Export(ctx, req)
			if err != nil {
				return err
			}
			if err := export.Save(f.dir, made.GetFiles()); err != nil {
				return err
			}
			if printExport(cmd.OutOrStdout(), f.dir, made, warnings); len(made.GetGaps()) > 0 {
				return exit{code: exitError}
			}
			return nil
		})
	})
}

func printExport(out io.Writer, dir string, made *codegenv1.ExportResponse, warnings []string) {
	say := func(format string, args ...any) { fmt.Fprintln(out, report.Harmless(fmt.Sprintf(format, args...))) }
	say("Wrote %d %s to %s. In that folder, run:", made.GetTests(), map[bool]string{true: "test", false: "tests"}[made.GetTests() == 1], dir)
	for _, command := range made.GetCommands() {
		say("  %s", command)
	}
	if len(made.GetEnvironment()) > 0 {
		say("First set these environment variables:")
	}
	for _, variable := range made.GetEnvironment() {
		say("  %s: %s", variable.GetName(), variable.GetHolds())
	}
	for _, note := range slices.Concat(made.GetNotes(), warnings) {
		say("%s", note)
	}
	if len(made.GetGaps()) > 0 {
		say("Not exported, so each of these fails its test:")
	}
	for _, gap := range made.GetGaps() {
		say("  %s: %s", gap.GetOrigin(), gap.GetText())
		say("    %s", gap.GetReason())
	}
}
