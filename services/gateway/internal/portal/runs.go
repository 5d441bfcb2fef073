package portal

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

const (
	passed, failed, errored = corev1.Status_STATUS_PASS, corev1.Status_STATUS_FAIL, corev1.Status_STATUS_ERROR
	skipped, queued         = corev1.Status_STATUS_SKIPPED, corev1.Status_STATUS_QUEUED
	running, awaiting       = corev1.Status_STATUS_RUNNING, corev1.Status_STATUS_AWAITING_APPROVAL
)

func runRoutes(r router) {
	r.get("runs", listRuns)
	r.get("approvals", listApprovals)
	r.get("runs/new", newRun)
	r.post("runs/new", createRun)
	r.post("runs/{id}/cancel", func(v *visit) (reply, error) {
		_, err := v.api.CancelExecution(v.ctx, &gatewayv1.CancelExecutionRequest{Id: v.id()})
		return done("It is being cancelled."), err
	})
	r.post("runs/{id}/rerun", func(v *visit) (reply, error) {
		got, err := v.api.RerunExecution(v.ctx, &gatewayv1.RerunExecutionRequest{Id: v.id()})
		return reply{Location: v.at("runs/" + got.GetExecution().GetId())}, err
	})
	r.post("runs/{id}/decide", decide)
}

func decide(v *visit) (reply, error) {
	if v.form.Get("decision") == "approve" {
		_, err := v.api.ApproveExecution(v.ctx, &gatewayv1.ApproveExecutionRequest{Id: v.id(), Comment: v.form.Get("comment")})
		return done("Approved."), err
	}
	_, err := v.api.RefuseExecution(v.ctx, &gatewayv1.RefuseExecutionRequest{Id: v.id(), Comment: v.form.Get("comment")})
	return done("Refused."), err
}

var statusFilter = kit.Filter{Name: "status", Label: "Status", Options: append([]kit.Option{{Label: "Any status"}}, kit.Statuses()...)}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func tally(c *gatewayv1.Counts) string {
	part := func(n uint32, word string) string { return when(n > 0, fmt.Sprint(n, " ", word)) }
	open := c.GetTotal() - c.GetPassed() - c.GetFailed() - c.GetErrors() - c.GetSkipped() - c.GetQuarantined() - c.GetSimulated()
	return joined(part(c.GetFailed(), "failed"), part(c.GetErrors(), "in error"), part(c.GetPassed(), "passed"), part(c.GetQuarantined(), "quarantined"), part(c.GetSimulated(), "simulated"), part(c.GetSkipped(), "skipped"), part(open, "to go"))
}

func took(e *gatewayv1.Execution) string {
	return when(e.GetStartTime() != nil && e.GetEndTime() != nil, kit.Span(e.GetEndTime().AsTime().Sub(e.GetStartTime().AsTime())))
}

func (v *visit) runColumns() []kit.Column[*gatewayv1.Execution] {
	type run = *gatewayv1.Execution
	return []kit.Column[run]{
		{Title: "Status", Class: "tight", Cell: func(e run) templ.Component { return kit.Badge(e.GetStatus()) }},
		{Title: "Run", Cell: func(e run) templ.Component {
			return kit.Named(e.GetName(), v.at("runs/"+e.GetId()), joined(when(e.GetCancelled(), "Cancelled"), when(e.GetCounts().GetTotal() > 1, tally(e.GetCounts())), namesOf[*gatewayv1.Environment](v, e.GetEnvironmentId()), e.GetDevice(), e.GetBranch()))
		}},
		{Title: "Started", Class: "tight", Cell: func(e run) templ.Component { return kit.When(e.GetCreateTime()) }},
		{Title: "Took", Class: "tight", Minor: true, Cell: func(e run) templ.Component { return kit.Text(took(e)) }},
		{Title: "By", Class: "tight", Minor: true, Cell: func(e run) templ.Component { return kit.Text(fmt.Sprintf("%.40s", actor(e.GetCreatedBy()))) }},
	}
}

func actor(name string) string { return idInBrackets.ReplaceAllString(name, "") }

func (v *visit) loadRuns(list *kit.List[*gatewayv1.Execution], only corev1.Status) error {
	got, err := v.api.ListExecutions(v.ctx, &gatewayv1.ListExecutionsRequest{
		PageSize: list.Size, PageToken: list.GetPageToken(), Query: list.Search(), Status: only, EnvironmentId: list.Get("environment"), Branch: list.Get("branch"),
		SuiteId: list.Get("suite_id"), PlanId: list.Get("plan_id"), ScheduleId: list.Get("schedule_id"),
	})
	list.Rows, list.Next = got.GetExecutions(), got.GetNextPageToken()
	return err
}

func listRuns(v *visit) (templ.Component, error) {
	create := v.offer(editor, kit.Link{Text: "New run", Href: v.at("runs/new"), Icon: "play"})
	list := &kit.List[*gatewayv1.Execution]{Query: v.query(), Noun: "runs", Columns: v.runColumns(), Filters: []kit.Filter{
		statusFilter, filterOf[*gatewayv1.Environment](v, "environment", "environment"), {Name: "branch", Label: "Branch"},
		{Name: "suite_id", Label: "One suite", Hidden: true}, {Name: "plan_id", Label: "One plan", Hidden: true}, {Name: "schedule_id", Label: "One schedule", Hidden: true},
	}, Empty: kit.Empty("play", "No runs yet", "Runs from here, from schedules and from CI all show up in this list.", create...)}
	err := v.loadRuns(list, kit.StatusOf(list.Get("status")))
	return v.page(head{title: "Runs", links: create}, polled(), list.Show()), err
}

