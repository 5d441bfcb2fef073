package mcptools

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/flow"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/scenario"
)

// caseBulk is left out of a list of test cases.
var caseBulk = []string{"TestCase.steps", "before", "after", "rows", "variables", "TestCase.description", "success_criteria"}

func caseTools() []tool {
	return append(shelf[*gatewayv1.TestCase]("", caseBulk...)[1:],
		typed("create_test_case", reaches, "Keep a new test, from a page's address and a description of what to do and check. Numbered steps are kept as written; looser words are reworded against the live page. Then use execute_test_case.", createCase),
		typed("update_test_case_step", changes, "Reword one step of a test case, or make it soft, or set when it takes a screenshot. Use it when a failure's cause is the test.", updateStep).needing("test_case_id", "step_number"),
		typed("add_test_case_steps", adds, "Insert plain steps into a test case, at a place or at the end.", func(c *call, req *mcpv1.NewSteps) (*mcpv1.SavedTestCase, error) {
			return c.insert(req.GetInline(), plainSteps(req.GetSteps())...)
		}),
		typed("create_complex_test_step", adds, "Insert a step that is more than a sentence: a condition, a loop, a titled section, or the use of a step group. HTTP requests are plain steps: \"GET /api/orders\".",
			func(c *call, req *mcpv1.NewComplexStep) (*mcpv1.SavedTestCase, error) {
				return c.insert(req.GetInline(), req.GetStep())
			}),
		typed("move_test_case_step", changes, "Move one step of a test case up or down.", moveStep).needing("test_case_id", "step_number", "to"),
		typed("delete_test_case_step", changes, "Remove one step of a test case, with any steps inside it. Never remove a check only to make a test pass.", func(c *call, place *mcpv1.StepPlace) (*mcpv1.SavedTestCase, error) {
			return c.edit(place, 0, func(steps *[]*gatewayv1.Step, at int) error {
				*steps = slices.Delete(*steps, at, at+1)
				return nil
			})
		}).needing("test_case_id", "step_number"),
		forward("list_test_case_revisions", "ListTestCaseRevisions", reads, "See a test case as it was after each change, newest first, to tell whether a failure came with a change to the test."),
		typed("restore_test_case_revision", changes, "Make a test case as it was at an earlier revision. That adds a revision, and loses none.", restore),
	)
}

func plainSteps(texts []string) (steps []*gatewayv1.Step) {
	for _, text := range texts {
		steps = append(steps, &gatewayv1.Step{Text: text})
	}
	return steps
}

// check reads the plain steps and the conditions, also inside blocks.
func (c *call) check(steps []*gatewayv1.Step) (*mcpv1.CheckedSteps, error) {
	req := &gatewayv1.CheckStepsRequest{}
	for _, step := range flow.Parts[*gatewayv1.Step](steps...) {
		if condition := step.GetIf() + step.GetUntil(); condition != "" {
			req.Steps = append(req.Steps, &gatewayv1.StepToCheck{Text: condition, Condition: true})
		} else if step.GetGroupId() == "" && len(step.GetSteps()) == 0 {
			req.Steps = append(req.Steps, &gatewayv1.StepToCheck{Text: step.GetText()})
		}
	}
	got, err := c.api.CheckSteps(c.ctx, req)
	checked := &mcpv1.CheckedSteps{HasModel: got.GetHasModel()}
	for i, reading := range got.GetReadings() {
		checked.Steps = append(checked.Steps, &mcpv1.CheckedStep{Text: req.GetSteps()[i].GetText(), Inline: reading})
	}
	return checked, err
}

func unread(checked *mcpv1.CheckedSteps) []*mcpv1.CheckedStep {
	return slices.DeleteFunc(slices.Clone(checked.GetSteps()), func(s *mcpv1.CheckedStep) bool { return s.GetInline().GetUnderstood() })
}

// save also says which of its steps are not understood.
func (c *call) save(test *gatewayv1.TestCase) (*mcpv1.SavedTestCase, error) {
	checked, err := c.check(slices.Concat(test.GetBefore(), test.GetSteps(), test.GetAfter()))
	if err == nil {
		test, err = api.Save(c.ctx, c.api, test)
	}
	saved := &mcpv1.SavedTestCase{Inline: test, NotUnderstood: unread(checked), Next: "Run it with execute_test_case."}
	switch {
	case len(saved.GetNotUnderstood()) > 0 && !checked.GetHasModel():
		saved.Next = "It is saved, but a run would end in ERROR at the first step that is not understood. Reword those with update_test_case_step."
	case !slices.ContainsFunc(checked.GetSteps(), mayCheck):
		saved.Next = "It has no check, so it can pass while the page is wrong. Add one with add_test_case_steps: Verify 'Saved' is shown."
	}
	return saved, err
}

