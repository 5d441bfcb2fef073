package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ErrMissing means that a program is not installed.
var ErrMissing = errors.New("not installed")

// tools is found before any test can change the working folder. It is empty outside a checkout.
var tools = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return filepath.Join(dir, ".tools")
		}
	}
	return ""
}()

// Find returns a program's path. It looks in the checkout's .tools, on PATH, and where Debian keeps PostgreSQL.
func Find(name string) (string, error) {
	var places []string
	if tools != "" {
		places = []string{filepath.Join(tools, "servers", "bin", name), filepath.Join(tools, "bin", name)}
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name)
	slices.Reverse(debian)
	for _, place := range slices.Concat(places, []string{name}, debian) {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is %w: it is neither in .tools nor on PATH\n  Try: make servers", name, ErrMissing)
}
