// Package runner runs flows to their results, in this process or on a server. It is the inside of the sdk package.
package runner

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"slices"

	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/client"
	"github.com/qamesh/qamesh/libs/datadir"
	"github.com/qamesh/qamesh/libs/environment"
	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/mesh"
)

// Workspace is the one that local runs record under.
const Workspace = "local"

// DefaultWorkers is how many flows run at once, unless something says otherwise.
func DefaultWorkers() int { return min(max(2, runtime.NumCPU()/2), 8) }

// A Job is one run.
type Job struct {
	// Suite holds the flows. Those at Paths are added to it.
	Suite    batch.Selection
	Paths    []string
	Intake   intake.Run
	Settings environment.Settings
	// State is the saved login of flows that name none, and LoginFile gets the state that the first flow ends with.
	State, LoginFile string
	Lock             Lock
	Workers          int
	DataDir          string
	// Notices gets progress, and what else a person would want to know.
	Notices io.Writer

	// Server is empty for a run in this process.
	Server, Key                 string
	Commit, Branch, PullRequest string

	// These are for a run in this process.
	BrowserPath, Baselines string
	Headed                 bool
	Extras                 mesh.Extras
	Models                 model.Set
	Log                    *slog.Logger

	// The rest may be nil. Ready may change the requests, or refuse them, before anything starts.
	Ready   func(batch.Batch) error
	Approve func(context.Context, batch.Batch) (bool, error)
	// Paused returns when the flow has been told to go on.
	Paused func(Halt)
	// Ended gets what is remembered, and the flows that passed, as the record has them.
	Ended func(memories []*corev1.Memory, passed []*corev1.Flow)
}

// A Halt is a flow that has paused.
type Halt struct {
	Coordinator coordinatorv1.CoordinatorServiceClient
	Execution   string
	*coordinatorv1.Pause
	// Flow is as it was written.
	Flow   *corev1.Flow
	Locate func(key string) string
}

// A place is where flows run.
type place interface {
	sealer() secret.Sealer
	// run returns an error that is a refusal if nothing ran.
	run(ctx context.Context, data *datadir.Dir, w *watcher, saved map[string]*corev1.Secret) error
	close()
}

type refusal struct{ error }

// Run refuses all that it can before it starts anything, and then returns no results. Otherwise there is one for each flow, even with an error.
func (j *Job) Run(ctx context.Context) ([]report.Flow, error) {
	if err := j.load(); err != nil {
		return nil, err
	}
	at, err := j.place(ctx)
	if err != nil {
		return nil, err
	}
	defer at.close()
	saved, err := readLogins(j.Suite, j.State, at.sealer())
	if err != nil {
		return nil, err
	}
	work, err := j.prepare(at.sealer(), saved)
	if err != nil {
		return nil, err
	}
	if j.Approve != nil {
		if approved, err := j.Approve(ctx, work); err != nil {
			return nil, err
		} else if !approved {
			return skipped(work), nil
		}
	}
	if here, is := at.(*local); is {
		err = here.findTools(ctx, work)
	}
	if err == nil {
		err = j.Lock.create(ctx)
	}
	if err != nil {
		return nil, err
	}
	data, err := datadir.Open(ctx, j.DataDir)
	if err != nil {
		return nil, err
	}
	w := newWatcher(work, data.Evidence.Path, report.NewProgress(j.Notices, len(work.Requests)))
	fault := at.run(ctx, data, w, saved)
	if refused, is := errors.AsType[refusal](fault); is {
		return nil, errors.Join(refused.error, data.Close())
	}
	return w.finish(fault), errors.Join(fault, data.Close())
}

func (j *Job) load() error {
	if j.Paths != nil {
		suite, err := flowfile.Load(j.Paths, []string{j.DataDir}, nil)
		if err != nil {
			return err
		}
		listed := map[*corev1.Flow]bool{}
		for _, notice := range suite.Notices {
			_, _ = io.WriteString(j.Notices, report.Harmless(notice)+"\n")
		}
		suite.Flows = slices.Concat(suite.Flows, j.Suite.Flows)
		for _, each := range suite.Flows {
			listed[each] = true
		}
		j.Suite = batch.Select(suite, listed)
	}
	if len(j.Suite.Flows) == 0 {
		return errors.New("there are no flows to run")
	}
	return nil
}

func (j *Job) place(ctx context.Context) (place, error) {
	if j.Server != "" {
		return dialServer(ctx, j)
	}
	key, err := secret.NewKey()
	return &local{Job: j, key: key}, err
}

func (j *Job) prepare(sealer secret.Sealer, saved map[string]*corev1.Secret) (batch.Batch, error) {
	j.Intake.Workspace, j.Intake.Sealer, j.Intake.Attachments = Workspace, sealer, intake.NewAttachments(Workspace)
	work, err := batch.Make(j.Suite, j.Intake, saved, func(readsMail bool) (*corev1.Environment, error) {
		return j.Settings.WithInbox(readsMail).Build(sealer)
	})
	if err != nil {
		return work, err
	}
	if j.LoginFile != "" {
		work.Requests[0].IsLogin, work.Sources[j.LoginFile] = true, []string{work.Requests[0].GetExecutionId()}
	}
	if j.Ready != nil {
		err = j.Ready(work)
	}
	return work, err
}

// conclude saves what the run has learned.
func (j *Job) conclude(ctx context.Context, w *watcher, read Memories) error {
	if j.Lock.Path == "" && j.Ended == nil {
		return nil
	}
	known, err := read(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if j.Ended != nil {
		j.Ended(known, slices.DeleteFunc(w.passed, func(f *corev1.Flow) bool { return f == nil }))
	}
	return j.Lock.saveRun(ctx, known, w.Requests)
}

// Memories returns all that is remembered.
type Memories func(context.Context) ([]*corev1.Memory, error)

func memoriesOf(c client.Client) Memories {
	return func(ctx context.Context) ([]*corev1.Memory, error) { return c.Memories(ctx, Workspace) }
}
