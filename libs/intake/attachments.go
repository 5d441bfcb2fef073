package intake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// maxAttachment is the most that Playwright hands to a page from memory.
const maxAttachment = 50 << 20

// findUpload looks for a file that a step uploads, beside the flow's own file.
func (s *surveyor) findUpload(step *corev1.Step, template string, in scope) {
	name, settled := in.expand(template)
	if !settled {
		if len(s.Needs) == 0 {
			s.mistake(step, "name it outright, or by a variable that is not secret, generated or remembered", "the file to upload must be known before the run")
		}
		return
	}
	file := filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(s.flow.GetFile()), file)
	}
	need := func(fix, problem string) {
		s.Needs = append(s.Needs, flow.StepFault(s.flow, step, fix, "the file to upload, %s, %s", file, problem))
	}
	switch size, err := s.attachments.size(file); {
	case errors.Is(err, os.ErrNotExist):
		need("check the path; it is relative to the flow's file", "does not exist")
	case err != nil:
		need("name a file", "is not a file that can be read")
	case size > maxAttachment:
		need("use a smaller one", fmt.Sprintf("is larger than %d MiB", maxAttachment>>20))
	default:
		s.files[name] = file
	}
}

// Attachments gathers the files that a run's flows upload, each once.
type Attachments struct {
	// Folder is the start of all their keys.
	Folder string
	// Keys maps each file's path to its key.
	Keys map[string]string
	// Size stands in for the disk, for files that are kept elsewhere. Its error for one that is not there is os.ErrNotExist.
	Size func(path string) (int64, error)
}

func (a *Attachments) size(file string) (int64, error) {
	if a != nil && a.Size != nil {
		return a.Size(filepath.ToSlash(file))
	}
	info, err := os.Stat(file)
	if err != nil {
		return 0, err
	} else if !info.Mode().IsRegular() {
		return 0, os.ErrInvalid
	}
	return info.Size(), nil
}

// Uploads returns the paths of the files that the flow uploads, and that were found.
func (s Survey) Uploads() []string { return slices.Sorted(maps.Values(s.files)) }

// NewAttachments returns an empty set, with a folder of its own.
func NewAttachments(workspace string) *Attachments {
	return &Attachments{Folder: path.Join(workspace, "attachments", uuid.NewString()), Keys: map[string]string{}}
}

// key ends in the file's own name, which is what the page will see.
func (a *Attachments) key(file string) string {
	if a.Keys[file] == "" {
		a.Keys[file] = path.Join(a.Folder, fmt.Sprint(len(a.Keys)+1), filepath.Base(file))
	}
	return a.Keys[file]
}

// Store puts the files in the evidence store. Call it before their flows are submitted.
func (a *Attachments) Store(ctx context.Context, put func(context.Context, string, io.Reader) error) error {
	for name, key := range a.Keys {
		file, err := os.Open(name)
		if err == nil {
			err = errors.Join(put(ctx, key, file), file.Close())
		}
		if err != nil {
			return fmt.Errorf("take the file to upload: %w", err)
		}
	}
	return nil
}
