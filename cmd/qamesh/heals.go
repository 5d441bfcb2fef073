package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/internal/remote"
	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/fleet"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/services/mesh"
)

func newHealsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "heals", Short: "Review the elements that were used in place of lost ones",
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newListCommand(),
		newReviewCommand("approve", "Use a heal from now on, even one that was only suggested", corev1.HealState_HEAL_STATE_APPROVED),
		newReviewCommand("reject", "Never use a heal's element for its step again", corev1.HealState_HEAL_STATE_REJECTED),
		newReviewCommand("undo", "Take back a heal, or a decision on it; a later run may make it again", corev1.HealState_HEAL_STATE_UNDONE))
	return cmd
}

func newListCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{Use: "list", Short: "Show each heal with its history, those that await review last", Args: cobra.NoArgs}
	flags.declareMemory(cmd.Flags())
	cmd.Flags().StringVar(&flags.json, "json", "", "write the heals as JSON to `FILE`")
	cmd.Flags().Lookup("json").Annotations = map[string][]string{notASetting: {}}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return flags.withHeals(cmd, func(_ keeper, _ runner.Lock, heals []storedHeal) error {
			printHeals(cmd.OutOrStdout(), heals)
			for _, o := range flags.outputs() {
				if err := o.save(func(w io.Writer) error { return report.Encode(w, listingOf(heals)) }); err != nil {
					return exit{exitError, err}
				}
			}
			return nil
		})
	}
	return cmd
}

func newReviewCommand(verb, short string, state corev1.HealState) *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{Use: verb + " ID...", Short: short, Args: func(_ *cobra.Command, ids []string) error {
		if len(ids) == 0 {
			return errors.New("no heal was named\n  Try: qamesh heals list, for their ids")
		}
		return nil
	}}
	flags.declareMemory(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		return flags.withHeals(cmd, func(c keeper, l runner.Lock, heals []storedHeal) error {
			chosen, err := choose(heals, ids)
			if err != nil {
				return err
			}
			return review(cmd.Context(), cmd.OutOrStdout(), c, l, chosen, state)
		})
	}
	return cmd
}

// choose refuses all the ids if one is not known.
func choose(heals []storedHeal, ids []string) (chosen []storedHeal, err error) {
	for _, id := range ids {
		at := slices.IndexFunc(heals, func(h storedHeal) bool { return strings.EqualFold(h.GetId(), id) })
		if at < 0 {
			return nil, fmt.Errorf("there is no heal %q\n  Try: qamesh heals list, with the --data-dir or --lock of the run", id)
		}
		chosen = append(chosen, heals[at])
	}
	return chosen, nil
}

func review(ctx context.Context, out io.Writer, c keeper, l runner.Lock, heals []storedHeal, state corev1.HealState) error {
	var errs []error
	reviewed := map[memory.ID]bool{}
	for _, h := range heals {
		if err := c.Review(ctx, h.key, h.GetId(), state); err != nil {
			errs = append(errs, errors.New(status.Convert(err).Message()))
			continue
		}
		reviewed[memory.IDOf(h.key)] = true
		fmt.Fprintln(out, report.Harmless(fmt.Sprintf("%s %s: %s → %s", h.GetId(), memory.StateName(state), h.GetBefore(), h.GetAfter())))
	}
	wanted := func(m *corev1.Memory) bool { return reviewed[memory.IDOf(m.GetKey())] }
	known, err := c.All(context.WithoutCancel(ctx))
	if err == nil {
		err = l.Save(ctx, known, wanted, func(*corev1.Memory) bool { return false })
	}
	if err != nil {
		return exit{exitError, err}
	}
	return errors.Join(errs...)
}

func (f *runFlags) withHeals(cmd *cobra.Command, work func(keeper, runner.Lock, []storedHeal) error) error {
	return f.withMemories(cmd, func(k keeper, l runner.Lock, memories []*corev1.Memory) error { return work(k, l, healsOf(memories)) })
}

// withMemories gives work those of the server or the data directory, once that has taken in the lock file.
func (f *runFlags) withMemories(cmd *cobra.Command, work func(keeper, runner.Lock, []*corev1.Memory) error) error {
	ctx := cmd.Context()
	l, err := f.readLock()
	if err != nil {
		return err
	}
	if err := checkOutputs(f.outputs()); err != nil {
		return err
	}
	if _, err := os.Stat(l.Path); l.Path != "" && errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("there is no lock file %s\n  Try: the --lock of the run", l.Path)
	}
	use := func(k keeper) error {
		memories, err := k.All(ctx)
		if err != nil {
			return exit{exitError, err}
		}
		return work(k, l, memories)
	}
	if f.server != "" {
		return f.onServer(ctx, projectOf(cmd), l, use)
	}
	if _, err := os.Stat(f.dataDir); errors.Is(err, os.ErrNotExist) && l.Memories == nil {
		if cmd.Flags().Changed("data-dir") {
			return fmt.Errorf("there is no data directory %s\n  Try: the --data-dir of the run", f.dataDir)
		}
		return work(nil, runner.Lock{}, nil)
	}
	data, err := datadir.Open(ctx, f.dataDir)
	if err != nil {
		return err
	}
	cfg := mesh.Config{Services: []string{fleet.Coordinator}, Tracing: noop.NewTracerProvider(), Log: slog.New(slog.DiscardHandler)}
	return errors.Join(runner.OnMesh(ctx, data, cfg, l, func(c client.Client) error { return use(localKeeper{c}) }), data.Close())
}

func (f *runFlags) onServer(ctx context.Context, p project, l runner.Lock, use func(keeper) error) error {
	server, err := remote.Dial(f.server, p.variables.Get(remote.KeyVariable))
	if err != nil {
		return err
	}
	defer server.Close()
	kept := server.Memory(f.branch)
	// This also shows whether the server can be used.
	if _, err = gatewayv1.NewWorkspaceServiceClient(server).GetWorkspace(ctx, &gatewayv1.GetWorkspaceRequest{}); err == nil {
		err = kept.Import(ctx, l.Memories)
	}
	if err != nil {
		return server.Explain(err)
	}
	return use(kept)
}

func (f *runFlags) declareMemory(flags *pflag.FlagSet) {
	f.declareDataDir(flags)
	f.declareLock(flags)
	f.declareServer(flags)
	flags.StringVar(&f.branch, "branch", "", "on a server, take the heals of `BRANCH`")
}

// A keeper has the memories: a data directory, or a server.
type keeper interface {
	All(context.Context) ([]*corev1.Memory, error)
	Review(ctx context.Context, key *corev1.MemoryKey, id string, state corev1.HealState) error
}

type localKeeper struct{ client.Client }

func (k localKeeper) All(ctx context.Context) ([]*corev1.Memory, error) {
	return k.Memories(ctx, runner.Workspace)
}

func (k localKeeper) Review(ctx context.Context, key *corev1.MemoryKey, id string, state corev1.HealState) error {
	_, err := k.Coordinator.ReviewHeal(ctx, &coordinatorv1.ReviewHealRequest{Workspace: runner.Workspace, Key: key, HealId: id, State: state})
	return err
}
