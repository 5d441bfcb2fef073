package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flowfile"
)

// notASetting marks a flag that shares a setting's name but not its meaning.
const notASetting = "not-a-setting"

// applySettings fills each flag of "run" that was not given: from its QAMESH_
// variable, or else from qamesh.yaml. Other commands take the ones that they
// share. A repeatable flag gathers the values of all three, the strongest last.
func applySettings(flags *pflag.FlagSet) error {
	all := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	new(runFlags).declare(all)
	file := document.File(flowfile.SettingsFile)
	readers := map[string]func(*document.Node) error{}
	var errs []error

	all.VisitAll(func(setting *pflag.Flag) {
		key := strings.ReplaceAll(setting.Name, "-", "_")
		flag := flags.Lookup(setting.Name)
		if flag == nil || flag.Annotations[notASetting] != nil || flag.Changed && !isList(flag) {
			flag = setting // Checked, and not used.
		}
		variable := "QAMESH_" + strings.ToUpper(key)
		if value := os.Getenv(variable); value != "" {
			if err := setAll(flag, splitFor(flag, value)); err != nil {
				errs = append(errs, fmt.Errorf("%s cannot be %q: %w", variable, value, err))
			}
			if !isList(flag) {
				flag = setting
			}
		}
		readers[key] = func(node *document.Node) error {
			values, err := valuesOf(file, node, key, isList(flag))
			if err != nil {
				return err
			}
			if err := setAll(flag, values); err != nil {
				return file.At(node, err.Error(), "%s cannot be %q", key, node.Value)
			}
			return nil
		}
	})

	if _, err := os.Stat(flowfile.SettingsFile); !errors.Is(err, os.ErrNotExist) {
		top, err := document.Read(flowfile.SettingsFile)
		if top != nil {
			err = file.Fields(top, "the settings", readers)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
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
