package mcptools

import (
	"cmp"
	"slices"

	"google.golang.org/grpc/codes"

	"github.com/qamesh/qamesh/libs/api"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/grammar"
)

func bugTools() []tool {
	return []tool{
		typed("reproduce_ticket", acts, "Turn a bug report into a test that fails while the bug exists, save it, and run it. Use it before fixing a bug, and afterwards verify_ticket_fix.", reproduce).hiding(resultBulk...),
		typed("verify_ticket_fix", acts, "Run the tests from reproduce_ticket again. The verdict is \"fixed\" only if they had failed, have not been changed since, and now pass.", verifyFix).hiding(resultBulk...),
		typed("file_bug", reaches, "File a bug in Jira or Linear for a test that failed, with its steps, cause and screenshot. Other people will see it, so ask the user first.", func(c *call, req *mcpv1.BugToFile) (*gatewayv1.FileBugResponse, error) {
			id, err := c.resultID(req.GetInline())
			if err != nil {
				return nil, err
			}
			return c.api.FileBug(c.ctx, &gatewayv1.FileBugRequest{ResultId: id, RequestId: id, Project: req.GetProject(), Tracker: req.GetTracker()})
		}),
	}
}

const inconclusive, mostReproductions = "inconclusive", 20

// trial runs test cases one after another. atCheck counts those that failed at a check, and others those that did not pass in another way.
func (c *call) trial(verdict *mcpv1.BugVerdict, at *mcpv1.Target) (atCheck, others int, err error) {
	for _, id := range verdict.GetTestCaseIds() {
		e, err := c.execute(&gatewayv1.CreateExecutionRequest{TestCaseId: id, BaseUrl: at.GetBaseUrl(), EnvironmentId: at.GetEnvironmentId()}, longestWait)
		if err != nil {
			return 0, 0, err
		}
		api.ByUrgency(e.GetResults())
		result, attempt, err := c.result(&mcpv1.Which{ResultId: e.GetResults()[0].GetId()})
		if verdict.Results = append(verdict.Results, result); err != nil {
			return 0, 0, err
		} else if e.GetStatus() == passed {
			continue
		}
		// A test that could not get as far as its check has shown something else than the bug.
		if at := int(result.GetFailedStep()); result.GetStatus() == failed && at >= 1 && at <= len(attempt.GetSteps()) && isCheck(attempt.GetSteps()[:at]) {
			atCheck++
		} else {
			others, verdict.Reason = others+1, cmp.Or(verdict.GetReason(), "A test did not get as far as its check. "+cmp.Or(result.GetReason(), e.GetReason()+" "+nextFor(e)))
		}
	}
	return atCheck, others, nil
}

// isCheck is about the last of them.
func isCheck(steps []*corev1.StepResult) bool {
	var texts []string
	for _, step := range steps {
		texts = append(texts, step.GetText())
	}
	instructions := grammar.Read(texts)[len(texts)-1].Instructions
	return len(instructions) > 0 && !slices.ContainsFunc(instructions, func(each *corev1.Instruction) bool { return !grammar.IsCheck(each) })
}

func reproduce(c *call, req *mcpv1.TicketToReproduce) (*mcpv1.BugVerdict, error) {
	source := ticketSource(req.GetTicket(), req.GetTracker())
	if source.BaseUrl, source.EnvironmentId = req.GetInline().GetBaseUrl(), req.GetInline().GetEnvironmentId(); source.GetBaseUrl()+source.GetEnvironmentId() == "" {
		return nil, refuse(codes.InvalidArgument, "nothing says where the application is", "give base_url or environment_id")
	}
	got, err := c.generate(source)
	verdict := &mcpv1.BugVerdict{Verdict: inconclusive, Omissions: got.GetOmissions()}
	if count := len(got.GetTestCases()); err != nil || count == 0 {
		verdict.Reason = "The ticket gave no test; omissions says why. It needs steps to reproduce, and an expected result. Write them with create_test_case."
		return verdict, err
	} else if count > mostReproductions {
		return nil, refuse(codes.InvalidArgument, "the ticket gives %d tests, which is no one bug", "use generate_tests_from_jira_ticket with verify", count)
	} else if err := c.keep(got); err != nil {
		return nil, err
	}
	for _, test := range got.GetTestCases() {
		verdict.TestCaseIds = append(verdict.TestCaseIds, test.GetId())
	}
	atCheck, others, err := c.trial(verdict, req.GetInline())
	if atCheck > 0 {
		verdict.Verdict, verdict.Reason = "reproduced", "What the ticket expects did not happen. investigate_failure says why; after a fix, call verify_ticket_fix."
	} else if others == 0 {
		verdict.Verdict, verdict.Reason = "not_reproduced", "All that the tests expect happened. See omissions for what they leave out."
	}
	return verdict, err
}

func verifyFix(c *call, req *mcpv1.FixToVerify) (*mcpv1.BugVerdict, error) {
	hadFailed := false
	for _, id := range req.GetTestCaseIds() {
		test, err := api.Get[*gatewayv1.TestCase](c.ctx, c.api, id, 0)
		before, unread := c.api.ListResults(c.ctx, &gatewayv1.ListResultsRequest{TestCaseId: id, Status: failed, PageSize: 1})
		if err = cmp.Or(err, unread); err != nil {
			return nil, err
		}
		if last := append(before.GetResults(), nil)[0]; last != nil && last.GetTestCaseRevision() != test.GetRevision() {
			hadFailed = false
			break
		} else if last != nil {
			hadFailed = true
		}
	}
	verdict := &mcpv1.BugVerdict{Verdict: inconclusive, TestCaseIds: req.GetTestCaseIds()}
	switch atCheck, others, err := c.trial(verdict, req.GetInline()); {
	case err != nil:
		return nil, err
	case atCheck > 0:
		verdict.Verdict, verdict.Reason = "not_fixed", "A check still fails. investigate_failure says why."
	case others > 0:
	case hadFailed:
		verdict.Verdict, verdict.Reason = "fixed", "The tests had failed, and pass now as they stand."
	default:
		verdict.Reason = "The tests pass, but have not failed as they now stand, so that does not show a fix. Run them where the bug still is, first."
	}
	return verdict, nil
}
