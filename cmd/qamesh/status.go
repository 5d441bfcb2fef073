package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/mesh"
)

type statusFlags struct {
	edgeFlags
	json bool
}

func newStatusCommand() *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use: "status", Short: "Show a cluster's replicas, queues and dead tasks", Args: cobra.NoArgs, RunE: f.show, PersistentPreRunE: fromVariables,
		Long: "Show replicas, queue depths and dead tasks. It takes the same settings as serve: a cluster's servers, or where one process has its metrics.\n" +
			"The exit code is 3 if a server or a service is missing.",
	}
	f.declareEdges(cmd.Flags())
	cmd.Flags().StringVar(&f.ops, "ops-listen", "", "without those servers, ask the process whose metrics are at `ADDR`")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	return cmd
}

func (f *statusFlags) show(cmd *cobra.Command, _ []string) (err error) {
	var status *clusterv1.Status
	switch f.tidy(); {
	case f.IsCluster():
		status, err = mesh.StatusOf(cmd.Context(), f.Edges)
	case f.ops == "":
		err = errors.New("say where to look\n  Try: --nats-url, --redis-url and --database-url, or the --ops-listen of a server")
	default:
		if status, err = fetchStatus(cmd.Context(), f.ops); err != nil {
			err = exit{exitError, err}
		}
	}
	if err != nil {
		return err
	} else if f.json {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), protojson.MarshalOptions{Multiline: true, UseProtoNames: true, EmitDefaultValues: true}.Format(status))
	} else {
		err = printStatus(cmd.OutOrStdout(), status)
	}
	if err == nil && len(status.GetMissing()) > 0 {
		return exit{code: exitError}
	}
	return err
}

func fetchStatus(ctx context.Context, address string) (*clusterv1.Status, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+strings.TrimPrefix(address, "http://")+"/status", nil)
	if err != nil {
		return nil, err
	}
	answer, err := (&http.Client{Timeout: 10 * time.Second}).Do(req)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	status := &clusterv1.Status{}
	if data, err := io.ReadAll(io.LimitReader(answer.Body, 16<<20)); err != nil || answer.StatusCode != http.StatusOK || (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, status) != nil {
		return nil, fmt.Errorf("%s answered %s, and not as the --ops-listen of qamesh does", address, answer.Status)
	}
	return status, nil
}

func printStatus(out io.Writer, status *clusterv1.Status) error {
	const mostDead = 10
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(cells ...any) {
		var texts []string
		for _, cell := range cells {
			texts = append(texts, report.Harmless(fmt.Sprint(cell)))
		}
		fmt.Fprintln(w, strings.Join(texts, "\t"))
	}
	row("SERVICE", "ADDRESS", "BUSY", "UP", "")
	for _, r := range status.GetReplicas() {
		busy, notes := "-", slices.Concat(r.GetBrowsers(), r.GetOthers())
		if r.GetSlots() > 0 {
			busy = fmt.Sprintf("%d of %d", r.GetBusy(), r.GetSlots())
		}
		if r.GetDraining() {
			notes = append(notes, "draining")
		}
		row(r.GetService(), r.GetAddress(), busy, time.Since(r.GetStartTime().AsTime()).Round(time.Second), strings.Join(notes, ", "))
	}
	row()
	row("QUEUE", "WAITING", "RUNNING")
	for _, q := range status.GetQueues() {
		row(q.GetName(), q.GetWaiting(), q.GetRunning())
	}
	row()
	dead := status.GetDeadTasks()
	row(fmt.Sprintf("Dead tasks in the last week: %d", len(dead)))
	for _, d := range dead[:min(len(dead), mostDead)] {
		row("", d.GetTime().AsTime().Local().Format(time.DateTime), d.GetAgent(), d.GetExecutionId(), fmt.Sprint("step ", d.GetStep()), d.GetReason())
	}
	for _, sentence := range status.GetMissing() {
		row(sentence)
	}
	return w.Flush()
}
