package flowfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/qamesh/qamesh/libs/document"
)

// SettingsFile is the one YAML file that is never a flow file.
const SettingsFile = "qamesh.yaml"

var (
	proseExtensions = []string{".md", ".markdown", ".txt"}
	extensions      = append([]string{".json", ".yaml", ".yml", ".feature"}, proseExtensions...)
	// projectPage matches the pages that stand beside tests, and often hold a list.
	projectPage = regexp.MustCompile(`(?i)^(readme([._-].*)?|changelog|contributing|licen[cs]e|notice|code_of_conduct|agents|requirements|robots)\.(md|markdown|txt)$`)
)

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isFlowFile(path string) bool { return slices.Contains(extensions, extension(path)) }

// CheckName returns an error unless a file of that name is read as a flow file.
func CheckName(path string) error {
	if isFlowFile(path) {
		return nil
	}
	return &document.Error{File: path, Problem: "not a flow file", Fix: "give it a name that ends in " + strings.Join(extensions, ", ")}
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// A finder turns what was typed on a command line into files.
type finder struct {
	// skip holds files and folders that hold no flows, whatever their names.
	skip []string
}

// Find returns the files that Load would start from, passing over a path that has none.
func Find(paths, skip []string) (all []string) {
	for _, path := range paths {
		files, _, _ := finder{skip}.filesAt(path)
		all = append(all, files...)
	}
	return all
}

// filesAt returns the file at path, or else the flow files in the folder or
// matching the pattern that it is. named is true in the first case.
func (f finder) filesAt(path string) (files []string, named bool, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && strings.ContainsAny(path, "*?[{"):
		files, err = f.matching(path)
		return files, false, err
	case err != nil:
		return nil, false, document.FileError(path, err)
	case !info.IsDir():
		return []string{path}, true, nil
	}
	if files, err = f.inFolder(path); err == nil && len(files) == 0 {
		err = &document.Error{File: path, Problem: "the folder has no flow files", Fix: "add one whose name ends in " + strings.Join(extensions, ", ")}
	}
	return files, false, err
}

func (f finder) passesOver(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == SettingsFile || strings.HasSuffix(name, ".schema.json") || projectPage.MatchString(name) ||
		slices.ContainsFunc(f.skip, func(s string) bool { return s != "" && absolute(s) == absolute(path) })
}

func (f finder) inFolder(root string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch passed := name != "." && f.passesOver(path); {
		case err != nil:
			return document.FileError(path, err)
		case passed && entry.IsDir():
			return fs.SkipDir
		case !passed && !entry.IsDir() && isFlowFile(path):
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

// matching returns the flow files that match a pattern, or are in a folder that does.
func (f finder) matching(pattern string) ([]string, error) {
	root, rest := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	if !doublestar.ValidatePattern(rest) {
		return nil, &document.Error{File: pattern, Problem: "no such file or folder, and not a valid pattern", Fix: "close each [ and {"}
	}
	var files []string
	err := doublestar.GlobWalk(os.DirFS(root), rest, func(name string, entry fs.DirEntry) error {
		for part := name; part != "."; part = filepath.Dir(part) {
			if f.passesOver(filepath.Join(root, part)) {
				return nil
			}
		}
		path := filepath.Join(root, name)
		if entry.IsDir() {
			inside, err := f.inFolder(path)
			files = append(files, inside...)
			return err
		}
		if isFlowFile(path) {
			files = append(files, path)
		}
		return nil
	}, doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err == nil && len(files) == 0 {
		err = &document.Error{File: pattern, Problem: "no flow file matches the pattern", Fix: "check it; * stays within a folder, and ** goes into those below"}
	}
	slices.Sort(files)
	return files, err
}
