package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxDepth = 32

func parseJSON(path string, text []byte) (*Node, error) {
	// Only Unmarshal says where an error is; only a Decoder says where values are.
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		problem := &Error{File: path, Problem: "not valid JSON: " + err.Error()}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at := max(0, min(int(syntax.Offset)-1, len(bytes.TrimRight(text, " \t\r\n"))-1))
			problem.Line = 1 + bytes.Count(text[:at], []byte("\n"))
			problem.Problem, problem.Fix = diagnoseJSON(string(text[:at]), string(text[at:]), syntax)
		}
		return nil, problem
	}
	p := jsonParser{path: path, text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	p.decoder.UseNumber()
	return p.value(0)
}

// diagnoseJSON names the usual slips of JSON that was typed by hand.
func diagnoseJSON(before, after string, err *json.SyntaxError) (problem, fix string) {
	starts := func(marks ...string) bool {
		for _, mark := range marks {
			if strings.HasPrefix(after, mark) {
				return true
			}
		}
		return false
	}
	switch {
	case strings.Contains(err.Error(), "unexpected end"):
		return "not valid JSON: the file ends too soon", "close every [, { and \" that is opened"
	case starts("]", "}") && strings.HasSuffix(strings.TrimSpace(before), ","):
		return "not valid JSON: there is a comma after the last item", "remove the comma before this bracket"
	case starts("//", "/*", "#"):
		return "not valid JSON: comments are not allowed", "remove the comment, or write the file as YAML"
	case starts("'", "“", "”", "‘"):
		return "not valid JSON: text must be in straight double quotes", `use " around keys and values`
	case starts("\u00a0"):
		return "not valid JSON: there is a no-break space here", "replace it with an ordinary space"
	case starts("\n", "\r"):
		return "not valid JSON: the line ends inside a text", `close the "`
	case starts(`"`, "{", "["):
		return "not valid JSON: " + err.Error(), "add the missing comma or colon before this"
	}
	return "not valid JSON: " + err.Error(), `check the commas and brackets, and write a " inside a text as \"`
}

type jsonParser struct {
	path    string
	text    []byte
	decoder *json.Decoder
	// line is the number of the line at offset.
	line   int
	offset int64
}

func (p *jsonParser) value(depth int) (*Node, error) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, &Error{File: p.path, Line: p.line, Problem: err.Error()}
	}
	p.line += bytes.Count(p.text[p.offset:p.decoder.InputOffset()], []byte("\n"))
	p.offset = p.decoder.InputOffset()
	node := &Node{Kind: yaml.ScalarNode, Line: p.line, Value: fmt.Sprint(token), Style: yaml.DoubleQuotedStyle}
	switch token := token.(type) {
	case string:
		node.Tag = "!!str"
	case json.Number:
		node.Tag = "!!float"
	case bool:
		node.Tag = "!!bool"
	case nil:
		node.Tag, node.Value = "!!null", ""
	case json.Delim:
		if depth >= maxDepth {
			return nil, &Error{File: p.path, Line: p.line, Problem: fmt.Sprintf("values are nested more than %d deep", maxDepth)}
		}
		if node.Kind, node.Value = yaml.SequenceNode, ""; token == '{' {
			node.Kind = yaml.MappingNode
		}
		for p.decoder.More() {
			child, err := p.value(depth + 1)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = p.decoder.Token()
	}
	return node, err
}
