package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/environment"
	"github.com/qamesh/qamesh/libs/flowfile"
)

// notASetting marks a flag that shares a setting's name but not its meaning.
const notASetting = "not-a-setting"

// notInTheFile marks a flag that only the command line and the process's own environment may set.
const notInTheFile = "not-in-the-file"

// A project is what the settings hold that no flag does.
type project struct {
	variables environment.Variables
	// layers are the chosen environment's settings and then the file's own; either may be nil.
	layers []*document.Node
}

type projectKey struct{}

func projectOf(cmd *cobra.Command) project {
	p, _ := cmd.Context().Value(projectKey{}).(project)
	return p
}

// all returns a key's values, the strongest first.
func (p project) all(key string) (nodes []*document.Node) {
	for _, layer := range p.layers {
		if layer != nil && document.Get(layer, key) != nil && !document.IsNull(document.Get(layer, key)) {
			nodes = append(nodes, document.Get(layer, key))
		}
	}
	return nodes
}

const settingsFile = document.File(flowfile.SettingsFile)

// applySettings fills each flag of "run" that was not given: from its QAMESH_ variable, or else from the
// chosen environment, or else from the rest of qamesh.yaml. Other commands take the ones that they share.
// A repeatable flag gathers the values of all, the strongest last.
func applySettings(cmd *cobra.Command) error {
	all := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	new(runFlags).declare(all)
	top, environments, err := readSettings(all)
	if err != nil {
		return err
	}
	p := project{variables: environment.Variables{}, layers: []*document.Node{nil, top}}
	// fill returns nil for a setting that the command has no use for.
	var errs []error
	fill := func(setting *pflag.Flag) *pflag.Flag {
		flag := cmd.Flags().Lookup(setting.Name)
		if flag != nil && flag.Annotations[notASetting] != nil {
			flag = nil
		}
		errs = append(errs, p.fill(cmp.Or(flag, setting), setting))
		return flag
	}
	// These two decide where the others come from.
	if chosen := fill(all.Lookup("env")); chosen != nil && chosen.Value.String() != "" {
		if p.layers[0] = environments[chosen.Value.String()]; p.layers[0] == nil {
			fix := "define it under environments in " + flowfile.SettingsFile
			if len(environments) > 0 {
				fix = document.Suggest(chosen.Value.String(), slices.Sorted(maps.Keys(environments)))
			}
			return fmt.Errorf("there is no environment %q\n  Try: %s", chosen.Value, fix)
		}
	}
	if files := fill(all.Lookup("env-file")); files != nil {
		for _, path := range files.Value.(pflag.SliceValue).GetSlice() { //nolint:errcheck // It is declared so.
			errs = append(errs, p.variables.ReadFile(path))
		}
	}
	all.VisitAll(func(setting *pflag.Flag) {
		if setting.Name != "env" && setting.Name != "env-file" {
			fill(setting)
		}
	})
	cmd.SetContext(context.WithValue(cmd.Context(), projectKey{}, p))
	return errors.Join(errs...)
}

func keyOf(flag *pflag.Flag) string { return strings.ReplaceAll(flag.Name, "-", "_") }

// readSettings refuses a key that is not known, in any environment. top is nil if there is no file.
func readSettings(all *pflag.FlagSet) (top *document.Node, environments map[string]*document.Node, err error) {
	if _, err := os.Stat(flowfile.SettingsFile); errors.Is(err, os.ErrNotExist) {
		return nil, nil, nil
	}
	if top, err = document.Read(flowfile.SettingsFile); top == nil {
		return nil, nil, err
	}
	later := func(*document.Node) error { return nil }
	inner := map[string]func(*document.Node) error{"origins": later, "stub": later}
	all.VisitAll(func(setting *pflag.Flag) { inner[keyOf(setting)] = later })
	outer := maps.Clone(inner)
	delete(inner, "env")
	environments = map[string]*document.Node{}
	outer["glossary"], outer["environments"] = later, func(node *document.Node) error {
		if !document.IsObject(node) {
			return settingsFile.At(node, "write: environments: { staging: { base_url: … } }", "environments must be names with settings")
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if environments[pair[0].Value] != nil {
				return settingsFile.At(pair[0], "keep one of them", "the environment %q is given twice", pair[0].Value)
			}
			if environments[pair[0].Value] = document.Resolve(pair[1]); !document.IsNull(pair[1]) {
				if err := settingsFile.Fields(document.Resolve(pair[1]), "an environment", inner); err != nil {
					return err
				}
			}
		}
		return nil
	}
	return top, environments, settingsFile.Fields(top, "the settings", outer)
}

// fill sets flag. A value that a stronger one overrides goes to spare, to be checked all the same.
func (p project) fill(flag, spare *pflag.Flag) error {
	set := func(values []string) error {
		if flag.Changed && !isList(flag) {
			flag = spare
		}
		flag.Changed = true
		return setAll(flag, values)
	}
	variable := "QAMESH_" + strings.ToUpper(keyOf(flag))
	if spare.Annotations[notInTheFile] != nil && (p.all(keyOf(flag)) != nil || p.variables.Get(variable) != os.Getenv(variable)) {
		return fmt.Errorf("%s cannot be set in a file, which whoever wrote the flows may have written too\n  Try: pass --%s", keyOf(flag), flag.Name)
	}
	if value := p.variables.Get(variable); value != "" {
		if err := set(splitFor(flag, value)); err != nil {
			return fmt.Errorf("%s cannot be %q: %w", variable, value, err)
		}
	}
	for _, node := range p.all(keyOf(flag)) {
		values, err := valuesOf(settingsFile, node, keyOf(flag), isList(flag))
		if err != nil {
			return err
		} else if err := set(values); err != nil {
			return settingsFile.At(node, err.Error(), "%s cannot be %q", keyOf(flag), node.Value)
		}
	}
	return nil
}

func isList(flag *pflag.Flag) bool {
	_, is := flag.Value.(pflag.SliceValue)
	return is
}

// splitFor reads a variable for a repeatable flag as one value a line.
func splitFor(flag *pflag.Flag, value string) []string {
	if isList(flag) {
		return strings.Split(strings.TrimSpace(value), "\n")
	}
	return []string{value}
}

func setAll(flag *pflag.Flag, values []string) error {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.Replace(append(values, list.GetSlice()...))
	}
	return flag.Value.Set(values[0])
}

// valuesOf reads a value or, for a repeatable flag, a list or NAME: VALUE pairs.
func valuesOf(file document.File, node *document.Node, key string, repeatable bool) ([]string, error) {
	items := []*document.Node{node}
	if repeatable && (document.IsList(node) || document.IsObject(node)) {
		items = node.Content
	}
	var values []string
	for _, item := range items {
		text, err := file.Text(document.Resolve(item), key)
		if err != nil {
			return nil, err
		}
		values = append(values, text)
	}
	if !document.IsObject(node) {
		return values, nil
	}
	var pairs []string
	for pair := range slices.Chunk(values, 2) {
		pairs = append(pairs, pair[0]+"="+pair[1])
	}
	return pairs, nil
}
