package flowfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/document"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

// RenderPlain writes flows that have only plain steps, in any format. It reads the file back, and returns an error if a step would not stay as it is.
func RenderPlain(path string, cases []*gatewayv1.TestCase) (content []byte, err error) {
	var out bytes.Buffer
	switch extension(path) {
	case ".feature":
		writeGherkin(&out, cases)
	case ".md", ".markdown", ".txt":
		writeProse(&out, cases, extension(path) != ".txt")
	default:
		if err := encode(&out, path, list(cases, func(c *gatewayv1.TestCase) *document.Node { return renderer{path: path}.flow(c).Node })); err != nil {
			return nil, err
		}
	}
	read, err := Extract(path, out.Bytes())
	if err != nil {
		return nil, fmt.Errorf("the flows do not fit in one file of that kind: %w", err)
	}
	for i, c := range cases {
		if i >= len(read.Cases) || !slices.EqualFunc(allSteps(c), allSteps(read.Cases[i]), func(was, is *gatewayv1.Step) bool { return strings.HasSuffix(is.GetText(), was.GetText()) }) {
			return nil, fmt.Errorf("%s: the flow %q has a step that this format would change\n  Try: a .yaml or .json file", path, c.GetName())
		}
	}
	return out.Bytes(), nil
}

func allSteps(c *gatewayv1.TestCase) []*gatewayv1.Step {
	return slices.Concat(c.GetSteps(), c.GetAfter())
}

// writeGherkin has no place for a base URL, and makes the after steps ordinary ones.
func writeGherkin(out *bytes.Buffer, cases []*gatewayv1.TestCase) {
	out.WriteString("Feature: Generated tests\n")
	for _, c := range cases {
		if out.WriteString("\n"); len(c.GetTags()) > 0 {
			fmt.Fprintf(out, "  @%s\n", strings.Join(c.GetTags(), " @"))
		}
		fmt.Fprintf(out, "  Scenario: %s\n%s\n", c.GetName(), notesOf(c, "    Note: "))
		var texts []string
		for _, step := range allSteps(c) {
			texts = append(texts, step.GetText())
		}
		last := ""
		for i, reading := range grammar.Read(texts) {
			keyword := "When"
			if len(reading.Instructions) > 0 && grammar.IsCheck(reading.Instructions[0]) {
				keyword = "Then"
			}
			switch {
			case keyworded.MatchString(texts[i]):
				fmt.Fprintf(out, "    %s\n", texts[i])
				keyword = ""
			case keyword == last:
				fmt.Fprintf(out, "    And %s\n", texts[i])
			default:
				fmt.Fprintf(out, "    %s %s\n", keyword, texts[i])
			}
			last = keyword
		}
	}
}

var (
	keyworded = regexp.MustCompile(`^(Given|When|Then|And|But) `)
	markup    = regexp.MustCompile(quotation + `|[*\\<\[]|\b_`)
)

func writeProse(out *bytes.Buffer, cases []*gatewayv1.TestCase, isMarkdown bool) {
	escape, heading := func(text string) string { return text }, ""
	if isMarkdown {
		heading, escape = "# ", func(text string) string {
			return markup.ReplaceAllStringFunc(text, func(found string) string {
				if len(found) > 1 {
					return found // What is quoted is read as it stands.
				}
				return `\` + found
			})
		}
	}
	for _, c := range cases {
		name := c.GetName()
		// It must not be taken for a label or an item.
		if label, _ := labelOf(name + ":"); label != "" || !unicode.IsLetter([]rune(name + " ")[0]) {
			name = "Flow " + name
		}
		fmt.Fprintf(out, "%s%s\n\n", heading, escape(name))
		for _, setting := range [][2]string{{"Base URL", c.GetBaseUrl()}, {"Tags", strings.Join(c.GetTags(), ", ")}} {
			if setting[1] != "" {
				fmt.Fprintf(out, "%s: %s\n", setting[0], escape(setting[1]))
			}
		}
		fmt.Fprintln(out, escape(notesOf(c, "Note: ")))
		for i, step := range c.GetSteps() {
			fmt.Fprintf(out, "%d. %s\n", i+1, escape(step.GetText()))
		}
		for i, step := range c.GetAfter() {
			if i == 0 {
				out.WriteString("\nClean-up:\n")
			}
			fmt.Fprintf(out, "- %s\n", escape(step.GetText()))
		}
		out.WriteString("\n")
	}
	out.Truncate(max(0, out.Len()-1))
}

func notesOf(c *gatewayv1.TestCase, label string) string {
	return label + strings.ReplaceAll(c.GetDescription(), "\n", "\n"+label) + "\n"
}
