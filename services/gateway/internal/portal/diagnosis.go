package portal

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/chart"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func diagnosisRoutes(r router) {
	r.get("runs/{id}", showRun)
	r.get("results/{id}", func(v *visit) (templ.Component, error) {
		got, err := v.api.GetResult(v.ctx, &gatewayv1.GetResultRequest{Id: v.id()})
		return nil, cmp.Or[error](err, redirect(v.at("runs/"+got.GetResult().GetExecutionId(), "flow", v.id(), "step", v.query().Get("step"))))
	})
	r.post("results/{id}/baseline", func(v *visit) (reply, error) {
		_, err := v.api.AcceptResultBaseline(v.ctx, &gatewayv1.AcceptResultBaselineRequest{Id: v.id(), Key: v.form.Get("key")})
		return reply{Notice: "Accepted. Later runs are compared with this picture."}, err
	})
	r.post("results/{id}/bug", fileBug)
}

// A diagnosis is the screen of a run, open on one step of one attempt of one of its flows.
type diagnosis struct {
	*visit
	run    *gatewayv1.Execution
	result *gatewayv1.Result
	// attempt is nil while it runs.
	attempt *corev1.Attempt
	// steps has those that did not run too, and open is the place of the open one. There are none before the flow has been handed on.
	steps []*corev1.StepResult
	open  int
	tab   string
}

func showRun(v *visit) (templ.Component, error) {
	got, err := v.api.GetExecution(v.ctx, &gatewayv1.GetExecutionRequest{Id: v.id()})
	if err != nil {
		return nil, err
	}
	d, q := &diagnosis{visit: v, run: got.GetExecution()}, v.query()
	flows := d.run.GetResults()
	api.ByUrgency(flows)
	if d.result, err = v.result(flows[max(0, slices.IndexFunc(flows, func(r *gatewayv1.Result) bool { return r.GetId() == q.Get("flow") }))].GetId()); err != nil {
		return nil, err
	}
	if n := int(number(q.Get("attempt"))); n > 0 && n <= len(d.result.GetAttempts()) {
		d.attempt = d.result.GetAttempts()[n-1]
	} else if len(d.result.GetRunningSteps()) == 0 {
		d.attempt = api.LastAttempt(d.result)
	}
	d.steps, d.tab = stepsOf(d.result, d.attempt), cmp.Or(q.Get("tab"), "step")
	d.open = d.opening(q.Get("step"))
	list := v.flowList(kit.Query{URL: v.r.URL, Prefix: "flows."}, "tests", func(r *gatewayv1.Result) string {
		return d.to("flow", r.GetId(), "attempt", "", "step", "", "tab", "")
	})
	return d.show(list), siftFlows(list, flows)
}

func (v *visit) result(id string) (*gatewayv1.Result, error) {
	got, err := v.api.GetResult(v.ctx, &gatewayv1.GetResultRequest{Id: id})
	return got.GetResult(), err
}

// stepsOf takes an attempt that is nil if it has not ended.
func stepsOf(result *gatewayv1.Result, attempt *corev1.Attempt) (steps []*corev1.StepResult) {
	f, ran, missing := result.GetFlow(), map[uint32]*corev1.StepResult{}, skipped
	all := api.StepsRun(attempt)
	if attempt == nil {
		all, missing = result.GetRunningSteps(), cmp.Or(map[corev1.Status]corev1.Status{running: running}[result.GetStatus()], queued)
	}
	for _, step := range all {
		ran[step.GetIndex()] = step
	}
	add := func(index uint32, text string) {
		step := cmp.Or(ran[index], &corev1.StepResult{Index: index, Text: text, Outcome: &corev1.Outcome{Status: missing}})
		if len(step.GetSteps()) > 0 && (index == 0 || index == flow.AfterIndex(f)) {
			step.Text = text
		}
		if steps = append(steps, step); missing == running && (ran[index] == nil || !outcome.Passed(step.GetOutcome()) && !step.GetSoft()) {
			missing = queued
		}
	}
	if len(f.GetBefore()) > 0 {
		add(0, "Set-up")
	}
	for i, text := range flow.Texts(f) {
		add(uint32(i+1), text)
	}
	if text := f.GetSuccessCriteria(); text != "" {
		add(uint32(len(f.GetSteps())+1), text)
	}
	if len(f.GetAfter()) > 0 {
		add(flow.AfterIndex(f), "Clean-up")
	}
	return steps
}

func statusOf(step *corev1.StepResult) corev1.Status { return step.GetOutcome().GetStatus() }

// opening is the step that was asked for; else the first to go wrong, or to have findings; else the last that ran.
func (d *diagnosis) opening(asked string) int {
	for _, wanted := range []func(*corev1.StepResult) bool{
		func(s *corev1.StepResult) bool { return fmt.Sprint(s.GetIndex()) == asked }, api.WentWrong, func(s *corev1.StepResult) bool { return len(s.GetFindings()) > 0 },
	} {
		if at := slices.IndexFunc(d.steps, wanted); at >= 0 {
			return at
		}
	}
	for at, step := range slices.Backward(d.steps) {
		if statusOf(step) == passed {
			return at
		}
	}
	return 0
}

