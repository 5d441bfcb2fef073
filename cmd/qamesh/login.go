package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/internal/runner"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/loginstate"
)

// usualLoginFile is in a hidden folder, where no search for flows looks.
const usualLoginFile = ".auth/login.json"

func newLoginCommand() *cobra.Command {
	var f pageFlags
	cmd := &cobra.Command{
		Use: "login [URL]", Short: "Log in by hand, and save that for flows",
		Long: "Open a browser for you to log in, then save its cookies and storage for flows to start with.\n" +
			"With no display, pass --headed=false and log in by typing steps. The file is as good as a password.",
		Example: "  qamesh login https://staging.example.com -o .auth/ann.json",
		RunE: func(cmd *cobra.Command, args []string) error {
			f.loginFile = cmp.Or(f.output, f.state, usualLoginFile)
			if exists(f.loginFile) && !loginstate.Holds(f.loginFile) {
				return fmt.Errorf("%s is there already, and is no saved login\n  Try: name another file with -o", f.loginFile)
			}
			if !cmd.Flags().Changed("headed") {
				if f.headed = true; !runner.HasDisplay() {
					return errors.New("a login by hand needs a display, and DISPLAY is not set\n  Try: --headed=false, to log in by typing steps")
				}
			}
			m := &manualLogin{&prompt{}}
			m.purpose, f.prompt, f.evidence, f.state = m, m.prompt, corev1.EvidenceMode_EVIDENCE_MODE_NONE, ""
			err := f.open(cmd, args, "Log in by hand")
			if done, is := errors.AsType[exit](err); !is || done.code != 0 {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Saved in %[1]s, which is as good as a password.\nUse it with --state %[1]s, or in a flow as login: { state: … }\n", f.loginFile)
			return nil
		},
	}
	f.declare(cmd, "save the login in `FILE` (default --state, or "+usualLoginFile+")")
	return cmd
}

// A manualLogin is the prompt that waits for a person to log in.
type manualLogin struct{ *prompt }

func (m *manualLogin) greet(halt) {
	m.say("Log in, in the browser or by typing steps. Then press Enter to save, or type quit.")
}

func (m *manualLogin) help() string {
	return "  Enter        save the login and leave\n  quit         leave without saving\n"
}

func (m *manualLogin) command(h halt, line string) (*coordinatorv1.SteerRequest, bool) {
	switch line {
	case "", "save":
		return resume(coordinatorv1.Resume_RESUME_RUN), true
	case "quit", "q", "exit":
		return m.leave(h), true
	}
	return nil, false
}

func (m *manualLogin) leave(halt) *coordinatorv1.SteerRequest {
	m.say("The login was not saved.")
	return resume(coordinatorv1.Resume_RESUME_STOP)
}
