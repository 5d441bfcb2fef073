// Package testbed runs real servers for tests: child processes on 127.0.0.1, with random passwords.
// Each starts empty, in a new folder below the one given. The product never imports this package.
package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// A Server can be ended and started again. It is safe for concurrent use. On Linux it dies with this process.
type Server struct {
	// URL includes the credentials, except that S3 has them in AccessKey and SecretKey.
	URL                  string
	AccessKey, SecretKey string
	// Log is the file that has the output of all its starts.
	Log string

	name, dir string
	command   func() *exec.Cmd
	// ready makes one try.
	ready func(context.Context) error
	// quit asks it to stop, and grace is how long that may take.
	quit  syscall.Signal
	grace time.Duration

	mu      sync.Mutex
	process *os.Process
	ended   <-chan struct{}
	running atomic.Bool
}

func newServer(parent, name string) (*Server, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, name+"-")
	if err != nil {
		return nil, err
	}
	return &Server{Log: filepath.Join(dir, "log"), name: name, dir: dir, quit: syscall.SIGTERM, grace: 10 * time.Second}, nil
}

// prepare keeps from the program the variables that would configure it.
func (s *Server) prepare(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "LC_ALL=C"}
	cmd.SysProcAttr = tiedToParent()
	return cmd
}

func (s *Server) write(name, format string, args ...any) error {
	return os.WriteFile(filepath.Join(s.dir, name), fmt.Appendf(nil, format, args...), 0o600)
}

// Start starts it again, with the same ports and data, unless it is running. It returns once the server is ready.
func (s *Server) Start() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.launch(); err != nil {
		return err
	}
	return s.await(s.ready)
}

func (s *Server) started() (*Server, error) {
	if err := s.Start(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) launch() error {
	if s.running.Load() {
		return nil
	}
	log, err := os.OpenFile(s.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.command()
	cmd.Stdout, cmd.Stderr = log, log
	s.running.Store(true)
	ended, err := Spawn(cmd, func() { s.running.Store(false) })
	if err != nil {
		s.running.Store(false)
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	s.process, s.ended = cmd.Process, ended
	return nil
}

// await kills a server that does not get ready.
func (s *Server) await(ready func(context.Context) error) error {
	for deadline := time.Now().Add(time.Minute); ; {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		err := ready(ctx)
		cancel()
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			s.kill()
			return fmt.Errorf("%s was not ready in a minute: %w\n%s", s.name, err, s.tail())
		}
		select {
		case <-s.ended:
			return fmt.Errorf("%s ended as it started:\n%s", s.name, s.tail())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (s *Server) tail() []byte {
	log, _ := os.ReadFile(s.Log)
	return log[max(0, len(log)-4000):]
}

// Stop asks it to end, kills it if it dawdles, and returns once it has gone.
func (s *Server) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.running.Load() {
		return
	}
	_ = s.process.Signal(s.quit)
	select {
	case <-s.ended:
	case <-time.After(s.grace):
		s.kill()
	}
}

// Kill sends SIGKILL to it and its children, and returns once they have gone.
func (s *Server) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kill()
}

func (s *Server) kill() {
	if !s.running.Load() {
		return
	}
	// PostgreSQL's children leave its process group, so they are found one by one, while it can make no more.
	if s.process.Signal(syscall.SIGSTOP) == nil {
		killChildren(s.process.Pid)
	}
	_ = s.process.Kill()
	<-s.ended
}

func killChildren(parent int) {
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		living := children(parent)
		if len(living) == 0 {
			return
		}
		for _, pid := range living {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