func listApprovals(v *visit) (templ.Component, error) {
	list := &kit.List[*gatewayv1.Execution]{
		Query: v.query(), Noun: "waiting runs", Card: v.approvalCard, Filters: []kit.Filter{filterOf[*gatewayv1.Environment](v, "environment", "environment")},
		Empty: kit.Empty("shield", "Nothing is waiting", "A run waits here if it is aimed outside the trusted domains, or if its environment or the workspace needs approval."),
	}
	err := v.loadRuns(list, awaiting)
	return v.page(head{title: "Approvals"}, list.Show()), err
}

// subject leads to the first of these that is given.
func (v *visit) subject(test, suite, plan string) (kit.Link, error) {
	var d definition
	var err error
	screen := "tests/"
	switch {
	case suite != "":
		d, err = fetch[*gatewayv1.Suite](v, suite, 0)
		screen = "suites/"
	case plan != "":
		d, err = fetch[*gatewayv1.Plan](v, plan, 0)
		screen = "plans/"
	default:
		d, err = fetch[*gatewayv1.TestCase](v, test, 0)
	}
	return kit.Link{Text: d.GetName(), Href: v.at(screen + d.GetId())}, err
}

func (v *visit) whereFields() kit.Fields {
	return kit.Fields{
		{Name: "environment_id", Label: "Environment", None: "None", Half: true, Options: optionsOf[*gatewayv1.Environment](v)},
		{Name: "base_url", Label: "Base URL", Half: true, Example: "https://staging.example.com", Hint: "In place of the environment's."},
	}
}

func (v *visit) runFields() kit.Fields {
	return slices.Concat(v.whereFields(), kit.Fields{
		{Name: "browser", Label: "Browser", None: "The usual", Half: true, Options: v.targets((*gatewayv1.GetRunnerResponse).GetBrowsers)},
		{Name: "device", Label: "Device", None: "The usual", Half: true, Options: v.targets((*gatewayv1.GetRunnerResponse).GetDevices)},
		{Name: "variables", Label: "Variables", Lines: 2, Example: "plan = Pro", Hint: "A line each. They come before the environment's."},
	}, optionFields)
}

// runnable has the value of each option as FIELD=ID.
func (v *visit) runnable() (all []kit.Option) {
	for _, kind := range []struct {
		noun, field string
		options     func() []kit.Option
	}{{"Plan", "plan_id", optionsOf[*gatewayv1.Plan](v)}, {"Suite", "suite_id", optionsOf[*gatewayv1.Suite](v)}, {"Test", "test_case_id", optionsOf[*gatewayv1.TestCase](v)}} {
		for _, each := range kind.options() {
			all = append(all, kit.Option{Value: kind.field + "=" + each.Value, Label: kind.noun + ": " + each.Label})
		}
	}
	return all
}

func newRun(v *visit) (templ.Component, error) {
	chosen := ""
	for _, field := range []string{"test_case_id", "suite_id", "plan_id"} {
		chosen = cmp.Or(when(v.query().Get(field) != "", field+"="+v.query().Get(field)), chosen)
	}
	return v.newRunPage(v.runnable(), chosen, v.runFields()), v.need(editor)
}

func createRun(v *visit) (reply, error) {
	what, _ := url.ParseQuery(v.form.Get("what")) // What cannot be read names nothing, which the API refuses.
	req := &gatewayv1.CreateExecutionRequest{TestCaseId: what.Get("test_case_id"), SuiteId: what.Get("suite_id"), PlanId: what.Get("plan_id")}
	if err := v.runFields().Read(v.form, req); err != nil {
		return reply{}, err
	}
	return v.start(req)
}

const environmentCookie = "qamesh_environment"

func (v *visit) start(req *gatewayv1.CreateExecutionRequest) (reply, error) {
	got, err := v.api.CreateExecution(v.ctx, req)
	if err == nil && req.GetPlanId() == "" && req.GetFlow() == nil {
		v.remember(environmentCookie, req.GetEnvironmentId(), v.at(""))
	}
	return reply{Location: v.at("runs/" + got.GetExecution().GetId())}, err
}

// remember keeps a choice in the browser, for the screens under a path.
func (v *visit) remember(name, value, under string) {
	http.SetCookie(v.w, &http.Cookie{Name: name, Value: value, Path: under, MaxAge: 365 * 24 * 3600, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

// likelyEnvironment is the one that this browser last ran something in. Failing that, what has no address of its own gets the first that needs no approval.
func (v *visit) likelyEnvironment(d definition) string {
	all := every[*gatewayv1.Environment](v)
	at := slices.IndexFunc(all, func(e *gatewayv1.Environment) bool { return e.GetId() == cookieOf(v.r, environmentCookie) })
	if test, _ := d.(*gatewayv1.TestCase); test.GetBaseUrl() != "" && at >= 0 && all[at].GetBaseUrl() != "" && all[at].GetBaseUrl() != test.GetBaseUrl() {
		return "" // It would send the test somewhere else than it says.
	} else if at < 0 && test.GetBaseUrl() == "" {
		at = slices.IndexFunc(all, func(e *gatewayv1.Environment) bool { return !e.GetRequireApproval() && e.GetBaseUrl() != "" })
	}
	if at < 0 {
		return ""
	}
	return all[at].GetId()
}
