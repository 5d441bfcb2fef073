package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Files keeps each key as a file below one folder.
type Files struct {
	root string
}

// NewFiles returns the store in root, which should be absolute. Folders are
// made as they are needed.
func NewFiles(root string) *Files { return &Files{root: root} }

// Put stores content under key, replacing what was there. A reader sees the
// old content or the new, never part of it.
func (f *Files) Put(_ context.Context, key string, content io.Reader) error {
	if !filepath.IsLocal(filepath.FromSlash(key)) {
		return fmt.Errorf("store %q: the key leads outside the store", key)
	}
	if err := write(f.Path(key), content); err != nil {
		return fmt.Errorf("store %s: %w", key, err)
	}
	return nil
}

// Path is where key is on disk; empty for an empty key.
func (f *Files) Path(key string) string {
	if key == "" {
		return ""
	}
	return filepath.Join(f.root, filepath.FromSlash(key))
}

func write(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// Remove deletes every key that starts with folder and a slash.
func (f *Files) Remove(_ context.Context, folder string) error {
	if !filepath.IsLocal(filepath.FromSlash(folder)) {
		return fmt.Errorf("remove %q: the key leads outside the store", folder)
	}
	return os.RemoveAll(f.Path(folder))
}

// Open returns the content stored under key.
func (f *Files) Open(_ context.Context, key string) (io.ReadCloser, error) {
	if !filepath.IsLocal(filepath.FromSlash(key)) {
		return nil, fmt.Errorf("open %q: the key leads outside the store", key)
	}
	return os.Open(f.Path(key))
}
