package desktop

import (
	"os/exec"
	"syscall"
)

// detach gives a program a process group, which also keeps Ctrl-C from it.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
