package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/mxschmitt/playwright-go"
)

const (
	// DriverVersion is the playwright-core that go.mod's playwright-go pins.
	DriverVersion = "1.64.1"
	oldestNode    = 20
	// nodeVariable is playwright-go's only way to be told which Node to run.
	nodeVariable = "PLAYWRIGHT_NODEJS_PATH"
)

// FindNode returns the Node.js that will run the driver, and its version.
func FindNode(ctx context.Context) (path, version string, err error) {
	fix := fmt.Sprintf("install Node.js %d or newer from nodejs.org, or set %s", oldestNode, nodeVariable)
	if path = first(cmp.Or(os.Getenv(nodeVariable), "node")); path == "" {
		return "", "", &Missing{"Node.js, which runs Playwright's driver, was not found", fix}
	}
	output, err := exec.CommandContext(ctx, path, "--version").Output()
	version = strings.TrimSpace(string(output))
	var major int
	if _, scanErr := fmt.Sscanf(version, "v%d", &major); err != nil || scanErr != nil || major < oldestNode {
		return "", "", &Missing{fmt.Sprintf("%s is not Node.js %d or newer (it says %q)", path, oldestNode, version), fix}
	}
	return path, version, nil
}

// DriverFolder is where the driver is kept, and whether it is there yet.
func DriverFolder() (dir string, installed bool, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", false, &Missing{"there is no cache folder for Playwright's driver: " + err.Error(), "set HOME or XDG_CACHE_HOME"}
	}
	dir = filepath.Join(cache, "qamesh", "playwright-"+DriverVersion)
	_, err = os.Stat(filepath.Join(dir, "package", "cli.js"))
	return dir, err == nil, nil
}

// EnsureDriver returns the driver's folder, first fetching the driver if this is
// its first use, which it says on notices. It also points playwright-go at Node.
func EnsureDriver(ctx context.Context, notices io.Writer) (string, error) {
	node, _, err := FindNode(ctx)
	if err != nil {
		return "", err
	}
	if err := os.Setenv(nodeVariable, node); err != nil {
		return "", err
	}
	dir, installed, err := DriverFolder()
	if installed || err != nil {
		return dir, err
	}
	if err := fetchDriver(ctx, dir, notices); err != nil {
		return "", &Missing{
			"could not fetch Playwright's driver: " + err.Error(),
			"check the network, or set PLAYWRIGHT_GO_NPM_REGISTRY to your npm mirror",
		}
	}
	return dir, nil
}

// fetchDriver fills another folder and then renames it, so that an interrupted
// fetch is never taken for a driver.
func fetchDriver(ctx context.Context, dir string, notices io.Writer) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, installed, err := DriverFolder(); installed || err != nil {
		return err // Another run fetched it meanwhile.
	}
	fmt.Fprintf(notices, "Installing playwright-core %s from npm into %s (once)\n", DriverVersion, dir)
	partial := dir + ".partial"
	if err := errors.Join(os.RemoveAll(partial), os.RemoveAll(dir)); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		done <- playwright.Install(&playwright.RunOptions{DriverDirectory: partial, SkipInstallBrowsers: true, Logger: slog.New(slog.DiscardHandler)})
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return err
		}
		return os.Rename(partial, dir)
	}
}
