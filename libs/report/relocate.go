package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Relocate points the evidence of flows that ran elsewhere at its copy in dir, which is absolute.
// The evidence folder may be there, or in any folder directly inside. A path with no copy stays as it is.
func Relocate(flows []Flow, dir string) {
	roots := []string{dir}
	inside, _ := os.ReadDir(dir)
	for _, entry := range inside {
		if info, err := os.Stat(filepath.Join(dir, entry.Name(), "evidence")); err == nil && info.IsDir() {
			roots = append(roots, filepath.Join(dir, entry.Name()))
		}
	}
	move := func(path string) string {
		parts := strings.Split(strings.ReplaceAll(path, `\`, "/"), "/")
		for i, part := range slices.Backward(parts) {
			if tail := filepath.Join(parts[i:]...); part == "evidence" && filepath.IsLocal(tail) {
				for _, root := range roots {
					if _, missing := readableSize(filepath.Join(root, tail)); !missing {
						return filepath.Join(root, tail)
					}
				}
			}
		}
		return path
	}
	for i := range flows {
		flows[i].move(move)
		for j := range flows[i].Earlier {
			flows[i].Earlier[j].move(move)
		}
	}
}

func (a *Attempt) move(to func(string) string) {
	e := &a.Evidence
	e.HAR, e.Console, e.Video, e.Trace, e.Summary = to(e.HAR), to(e.Console), to(e.Video), to(e.Trace), to(e.Summary)
	for i, shot := range a.Screenshots {
		a.Screenshots[i].Path = to(shot.Path)
	}
	for _, step := range a.allSteps() {
		step.move(to)
	}
	if a.Criteria != nil {
		a.Criteria.move(to)
	}
}

// move changes only what a copy of the step shares with it.
func (s Step) move(to func(string) string) {
	for name, path := range s.Pictures {
		s.Pictures[name] = to(path)
	}
	for i, finding := range s.Findings {
		s.Findings[i].Screenshot = to(finding.Screenshot)
	}
	for _, inner := range s.Steps {
		inner.move(to)
	}
}
