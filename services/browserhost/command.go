package browserhost

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/junit"
	"github.com/qamesh/qamesh/libs/outcome"
)

func (s *server) RunCommand(ctx context.Context, req *browserhostv1.RunCommandRequest) (*browserhostv1.RunCommandResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.RunCommandResponse, error) {
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.RunCommandResponse, error) { return ses.runCommand(req.GetValues()) })
	})
}

// A tail keeps the last of what is written to it.
type tail struct {
	text []byte
	cut  bool
}

func (t *tail) Write(more []byte) (int, error) {
	const most = 1 << 20
	if t.text = append(t.text, more...); len(t.text) > 2*most {
		t.text, t.cut = append(t.text[:0], t.text[len(t.text)-most:]...), true
	}
	return len(more), nil
}

// output logs what a program wrote, and returns its last lines.
func (s *session) output(t *tail) string {
	const shown = 12
	if t.cut { // Half a line could have half a secret.
		_, t.text, _ = bytes.Cut(t.text, []byte("\n"))
	}
	lines := strings.FieldsFunc(s.vault.hide(strings.ToValidUTF8(string(t.text), "\ufffd")), func(r rune) bool { return r == '\n' || r == '\r' })
	if t.cut || len(lines) > mostMessages {
		s.warn("The console log has only the end of the program's output.")
	}
	for _, line := range lines[max(0, len(lines)-mostMessages):] {
		s.noteConsole("log", line, "", 0)
	}
	lines = lines[max(0, len(lines)-shown):]
	for i, line := range lines {
		lines[i] = "\n  " + s.clip(line, 300)
	}
	return strings.Join(lines, "")
}

func (s *session) runCommand(values map[string]string) (*browserhostv1.RunCommandResponse, error) {
	if s.program.GetCommand() == "" {
		return nil, status.Error(codes.FailedPrecondition, "the flow has no command")
	}
	ctx, cancel := context.WithTimeout(s.alive, flow.TimeLimit(s.program))
	defer cancel()
	cmd, err := s.shell(ctx, s.program.GetCommand(), values)
	if err != nil {
		return nil, err
	}
	pattern := s.program.GetJunit()
	if pattern != "" && !filepath.IsAbs(pattern) {
		pattern = filepath.Join(cmd.Dir, pattern)
	}
	printed, before := &tail{}, junit.Survey(pattern)
	cmd.Stdout, cmd.Stderr = printed, printed
	if err = cmd.Run(); cmd.ProcessState == nil {
		return nil, err
	}
	_ = cmd.Cancel() // For what it has left running, if anything.
	response, code, last := &browserhostv1.RunCommandResponse{}, cmd.ProcessState.ExitCode(), s.output(printed)
	switch {
	case s.alive.Err() != nil:
		return nil, context.Cause(s.alive)
	case ctx.Err() != nil:
		response.Outcome = outcome.Advise(outcome.Error("The command did not end in %s.%s", flow.TimeLimit(s.program), last), "raise the flow's time_limit")
	case code < 0, code == 126, code == 127: // These are the shell's own.
		response.Outcome = outcome.Error("The command could not be run, or was killed (%s).%s", cmd.ProcessState, last)
	case code > 0:
		response.Outcome = outcome.Fail("The command exited with %d.%s", code, last)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, err
	default:
		response.Outcome = outcome.Pass("The command exited with 0.")
	}
	if pattern != "" && response.GetOutcome().GetStatus() != corev1.Status_STATUS_ERROR {
		response.Outcome, response.Cases = junit.Judge(pattern, before, response.GetOutcome(), func(text string) string { return s.clip(s.vault.hide(text), 1000) })
	}
	response.Outcome.Warnings = s.takeWarnings()
	return response, nil
}
