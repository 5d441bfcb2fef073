//go:build !linux

package desktop

import "os/exec"

func detach(*exec.Cmd) {}
