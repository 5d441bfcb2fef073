//go:build unix

package browserhost

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand gives the script a process group, which Cancel kills even after the shell itself has ended.
func shellCommand(ctx context.Context, script string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}