func createCase(c *call, req *mcpv1.NewTestCase) (*mcpv1.SavedTestCase, error) {
	origin, open, err := startingAt(req.GetUrl())
	if err != nil {
		return nil, err
	}
	test, unused, err := readScenario(req.GetTaskDescription())
	if err != nil {
		return nil, err
	}
	checked, err := c.check(test.GetSteps())
	if err != nil {
		return nil, err
	}
	if first := append(checked.GetSteps(), nil)[0].GetInline().GetMeaning(); len(first) == 0 || !strings.HasPrefix(first[0], "navigate /") && !strings.HasPrefix(first[0], "navigate http") {
		test.Steps = slices.Insert(test.Steps, 0, open)
	}
	if len(unread(checked)) > 0 && !listItem.MatchString(req.GetTaskDescription()) {
		// If it cannot be reworded whole, it is kept as it was written, and the answer says what to change.
		got, _ := c.generate(&gatewayv1.GenerateTestsRequest{Kind: gatewayv1.SourceKind_SOURCE_KIND_TASK, BaseUrl: origin, Text: open.GetText() + ".\n" + req.GetTaskDescription()})
		if len(got.GetTestCases()) == 1 && len(got.GetOmissions()) == 0 {
			test.Steps, test.Description = got.GetTestCases()[0].GetSteps(), req.GetTaskDescription()
		}
	}
	test.Name, test.BaseUrl, test.Tags = cmp.Or(req.GetName(), titleOf(req.GetTaskDescription())), origin, req.GetTags()
	saved, err := c.save(test)
	if unused != nil {
		saved.Next += " Its description is not run; add a step for anything there that must be checked."
	}
	return saved, err
}

var titleEnd = regexp.MustCompile(`(?i)\n| 2\. |,? (and |with )?(the )?(password|credentials?|pwd|token)\b|['"]?⟦`)

// titleOf is the first line of a text, up to any password.
func titleOf(text string) string {
	title := titleEnd.Split(scenario.Masked([]string{strings.TrimLeft(text, "1.)-*# \r\n")})[0], 2)[0]
	return cmp.Or(digest.Clip(scenario.Literal(scenario.Line(title)), 80), "Test")
}

// edit changes the list that a place is in. beyond is 1 if the place may be after the last.
func (c *call) edit(place *mcpv1.StepPlace, beyond int, change func(steps *[]*gatewayv1.Step, at int) error) (*mcpv1.SavedTestCase, error) {
	test, err := api.Get[*gatewayv1.TestCase](c.ctx, c.api, place.GetTestCaseId(), 0)
	if err != nil {
		return nil, err
	}
	list := map[string]*[]*gatewayv1.Step{"": &test.Steps, "before": &test.Before, "after": &test.After}[place.GetPart()]
	at := int(cmp.Or(place.GetStepNumber(), uint32(len(*list)+1))) - 1
	for _, number := range place.GetInner() {
		if at < 0 || at >= len(*list) {
			break
		}
		switch block := (*list)[at]; {
		case block.GetIf() == "" && len(block.GetSteps()) == 0:
			return nil, refuse(codes.InvalidArgument, "that step has none inside it", "leave out inner")
		case block.GetIf() == "":
			list, at = &block.Steps, int(number)-1
		case int(number) > len(block.GetThen()) && len(block.GetElse()) > 0:
			list, at = &block.Else, int(number)-1-len(block.GetThen())
		default:
			list, at = &block.Then, int(number)-1
		}
	}
	if at < 0 || at >= len(*list)+beyond {
		return nil, refuse(codes.InvalidArgument, "there is no such step: there are %d at that place, counted from 1", "get_test_case shows them", len(*list))
	} else if err := change(list, at); err != nil {
		return nil, err
	}
	return c.save(test)
}

func (c *call) insert(place *mcpv1.StepPlace, added ...*gatewayv1.Step) (*mcpv1.SavedTestCase, error) {
	return c.edit(place, 1, func(steps *[]*gatewayv1.Step, at int) error {
		*steps = slices.Insert(*steps, at, added...)
		return nil
	})
}

func updateStep(c *call, req *mcpv1.StepChange) (*mcpv1.SavedTestCase, error) {
	return c.edit(req.GetInline(), 0, func(steps *[]*gatewayv1.Step, at int) error {
		step := (*steps)[at]
		switch {
		case req.Text == nil && req.Soft == nil && req.Screenshot == nil:
			return refuse(codes.InvalidArgument, "nothing is to change", "give text, soft or screenshot")
		case req.Text == nil:
		case step.GetGroupId() != "":
			return refuse(codes.InvalidArgument, "that step uses a group, and has no text", "change the group with update_step_group")
		case step.GetIf() != "":
			step.If = req.GetText()
		case step.GetRepeat() > 0:
			step.Until = req.GetText()
		default:
			step.Text = req.GetText()
		}
		step.Soft, step.Screenshot = *cmp.Or(req.Soft, &step.Soft), *cmp.Or(req.Screenshot, &step.Screenshot)
		return nil
	})
}

func moveStep(c *call, req *mcpv1.StepMove) (*mcpv1.SavedTestCase, error) {
	return c.edit(req.GetInline(), 0, func(steps *[]*gatewayv1.Step, at int) error {
		if int(req.GetTo()) > len(*steps) {
			return refuse(codes.InvalidArgument, "to: there are only %d steps", "give that number for the end", len(*steps))
		}
		step := (*steps)[at]
		*steps = slices.Insert(slices.Delete(*steps, at, at+1), int(req.GetTo())-1, step)
		return nil
	})
}

func restore(c *call, req *mcpv1.Restoration) (*mcpv1.SavedTestCase, error) {
	now, err := api.Get[*gatewayv1.TestCase](c.ctx, c.api, req.GetTestCaseId(), 0)
	then, unknown := api.Get[*gatewayv1.TestCase](c.ctx, c.api, req.GetTestCaseId(), req.GetRevision())
	if err = cmp.Or(err, unknown); err != nil {
		return nil, err
	}
	then.Revision = now.GetRevision()
	return c.save(then)
}
