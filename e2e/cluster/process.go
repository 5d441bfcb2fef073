package cluster

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/qamesh/qamesh/libs/testbed"
)

// patience bounds a start and a stop.
const patience = 2 * time.Minute

// A Process is one replica. Like a container, it keeps its addresses and its data when it is started again.
type Process struct {
	// Name is like "coordinator-2".
	Service, Name string
	// Command and Env, the NAME=VALUE of its settings, may be changed before a start, to run a stand-in.
	Command, Env []string
	// Address has its gRPC, or a gateway's API, and Ops its metrics and probes.
	Address, Ops string
	// Log is the file with the output of all its starts.
	Log string

	dir   string
	mu    sync.Mutex
	cmd   *exec.Cmd
	ended <-chan struct{}
}

// Start returns once it is ready.
func (p *Process) Start() error {
	if err := p.Launch(); err != nil {
		return err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		said, err := p.Get("/readyz")
		if err == nil {
			return nil
		} else if p.PID() == 0 || time.Now().After(deadline) {
			return p.blame(fmt.Errorf("did not get ready: %w\n%s", err, said))
		}
	}
}

// Launch starts it, unless it is running, and waits for nothing.
func (p *Process) Launch() error {
	if p.PID() != 0 {
		return nil
	}
	log, err := os.OpenFile(p.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, append(inherited(), p.Env...), log, log
	ended, err := testbed.Spawn(cmd, func() {})
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.cmd, p.ended = cmd, ended
	}
	return err
}

// running returns nil if it is not.
func (p *Process) running() (*exec.Cmd, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.ended:
		return nil, nil
	default:
		return p.cmd, p.ended
	}
}

// PID is 0 unless it is running.
func (p *Process) PID() int {
	if cmd, _ := p.running(); cmd != nil {
		return cmd.Process.Pid
	}
	return 0
}

// Pause sends SIGSTOP.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume sends SIGCONT.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

func (p *Process) signal(signal syscall.Signal) {
	if cmd, _ := p.running(); cmd != nil {
		_ = cmd.Process.Signal(signal) // It may just have ended.
	}
}

// Kill sends SIGKILL to it alone, and returns once it has gone.
func (p *Process) Kill() {
	if cmd, ended := p.running(); cmd != nil {
		_ = cmd.Process.Kill()
		<-ended
	}
}

// Stop sends SIGTERM, and returns once it has gone; with an error if it had to be killed, or its exit code was not 0.
func (p *Process) Stop() error {
	cmd, ended := p.running()
	if cmd == nil {
		return nil
	}
	p.signal(syscall.SIGTERM)
	p.Resume()
	defer time.AfterFunc(patience, p.Kill).Stop()
	if <-ended; !cmd.ProcessState.Success() {
		return p.blame(fmt.Errorf("stopped with %s", cmd.ProcessState))
	}
	return nil
}

// Output is all that it has written.
func (p *Process) Output() string {
	log, _ := os.ReadFile(p.Log) // There is none before its first start.
	return string(log)
}

func (p *Process) blame(err error) error {
	output := p.Output()
	return fmt.Errorf("%s %w\n%s", p.Name, err, output[max(0, len(output)-3000):])
}

var probes = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

// Get returns a page at Ops, also with the error that any status but 200 is.
func (p *Process) Get(path string) (string, error) {
	answer, err := probes.Get("http://" + p.Ops + path)
	if err != nil {
		return "", err
	}
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	if answer.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s", path, answer.Status)
	}
	return string(text), err
}

// Metric adds up the series of that name which have all the labels, each like `state="busy"`. Having none is an error.
func (p *Process) Metric(name string, labels ...string) (sum float64, err error) {
	text, err := p.Get("/metrics")
	if err != nil {
		return 0, err
	}
	err = fmt.Errorf("%s serves no %s%v", p.Name, name, labels)
	for line := range strings.Lines(text) {
		if (strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{")) && !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			var value float64
			value, err = strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			sum += value
		}
	}
	return sum, err
}
