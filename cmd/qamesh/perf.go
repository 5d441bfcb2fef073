package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/encoding/protojson"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/mesh"
)

type perfFlags struct {
	models               modelFlags
	json, html           string
	baseline, thresholds []string
	tolerance            int
	// beforeBaseline counts the arguments that came before the first --baseline.
	beforeBaseline int
}

func newPerfCommand() *cobra.Command {
	f := perfFlags{tolerance: loadreport.DefaultTolerance}
	cmd := &cobra.Command{
		Use:   "perf FILE...",
		Short: "Say what the results of a load test mean",
		Long: "Say what the results of k6, JMeter, Locust, Gatling, Artillery or vegeta mean. A --model adds a few sentences.\n\n" +
			"Exit code: 0 nothing is broken; 1 a threshold is, a figure has regressed, or every request failed; 2 bad input; 3 qamesh could not find out.",
		Example: "  qamesh perf results.jsonl --threshold 'p95<500ms' --threshold 'checkout:error_rate<1%' --html load.html\n  qamesh perf today/*.csv --baseline release/*.csv",
		RunE:    f.perf,
	}
	flags := cmd.Flags()
	f.models.declare(flags)
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = strings.HasPrefix(flag.Name, "vision") })
	flags.StringVar(&f.json, "json", "", "write the report as JSON to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a report with charts to `FILE`")
	for _, name := range []string{"json", "html"} {
		flags.Lookup(name).Annotations = map[string][]string{notASetting: {}}
	}
	flags.Func("baseline", "compare with the earlier run in `FILE`, and in the files that follow it", func(name string) error {
		if f.baseline = append(f.baseline, name); len(f.baseline) == 1 {
			f.beforeBaseline = flags.NArg()
		}
		return nil
	})
	flags.StringArrayVar(&f.thresholds, "threshold", nil, "exit 1 unless `[ENDPOINT:]FIGURE<LIMIT` holds (repeatable)")
	flags.Var(wholeNumber(&f.tolerance, 0, loadreport.MaxTolerance), "tolerance", "let times and throughput be `PERCENT` worse than the baseline's")
	return cmd
}

// sortArguments lets a flag be followed by several values, as a glob gives them. It returns the run's own files.
func (f *perfFlags) sortArguments(args []string) (files []string, err error) {
	for i, arg := range args {
		switch _, err := os.Stat(arg); {
		case err != nil && len(f.thresholds) > 0 && strings.ContainsAny(arg, "<>="):
			f.thresholds = append(f.thresholds, arg)
		case len(f.baseline) > 0 && len(files) > 0 && i >= f.beforeBaseline:
			if f.baseline = append(f.baseline, arg); !slices.Contains(args[:f.beforeBaseline], files[0]) {
				return nil, errors.New("it is not clear which files are the baseline's\n  Try: name the run's own files before --baseline")
			}
		default:
			files = append(files, arg)
		}
	}
	if len(files) == 0 {
		return nil, errors.New("no file of a load test was given\n  Try: qamesh perf results.jsonl")
	}
	return files, nil
}

func (f *perfFlags) perf(cmd *cobra.Command, args []string) error {
	files, err := f.sortArguments(args)
	if err != nil {
		return err
	}
	outputs := slices.DeleteFunc([]output{{flag: "--json", path: f.json}, {flag: "--html", path: f.html}}, func(o output) bool { return o.path == "" })
	for _, o := range outputs {
		if slices.ContainsFunc(slices.Concat(files, f.baseline), func(name string) bool { return sameFile(name, o.path) }) {
			return fmt.Errorf("%s %s would overwrite a file that is to be read\n  Try: name another file", o.flag, o.path)
		}
	}
	if err := checkOutputs(outputs); err != nil {
		return err
	}
	answer, err := f.analyze(cmd, files)
	if err != nil {
		return err
	}
	loadreport.WriteText(cmd.OutOrStdout(), answer.GetReport())
	for _, o := range outputs {
		if err := o.save(func(w io.Writer) error { return writePerf(w, o.flag, answer) }); err != nil {
			return exit{exitError, err}
		}
	}
	announceOutputs(cmd.ErrOrStderr(), outputs)
	switch answer.GetReport().GetVerdict() {
	case performancev1.Verdict_VERDICT_PASSED, performancev1.Verdict_VERDICT_NOT_JUDGED:
		return nil
	case performancev1.Verdict_VERDICT_FAILED:
		return exit{code: 1}
	}
	return exit{code: exitError}
}

func (f *perfFlags) analyze(cmd *cobra.Command, files []string) (answer *performancev1.AnalyzeResponse, err error) {
	lender := &inputs.Lender{}
	var lent []*corev1.InputFile
	for _, name := range slices.Concat(files, f.baseline) {
		file, err := lender.Lend(name)
		if err != nil {
			return nil, err
		}
		lent = append(lent, file)
	}
	cfg := mesh.Config{Services: []string{"performance"}, Inputs: lender, Log: slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))}
	var options *corev1.ModelOptions
	if cfg.Models, options, err = f.models.open(cmd.ErrOrStderr(), cfg.Log, false); err != nil {
		return nil, err
	}
	req := &performancev1.AnalyzeRequest{
		Files: lent[:len(files)], Baseline: lent[len(files):], TolerancePercent: new(float64(f.tolerance)), Html: f.html != "", Grant: generate.Grant(options),
	}
	for _, text := range f.thresholds {
		req.Thresholds = append(req.Thresholds, strings.ToValidUTF8(text, "\ufffd"))
	}
	err = onAgents(cmd.Context(), "", cfg, func(ctx context.Context, m *mesh.Mesh) (err error) {
		answer, err = performancev1.NewPerformanceServiceClient(m.Agent("performance")).Analyze(ctx, req)
		return err
	})
	return answer, err
}

func writePerf(w io.Writer, flag string, answer *performancev1.AnalyzeResponse) error {
	if flag == "--html" {
		_, err := io.WriteString(w, answer.GetHtml())
		return err
	}
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(answer.GetReport())
	if err != nil {
		return err
	}
	return report.Encode(w, json.RawMessage(text))
}
