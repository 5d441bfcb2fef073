package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/mesh"
)

type generateFlags struct {
	pushFlags
	sourceFlags
	output, report string
	pages          int
	verify, save   bool
}

func newGenerateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "generate", Short: "Write flows from a task, a ticket, a design, an API's description or a recording",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, kind := range sourceKinds {
		cmd.AddCommand(newSourceCommand(kind))
	}
	return cmd
}

// shownForGenerate holds the flags of run that matter even without --verify.
var shownForGenerate = []string{"base-url", "data-dir", "env", "env-file", "model", "model-url", "secret", "server", "state", "var", "vision-model", "vision-model-url"}

func newSourceCommand(kind sourceKind) *cobra.Command {
	f := generateFlags{pages: generate.DefaultPages}
	cmd := &cobra.Command{
		Use: kind.name + " SOURCE", Short: kind.short, Example: "  qamesh generate " + kind.name + " " + kind.example,
		Long: kind.short + ". SOURCE is " + kind.source + ".\nWith --verify it also takes the flags of run.\n\n" +
			"Exit code: 0 flows were written; 2 bad input, or nothing to test; 3 qamesh could not find out. With --verify, that of the run.",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
				return fmt.Errorf("give one SOURCE: %s\n  Try:%s", kind.source, cmd.Example[1:])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.generate(cmd, kind, args[0]) },
	}
	flags := cmd.Flags()
	f.declare(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(shownForGenerate, flag.Name) })
	flags.StringVarP(&f.output, "output", "o", "", "write the flows to `FILE`, in the format of its extension, and not as YAML to standard output")
	flags.StringVar(&f.report, "report", "", "write what was read, made and left out as JSON to `FILE`")
	flags.BoolVar(&f.verify, "verify", false, "run the flows against --base-url")
	flags.BoolVar(&f.save, "save", false, "store the flows in the workspace of QAMESH_API_KEY, on --server")
	if kind.name != "openapi" {
		flags.Var(wholeNumber(&f.pages, 0, generate.MaxPages), "explore", "open up to `N` of the application's pages")
	}
	if kind.declare != nil {
		kind.declare(&f.sourceFlags, flags)
	}
	return cmd
}

func (f *generateFlags) generate(cmd *cobra.Command, kind sourceKind, source string) error {
	f.project = projectOf(cmd)
	job := &generate.Job{Pages: f.pages, Probe: f.probe, Progress: func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), line) }}
	key, err := secret.NewKey()
	if err != nil {
		return err
	}
	from := &sources{sourceFlags: f.sourceFlags, Lender: &inputs.Lender{}, variables: f.project.variables, sealer: key.Sealer, stdin: cmd.InOrStdin()}
	if err := kind.read(from, source, job); err != nil {
		return err
	}
	f.baseURL = cmp.Or(job.BaseURL, f.baseURL)
	if err := f.checkFlags(source); err != nil {
		return err
	}
	job.Variables = append(slices.Sorted(maps.Keys(f.project.variables)), f.secrets...)
	for _, pair := range f.vars {
		name, _, _ := strings.Cut(pair, "=")
		job.Variables = append(job.Variables, name)
	}
	cfg, dataDir := mesh.Config{Services: []string{"testgen", kind.agent}, Inputs: from.Lender, Key: key, Log: f.logger(cmd.ErrOrStderr())}, ""
	if cfg.Models, job.Models, err = f.models.open(cmd.ErrOrStderr(), cfg.Log, false); err != nil {
		return err
	} else if from.caches {
		dataDir = f.dataDir
	}
	var result *corev1.Analysis
	if err := onAgents(cmd.Context(), dataDir, cfg, func(ctx context.Context, m *mesh.Mesh) (err error) {
		job.BaseURL, job.Agent = f.baseURL, m.Agent
		result, err = job.Run(ctx)
		return err
	}); err != nil {
		return err
	}
	return f.deliver(cmd, result)
}

// checkFlags refuses now what would otherwise be found out after the work.
func (f *generateFlags) checkFlags(source string) error {
	switch {
	case f.verify && f.baseURL == "":
		return errors.New("--verify needs an application to run against\n  Try: add --base-url http://localhost:3000")
	case f.save && f.server == "":
		return errors.New("--save needs a server\n  Try: add --server http://localhost:8080, and set QAMESH_API_KEY")
	case sameFile(f.output, source) || sameFile(f.report, source):
		return fmt.Errorf("%s is the source, and would be overwritten\n  Try: name another file", source)
	case f.output != "" && slices.ContainsFunc(append(f.outputs(), output{path: f.report}), func(o output) bool { return filepath.Clean(o.path) == filepath.Clean(f.output) }):
		return fmt.Errorf("%s is named for both the flows and a report\n  Try: give each its own", f.output)
	case f.baseURL != "" && address.CheckBase(f.baseURL) != nil:
		return fmt.Errorf("--base-url: %w", address.CheckBase(f.baseURL))
	case f.output != "" && flowfile.CheckName(f.output) != nil:
		return flowfile.CheckName(f.output)
	case f.report != "":
		return checkOutputs([]output{{flag: "--report", path: f.report}})
	}
	return nil
}

