package sdk

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/model/providers"
)

// An Option says what to run, or how. Each is as the flag of "qamesh run" with its name. No qamesh.yaml is read.
type Option func(*runner.Job) error

func set(change func(*runner.Job)) Option {
	return func(j *runner.Job) error {
		change(j)
		return nil
	}
}

// Files adds the flows in files, folders and patterns.
func Files(paths ...string) Option {
	return set(func(j *runner.Job) { j.Paths = append(j.Paths, paths...) })
}

// Steps adds a flow of plain steps. Such flows come after those of Files.
func Steps(name string, steps ...string) Option {
	return set(func(j *runner.Job) {
		f := &corev1.Flow{Name: name}
		for _, text := range steps {
			f.Steps = append(f.Steps, &corev1.Step{Text: text})
		}
		j.Suite.Flows = append(j.Suite.Flows, f)
	})
}

// BaseURL replaces that of every flow.
func BaseURL(url string) Option { return set(func(j *runner.Job) { j.Intake.BaseURL = url }) }

// Var gives ${name} a value.
func Var(name, value string) Option {
	return func(j *runner.Job) error {
		j.Intake.Options.Variables[name] = value
		return checkValue(name, value)
	}
}

// Secret gives ${name} a value that appears in no result and no evidence.
func Secret(name, value string) Option {
	return func(j *runner.Job) error {
		if j.Intake.Secrets[name] = value; value == "" {
			return fmt.Errorf("the secret %s is empty", name)
		}
		return checkValue(name, value)
	}
}

func checkValue(name, value string) error {
	if !flow.IsVariableName(name) {
		return fmt.Errorf("%q cannot be a variable's name: %s", name, flow.NameRule)
	} else if !utf8.ValidString(value) || strings.Contains(value, "⟦") {
		return fmt.Errorf("the value of %s is not UTF-8 text, or holds ⟦", name)
	}
	return nil
}

// Trust lets secrets be typed on more hosts than the base URL's.
func Trust(hosts ...string) Option {
	return set(func(j *runner.Job) { j.Settings.Trust = append(j.Settings.Trust, hosts...) })
}

// Timeout bounds each wait for the page. It is 10 seconds by default.
func Timeout(limit time.Duration) Option {
	return set(func(j *runner.Job) { j.Intake.Options.Timeout = durationpb.New(limit) })
}

// Retries gives a flow that does not pass more attempts.
func Retries(n uint32) Option { return set(func(j *runner.Job) { j.Intake.Options.Retries = n }) }

// Workers is how many flows may run at once, from 1 to 64.
func Workers(n int) Option {
	return func(j *runner.Job) error {
		if j.Workers = n; n < 1 || n > 64 {
			return fmt.Errorf("there cannot be %d workers: give a number from 1 to 64", n)
		}
		return nil
	}
}

// Evidence says what to keep. By default it is everything.
func Evidence(mode corev1.EvidenceMode) Option {
	return set(func(j *runner.Job) { j.Intake.Options.Evidence = mode })
}

// Platform says what the flows run on, in place of what they say themselves.
func Platform(platform *corev1.Platform) Option {
	return set(func(j *runner.Job) { j.Intake.Options.Platform = platform })
}

// Model has a run in process ask PROVIDER/NAME where the rules give up. url may be empty. Its key comes from the environment.
func Model(name, url string) Option {
	return func(j *runner.Job) error {
		text, err := providers.Open(providers.Choice{Name: name, URL: url}, os.Getenv)
		if text != nil && err == nil {
			j.Models, j.Intake.Options.Models = model.NewSet(text, nil), &corev1.ModelOptions{Run: uuid.NewString()}
		}
		return err
	}
}

// DataDir is where records and evidence go, and a server's evidence too. It is ".qamesh" by default.
func DataDir(path string) Option { return set(func(j *runner.Job) { j.DataDir = path }) }

// Progress gets a line for each step, or a live view if it is a terminal.
func Progress(w io.Writer) Option { return set(func(j *runner.Job) { j.Notices = w }) }

// Server has the flows run by "qamesh serve", in the workspace of an editor's API key. With an empty url they run in process.
func Server(url, key string) Option { return set(func(j *runner.Job) { j.Server, j.Key = url, key }) }

// Labels tell a server what is being tested. Any may be empty.
func Labels(commit, branch, pullRequest string) Option {
	return set(func(j *runner.Job) { j.Commit, j.Branch, j.PullRequest = commit, branch, pullRequest })
}

// A Proposal is a run that has been checked, and has not started.
type Proposal struct {
	// Flows holds their names.
	Flows []string
	// Origins holds those that they are aimed at, such as https://staging.example.com.
	Origins []string
}

// Approve has a run wait for ask. If that says no, every flow is SKIPPED; if it fails, so does Run. A server may still want an approval of its own.
func Approve(ask func(context.Context, Proposal) (bool, error)) Option {
	return set(func(j *runner.Job) {
		if j.Approve = nil; ask == nil {
			return
		}
		j.Approve = func(ctx context.Context, work batch.Batch) (bool, error) {
			var p Proposal
			for _, req := range work.Requests {
				p.Flows = append(p.Flows, req.GetFlow().GetName())
			}
			for _, origin := range intake.Aims(work.Requests...) {
				p.Origins = append(p.Origins, origin.Scheme+"://"+origin.Host)
			}
			return ask(ctx, p)
		}
	})
}
