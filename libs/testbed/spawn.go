package testbed

import (
	"os/exec"
	"runtime"
)

// Spawn starts a command that, on Linux, dies with this process. Once it has ended, atEnd is called and the channel closes.
func Spawn(cmd *exec.Cmd, atEnd func()) (<-chan struct{}, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = tiedToParent()
	}
	launched, ended := make(chan error), make(chan struct{})
	go func() {
		// Linux signals the child when the thread that started it ends, not the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if launched <- err; err == nil {
			_ = cmd.Wait()
			atEnd()
			close(ended)
		}
	}()
	return ended, <-launched
}

// Descendants returns the living processes below one, each before its own.
func Descendants(parent int) (pids []int) {
	for _, child := range children(parent) {
		pids = append(append(pids, child), Descendants(child)...)
	}
	return pids
}
