package toolchain

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// AxeVersion is that of axe-core, and axeChecksum the SHA-256 of its axe.min.js.
	AxeVersion  = "4.14.1"
	axeChecksum = "29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c"
)

// AxeFile is where axe-core is kept, and whether it is there yet.
func AxeFile() (path string, installed bool, err error) {
	driver, _, err := DriverFolder()
	if err != nil {
		return "", false, err
	}
	path = filepath.Join(filepath.Dir(driver), "axe-core-"+AxeVersion+".js")
	_, err = os.Stat(path)
	return path, err == nil, nil
}

// Axe returns axe-core's source, first fetching it with npm if this is its first use.
func Axe(ctx context.Context) (string, error) {
	path, installed, err := AxeFile()
	if err != nil {
		return "", err
	}
	if !installed {
		if err := fetchAxe(ctx, path); err != nil {
			return "", fmt.Errorf("an audit needs axe-core, which npm could not fetch (or copy axe.min.js of version %s to %s): %w", AxeVersion, path, err)
		}
	}
	source, err := os.ReadFile(path)
	return string(source), err
}

func fetchAxe(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), "axe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--fetch-retries=1", "--loglevel=error", "axe-core@"+AxeVersion)
	if output, err := npm.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(output), "\n")
		return fmt.Errorf("%w %s", err, first)
	}
	fetched := filepath.Join(dir, "node_modules", "axe-core", "axe.min.js")
	source, err := os.ReadFile(fetched)
	if err != nil {
		return err
	} else if fmt.Sprintf("%x", sha256.Sum256(source)) != axeChecksum {
		return errors.New("what it fetched has the wrong checksum")
	}
	return os.Rename(fetched, path)
}
