// Package rig sets up what more than one benchmark needs.
package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

// Serve installs an application with the corpus's script, and returns once it answers.
func Serve(ctx context.Context, script string) (address string, stop func(), err error) {
	if output, err := exec.CommandContext(ctx, script, "install").CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("%s install: %w\n%s", script, err, output)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	address = "http://" + free.Addr().String()
	server := exec.Command(script, "serve", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	if err := errors.Join(free.Close(), server.Start()); err != nil {
		return "", nil, err
	}
	stop = func() {
		_ = server.Process.Signal(syscall.SIGTERM) // An error means that it has ended.
		_ = server.Wait()
	}
	for giveUp := time.Now().Add(time.Minute); time.Now().Before(giveUp) && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if answer, err := http.Get(address); err == nil {
			return address, stop, answer.Body.Close()
		}
	}
	stop()
	return "", nil, fmt.Errorf("%s did not start", script)
}

// LendFFmpeg puts the system's ffmpeg where the playwright-core in the folder core looks for its own build,
// which it would otherwise download, given browsers as PLAYWRIGHT_BROWSERS_PATH.
func LendFFmpeg(ffmpeg, core, browsers string) error {
	var list struct {
		Browsers []struct{ Name, Revision string }
	}
	file, err := os.ReadFile(filepath.Join(core, "browsers.json"))
	if err = errors.Join(err, json.Unmarshal(file, &list)); err != nil {
		return err
	}
	for _, each := range list.Browsers {
		if dir := filepath.Join(browsers, "ffmpeg-"+each.Revision); each.Name == "ffmpeg" {
			if err := os.Mkdir(dir, 0o755); err != nil {
				return err
			}
			return os.Symlink(ffmpeg, filepath.Join(dir, "ffmpeg-linux"))
		}
	}
	return errors.New("playwright-core lists no ffmpeg")
}
