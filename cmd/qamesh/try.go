package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flowfile"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
)

// pageFlags are those of a command that opens one page and then gives a prompt.
type pageFlags struct {
	runFlags
	output string
}

func (f *pageFlags) declare(cmd *cobra.Command, output string) {
	flags := cmd.Flags()
	f.declareBaseURL(flags)
	f.declareSession(flags)
	f.declareValues(flags)
	f.declareEnvironments(flags)
	f.declareAccess(flags)
	f.declareInbox(flags)
	flags.StringVarP(&f.output, "output", "o", "", output)
	cmd.Args = cobra.MaximumNArgs(1)
}

var plainPath = regexp.MustCompile(`^[\w/-]*$`)

// open runs a flow that opens the page and waits for the prompt. It shows a result only if that is no pass.
func (f *pageFlags) open(cmd *cobra.Command, args []string, name string) error {
	f.project = projectOf(cmd)
	at, err := address.Resolve(f.baseURL, strings.Join(args, ""))
	if errors.Is(err, address.ErrNoBase) {
		return fmt.Errorf("give the page's address\n  Try: %s http://localhost:3000", cmd.CommandPath())
	} else if err == nil {
		err = address.CheckBase(at)
	}
	if err != nil {
		return err
	}
	if u, _ := url.Parse(at); f.baseURL == "" || !strings.HasPrefix(at+"/", strings.TrimSuffix(f.baseURL, "/")+"/") { // It has been checked.
		f.baseURL = u.Scheme + "://" + u.Host
	}
	path := "/" + strings.TrimPrefix(at[min(len(at), len(strings.TrimSuffix(f.baseURL, "/"))):], "/")
	if quoted, ok := lesson.Quote(strings.ReplaceAll(path, "${", "$${")); ok && !plainPath.MatchString(path) {
		path = quoted
	}
	// Which of an env file's secrets will be wanted is not known.
	for name, value := range f.project.variables {
		if secret.IsSensitive(name) && value != "" && !strings.HasPrefix(name, "QAMESH_") && !strings.Contains("\n"+strings.Join(f.vars, "\n"), "\n"+name+"=") {
			f.secrets = append(f.secrets, name)
		}
	}
	f.debugging = &corev1.Debugging{AtEnd: true}
	opening := &corev1.Flow{Name: name, BaseUrl: f.baseURL, Steps: []*corev1.Step{{Text: "Navigate to " + path}}}
	return f.run(cmd, batch.Selection{Suite: flowfile.Suite{Flows: []*corev1.Flow{opening}}}, func(w io.Writer, results []report.Flow) error {
		if report.ExitCode(results) == 0 {
			return nil
		}
		return report.WriteText(w, results)
	})
}

func newTryCommand() *cobra.Command {
	var f pageFlags
	cmd := &cobra.Command{
		Use: "try [URL]", Short: "Try steps on a page, and save those that work as a flow",
		Long:    "Open a page and give a prompt. Each step that passes is added to a flow, which is saved as you leave.",
		Example: "  qamesh try http://localhost:3000 -o flows/checkout.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			t := &trial{prompt: &prompt{}, file: f.output}
			for n := 1; f.output == "" && (t.file == "" || exists(t.file)); n++ {
				t.file = strings.Replace(fmt.Sprintf("flow-%d.yaml", n), "-1.", ".", 1)
			}
			if err := t.check(t.file); err != nil {
				return err
			}
			t.purpose, f.prompt, f.evidence = t, t.prompt, corev1.EvidenceMode_EVIDENCE_MODE_FAILURES
			err := f.open(cmd, args, strings.TrimSuffix(filepath.Base(t.file), filepath.Ext(t.file)))
			if t.unsaved != nil {
				return exit{exitError, t.unsaved}
			}
			return err
		},
	}
	f.declare(cmd, "save the flow in `FILE`, which must be new (default flow.yaml)")
	return cmd
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// A trial is the prompt on a fresh page.
type trial struct {
	*prompt
	file string
	// written is the file that has been saved to, and unsaved why the last save failed.
	written string
	unsaved error
}

var yamlName = regexp.MustCompile(`(?i)\.ya?ml$`)

func (t *trial) check(file string) error {
	if !yamlName.MatchString(file) {
		return fmt.Errorf("the flow is saved as YAML, so %s must end in .yaml", file)
	} else if exists(file) && file != t.written {
		return fmt.Errorf("%s is there already\n  Try: name a new file", file)
	}
	return nil
}

func (t *trial) greet(halt) {
	t.say("Type a step to try it, or: why, page, undo, quit, help. Those that pass are saved in %s.", t.file)
}

func (t *trial) help() string {
	return `  list         show the steps so far
  undo         take the last of them out of the flow; the page stays as it is
  save [FILE]  save them now
  quit         save them and leave
`
}

func (t *trial) command(h halt, line string) (*coordinatorv1.SteerRequest, bool) {
	switch file, named := strings.CutPrefix(line, "save "); {
	case line == "list":
		for i, step := range t.steps(h) {
			t.say("%3d  %s", i+1, step.GetText())
		}
	case line == "undo" && len(t.passed) > 0:
		t.say("Taken out: %s", t.passed[len(t.passed)-1])
		t.passed = t.passed[:len(t.passed)-1]
	case line == "undo":
		t.say("There is no step to take out.")
	case line == "save":
		t.save(h, t.file)
	case named && yamlName.MatchString(file):
		t.save(h, strings.TrimSpace(file))
	case line == "quit", line == "q", line == "exit":
		if order := t.leave(h); t.unsaved == nil {
			return order, true
		}
	default:
		return nil, false
	}
	return nil, true
}

func (t *trial) leave(h halt) *coordinatorv1.SteerRequest {
	if len(t.passed) > 0 || t.written != "" {
		t.save(h, t.file)
	}
	return resume(coordinatorv1.Resume_RESUME_RUN)
}

func (t *trial) steps(h halt) []*corev1.Step {
	steps := []*corev1.Step{{Text: t.withoutPasswords(h.flow.GetSteps()[0].GetText(), "")}}
	for _, text := range t.passed {
		steps = append(steps, &corev1.Step{Text: text})
	}
	return steps
}

func (t *trial) save(h halt, file string) {
	var text bytes.Buffer
	saved := &corev1.Flow{Name: strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), BaseUrl: h.flow.GetBaseUrl(), Login: h.flow.GetLogin(), Steps: t.steps(h)}
	if t.unsaved = errors.Join(t.check(file), flowfile.Write(&text, filepath.Dir(file), []*corev1.Flow{saved})); t.unsaved == nil {
		t.unsaved = output{flag: "save", path: file}.save(func(w io.Writer) error { _, err := w.Write(text.Bytes()); return err })
	}
	if t.unsaved != nil {
		t.say("Not saved: %v\n%s", t.unsaved, text.String())
		return
	}
	t.file, t.written = file, file
	t.say("Saved. Run it with: qamesh run %s", file)
}
