// Package sdk runs qamesh flows from a Go program, in its own process or on a server. "qamesh run" is a call of [Run].
//
//	results, err := sdk.Run(ctx, sdk.Files("flows"), sdk.BaseURL("http://localhost:3000"))
//
// A run in process needs what "qamesh doctor" lists; one on a server needs nothing.
package sdk

import (
	"context"
	"io"
	"log/slog"
	"os"

	"github.com/qamesh/qamesh/internal/runner"
	"github.com/qamesh/qamesh/libs/environment"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/report"
)

// Result is how one flow went. Its fields are those of an item of --json, and it encodes as one.
type Result = report.Flow

// The values of a result's Status, and of its steps'.
const (
	Pass      = report.Pass
	Fail      = report.Fail
	Error     = report.Error
	Skipped   = report.Skipped
	Simulated = report.Simulated
)

// Run returns a result for each flow, in order. A flow that fails is a result, not an error.
//
// An error with no results means that nothing ran: a file or an option is bad, say, or the server refused. With results, it
// says what went wrong besides; flows that it kept from ending are ERROR. If ctx ends, the flows are interrupted, their
// after steps run, and Run returns what there is.
func Run(ctx context.Context, options ...Option) ([]Result, error) {
	job := &runner.Job{
		Intake:   intake.Run{Options: &corev1.RunOptions{Variables: map[string]string{}}, Secrets: map[string]string{}},
		Settings: environment.Settings{Value: os.Getenv},
		Workers:  runner.DefaultWorkers(), DataDir: ".qamesh", Notices: io.Discard, Log: slog.New(slog.DiscardHandler),
	}
	for _, option := range options {
		if err := option(job); err != nil {
			return nil, err
		}
	}
	return job.Run(ctx)
}

// ExitCode is that of "qamesh run": 1 if a flow failed, else 3 if one did not pass or there are none, else 0.
func ExitCode(results []Result) int {
	if len(results) == 0 {
		return 3
	}
	return report.ExitCode(results)
}
