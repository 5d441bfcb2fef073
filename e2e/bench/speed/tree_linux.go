package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// watchTree runs a command, and prints its usage as JSON. It is a process of its own,
// which adopts orphans, so that all of the command's descendants are counted and nothing else.
func watchTree(command []string, weigh bool) error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	var used usage
	ctx, stop := context.WithCancel(context.Background())
	peak := make(chan int64, 1)
	go func() {
		var most int64
		for weigh && ctx.Err() == nil {
			most = max(most, weightOfChildren(os.Getpid()))
			time.Sleep(50 * time.Millisecond)
		}
		peak <- most
	}()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	err := cmd.Run()
	used.Wall = time.Since(start)
	stop()
	used.Memory = <-peak
	if err != nil {
		return err
	}
	for !errors.Is(err, unix.ECHILD) {
		_, err = unix.Wait4(-1, nil, 0, nil)
	}
	var spent unix.Rusage
	if err := unix.Getrusage(unix.RUSAGE_CHILDREN, &spent); err != nil {
		return err
	}
	used.CPU = time.Duration(spent.Utime.Nano() + spent.Stime.Nano())
	return json.NewEncoder(os.Stdout).Encode(used)
}

var pss = regexp.MustCompile(`(?m)^Pss: +(\d+) kB`)

// weightOfChildren is the proportional set size, in bytes, of a process's descendants. One that has just ended weighs nothing.
func weightOfChildren(pid int) (bytes int64) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			totals, _ := os.ReadFile("/proc/" + child + "/smaps_rollup")
			if found := pss.FindSubmatch(totals); found != nil {
				size, _ := strconv.ParseInt(string(found[1]), 10, 64)
				bytes += size << 10
			}
			id, _ := strconv.Atoi(child)
			bytes += weightOfChildren(id)
		}
	}
	return bytes
}
