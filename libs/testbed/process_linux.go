package testbed

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// tiedToParent also keeps Ctrl-C from the child, so that the parent can stop things in order.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// children leaves out those that have ended.
func children(parent int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if of, living := parentOf(pid); living && of == parent {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func parentOf(pid int) (parent int, living bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The state and the parent follow the name, which may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 2 {
		return 0, false
	}
	parent, _ = strconv.Atoi(fields[1])
	return parent, fields[0] != "Z"
}
