//go:build !linux

package testbed

import (
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

// tiedToParent can only leave the child where Ctrl-C reaches it.
func tiedToParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{} }

// children leaves out those that have ended.
func children(parent int) (pids []int) {
	table, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "state=").Output()
	for line := range strings.Lines(string(table)) {
		var pid, of int
		var state string
		if _, err := fmt.Sscan(line, &pid, &of, &state); err == nil && of == parent && state[0] != 'Z' {
			pids = append(pids, pid)
		}
	}
	return pids
}
