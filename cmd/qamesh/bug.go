package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/mesh"
)

const largestResults = 256 << 20

type bugFlags struct {
	surroundings
	tracker    ticketv1.Tracker
	into, flow string
}

func newBugCommand() *cobra.Command {
	var f bugFlags
	cmd := &cobra.Command{
		Use: "bug RESULTS", Short: "File a Jira or Linear bug for a flow that failed",
		Long: "File a bug with the steps, the cause and the evidence of a flow that failed. RESULTS is the file that run --json wrote.\n" +
			"Jira takes JIRA_URL, JIRA_API_TOKEN and, on Cloud, JIRA_EMAIL; Linear takes LINEAR_API_KEY.",
		Example: "  qamesh bug results.json --project SHOP --flow 'Sign up'",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || f.into == "" {
				return errors.New("give a run's results, and a project\n  Try: qamesh bug results.json --project SHOP")
			}
			return nil
		},
		RunE: f.file,
	}
	f.declareEnvironments(cmd.Flags())
	cmd.Flags().StringVar(&f.into, "project", "", "file it under the Jira project or Linear team with this `KEY`")
	cmd.Flags().StringVar(&f.flow, "flow", "", "where several failed, take the one with `TEXT` in its name")
	cmd.Flags().Var(oneOf(&f.tracker, trackers), "tracker", "where to file it: `auto|jira|linear`")
	return cmd
}

func (f *bugFlags) file(cmd *cobra.Command, args []string) error {
	failed, err := f.failure(args[0])
	if err != nil {
		return err
	}
	key, err := secret.NewKey()
	if err != nil {
		return err
	}
	from := &sources{Lender: &inputs.Lender{}, variables: projectOf(cmd).variables, sealer: key.Sealer}
	req := &ticketv1.FileBugRequest{RequestId: uuid.NewString(), Tracker: f.tracker, Project: f.into}
	req.Failure = generate.FailureOf(failed, func(path string) *corev1.InputFile {
		file, err := from.Lend(path)
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "qamesh: evidence is missing:", report.Harmless(path))
		}
		return file
	})
	if req.Accounts, err = from.trackerAccounts(); err != nil {
		return err
	}
	cfg := mesh.Config{Services: []string{"ticket"}, Inputs: from.Lender, Key: key, Log: slog.New(slog.DiscardHandler)}
	return onAgents(cmd.Context(), "", cfg, func(ctx context.Context, m *mesh.Mesh) error {
		filed, err := ticketv1.NewTicketServiceClient(m.Agent("ticket")).FileBug(ctx, req)
		for _, warning := range filed.GetWarnings() {
			fmt.Fprintln(cmd.ErrOrStderr(), "qamesh:", report.Harmless(warning))
		}
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), report.Harmless("Filed "+filed.GetKey()+": "+filed.GetUrl()))
		}
		return err
	})
}

// failure takes one flow, so that a bad run cannot fill a tracker.
func (f *bugFlags) failure(path string) (report.Flow, error) {
	text, err := document.ReadTextUpTo(path, largestResults)
	if err != nil {
		return report.Flow{}, err
	}
	var flows []report.Flow
	if err := json.Unmarshal(text, &flows); err != nil {
		return report.Flow{}, fmt.Errorf("%s is not what qamesh run --json writes: %w", path, err)
	}
	var names []string
	flows = slices.DeleteFunc(flows, func(each report.Flow) bool {
		return each.Status != report.Fail || !strings.Contains(strings.ToLower(each.Name), strings.ToLower(f.flow))
	})
	for _, each := range flows {
		if names = append(names, report.Harmless(each.Name)); len(flows) == 1 || each.Name == f.flow {
			return each, nil
		}
	}
	if names == nil {
		return report.Flow{}, fmt.Errorf("%s has no such flow that is FAIL; an ERROR shows no bug", path)
	}
	return report.Flow{}, fmt.Errorf("%d flows failed: %.1000s\n  Try: name one with --flow", len(names), strings.Join(names, "; "))
}
