package mcptools

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

func resultTools() []tool {
	return []tool{
		typed("investigate_failure", reads, "Start here when a run has not passed. In one call: the root cause, the failing step and those before it, failed requests, console errors, the screenshot, and what to do next.", investigate),
		typed("get_root_cause", reads, "Get only why a test did not pass, and whether that is the application, the test, the environment or flakiness.", getCause),
		forward("get_test_case_results", "ListResults", reads, "List verdicts, newest first: of each test in a run, or of one test case over time.").hiding(resultBulk...),
		typed("get_test_step_results", reads, "See each step of a result: its status, what was seen, and which element was used and why. It also works while the test runs.", getSteps),
		typed("get_console_logs", reads, "Read the page's console messages and uncaught exceptions, in pages. Filter by step, by text, or to errors.", func(c *call, req *mcpv1.LogRequest) (*gatewayv1.ListResultConsoleResponse, error) {
			id, err := c.resultID(req.GetInline())
			if err != nil {
				return nil, err
			}
			got, err := c.api.ListResultConsole(c.ctx, &gatewayv1.ListResultConsoleRequest{
				Id: id, Attempt: req.GetInline().GetAttempt(), Step: req.Step, Query: req.GetQuery(), Errors: req.GetOnlyErrors(), PageSize: req.GetPageSize(), PageToken: req.GetPageToken(),
			})
			return got, err
		}),
		typed("get_network_logs", reads, "List the page's own requests, and not those that steps send, with their statuses and times, in pages. Filter by step, by address, or to failures.", func(c *call, req *mcpv1.LogRequest) (*gatewayv1.ListResultRequestsResponse, error) {
			id, err := c.resultID(req.GetInline())
			if err != nil {
				return nil, err
			}
			return c.api.ListResultRequests(c.ctx, &gatewayv1.ListResultRequestsRequest{
				Id: id, Attempt: req.GetInline().GetAttempt(), Step: req.Step, Query: req.GetQuery(), Failed: req.GetOnlyErrors(), PageSize: req.GetPageSize(), PageToken: req.GetPageToken(),
			})
		}),
		typed("get_network_request", reads, "Read the headers and bodies of one request from get_network_logs, such as the answer of one that failed.", func(c *call, req *mcpv1.ExchangeRequest) (*gatewayv1.GetResultRequestDetailResponse, error) {
			id, err := c.resultID(req.GetInline())
			if err != nil {
				return nil, err
			}
			return c.api.GetResultRequestDetail(c.ctx, &gatewayv1.GetResultRequestDetailRequest{Id: id, Attempt: req.GetInline().GetAttempt(), Number: req.GetNumber()})
		}),
		typed("get_screenshot", reads, "Look at the page as it was after one step.", getScreenshot),
		typed("get_trace_url", reads, "Get links to a result's Playwright trace, HAR and video, for a person to open.", getLinks),
		forward("get_ai_insights", "GetInsights", reads, "See how the tests have done lately: pass rate by day, the flaky, slow and most-healed tests, and causes that several share. Use it to decide what to fix first."),
		typed("accept_visual_baseline", changes, "After a step that compares pictures has failed, make the page as it now looks the baseline. Use it only when the change was meant.", acceptBaseline),
	}
}

func (c *call) resultID(which *mcpv1.Which) (string, error) {
	switch {
	case which.GetResultId() != "":
		return which.GetResultId(), nil
	case which.GetExecutionId() != "":
		got, err := c.api.GetExecution(c.ctx, &gatewayv1.GetExecutionRequest{Id: which.GetExecutionId()})
		results := slices.DeleteFunc(got.GetExecution().GetResults(), func(r *gatewayv1.Result) bool {
			return which.GetTestCaseId() != "" && r.GetTestCaseId() != which.GetTestCaseId()
		})
		if api.ByUrgency(results); len(results) == 0 {
			return "", cmp.Or(err, status.Error(codes.NotFound, "that test case was no part of that run"))
		}
		return results[0].GetId(), nil
	case which.GetTestCaseId() != "":
		got, err := c.api.ListResults(c.ctx, &gatewayv1.ListResultsRequest{TestCaseId: which.GetTestCaseId(), PageSize: 1})
		if len(got.GetResults()) == 0 {
			return "", cmp.Or(err, refuse(codes.NotFound, "that test case has no result", "run it with execute_test_case"))
		}
		return got.GetResults()[0].GetId(), nil
	}
	return "", refuse(codes.InvalidArgument, "nothing says which result", "give execution_id, result_id or test_case_id")
}

