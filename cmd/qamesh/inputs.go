package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/secret"
)

// workspace is the one that local runs record under.
const workspace = "local"

// selectFlows loads the flows at paths and applies --grep.
func (f *runFlags) selectFlows(paths []string) ([]*corev1.Flow, error) {
	flows, err := flow.Load(paths, []string{f.json, f.dataDir})
	if err != nil {
		return nil, err
	}
	total := len(flows)
	flows = slices.DeleteFunc(flows, func(each *corev1.Flow) bool {
		return !strings.Contains(strings.ToLower(each.GetName()), strings.ToLower(f.grep))
	})
	if len(flows) == 0 {
		return nil, fmt.Errorf("no flow selected: of the %d in %s, none has %q in its name\n  Try: correct --grep, or leave it out", total, strings.Join(paths, ", "), f.grep)
	}
	return flows, nil
}

// A batch is a run's requests, with the warnings that each got on the way in.
type batch struct {
	requests []*coordinatorv1.SubmitRequest
	warnings [][]string
}

func (f *runFlags) prepare(flows []*corev1.Flow, sealer secret.Sealer) (batch, error) {
	run := intake.Run{Workspace: workspace, BaseURL: f.baseURL, Sealer: sealer, Options: &corev1.RunOptions{
		Timeout: durationpb.New(f.timeout), Retries: uint32(f.retries), Evidence: f.evidence, Strict: f.strict,
	}}
	var err error
	if f.baseURL != "" {
		if err := address.CheckBase(f.baseURL); err != nil {
			return batch{}, fmt.Errorf("--base-url: %w", err)
		}
	}
	if run.Secrets, err = f.secretValues(); err != nil {
		return batch{}, err
	}
	if run.Options.Variables, err = f.variables(run.Secrets); err != nil {
		return batch{}, err
	}
	var b batch
	for _, each := range flows {
		request, warnings, err := run.Request(each)
		if err != nil {
			return batch{}, err
		}
		b.requests, b.warnings = append(b.requests, request), append(b.warnings, warnings)
	}
	return b, nil
}

const nameRule = "a name is letters, digits and _, does not start with a digit, and is not timestamp"

// secretValues never repeats a bad argument, which may be the secret itself.
func (f *runFlags) secretValues() (map[string]string, error) {
	values := map[string]string{}
	for _, name := range f.secrets {
		if !flow.IsVariableName(name) {
			return nil, errors.New("--secret takes the name of an environment variable, not a value: " + nameRule + "\n  Try: export PASSWORD=…, then --secret PASSWORD")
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
			return nil, fmt.Errorf("--var takes NAME=VALUE, not %q: %s", name, nameRule)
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
