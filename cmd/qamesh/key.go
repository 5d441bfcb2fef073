package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/report"
)

type keyFlags struct {
	teamFlags
	email, workspace, name, role string
}

func newKeyCommand() *cobra.Command {
	var f keyFlags
	cmd := &cobra.Command{
		Use: "key", Short: "Sign in to a server, and print a new API key", Args: cobra.NoArgs, RunE: f.create,
		Long:    "Sign in to a server as an admin, and print a new API key. The password is asked for, or read from standard input.",
		Example: "  export QAMESH_API_KEY=$(qamesh key --server http://localhost:8080 --email admin@localhost)",
	}
	f.declareServer(cmd.Flags())
	cmd.Flags().StringVar(&f.email, "email", "admin@localhost", "sign in as `EMAIL`")
	cmd.Flags().StringVar(&f.workspace, "workspace", "", "the workspace's `ID`, if you have several")
	cmd.Flags().StringVar(&f.name, "name", "command line", "what to call the key")
	cmd.Flags().StringVar(&f.role, "role", "admin", "what it may do: `viewer|editor|admin`")
	return cmd
}

func (f *keyFlags) create(cmd *cobra.Command, _ []string) error {
	if address.CheckBase(f.server) != nil {
		return errors.New("give the server's address\n  Try: qamesh key --server http://localhost:8080")
	}
	password, err := readPassword(cmd)
	if err != nil {
		return err
	}
	jar, _ := cookiejar.New(nil) // It fails for no options.
	s := &signedIn{Client: &http.Client{Jar: jar}, server: strings.TrimRight(f.server, "/"), workspace: f.workspace}
	if err := s.post(cmd.Context(), "/auth/sign-in", map[string]string{"email": f.email, "password": password}); err != nil {
		return err
	}
	defer s.post(cmd.Context(), "/auth/sign-out", nil) //nolint:errcheck // The session expires by itself.
	if err := s.post(cmd.Context(), "/api/api-keys", map[string]string{"name": f.name, "role": f.role}); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), s.heard.Token)
	return err
}

func readPassword(cmd *cobra.Command) (string, error) {
	if in := int(os.Stdin.Fd()); term.IsTerminal(in) {
		fmt.Fprint(cmd.ErrOrStderr(), "Password: ")
		defer fmt.Fprintln(cmd.ErrOrStderr())
		password, err := term.ReadPassword(in)
		return string(password), err
	}
	line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // The server refuses an empty one.
	return strings.TrimRight(line, "\r\n"), nil
}

type signedIn struct {
	*http.Client
	server, workspace string
	// heard gathers the fields of the answers.
	heard struct {
		CSRF           string `json:"csrf_token"`
		Token, Message string
	}
}

func (s *signedIn) post(ctx context.Context, path string, fields map[string]string) error {
	body, _ := json.Marshal(fields) // Any text can be.
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, s.server+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "X-Csrf-Token": {s.heard.CSRF}, "Qamesh-Workspace": {s.workspace}}
	answer, err := s.Do(req)
	if err != nil {
		return err
	}
	defer answer.Body.Close()
	if err := json.NewDecoder(answer.Body).Decode(&s.heard); err != nil {
		return fmt.Errorf("%s answered %s, and not as qamesh does", s.server, answer.Status)
	} else if answer.StatusCode != http.StatusOK {
		return errors.New(report.Harmless(strings.NewReplacer("Qamesh-Workspace", "--workspace", "this header", "this flag").Replace(s.heard.Message)))
	}
	return nil
}
