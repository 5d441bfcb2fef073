package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qamesh/qamesh/libs/report"
)

// githubParts says what a command adds to a job of GitHub Actions.
type githubParts struct{ annotations, summary bool }

var githubChoices = map[string]githubParts{"all": {true, true}, "annotations": {annotations: true}, "summary": {summary: true}, "off": {}}

func (f *ciFlags) declareGitHub(flags *pflag.FlagSet) {
	f.github = githubChoices["all"]
	flags.Var(oneOf(&f.github, githubChoices), "github", "what to add to a job of GitHub Actions: `all|annotations|summary|off`")
}

func inGitHub() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// jobLog keeps the text of a page or a file from giving GitHub's runner commands.
func jobLog(w io.Writer) io.Writer {
	if inGitHub() {
		return report.Inert{Log: w}
	}
	return w
}

// tellGitHub only warns if it cannot: that says nothing about the application.
func (f *ciFlags) tellGitHub(cmd *cobra.Command, results []report.Flow) {
	if !inGitHub() {
		return
	}
	if f.github.annotations {
		_ = report.WriteAnnotations(os.Stdout, os.Getenv("GITHUB_WORKSPACE"), results)
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); f.github.summary && path != "" {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err == nil {
			err = errors.Join(report.WriteJobSummary(file, results), file.Close())
		}
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "qamesh: the job summary was not written:", err)
		}
	}
}
