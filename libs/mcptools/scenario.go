package mcptools

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flowfile"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/scenario"
)

// A scenario is steps as an agent writes them into one text.

var (
	listItem        = regexp.MustCompile(`(?m)^([ \t]*)(\d+[.)]|[-*•])\s+\S`)
	numberedHeading = regexp.MustCompile(`(?mi)^(?:#+ *(?:step +)?|step +)(\d+)[.):] +`)
	gherkin         = regexp.MustCompile(`^\s*Feature:|^\s*Given\b.*`)
	// Above a list, a label is passed over, a line that names a page or quotes a text is a step, and another may be a description.
	label    = regexp.MustCompile(`(?i)^(test )?(steps|scenario|instructions)$`)
	concrete = regexp.MustCompile(`(^|\s)(['"‘“]|/\w|https?://)`)
	leadIn   = regexp.MustCompile(`(?i),? (and )?(then|(then )?(check|verify|do) the following)$`)
	// critique asks for an audit. The grammar has no such step, since in a flow it could be passed without one.
	critique    = regexp.MustCompile(`(?i)^(?:critique|review|evaluate|analy[sz]e|assess) the (?:UX|UI|design|usability|accessibility)(?:\s*(?:/|and|&)\s*(?:UX|UI|design|usability|accessibility))*(?: of (the (?:current )?page|this page|https?://\S+?|/\S*?))?(?:,? (?:focusing|with a focus) on (.+?))?\.?$`)
	anyCritique = "layout, clarity and ease of use"
)

// onLines puts each item of a list that was written on one line on its own, if the numbers run on outside quotes.
func onLines(content string) string {
	if strings.Contains(content, "\n") || !strings.HasPrefix(content, "1. ") {
		return content
	}
	var lines []string
	for n, from := 2, 0; ; {
		at := strings.Index(content[from:], fmt.Sprintf(" %d. ", n))
		if at < 0 {
			return strings.Join(append(lines, content), "\n")
		} else if head := content[:from+at]; strings.Count(head, `"`)%2 == 1 || len(openQuote.FindAllString(head, -1)) > len(closeQuote.FindAllString(head, -1)) {
			from += at + 1
		} else {
			lines, content, n, from = append(lines, head), content[from+at+1:], n+1, 0
		}
	}
}

// aligned takes the margin off a list, as a string in a program has one. There the first item may be without it.
func aligned(content string) string {
	items := listItem.FindAllStringSubmatch(content, 2)
	if len(items) == 2 && items[0][1] == "" && strings.HasPrefix(items[0][2], "1") && strings.HasPrefix(items[1][2], "2") {
		items = items[1:]
	} else if items == nil {
		return content
	}
	return strings.ReplaceAll("\n"+content, "\n"+items[0][1], "\n")[1:]
}

var openQuote, closeQuote = regexp.MustCompile(`(^|\s)'`), regexp.MustCompile(`\S'($|[\s,.;])`)

// readScenario returns a test case with no name, and what of the text is not part of it.
func readScenario(content string) (c *gatewayv1.TestCase, unused []string, err error) {
	content = numberedHeading.ReplaceAllString(content, "$1. ")
	content, c = onLines(strings.TrimSpace(aligned(strings.ReplaceAll(content, "\r\n", "\n")))), &gatewayv1.TestCase{}
	first := listItem.FindStringIndex(content)
	if first == nil {
		first = []int{len(content)}
	}
	// With no list, each line is a step.
	for line := range strings.Lines(content[:first[0]]) {
		text := strings.TrimRight(strings.TrimLeft(strings.TrimSpace(line), "# "), ":")
		switch isHeading := strings.HasPrefix(strings.TrimSpace(line), "#"); {
		case gherkin.MatchString(line):
			return nil, nil, refuse(codes.InvalidArgument, "this is Gherkin", "number the steps, or store it with import_flow_file as a .feature")
		case text == "" || label.MatchString(text):
		case concrete.MatchString(text), critique.MatchString(text), !isHeading && (first[0] == len(content) || len(grammar.Read([]string{text})[0].Instructions) > 0):
			c.Steps = append(c.Steps, &gatewayv1.Step{Text: leadIn.ReplaceAllString(text, "")})
		case !isHeading:
			unused = append(unused, text)
		}
	}
	if first[0] < len(content) {
		list := strings.Repeat("\n", strings.Count(content[:first[0]], "\n")) + content[first[0]:]
		held, err := flowfile.Extract("scenario.md", []byte(list))
		if err == nil && held.Notices != nil {
			err = fmt.Errorf("%s\n  Try: number each of its steps, or leave it out", held.Notices[0])
		}
		if err != nil {
			return nil, nil, status.Error(codes.InvalidArgument, strings.NewReplacer("scenario.md: ", "", "scenario.md:", "line ").Replace(err.Error()))
		}
		for _, each := range held.Cases {
			c.Steps = slices.Concat(c.GetSteps(), each.GetBefore(), each.GetSteps())
			if c.After = append(c.After, each.GetAfter()...); each.GetSuccessCriteria() != "" {
				c.Steps = append(c.Steps, &gatewayv1.Step{Text: "Verify: " + each.GetSuccessCriteria()})
			}
			if each.GetHook() != gatewayv1.Hook_HOOK_UNSPECIFIED || each.GetLogin() != nil || each.GetDataProfileId() != "" {
				return nil, nil, refuse(codes.InvalidArgument, "a scenario is one list of steps", "store a whole file with import_flow_file")
			} else if each.GetDescription() != "" {
				unused = append(unused, each.GetDescription())
			}
		}
	}
	if len(c.GetSteps()) == 0 {
		return nil, nil, refuse(codes.InvalidArgument, "there are no steps in it", "write them a line each: 1. Navigate to /login")
	}
	c.Description = strings.Join(unused, "\n") // What it forbids binds the goals.
	c.Steps = withAudits(c.GetSteps())
	return c, unused, nil
}

func withAudits(steps []*gatewayv1.Step) (all []*gatewayv1.Step) {
	for _, step := range steps {
		found := critique.FindStringSubmatch(step.GetText())
		if found == nil {
			all = append(all, step)
			continue
		}
		if strings.Contains(found[1], "/") {
			all = append(all, &gatewayv1.Step{Text: "Navigate to " + found[1]})
		}
		all = append(all, auditStep(cmp.Or(found[2], anyCritique)))
	}
	return all
}

// auditStep lets the test go on, since its findings are reported in any case.
func auditStep(focus string) *gatewayv1.Step {
	if focus == "" {
		return &gatewayv1.Step{Text: "Audit the page", Soft: true}
	}
	return &gatewayv1.Step{Text: "Audit the page, focusing on " + scenario.Quote(focus), Soft: true}
}

// startingAt returns the origin of a page's address, and the step that opens the page.
func startingAt(page string) (origin string, open *gatewayv1.Step, err error) {
	if err := address.CheckBase(page); err != nil {
		return "", nil, status.Errorf(codes.InvalidArgument, "url: %v", err)
	}
	origin, step := scenario.Opening(page)
	return origin, &gatewayv1.Step{Text: step}, nil
}
