package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/secret"
)

// workspace is the one that local runs record under.
const workspace = "local"

// A batch is a run's requests, with the warnings that each got on the way in.
type batch struct {
	requests    []*coordinatorv1.SubmitRequest
	warnings    [][]string
	attachments *intake.Attachments
}

// intake returns what the flags give every flow.
func (f *runFlags) intake() (run intake.Run, err error) {
	run = intake.Run{Workspace: workspace, BaseURL: f.baseURL, Attachments: intake.NewAttachments(workspace), Options: &corev1.RunOptions{
		Timeout: durationpb.New(f.timeout), Retries: uint32(f.retries), Evidence: f.evidence, Strict: f.strict,
		Heal: f.heal, KeepCredentials: f.keepCredentials, UpdateBaselines: f.updateBaselines,
	}}
	if f.baseURL != "" {
		if err := address.CheckBase(f.baseURL); err != nil {
			return run, fmt.Errorf("--base-url: %w", err)
		}
	}
	if run.Secrets, err = f.secretValues(); err == nil {
		run.Options.Variables, err = f.variables(run.Secrets)
	}
	return run, err
}

func (f *runFlags) prepare(suite flowfile.Suite, sealer secret.Sealer, models *corev1.ModelOptions) (batch, error) {
	run, err := f.intake()
	if err != nil {
		return batch{}, err
	}
	run.Sealer, run.Options.Models = sealer, models
	b := batch{attachments: run.Attachments}
	requests := map[*corev1.Flow]*coordinatorv1.SubmitRequest{}
	for _, each := range suite.Flows {
		request, warnings, err := run.Request(each)
		if err != nil {
			return batch{}, err
		}
		b.requests, b.warnings, requests[each] = append(b.requests, request), append(b.warnings, warnings), request
	}
	for each, request := range requests {
		if login := requests[suite.Logins[each]]; login != nil {
			login.IsLogin, request.LoginExecutionId, request.Flow.Login.Name = true, login.GetExecutionId(), login.GetFlow().GetName()
		}
	}
	return b, nil
}

// secretValues never repeats a bad argument, which may be the secret itself.
func (f *runFlags) secretValues() (map[string]string, error) {
	values := map[string]string{}
	for _, name := range f.secrets {
		if !flow.IsVariableName(name) {
			return nil, errors.New("--secret takes the name of an environment variable, not a value: " + flow.NameRule + "\n  Try: export PASSWORD=…, then --secret PASSWORD")
		}
		// A line end is what "$(cat file)" from Windows, or a CI form, leaves behind.
		if values[name] = strings.TrimRight(os.Getenv(name), "\r\n"); values[name] == "" {
			return nil, fmt.Errorf("--secret %[1]s: the environment variable %[1]s is not set, or is empty\n  Try: export %[1]s=…", name)
		}
		if !utf8.ValidString(values[name]) {
			return nil, fmt.Errorf("--secret %s: the value is not UTF-8 text", name)
		}
	}
	return values, nil
}

func (f *runFlags) variables(secrets map[string]string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range f.vars {
		name, value, ok := strings.Cut(pair, "=")
		switch {
		case !ok || !flow.IsVariableName(name):
			return nil, fmt.Errorf("--var takes NAME=VALUE, not %q: %s", name, flow.NameRule)
		case secrets[name] != "":
			return nil, fmt.Errorf("%s is given as both a variable and a secret\n  Try: keep one of them", name)
		case !utf8.ValidString(value):
			return nil, fmt.Errorf("--var %s: the value is not UTF-8 text", name)
		case strings.Contains(value, "⟦"):
			return nil, fmt.Errorf("--var %s: the value holds ⟦, which marks a secret", name)
		}
		values[name] = value
	}
	return values, nil
}
