package testbed

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func living(pid int) bool {
	_, living := parentOf(pid)
	return living
}

func TestKillLeavesNoChild(t *testing.T) {
	t.Parallel()
	server := Postgres(t)
	family := children(server.process.Pid)
	require.NotEmpty(t, family)
	server.Kill()
	assert.False(t, slices.ContainsFunc(family, living))
	// A last start frees the shared memory that the killed one left.
	require.NoError(t, server.Start())
}

func TestAServerDiesWithTheProcessThatStartedIt(t *testing.T) {
	if dir := os.Getenv("TESTBED_OWNER_DIR"); dir != "" {
		// PostgreSQL is the hard case: under root it changes user, which can undo the tie.
		server, err := StartPostgres(dir)
		require.NoError(t, err)
		fmt.Println(server.process.Pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	t.Parallel()
	Program(t, "initdb")
	owner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), "TESTBED_OWNER_DIR="+t.TempDir())
	in, err := owner.StdinPipe()
	require.NoError(t, err)
	defer in.Close()
	out, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	var pid int
	_, err = fmt.Fscan(out, &pid)
	require.NoError(t, err)
	require.True(t, living(pid))
	family := append(children(pid), pid)

	_, _ = owner.Process.Kill(), owner.Wait()
	assert.Eventually(t, func() bool { return !slices.ContainsFunc(family, living) }, 30*time.Second, 10*time.Millisecond, "the server outlived its owner")
}
