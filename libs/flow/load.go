// Package flow reads flow files, and holds the rules that every flow keeps
// however it arrives: its limits and its variables.
package flow

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// SettingsFile is the one YAML file that is never a flow file.
const SettingsFile = "qamesh.yaml"

var extensions = []string{".json", ".yaml", ".yml"}

// Load returns the flows of files, and of the flow files in folders, in order.
// In folders it passes over hidden entries and the files named in skip. The
// error joins one for each file that is at fault.
func Load(paths, skip []string) ([]*corev1.Flow, error) {
	var flows []*corev1.Flow
	var errs []error
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := filesAt(path, skip)
		errs = append(errs, err)
		for _, file := range files {
			if seen[absolute(file)] {
				continue
			}
			seen[absolute(file)] = true
			found, err := loadFile(file)
			flows, errs = append(flows, found...), append(errs, err)
		}
	}
	return flows, errors.Join(errs...)
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func isFlowFile(path string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func filesAt(root string, skip []string) ([]string, error) {
	info, err := os.Stat(root)
	switch {
	case err != nil:
		return nil, document.FileError(root, err)
	case !info.IsDir() && !isFlowFile(root):
		return nil, &document.Error{File: root, Problem: "not a flow file", Fix: "give it a name that ends in " + strings.Join(extensions, ", ")}
	case !info.IsDir():
		return []string{root}, nil
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		if err != nil {
			return document.FileError(path, err)
		}
		passed := name != "." && strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || entry.Name() == SettingsFile ||
			slices.ContainsFunc(skip, func(s string) bool { return s != "" && absolute(s) == absolute(path) })
		switch {
		case passed && entry.IsDir() && name != ".":
			return fs.SkipDir
		case !passed && !entry.IsDir() && isFlowFile(path):
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = &document.Error{File: root, Problem: "the folder has no flow files", Fix: "add one whose name ends in " + strings.Join(extensions, ", ")}
	}
	return files, err
}
