package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/sdk"
)

// teamFlags are those of a run that others have a part in.
type teamFlags struct {
	server, slack               string
	commit, branch, pullRequest string
	confirm                     bool
}

func (f *teamFlags) declareServer(flags *pflag.FlagSet) {
	flags.StringVar(&f.server, "server", "", "use the \"qamesh serve\" at `URL`, with the key in QAMESH_API_KEY")
}

func (f *teamFlags) declareTeam(flags *pflag.FlagSet) {
	f.declareServer(flags)
	flags.StringVar(&f.commit, "commit", "", "tell the server that `COMMIT` is being tested")
	flags.StringVar(&f.branch, "branch", "", "tell the server the `BRANCH`; heals stay on it")
	flags.StringVar(&f.pullRequest, "pull-request", "", "tell the server the pull request's `NUMBER`")
	flags.BoolVar(&f.confirm, "confirm", false, "show what would run, and ask first")
	flags.StringVar(&f.slack, "slack-webhook", "", "post a summary to Slack's incoming webhook at `URL`")
}

// checkTeam refuses the flags that a server could only ignore.
func (f *runFlags) checkTeam() error {
	if f.slack != "" && address.CheckBase(f.slack) != nil {
		return errors.New("--slack-webhook is not a web address")
	}
	for _, each := range []struct {
		given     bool
		flag, why string
	}{
		{f.headed, "--headed", "its browser is not on this machine"},
		{f.debug || f.pauseAt != nil, "--debug", "its browser is not on this machine"},
		{len(f.extras.Others()) > 0, "--grid-url, --cdp-url, --sandbox-url or --allow-setup", "its administrator gives it those, and --mode chooses among them"},
		{f.baselines != "", "--baselines", "it keeps the workspace's own"},
		{f.lastFailed, "--last-failed", "it keeps the record, and reruns failures at /api/executions/ID/rerun"},
		{f.models.text.Name+f.models.vision.Name != "", "--model", "it asks the models that it was started with"},
	} {
		if each.given && f.server != "" {
			return fmt.Errorf("%s cannot be used with --server: %s\n  Try: leave one of them out", each.flag, each.why)
		}
	}
	return nil
}

// ask is nil unless the run is to be confirmed.
func (f *teamFlags) ask(cmd *cobra.Command) func(context.Context, sdk.Proposal) (bool, error) {
	if !f.confirm {
		return nil
	}
	return func(ctx context.Context, p sdk.Proposal) (bool, error) {
		for _, name := range p.Flows {
			fmt.Fprintln(cmd.ErrOrStderr(), " ", report.Harmless(name))
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Run these against %s? [y/N] ", report.Harmless(strings.Join(p.Origins, ", ")))
		answers := make(chan string, 1)
		go func() {
			line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // No answer is no.
			answers <- strings.ToLower(strings.TrimSpace(line))
		}()
		select {
		case answer := <-answers:
			return answer == "y" || answer == "yes", nil
		case <-ctx.Done():
			return false, nil
		}
	}
}

// tellSlack only warns if it cannot: that says nothing about the application.
func (f *teamFlags) tellSlack(ctx context.Context, notices io.Writer, results []report.Flow, passed bool, elapsed time.Duration) {
	if f.slack == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	summary := report.SlackSummary(results, passed, elapsed, strings.Join([]string{f.branch, f.commit, f.pullRequest}, " "))
	if err := post(ctx, f.slack, summary.JSON()); err != nil {
		if failed, is := errors.AsType[*url.Error](err); is {
			err = failed.Err // The address is a secret.
		}
		fmt.Fprintln(notices, "qamesh: Slack was not told:", report.Harmless(err.Error()))
	}
}

func post(ctx context.Context, to string, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	if answer.Body.Close(); answer.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered %d", answer.StatusCode)
	}
	return nil
}
