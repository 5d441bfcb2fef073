package browserhost

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// shell returns a flow's script, ready to start, with the flow's variables in its environment and never in its text.
// When ctx ends, so does all that it has started.
func (s *session) shell(ctx context.Context, script string, values map[string]string) (*exec.Cmd, error) {
	if !s.cfg.AllowSetup {
		return nil, errors.New("this host runs no shell commands")
	} else if grid, err := url.Parse(s.cfg.GridURL); err == nil {
		if password, has := grid.User.Password(); has {
			s.vault.learn(password)
		}
	}
	cmd := shellCommand(ctx, script)
	cmd.Dir, cmd.Env, cmd.WaitDelay = filepath.Dir(s.file), os.Environ(), time.Second
	if !s.cfg.InPlace {
		cmd.Dir, cmd.Env = s.programFolder(), nil
		for name, value := range withoutKeys(os.Environ()) {
			if !strings.HasPrefix(name, "QAMESH_") {
				cmd.Env = append(cmd.Env, name+"="+value)
			}
		}
	}
	given := map[string]string{"BASE_URL": s.baseURL, "GRID_URL": s.cfg.GridURL, "SELENIUM_REMOTE_URL": s.cfg.GridURL, "BROWSER_NAME": s.platform.GetBrowser()}
	maps.DeleteFunc(given, func(_, value string) bool { return value == "" })
	for _, each := range []map[string]string{values, given} {
		for name, value := range each {
			cmd.Env = append(cmd.Env, name+"="+s.vault.reveal(value))
		}
	}
	if s.cfg.InPlace {
		return cmd, nil
	}
	return cmd, os.MkdirAll(cmd.Dir, 0o700)
}

// programFolder is where a server's host starts the session's programs. It goes with the session.
func (s *session) programFolder() string {
	return filepath.Join(s.cfg.Scratch, "program-"+s.name)
}
