// Package deploy checks docker-compose.yml and deploy/ as far as that can be done without Docker or Kubernetes.
package deploy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/libs/testbed"
)

const root = "../../"

// services are read from the tree, so a new one fails these tests until it is deployed.
func services(t *testing.T) (names []string) {
	folders, err := os.ReadDir(root + "services")
	require.NoError(t, err)
	for _, folder := range folders {
		if folder.IsDir() && folder.Name() != "mesh" {
			names = append(names, strings.Replace(folder.Name(), "browserhost", "browser-host", 1))
		}
	}
	require.Contains(t, names, "browser-host")
	return names
}

func agents(t *testing.T) []string {
	return slices.DeleteFunc(services(t), func(name string) bool {
		return name == "gateway" || name == "coordinator" || name == "browser-host"
	})
}

// run hides the developer's own variables and configuration from the program.
func run(t *testing.T, program string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), testbed.Program(t, program), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = root, &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, env...)
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", program, err, stdout, &stderr)
	}
	return string(stdout), nil
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func texts(list gjson.Result) (all []string) {
	for _, each := range list.Array() {
		all = append(all, each.String())
	}
	return all
}