// probe leaves no trace in the data directory.
func (f *generateFlags) probe(ctx context.Context, probes []*gatewayv1.TestCase) (visits []*testgenv1.Visit, err error) {
	j := &runner.Job{Settings: f.settings(), State: f.state, Workers: f.workers, BrowserPath: f.browserPath, Headed: f.headed, Notices: io.Discard, Log: f.logger(io.Discard)}
	if j.Intake, err = f.intake(); err != nil {
		return nil, err
	} else if j.DataDir, err = os.MkdirTemp("", "qamesh-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(j.DataDir)
	for _, probe := range probes {
		each := &corev1.Flow{Name: probe.GetName()}
		for _, step := range probe.GetSteps() {
			each.Steps = append(each.Steps, &corev1.Step{Text: step.GetText()})
		}
		j.Suite.Flows = append(j.Suite.Flows, each)
	}
	j.Intake.Options = &corev1.RunOptions{Probe: true, Evidence: corev1.EvidenceMode_EVIDENCE_MODE_NONE, Timeout: j.Intake.Options.GetTimeout()}
	results, err := j.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("explore the application: %w", err)
	}
	for _, r := range results {
		outcome := &corev1.Outcome{Status: corev1.Status(corev1.Status_value["STATUS_"+string(r.Status)]), Detail: r.Reason, Warnings: r.Warnings}
		visit, err := generate.Visit(ctx, blob.NewFiles(filepath.Join(j.DataDir, "evidence")), runner.Workspace, r.ExecutionID, outcome)
		if err != nil {
			return nil, err
		}
		visits = append(visits, visit)
	}
	return visits, nil
}

// deliver writes, saves and verifies the flows, as the flags ask.
func (f *generateFlags) deliver(cmd *cobra.Command, result *corev1.Analysis) (err error) {
	path, summary := f.output, cmd.OutOrStdout()
	var content []byte
	if len(result.GetScenarios()) > 0 {
		path = cmp.Or(path, generate.FileName(result))
		if content, err = flowfile.RenderPlain(path, generate.Cases(result, f.baseURL)); err != nil {
			return err
		}
	}
	if f.output == "" {
		summary = cmd.ErrOrStderr()
	}
	if printGeneration(summary, result); f.report != "" {
		if err := (output{flag: "--report", path: f.report}).save(func(w io.Writer) error { return report.Encode(w, generationOf(result)) }); err != nil {
			return exit{exitError, err}
		}
	}
	switch {
	case content == nil:
		return errors.New("there is nothing to test here, so no flow was written")
	case f.output == "":
		_, err = cmd.OutOrStdout().Write(content)
	default:
		if err = cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), maybe.WriteFile(path, content, 0o644)); err == nil {
			fmt.Fprintf(summary, "Wrote %s to %s\n", scenario.Count(len(result.GetScenarios()), "flow"), path)
		}
	}
	if err == nil && f.save {
		err = f.store(cmd, path, content, summary)
	}
	if err != nil || !f.verify {
		return err
	}
	return f.runGenerated(cmd, path, content, len(result.GetOmissions()))
}

func (f *generateFlags) store(cmd *cobra.Command, path string, content []byte, out io.Writer) error {
	stored, err := inProject(path)
	if err != nil {
		stored = "generated/" + filepath.Base(path)
	}
	return f.withMirror(cmd, func(m *mirror) error {
		m.out = out
		return f.push(cmd.Context(), m, []*gatewayv1.File{{Path: stored, Kind: gatewayv1.FileKind_FILE_KIND_FLOWS, Content: content}}, nil)
	})
}

func (f *generateFlags) runGenerated(cmd *cobra.Command, path string, content []byte, omitted int) error {
	if f.output == "" {
		dir, err := os.MkdirTemp("", "qamesh-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		path = filepath.Join(dir, filepath.Base(path))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return err
		}
		cmd.SetOut(cmd.ErrOrStderr())
	}
	if f.server != "" {
		f.models.text.Name, f.models.text.URL, f.models.vision.Name, f.models.vision.URL = "", "", "", "" // They were for the generating.
	}
	suite, err := f.selectFlows(cmd, []string{path})
	if err = cmp.Or(err, f.checkTeam()); err != nil {
		return err
	}
	run, err := f.intake()
	if err != nil {
		return err
	}
	// One flow that needs a password must not keep the others from their verdicts.
	var lacking []error
	if suite.Flows = slices.DeleteFunc(suite.Flows, func(each *corev1.Flow) bool {
		needs := run.Prepare(each).Needs
		lacking = append(lacking, needs[:min(1, len(needs))]...)
		return needs != nil
	}); len(suite.Flows) == 0 {
		return lacking[0]
	}
	err = f.run(cmd, suite, report.WriteText)
	switch end, ran := errors.AsType[exit](err); {
	case !ran || end.cause != nil:
		return err
	case lacking != nil:
		return exit{cmp.Or(end.code, exitError), fmt.Errorf("%s did not run: %w", scenario.Count(len(lacking), "flow"), lacking[0])}
	case end.code == 0 && omitted > 0:
		if f.strict {
			end.code = exitError
		}
		return exit{end.code, fmt.Errorf("the flows passed, but %s of the source became no test", scenario.Count(omitted, "part"))}
	}
	return err
}
