package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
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
	if !inside(key) {
		return fmt.Errorf("store %q: %w", key, errOutside)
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
	if !inside(folder) {
		return fmt.Errorf("remove %q: %w", folder, errOutside)
	}
	if info, err := os.Stat(f.Path(folder)); errors.Is(err, syscall.ENOTDIR) || err == nil && !info.IsDir() {
		return nil
	}
	return os.RemoveAll(f.Path(folder))
}

// Open returns the content stored under key.
func (f *Files) Open(_ context.Context, key string) (io.ReadCloser, error) {
	if !inside(key) {
		return nil, fmt.Errorf("open %q: %w", key, errOutside)
	}
	if info, err := os.Stat(f.Path(key)); errors.Is(err, syscall.ENOTDIR) || err == nil && info.IsDir() {
		return nil, fmt.Errorf("open %s: %w", key, fs.ErrNotExist)
	}
	return os.Open(f.Path(key))
}
