// Package lockfile reads and writes memories as a YAML file that is kept in a
// repository. The same memories always give the same bytes.
package lockfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"
	"go.yaml.in/yaml/v3"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
)

const (
	version = 1
	// maxSize, in bytes, is room for some ten thousand elements.
	maxSize = 32 << 20
	header  = "# The elements that qamesh remembers, and their heals. Review a heal with: qamesh heals list\n"
)

var conflictMarker = regexp.MustCompile(`(?m)^<{7} `)

// Read returns the memories in a file, in the order of their keys; none if there is no such file.
func Read(path string) ([]*corev1.Memory, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text, err := document.ReadTextUpTo(path, maxSize)
	if err != nil {
		return nil, err
	}
	if at := conflictMarker.FindIndex(text); at != nil {
		return nil, &document.Error{
			File: path, Line: 1 + bytes.Count(text[:at[0]], []byte("\n")), Problem: "the file has a merge conflict",
			Fix: "keep either side; the next run adds what is missing",
		}
	}
	top, err := document.ParseYAML(path, text)
	if top == nil {
		return nil, err
	}
	return decodeFile(document.File(path), top)
}

func decodeFile(file document.File, top *document.Node) (all []*corev1.Memory, err error) {
	stated := document.Get(top, "version")
	if stated == nil {
		return nil, file.At(top, "give --lock a file of its own", "this is not a lock file: it has no version")
	} else if stated.Value != strconv.Itoa(version) {
		return nil, file.At(stated, "upgrade qamesh", "the lock file is of version %s, and this qamesh knows version %d", stated.Value, version)
	}
	lines := map[*corev1.Memory]*document.Node{}
	err = file.Fields(top, "a lock file", map[string]func(*document.Node) error{
		"version": func(*document.Node) error { return nil },
		"elements": func(list *document.Node) error {
			return eachItem(file, list, "elements", func(item *document.Node) error {
				m := &corev1.Memory{}
				if err := decode(file, item, m.ProtoReflect(), "an element"); err != nil {
					return err
				} else if err := memory.Validate(m); err != nil {
					return file.At(item, "remove this element; the next run remembers it again", "%v", err)
				}
				all, lines[m] = append(all, m), item
				return nil
			})
		},
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(all, compare)
	for i := 1; i < len(all); i++ {
		if compare(all[i-1], all[i]) == 0 {
			return nil, file.At(lines[all[i]], "keep one of them", "this element is given twice, here and on line %d", lines[all[i-1]].Line)
		}
	}
	return all, nil
}

func compare(a, b *corev1.Memory) int { return memory.CompareKeys(a.GetKey(), b.GetKey()) }

func format(all []*corev1.Memory) ([]byte, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, m := range slices.SortedFunc(slices.Values(all), compare) {
		list.Content = append(list.Content, encode(m.ProtoReflect()))
	}
	text := bytes.NewBufferString(header)
	out := yaml.NewEncoder(text)
	out.SetIndent(2)
	err := out.Encode(struct {
		Version  int
		Elements *yaml.Node
	}{version, list})
	if err = errors.Join(err, out.Close()); err == nil && text.Len() > maxSize {
		err = fmt.Errorf("it would be larger than %d MiB; give each folder of flows its own", maxSize>>20)
	}
	return text.Bytes(), err
}

// Update replaces the memories in a file with what change makes of them, and
// makes the file if need be. It writes nothing if nothing has changed. Processes
// take turns, and a reader sees the old file or the new one.
func Update(ctx context.Context, path string, change func([]*corev1.Memory) []*corev1.Memory) error {
	resolved, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if linked, err := filepath.EvalSymlinks(resolved); err == nil {
		resolved = linked
	}
	// The file itself is replaced, and one beside it would litter the repository.
	turn := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("qamesh-%d-%.8x.lock", os.Getuid(), sha256.Sum256([]byte(resolved)))))
	if _, err := turn.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer turn.Close()
	all, err := Read(path)
	if err != nil {
		return err
	}
	before, _ := format(all) // If this fails, it differs from what follows.
	after, err := format(change(all))
	if _, missing := os.Stat(resolved); err == nil && (missing != nil || !bytes.Equal(before, after)) {
		err = replace(resolved, after)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func replace(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return maybe.WriteFile(path, text, 0o644)
}
