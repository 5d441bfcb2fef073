// Package lower turns flows, with what is remembered of them, into a program.
// Whatever it cannot carry over at full strength becomes a call that fails.
package lower

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

// Result is a program, and what its reader must be told.
type Result struct {
	Files []*program.File
	// BaseURL is the one that tests have unless they name another.
	BaseURL     string
	Gaps        []*corev1.Omission
	Environment []*codegenv1.EnvironmentVariable
	Tests       int
	// Remembered and Described count the actions whose locators come from memory, and from the step's words.
	Remembered, Described int
}

type suite struct {
	Result
	sources  []*codegenv1.Source
	memories map[memory.ID]*corev1.Memory
	listed   map[string]bool
}

var roles = map[codegenv1.Part]program.Role{codegenv1.Part_PART_SETUP: program.BeforeAll, codegenv1.Part_PART_CLEANUP: program.AfterAll}

// Lower takes sources that are valid, and whose logins do not go round in a circle.
func Lower(sources []*codegenv1.Source, memories []*corev1.Memory) Result {
	s := &suite{sources: sources, memories: map[memory.ID]*corev1.Memory{}, listed: map[string]bool{}}
	for _, m := range memories {
		s.memories[memory.IDOf(m.GetKey())] = m
	}
	if base := sources[0].GetFlow().GetBaseUrl(); !strings.ContainsAny(base, "{⟦") {
		s.BaseURL = base
	}
	files := map[string]*file{}
	for _, source := range sources {
		if source.GetPart() == codegenv1.Part_PART_LOGIN {
			continue
		}
		path := source.GetFlow().GetFile()
		if files[path] == nil {
			name := memory.FileName(source.GetFlow())
			files[path] = &file{File: &program.File{Name: strings.TrimSuffix(name, filepath.Ext(name))}, helpers: map[uint32]*program.Function{}}
			s.Files = append(s.Files, files[path].File)
		}
		if s.function(files[path], source, roles[source.GetPart()]).Role == program.Test {
			s.Tests++
		}
	}
	return s.Result
}

type file struct {
	*program.File
	helpers map[uint32]*program.Function
}

// function adds a flow to a file, after the login that it needs.
func (s *suite) function(in *file, source *codegenv1.Source, role program.Role) *program.Function {
	login := source.GetLogin()
	if login != 0 && in.helpers[login] == nil {
		in.helpers[login] = s.function(in, s.sources[login-1], program.Helper)
	}
	made := newLowering(s, source, role).function(in.helpers[login])
	in.Functions = append(in.Functions, made)
	return made
}

// once is true the first time that it is given those words.
func (s *suite) once(words ...string) bool {
	key := fmt.Sprintf("%q", words)
	first := !s.listed[key]
	s.listed[key] = true
	return first
}

func (s *suite) need(variable *codegenv1.EnvironmentVariable) {
	if s.once(variable.GetName()) {
		at, _ := slices.BinarySearchFunc(s.Environment, variable, func(a, b *codegenv1.EnvironmentVariable) int { return cmp.Compare(a.GetName(), b.GetName()) })
		s.Environment = slices.Insert(s.Environment, at, variable)
	}
}