// result returns an attempt that is nil if none has ended.
func (c *call) result(which *mcpv1.Which) (*gatewayv1.Result, *corev1.Attempt, error) {
	id, err := c.resultID(which)
	if err != nil {
		return nil, nil, err
	}
	got, err := c.api.GetResult(c.ctx, &gatewayv1.GetResultRequest{Id: id})
	result, number := got.GetResult(), int(which.GetAttempt())
	if err != nil || number == 0 {
		return result, api.LastAttempt(result), err
	} else if number > len(result.GetAttempts()) {
		return nil, nil, status.Errorf(codes.InvalidArgument, "attempt: %d have ended", len(result.GetAttempts()))
	}
	return result, result.GetAttempts()[number-1], nil
}

// ended is result for one that must have.
func (c *call) ended(which *mcpv1.Which) (*gatewayv1.Result, *corev1.Attempt, error) {
	result, attempt, err := c.result(which)
	if result.GetStatus() == awaiting {
		err = refuse(codes.FailedPrecondition, "the test has not started", "ask the user to approve its run in the portal")
	} else if err == nil && attempt == nil {
		err = refuse(codes.FailedPrecondition, "the test has not ended: it is %s", "wait for it with get_execution_status", enumWord(result.GetStatus().Descriptor(), result.GetStatus().Number()))
	}
	return result, attempt, err
}

func stepsOf(result *gatewayv1.Result, attempt *corev1.Attempt) []*corev1.StepResult {
	if attempt == nil {
		return result.GetRunningSteps()
	}
	return api.StepsRun(attempt)
}

func getSteps(c *call, req *mcpv1.StepsRequest) (*mcpv1.StepResults, error) {
	result, attempt, err := c.result(req.GetInline())
	if err != nil {
		return nil, err
	}
	from, err := strconv.ParseUint(cmp.Or(req.GetPageToken(), "0"), 10, 30)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, "page_token: it is not the next_page_token of this list")
	}
	steps := slices.DeleteFunc(stepsOf(result, attempt), func(s *corev1.StepResult) bool { return req.GetFailed() && !api.WentWrong(s) })
	answer := &mcpv1.StepResults{ResultId: result.GetId(), Status: cmp.Or(attempt.GetOutcome().GetStatus(), result.GetStatus()), Steps: steps[min(int(from), len(steps)):]}
	if size := int(cmp.Or(req.GetPageSize(), usualPage)); len(answer.GetSteps()) > size {
		answer.Steps, answer.NextPageToken = answer.GetSteps()[:size], fmt.Sprint(int(from)+size)
	}
	if attempt != nil {
		answer.NotRun = uint32(max(0, len(result.GetFlow().GetSteps())-len(attempt.GetSteps())))
	}
	return answer, nil
}

func getCause(c *call, which *mcpv1.Which) (*mcpv1.Cause, error) {
	result, attempt, err := c.ended(which)
	verdict := attempt.GetOutcome()
	none := &corev1.RootCause{Summary: cmp.Or(verdict.GetDetail(), "It passed, so there is no cause."), Advice: verdict.GetAdvice()}
	return &mcpv1.Cause{ResultId: result.GetId(), Status: verdict.GetStatus(), FailedStep: attempt.GetFailedStep(), Inline: cmp.Or(attempt.GetRootCause(), none)}, err
}

// troubles returns none from a log that was not kept.
func (c *call) troubles(result *gatewayv1.Result, attempt *corev1.Attempt) ([]*gatewayv1.Exchange, []*gatewayv1.ConsoleMessage) {
	requests, _ := c.api.ListResultRequests(c.ctx, &gatewayv1.ListResultRequestsRequest{Id: result.GetId(), Attempt: attempt.GetNumber(), Failed: true, PageSize: api.LargestPage})
	messages, _ := c.api.ListResultConsole(c.ctx, &gatewayv1.ListResultConsoleRequest{Id: result.GetId(), Attempt: attempt.GetNumber(), Errors: true, PageSize: api.LargestPage})
	return first(requests.GetRequests(), func(x *gatewayv1.Exchange) bool { return x.GetStatus() >= 500 }), first(messages.GetMessages(), func(m *gatewayv1.ConsoleMessage) bool { return m.GetLevel() == "exception" })
}

// first returns ten of them, the grave ones before the others.
func first[T any](all []T, isGrave func(T) bool) []T {
	all = append(slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !isGrave(each) }), slices.DeleteFunc(all, isGrave)...)
	return all[:min(len(all), 10)]
}

