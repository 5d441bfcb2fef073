// Command models measures a real model through the qamesh binary. "make test-model"
// starts the model and runs it; docs/models.md has the method and the results.
//
// Usage: models QAMESH CASES.txtar KINDS FLAG...
//
// The archive holds pages and, above them, a case a line:
//
//	kind VERDICT page | the step for the model | checks of what it did
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qamesh/qamesh/libs/report"
)

// modelStep counts the navigation before it.
const modelStep = 2

type trial struct {
	kind  string
	want  report.Status
	Name  string   `json:"name"`
	Steps []string `json:"steps"`
}

func main() {
	if len(os.Args) < 4 {
		fmt.Fprintln(os.Stderr, "usage: models QAMESH CASES.txtar KINDS FLAG...")
		os.Exit(2)
	}
	if err := measure(os.Args[1], os.Args[2], strings.Split(os.Args[3], ","), os.Args[4:]); err != nil {
		fmt.Fprintln(os.Stderr, "models:", err)
		os.Exit(1)
	}
}

func measure(binary, file string, kinds, flags []string) error {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		return err
	}
	var trials []trial
	for i, line := range strings.Split(string(archive.Comment), "\n") {
		if fields := strings.SplitN(line, " ", 3); len(fields) == 3 && slices.Contains(kinds, fields[0]) {
			trials = append(trials, trial{fields[0], report.Status(fields[1]), fmt.Sprint(fields[0], ":", i+1), strings.Split("Navigate to /"+fields[2], " | ")})
		}
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if at := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return "/"+f.Name == r.URL.Path }); at >= 0 {
			fmt.Fprintf(w, `<!doctype html><link rel="icon" href="data:,"><body style="font-family: sans-serif">%s`, archive.Files[at].Data)
		}
	}))
	defer site.Close()
	results, err := run(binary, trials, append(flags, "--base-url", site.URL))
	if err != nil {
		return err
	}
	return tabulate(kinds, trials, results)
}

func run(binary string, trials []trial, flags []string) (results []report.Flow, err error) {
	dir, err := os.MkdirTemp("", "qamesh-models-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	flows, output := filepath.Join(dir, "flows.json"), filepath.Join(dir, "results.out")
	data, err := json.Marshal(trials)
	if err = errors.Join(err, os.WriteFile(flows, data, 0o600)); err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, slices.Concat([]string{
		"run", flows, "--json", output, "--data-dir", dir, "--evidence", "none", "--workers", "1", "--timeout", "1s", "--model-timeout", "15m", "--explain=false",
	}, flags)...)
	cmd.Stderr = os.Stderr
	ran := cmd.Run() // Some cases must fail.
	if data, err = os.ReadFile(output); err != nil {
		return nil, errors.Join(ran, err)
	}
	return results, json.Unmarshal(data, &results)
}

// withinReach holds the kinds that a small model can do at all.
var withinReach = []string{"reading", "choice", "verdict"}

var columns = []string{"right", "ERROR", "false fail", "false pass"}

// grade counts a wrong action that its own step passed as a false pass, though a later check caught it.
func grade(t trial, got report.Flow) string {
	switch own := got.Steps[modelStep-1].Status; {
	case own == report.Pass && (t.want != report.Pass || got.Status != report.Pass):
		return "false pass"
	case own == t.want:
		return "right"
	case own == report.Fail:
		return "false fail"
	}
	return "ERROR"
}

// tabulate fails if the model was not reached, or got nothing right of a kind that is within its reach.
func tabulate(kinds []string, trials []trial, results []report.Flow) (err error) {
	counts := map[[2]string]int{}
	for i, t := range trials {
		got := results[i]
		mark := grade(t, got)
		if got.ModelUse.Calls == 0 {
			mark = "settled by rules"
		}
		counts[[2]string{t.kind, mark}]++
		if counts[[2]string{t.kind, "all"}]++; t.want != report.Pass {
			counts[[2]string{t.kind, "must not pass"}]++
		}
		if step := got.Steps[modelStep-1]; mark != "right" {
			fmt.Printf("%s, %s: %s\n    %q %s %s\n", t.Name, mark, step.Text, step.ReadAs, step.Seen, strings.ReplaceAll(got.Reason, "\n", " "))
		}
		if strings.Contains(got.Reason, "could not be reached:") {
			err = errors.New("the model could not be reached")
		}
	}
	heads := slices.Concat([]string{"all", "must not pass"}, columns, []string{"settled by rules"})
	fmt.Printf("\n| kind | %s |\n", strings.Join(heads, " | "))
	for _, kind := range kinds {
		fmt.Print("| ", kind)
		for _, head := range heads {
			fmt.Print(" | ", counts[[2]string{kind, head}])
		}
		if fmt.Println(" |"); counts[[2]string{kind, "right"}] == 0 && slices.Contains(withinReach, kind) {
			err = errors.Join(err, fmt.Errorf("no %s case was right", kind))
		}
	}
	return err
}
