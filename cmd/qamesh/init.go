package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flowfile"
)

const (
	firstSettings = `# Any flag of "qamesh run" can be set here, such as timeout: 5s.
base_url: %q
`
	firstFlow = `name: The home page opens
steps:
  - Navigate to /
  - Verify the page does not show 'Internal Server Error'
  # Go on as you would tell a person:
  # - Click 'Sign in'
  # - Type 'qa@example.com' in the Email field
  # - I should see 'Welcome'
`
)

func newInitCommand() *cobra.Command {
	var baseURL string
	cmd := &cobra.Command{
		Use: "init", Short: "Write a first flow and settings", Args: cobra.NoArgs,
		Long: "Write qamesh.yaml and flows/home.yaml, unless they are there, and have git ignore .qamesh.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := address.CheckBase(baseURL); err != nil {
				return fmt.Errorf("--base-url: %w", err)
			}
			out := cmd.OutOrStdout()
			err := errors.Join(writeNew(out, flowfile.SettingsFile, fmt.Sprintf(firstSettings, baseURL)), writeNew(out, "flows/home.yaml", firstFlow), ignoreData(out))
			if err == nil {
				fmt.Fprintln(out, "\nStart your application, then: qamesh run flows")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&baseURL, "base-url", "http://localhost:3000", "the `URL` of your application")
	return cmd
}

func writeNew(out io.Writer, path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	err := writeTo(path, os.O_EXCL, text)
	if errors.Is(err, os.ErrExist) {
		fmt.Fprintln(out, "Kept", path+", which was there")
		return nil
	} else if err == nil {
		fmt.Fprintln(out, "Wrote", path)
	}
	return err
}

var ignoresData = regexp.MustCompile(`(?m)^/?\.qamesh/?\s*$`)

func ignoreData(out io.Writer) error {
	known, _ := os.ReadFile(".gitignore")
	line := ".qamesh/\n"
	if ignoresData.Match(known) {
		return nil
	} else if len(known) > 0 && !strings.HasSuffix(string(known), "\n") {
		line = "\n" + line
	}
	err := writeTo(".gitignore", os.O_APPEND, line)
	if err == nil {
		fmt.Fprintln(out, "Added .qamesh/ to .gitignore")
	}
	return err
}

func writeTo(path string, mode int, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
