package mcptools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
)

const (
	passed, failed, errored = corev1.Status_STATUS_PASS, corev1.Status_STATUS_FAIL, corev1.Status_STATUS_ERROR
	awaiting                = corev1.Status_STATUS_AWAITING_APPROVAL

	// usualWait is inside the minute after which clients give up.
	usualWait   = 50 * time.Second
	longestWait = 30 * time.Minute
	mostResults = 20
)

// resultBulk is left out of a list of results.
var resultBulk = []string{"RootCause.evidence", "RootCause.advice", "RootCause.explanation"}

func runTools() []tool {
	execute := func(name, field, description string) tool {
		others := slices.DeleteFunc([]string{"test_case_id", "suite_id", "plan_id", "flow", "request_id"}, func(each string) bool { return each == field })
		return typed(name, acts, description+" It waits for the end, up to wait_seconds.", func(c *call, req *mcpv1.RunRequest) (*mcpv1.Run, error) {
			return runOf(c.execute(req.GetInline(), patience(req.WaitSeconds)))
		}).without(others...).needing(field).hiding(resultBulk...)
	}
	return []tool{
		execute("execute_test_case", "test_case_id", "Run a stored test case in a real browser."),
		execute("execute_test_suite", "suite_id", "Run all the test cases of a suite."),
		execute("execute_test_plan", "plan_id", "Run a plan: its suites, in each of its environments and on each of its devices."),
		typed("get_execution_status", reads, "Get the verdict of a run. It waits for the end, so call it once instead of polling; with wait_seconds 0 it answers at once.", func(c *call, req *mcpv1.RunToWaitFor) (*mcpv1.Run, error) {
			return runOf(c.await(req.GetExecutionId(), patience(req.WaitSeconds)))
		}).hiding(resultBulk...),
		forward("list_executions", "ListExecutions", reads, "List runs, newest first, such as the failures on a branch, to find an execution_id.").without("request_id"),
		forward("cancel_execution", "CancelExecution", changes, "Stop a run that is no longer wanted. Its unfinished tests end as ERROR, after their clean-up.").hiding("results"),
		typed("rerun_execution", acts, "Run again only the tests of a run that did not pass, as they are now. Use it after a fix. It waits for the end, up to wait_seconds.", func(c *call, req *mcpv1.RunToWaitFor) (*mcpv1.Run, error) {
			got, err := c.api.RerunExecution(context.WithoutCancel(c.ctx), &gatewayv1.RerunExecutionRequest{Id: req.GetExecutionId()})
			if err != nil {
				return nil, err
			}
			return runOf(c.see(got.GetExecution().GetId(), patience(req.WaitSeconds)))
		}).hiding(resultBulk...),
		forward("list_browsers_and_devices", "GetRunner", reads, "List the names that browser and device may have in a run or a plan."),
		forward("get_service_status", "GetMeshStatus", reads, "See which of qamesh's own services are up, and how long their queues are. Use it when runs stay QUEUED.").hiding("Replica.id", "start_time"),
	}
}

func patience(seconds *uint32) time.Duration {
	if seconds == nil {
		return usualWait
	}
	return time.Duration(*seconds) * time.Second
}

func (c *call) execute(req *gatewayv1.CreateExecutionRequest, wait time.Duration) (*gatewayv1.Execution, error) {
	// Options replace all of a plan's own, so none are made up for one.
	if c.GoalTurns > 0 && req.GetOptions().GetGoalTurns() == 0 && req.GetPlanId() == "" {
		req.Options = cmp.Or(req.GetOptions(), &gatewayv1.Options{})
		req.Options.GoalTurns = c.GoalTurns
	}
	// Its id is needed even to cancel it.
	got, err := c.api.CreateExecution(context.WithoutCancel(c.ctx), req)
	if err != nil {
		return nil, err
	}
	return c.see(got.GetExecution().GetId(), wait)
}

// see waits for a run that this call has started, and cancels that if the call is cancelled.
func (c *call) see(id string, wait time.Duration) (*gatewayv1.Execution, error) {
	e, err := c.await(id, wait)
	if c.ctx.Err() != nil {
		brief, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), 2*time.Second)
		defer cancel()
		_, _ = c.api.CancelExecution(brief, &gatewayv1.CancelExecutionRequest{Id: id}) // Nobody is left to tell.
	} else if err != nil {
		err = refuse(status.Code(err), "the run %s was started, but %s", "ask get_execution_status for it", id, status.Convert(err).Message())
	}
	return e, err
}

// await does not wait for a person's approval.
func (c *call) await(id string, wait time.Duration) (*gatewayv1.Execution, error) {
	got, err := c.api.GetExecution(c.ctx, &gatewayv1.GetExecutionRequest{Id: id})
	if e := got.GetExecution(); err != nil || wait == 0 || e.GetEndTime() != nil || e.GetStatus() == awaiting {
		return e, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, wait)
	defer cancel()
	// However the stream ends, the run as it then stands is the answer.
	for stream, err := c.api.WatchExecution(ctx, &gatewayv1.WatchExecutionRequest{Id: id}); err == nil; {
		var next *gatewayv1.WatchExecutionResponse
		next, err = stream.Recv()
		if step := next.GetEvent().GetStepFinished(); step != nil {
			c.progress(fmt.Sprintf("Step %d %s: %s", step.GetIndex(), lower(step.GetOutcome().GetStatus()), step.GetText()))
		} else if ended := next.GetEvent().GetFlowFinished(); ended != nil {
			c.progress(fmt.Sprintf("%s: %s", ended.GetName(), lower(ended.GetStatus())))
		}
	}
	got, err = c.api.GetExecution(c.ctx, &gatewayv1.GetExecutionRequest{Id: id})
	return got.GetExecution(), err
}

func runOf(e *gatewayv1.Execution, err error) (*mcpv1.Run, error) {
	if err != nil {
		return nil, err
	}
	api.ByUrgency(e.GetResults())
	run := &mcpv1.Run{Inline: e, Next: nextFor(e)}
	if len(e.GetResults()) > mostResults {
		e.Results, run.Next = e.GetResults()[:mostResults], strings.TrimSpace(run.GetNext()+" get_test_case_results has the other results.")
	}
	return run, nil
}

func nextFor(e *gatewayv1.Execution) string {
	switch {
	case e.GetStatus() == awaiting:
		return "A person must approve it in the portal, under Approvals; no tool can. Tell the user, and then ask get_execution_status."
	case e.GetEndTime() == nil:
		return "It has not ended. get_execution_status waits for it."
	case e.GetStatus() == failed:
		return "Call investigate_failure with this execution_id."
	case e.GetStatus() == errored:
		return "qamesh could not find out, so this is neither a pass nor a bug. A result's reason says what to change."
	case e.GetStatus() == corev1.Status_STATUS_SIMULATED:
		return "Nothing was tested: mock mode only predicts."
	case e.GetCounts().GetQuarantined() > 0:
		return "Some tests did not pass, and do not count only because they are quarantined. See the results."
	}
	return ""
}