var nextByCause = map[corev1.CauseClass]string{
	corev1.CauseClass_CAUSE_CLASS_APPLICATION: "Fix the application, and call rerun_execution. Change the test only if the application is meant to behave so.",
	corev1.CauseClass_CAUSE_CLASS_TEST:        "Reword the step with update_test_case_step, trying it first with check_steps, and call rerun_execution.",
	corev1.CauseClass_CAUSE_CLASS_ENVIRONMENT: "See that the application is running at its base URL, and call rerun_execution.",
	corev1.CauseClass_CAUSE_CLASS_FLAKY:       "It both passes and fails. Look for a race in the application, or data that tests share.",
}

func investigate(c *call, which *mcpv1.Which) (*mcpv1.Investigation, error) {
	result, attempt, err := c.ended(which)
	if err != nil {
		return nil, err
	}
	result.RootCause = attempt.GetRootCause()
	found, steps := &mcpv1.Investigation{Inline: result, Next: nextByCause[result.GetRootCause().GetClass()]}, api.StepsRun(attempt)
	found.FailedRequests, found.ConsoleErrors = c.troubles(result, attempt)
	if outcome.Passed(attempt.GetOutcome()) {
		found.Next = cmp.Or(found.GetNext(), "It passed, so there is no failure to look into.")
		return found, nil
	}
	if at := slices.IndexFunc(steps, api.WentWrong); at >= 0 {
		found.FailingStep, found.StepsBefore = steps[at], steps[max(0, at-3):at]
		if heals := flow.Parts[*corev1.Heal](steps[at]); heals != nil && heals[0].GetState() == corev1.HealState_HEAL_STATE_SUGGESTED {
			found.Next = fmt.Sprintf("If %s is the same control as %s, call approve_auto_healing with the heal_id %s, and then rerun_execution. If not, the application has lost it.", heals[0].GetAfter(), heals[0].GetBefore(), heals[0].GetId())
		}
	}
	if id := result.GetTestCaseId(); id != "" {
		var recent *gatewayv1.ListResultsResponse
		recent, err = c.api.ListResults(c.ctx, &gatewayv1.ListResultsRequest{TestCaseId: id, PageSize: 10})
		for _, each := range recent.GetResults() {
			found.History = append(found.History, each.GetStatus())
		}
	}
	if step := shownStep(steps); step != nil {
		_, _ = c.showStep(step, 0) // The rest is worth having without it.
	}
	return found, err
}

func getLinks(c *call, which *mcpv1.Which) (*mcpv1.EvidenceLinks, error) {
	result, attempt, err := c.ended(which)
	kept, links := attempt.GetEvidence(), result.GetLinks()
	if err == nil && kept.GetTrace()+kept.GetHar() == "" {
		err = refuse(codes.FailedPrecondition, "no trace was kept: the run's evidence setting left it out, or the test opened no page", "run it again with the evidence FULL")
	}
	next := "Download the trace, and open it with: npx playwright show-trace trace.zip"
	if kept.GetTrace() == "" {
		next = "There is no trace. Run it again with the evidence FULL for one."
	}
	return &mcpv1.EvidenceLinks{TraceUrl: links[kept.GetTrace()], HarUrl: links[kept.GetHar()], VideoUrl: links[kept.GetVideo()], Next: next}, err
}

func acceptBaseline(c *call, req *mcpv1.BaselineRequest) (*mcpv1.Done, error) {
	result, attempt, err := c.ended(req.GetInline())
	if err != nil {
		return nil, err
	}
	steps := slices.DeleteFunc(api.StepsRun(attempt), func(s *corev1.StepResult) bool { return req.GetStep() != 0 && s.GetIndex() != req.GetStep() })
	pictures := slices.DeleteFunc(flow.Parts[*corev1.Picture](steps...), func(p *corev1.Picture) bool { return p.GetBaseline() == "" })
	if len(pictures) == 0 {
		return nil, refuse(codes.FailedPrecondition, "no picture of a failed comparison was kept there", "run the test with the evidence FULL, and give that result")
	} else if len(pictures) > 1 && req.GetStep() == 0 {
		return nil, refuse(codes.FailedPrecondition, "there are %d failed comparisons there", "give the step of one; get_test_step_results shows them", len(pictures))
	}
	for _, picture := range pictures {
		_, failure := c.api.AcceptResultBaseline(c.ctx, &gatewayv1.AcceptResultBaselineRequest{Id: result.GetId(), Key: picture.GetKey()})
		err = cmp.Or(err, failure)
	}
	return &mcpv1.Done{Done: "Later runs are compared with the page as this one saw it."}, err
}
