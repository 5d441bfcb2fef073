package export

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// manifest holds the checksum of each file that an export wrote in a folder.
const manifest = ".qamesh-export.json"

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Save writes a project into dir, and removes what an earlier export wrote there and this one does not.
// It changes nothing if that would touch a file that no export wrote, or one that has been edited since.
func Save(dir string, files []*corev1.OutputFile) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	earlier, sums, contents := map[string]string{}, map[string]string{}, map[string][]byte{}
	if listed, err := root.ReadFile(manifest); err == nil && json.Unmarshal(listed, &earlier) != nil {
		return fmt.Errorf("%s in %s is damaged\n  Try: another folder for -o", manifest, dir)
	}
	for _, file := range files {
		sums[file.GetPath()], contents[file.GetPath()] = checksum(file.GetContent()), file.GetContent()
	}
	touched := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(sums)), maps.Keys(earlier)))))
	for _, name := range touched {
		switch content, err := root.ReadFile(name); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("cannot export into %s: %w", dir, err)
		case earlier[name] == "" && checksum(content) != sums[name]:
			return fmt.Errorf("%s in %s was not written by an export, and would be replaced\n  Try: another folder for -o", name, dir)
		case checksum(content) != earlier[name] && checksum(content) != sums[name]:
			return fmt.Errorf("%s in %s has been edited since it was exported\n  Try: another folder for -o, or move that file away", name, dir)
		}
	}
	if contents[manifest], err = json.MarshalIndent(sums, "", "  "); err != nil {
		return err
	}
	return replace(root, append(touched, manifest), contents)
}

// replace writes every file aside before it moves any into place, so that a full disk leaves the folder's files as they were.
// It removes those that have no content.
func replace(root *os.Root, names []string, contents map[string][]byte) error {
	const staging = ".qamesh-export.tmp"
	defer root.RemoveAll(staging) //nolint:errcheck // What is left does no harm.
	for name, content := range contents {
		aside := path.Join(staging, name)
		if err := errors.Join(root.MkdirAll(path.Dir(aside), 0o777), root.WriteFile(aside, content, 0o666)); err != nil {
			return err
		}
	}
	for _, name := range names {
		if contents[name] == nil {
			if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		} else if err := errors.Join(root.MkdirAll(path.Dir(name), 0o777), root.Rename(path.Join(staging, name), name)); err != nil {
			return err
		}
	}
	return nil
}
