package environment

import (
	"maps"
	"os"
	"regexp"
	"strings"

	"github.com/joho/godotenv"

	"github.com/qamesh/qamesh/libs/document"
)

// Variables holds those of the env files.
type Variables map[string]string

// Get prefers the process's own.
func (v Variables) Get(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return v[name]
}

// dollar keeps the library from taking the rest of "pa$SWORD" for a variable.
const dollar = "\ue000"

var (
	assignment = regexp.MustCompile(`^\s*(#|$|(export\s+)?[\w.]+\s*=\s*("(\\.|[^"\\])*"|'[^']*'|[^"'\s].*|)\s*(#.*)?$)`)
	reference  = regexp.MustCompile(`\$\{(\w+)\}`)
)

// ReadFile adds a file of NAME=VALUE lines. Only ${NAME} is filled in, and only with a value from an env file. No error repeats a line.
func (v Variables) ReadFile(path string) error {
	text, err := document.ReadText(path)
	if err != nil {
		return err
	}
	read, err := godotenv.Unmarshal(strings.NewReplacer("$", dollar, "\r\n", "\n", "\r", "\n").Replace(string(text)))
	if _, nameless := read[""]; err != nil || nameless {
		problem := &document.Error{File: path, Problem: "the line is not NAME=VALUE, or leaves a quote open", Fix: "write PASSWORD='…', and start a comment with #"}
		for i, line := range strings.Split(string(text), "\n") {
			if !assignment.MatchString(line) && problem.Line == 0 {
				problem.Line = i + 1
			}
		}
		return problem
	}
	for name, value := range read {
		read[name] = strings.ReplaceAll(value, dollar, "$")
	}
	filled := Variables{}
	for name, value := range read {
		if strings.Contains(value, "⟦") {
			return &document.Error{File: path, Problem: "the value of " + name + " holds ⟦, which marks a secret"}
		}
		filled[name] = reference.ReplaceAllStringFunc(value, func(written string) string {
			for _, from := range []Variables{read, v} {
				if other, known := from[written[2:len(written)-1]]; known && other != value {
					return other
				}
			}
			return written
		})
	}
	maps.Copy(v, filled)
	return nil
}
