package desktop

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// lastChance is how long a window may take once the setup has left nothing running: the session bus may be starting its program.
const lastChance = 2 * time.Second

// ErrNoWindow says that the setup's time ran out.
var ErrNoWindow = errors.New("opened no window")

type setup struct {
	cmd    *exec.Cmd
	output *os.File
	// ended is closed once the shell has ended, and drained once all output has been copied.
	ended, drained chan struct{}
}

// Launch runs the setup, which has a process group, and waits for a window. It is called once.
// Its errors go on from "the setup".
func (d *Desktop) Launch(ctx context.Context, cmd *exec.Cmd, output io.Writer, limit time.Duration) error {
	// With a pipe of exec's own, the end of the shell would cut off what it has left running.
	r, w, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("could not start: %w", err)
	}
	mark := "QAMESH_SETUP=" + d.dir
	cmd.Env, cmd.Stdout, cmd.Stderr = append(d.environment(cmd.Env), mark), w, w
	if err = errors.Join(cmd.Start(), w.Close()); err != nil {
		return fmt.Errorf("could not start: %w", errors.Join(err, r.Close()))
	}
	d.adopt(cmd)
	d.setup = setup{cmd, r, make(chan struct{}), make(chan struct{})}
	go func() { _ = cmd.Wait(); close(d.setup.ended) }()
	go func() { _, _ = io.Copy(output, r); _ = r.Close(); close(d.setup.drained) }()
	for began, ran := time.Now(), time.Now(); ; {
		windows, err := d.screen.windows()
		switch {
		case err != nil:
			return fmt.Errorf("lost its display: %w", err)
		case d.Failure() != nil:
			return d.Failure()
		case len(windows) > 0:
			return nil
		case time.Since(began) > limit:
			return fmt.Errorf("%w in %s", ErrNoWindow, limit)
		case time.Since(ran) < lastChance/2:
		case running(cmd.Process.Pid, mark):
			ran = time.Now()
		case time.Since(ran) > lastChance:
			return errors.New("has ended, with all that it started, and opened no window")
		}
		if err := pause(ctx, poll); err != nil {
			return err
		}
	}
}

// Failure is nil unless the setup has ended badly, as it does when an application in its foreground crashes.
func (d *Desktop) Failure() error {
	select {
	case <-d.setup.ended:
		if state := d.setup.cmd.ProcessState; !state.Success() {
			select {
			case <-d.setup.drained:
			case <-time.After(poll):
			}
			return fmt.Errorf("ended with %s", state)
		}
	default:
	}
	return nil
}

// running is true while a process is in the group, or has the mark in its environment.
func running(group int, mark string) bool {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
			if in, alive := groupOf(pid); alive && (in == group || bytes.Contains(env, []byte(mark+"\x00"))) {
				return true
			}
		}
	}
	return false
}

func groupOf(pid int) (group int, alive bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The state, the parent and the group follow the name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 3 {
		return 0, false
	}
	group, _ = strconv.Atoi(fields[2])
	return group, fields[0] != "Z"
}
