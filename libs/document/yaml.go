package document

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The library gives a syntax error's line in its text only.
var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

var pastedSpace = regexp.MustCompile(`(?m)^[ -]*([a-z_]+:)?\x{a0}`)

// ParseYAML reads several documents in one file as one list.
func ParseYAML(path string, text []byte) (*Node, error) {
	// YAML takes it for part of a key or a value, which gives puzzling errors or none.
	if at := pastedSpace.FindIndex(text); at != nil {
		return nil, &Error{
			File: path, Line: 1 + bytes.Count(text[:at[1]], []byte("\n")),
			Problem: "there is a no-break space in the indentation, or after a - or a key", Fix: "replace it with an ordinary space",
		}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var values []*Node
	for {
		var doc Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, diagnoseYAML(path, text, err)
		}
		if len(doc.Content) > 0 && !IsNull(doc.Content[0]) {
			values = append(values, doc.Content[0])
		}
	}
	switch len(values) {
	case 0:
		return nil, nil
	case 1:
		return values[0], nil
	}
	return &Node{Kind: yaml.SequenceNode, Line: 1, Content: values}, nil
}

// brokenText matches a list item or value that starts with quoted words and goes on.
var brokenText = regexp.MustCompile(`^\s*(?:- +)?(?:[\w ]+: +)?(?:'[^']*'|"[^"]*") *[^\s:#,\]}]`)

// bareJSON matches a list item with no quotes around it and a JSON object in it.
var bareJSON = regexp.MustCompile(`^\s*- +\w[^:]* \[?\{ *"[^"]*": `)

func diagnoseYAML(path string, text []byte, err error) error {
	problem := &Error{
		File: path, Line: 1, Problem: "not valid YAML: " + err.Error(),
		Fix: `check the indentation, and put text in double quotes if it holds ": " or starts with a quote`,
	}
	if parts := yamlError.FindStringSubmatch(err.Error()); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		problem.Line, problem.Problem = max(1, line), "not valid YAML: "+parts[2]
	}
	if strings.Contains(problem.Problem, "expected ',' or") {
		problem.Fix = `close each [ and {; between them, put text in quotes if it holds ${…}, a comma, a colon or a ?`
	}
	// The library names the line where the enclosing block began; look on from there.
	lines := strings.Split(string(text), "\n")
	for i := problem.Line - 1; i < len(lines); i++ {
		if indent := lines[i][:len(lines[i])-len(strings.TrimLeft(lines[i], " \t"))]; strings.Contains(indent, "\t") {
			return &Error{File: path, Line: i + 1, Problem: "not valid YAML: the line is indented with a tab", Fix: "indent with spaces"}
		}
		if bareJSON.MatchString(lines[i]) {
			return &Error{
				File: path, Line: i + 1, Problem: "not valid YAML: the step holds JSON, and is not in quotes",
				Fix: `put the whole step in single quotes: - 'POST /api with JSON {"a": "b"}'`,
			}
		}
		if brokenText.MatchString(lines[i]) {
			return &Error{
				File: path, Line: i + 1, Problem: "not valid YAML: text that starts with a quote must end with it",
				Fix: `put the whole step in the other kind of quotes: - "'Saved' is shown"`,
			}
		}
		if !strings.Contains(problem.Problem, "did not find expected") && i >= problem.Line {
			break
		}
	}
	return problem
}
