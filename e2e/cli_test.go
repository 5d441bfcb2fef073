package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/cli",
		Setup: func(env *testscript.Env) error {
			env.Setenv("BINARY_DIR", filepath.Dir(binary))
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// refused runs qamesh, and wants exit code 2.
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec("qamesh", args...)
				if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 {
					ts.Fatalf("want exit code 2, got: %v", err)
				}
			},
		},
	})
}
