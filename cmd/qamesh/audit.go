package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/toolchain"
)

type auditFlags struct {
	runFlags
	focus, failOn string
	viewport      *corev1.Viewport
}

// failOnWords holds what each value of --fail-on adds to the step.
var failOnWords = map[string]string{
	"critical": ", failing on critical", "high": "", "medium": ", failing on medium", "low": ", failing on low", "none": ", without failing",
}

func newAuditCommand() *cobra.Command {
	f := auditFlags{runFlags: runFlags{auditing: true, workers: 1}, viewport: &corev1.Viewport{Width: 1280, Height: 720}}
	cmd := &cobra.Command{
		Use:   "audit URL",
		Short: "Look over a page for faults of accessibility, layout and loading",
		Long: "Look over a page for faults of accessibility, layout and loading. A --vision-model adds a critique of its design.\n\n" +
			"Exit code: 0 no finding is as severe as --fail-on; 1 one is; 2 bad input; 3 qamesh could not find out.",
		Example: "  qamesh audit http://localhost:3000 --viewport 375x812 --json audit.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one URL\n  Try: qamesh audit http://localhost:3000")
			}
			return nil
		},
		RunE: f.audit,
	}
	flags := cmd.Flags()
	f.declareSession(flags)
	f.declareEnvironments(flags)
	f.declareAccess(flags)
	flags.StringVar(&f.focus, "focus", "", "have the critique attend to `TEXT`")
	flags.Var(oneOf(&f.failOn, failOnWords), "fail-on", "exit 1 for a measured finding this severe: `"+strings.Join(slices.Sorted(maps.Keys(failOnWords)), "|")+"`")
	flags.Var(checked{show: func() string { return fmt.Sprintf("%dx%d", f.viewport.GetWidth(), f.viewport.GetHeight()) }, set: func(text string) error {
		_, err := fmt.Sscanf(strings.ToLower(text)+"\n", "%dx%d\n", &f.viewport.Width, &f.viewport.Height)
		if err != nil || !flow.ValidSide(f.viewport.GetWidth()) || !flow.ValidSide(f.viewport.GetHeight()) {
			return errors.New("give a width and a height from 100 to 8192, such as 375x812")
		}
		return nil
	}}, "viewport", "look at the page in a window of `WIDTHxHEIGHT`")
	flags.StringVar(&f.json, "json", "", "write the report as JSON to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a report with screenshots to `FILE`")
	for _, name := range []string{"json", "html"} {
		flags.Lookup(name).Annotations = map[string][]string{notASetting: {}}
	}
	return cmd
}

// audit runs a flow of two steps. The address and the focus are its data, and never its wording.
func (f *auditFlags) audit(cmd *cobra.Command, args []string) error {
	if err := address.CheckBase(args[0]); err != nil {
		return err
	}
	f.project = projectOf(cmd)
	step := "Audit the page"
	if f.vars = []string{"URL=" + args[0]}; strings.TrimSpace(f.focus) != "" {
		step, f.vars = step+", focusing on '${FOCUS}'", append(f.vars, "FOCUS="+f.focus)
	}
	if path, installed, _ := toolchain.AxeFile(); !installed { // Fetching says what is wrong.
		fmt.Fprintf(cmd.ErrOrStderr(), "Installing axe-core %s from npm as %s (once)\n", toolchain.AxeVersion, path)
		if _, err := toolchain.Axe(cmd.Context()); err != nil {
			return err
		}
	}
	audit := &corev1.Flow{Name: "Audit", BaseUrl: args[0], Viewport: f.viewport, Steps: []*corev1.Step{
		{Text: "Navigate to ${URL}", Screenshot: corev1.ScreenshotPolicy_SCREENSHOT_POLICY_ON_FAILURE}, {Text: step + f.failOn},
	}}
	return f.run(cmd, batch.Selection{Suite: flowfile.Suite{Flows: []*corev1.Flow{audit}}}, report.WriteAuditText)
}