func (d *diagnosis) step() *corev1.StepResult { return d.steps[d.open] }

// to returns the address of this screen with some changes. It stays on this flow, and drops what belongs to the open tab.
func (d *diagnosis) to(pairs ...string) string {
	return kit.With(d.r.URL, append([]string{"flow", d.result.GetId(), "q", "", "page", "", "only", "", "request", "", "shot", ""}, pairs...)...)
}

func (d *diagnosis) tabs() (links []kit.Link) {
	for _, tab := range []string{"step", "network", "console", "video", "details"} {
		links = append(links, kit.Link{Text: kit.Capital(tab), Href: d.to("tab", tab, "step", fmt.Sprint(d.step().GetIndex()), "scope", ""), Current: tab == d.tab})
	}
	return links
}

// socket is where the run's events come from.
func (d *diagnosis) socket() string {
	return kit.With(&url.URL{Path: "/api/executions/" + d.run.GetId() + "/events"}, "workspace", d.workspace.GetId())
}

// kept is the address of a file of evidence. It has no signature: the session lets it in, so it does not expire.
func kept(key string) string { return when(key != "", (&url.URL{Path: "/evidence/" + key}).String()) }

// seconds holds where in the video each step begins.
func (d *diagnosis) seconds() map[uint32]string {
	evidence, all := d.attempt.GetEvidence(), map[uint32]string{}
	for _, start := range evidence.GetStepStarts() {
		if evidence.GetVideo() != "" {
			all[start.GetIndex()] = fmt.Sprintf("%.3f", max(0, start.GetTime().AsTime().Sub(evidence.GetVideoStart().AsTime()).Seconds()))
		}
	}
	return all
}

// strip returns where each step starts along the attempt, and last its end, out of 1,000.
func (d *diagnosis) strip() []float64 {
	edges := []float64{0}
	for _, step := range d.steps {
		edges = append(edges, edges[len(edges)-1]+max(step.GetDuration().AsDuration().Seconds(), 0.02))
	}
	whole := edges[len(edges)-1]
	for i := range edges {
		edges[i] = chart.Tenths(1000 * edges[i] / whole)
	}
	return edges
}

func (v *visit) flowList(q kit.Query, noun string, to func(*gatewayv1.Result) string) *kit.List[*gatewayv1.Result] {
	type result = *gatewayv1.Result
	return &kit.List[result]{Query: q, Noun: noun, Filters: []kit.Filter{statusFilter}, Columns: []kit.Column[result]{
		{Title: "Status", Class: "tight", Cell: func(r result) templ.Component { return kit.Badge(r.GetStatus()) }},
		{Title: "Test", Cell: func(r result) templ.Component {
			return templ.Join(kit.Named(r.GetName(), to(r), when(r.GetStatus() != passed, cmp.Or(r.GetRootCause().GetSummary(), r.GetReason()))), marks(r))
		}},
		kit.Minor("Where", func(r result) string {
			return joined(namesOf[*gatewayv1.Environment](v, r.GetEnvironmentId()), cmp.Or(r.GetDevice(), r.GetBrowser()))
		}),
		{Title: "Took", Class: "tight", Minor: true, Cell: func(r result) templ.Component {
			return kit.Text(when(r.GetDuration() != nil, kit.Span(r.GetDuration().AsDuration())))
		}},
	}}
}

func marks(r *gatewayv1.Result) templ.Component {
	return kit.Tags("warn", when(r.GetFlaky(), "Flaky"), when(r.GetQuarantined(), "Quarantined"), when(r.GetHeals() > 0, scenario.Count(int(r.GetHeals()), "heal")))
}

func siftFlows(list *kit.List[*gatewayv1.Result], all []*gatewayv1.Result) error {
	return list.Sift(all, func(r *gatewayv1.Result) (string, bool) {
		return joined(r.GetName(), r.GetReason(), r.GetRootCause().GetSummary(), r.GetDevice()), list.Allows("status", kit.Word(r.GetStatus()))
	})
}

// again starts the same once more or, if not all of that is on record, leads to the form.
func (d *diagnosis) again() templ.Component {
	e := d.run
	what := cmp.Or(when(e.GetPlanId() != "", "plan_id="+e.GetPlanId()), when(e.GetSuiteId() != "", "suite_id="+e.GetSuiteId()), when(e.GetTestCaseId() != "", "test_case_id="+e.GetTestCaseId()))
	if what == "" {
		return templ.NopComponent
	} else if field, id, _ := strings.Cut(what, "="); e.GetHasOverrides() || e.GetBranch()+e.GetPullRequest() != "" {
		return kit.Button(kit.Link{Text: "Set up a new run", Href: d.at("runs/new", field, id)}, false)
	}
	return kit.Act{Text: "Run again", To: d.at("runs/new"), Values: map[string]string{
		"what": what, "environment_id": e.GetEnvironmentId(), "base_url": e.GetBaseUrl(), "browser": e.GetBrowser(), "device": e.GetDevice(),
	}}.Button()
}
