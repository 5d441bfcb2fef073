package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
)

// intake returns what the flags give every flow.
func (f *runFlags) intake() (run intake.Run, err error) {
	run = intake.Run{BaseURL: f.baseURL, Spare: f.project.variables, Options: &corev1.RunOptions{
		Timeout: durationpb.New(f.timeout), Retries: uint32(f.retries), Evidence: f.evidence, Strict: f.strict,
		Heal: f.heal, KeepCredentials: f.keepCredentials, UpdateBaselines: f.updateBaselines, Platform: proto.CloneOf(&f.platform),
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

// secretValues never repeats a bad argument, which may be the secret itself.
func (f *runFlags) secretValues() (map[string]string, error) {
	values := map[string]string{}
	for _, name := range f.secrets {
		if !flow.IsVariableName(name) {
			return nil, errors.New("--secret takes the name of an environment variable, not a value: " + flow.NameRule + "\n  Try: export PASSWORD=…, then --secret PASSWORD")
		}
		// A line end is what "$(cat file)" from Windows, or a CI form, leaves behind.
		if values[name] = strings.TrimRight(f.project.variables.Get(name), "\r\n"); values[name] == "" {
			return nil, fmt.Errorf("--secret %[1]s: the environment variable %[1]s is not set, or is empty\n  Try: export %[1]s=…, or put it in an --env-file", name)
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
