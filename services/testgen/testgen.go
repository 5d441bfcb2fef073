// Package testgen is the agent that turns a task, or another agent's scenarios, into flows. Whatever it
// returns is understood with no model and has a check; the rest is listed with its reason.
package testgen

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/service"
)

const longestTask = 20_000

type server struct {
	testgenv1.UnimplementedTestgenServiceServer
	models model.Set
}

// New returns the service.
func New(models model.Set) service.Spec {
	return service.Spec{Desc: &testgenv1.TestgenService_ServiceDesc, Handler: server{models: models}}
}

// A draft is a scenario on its way to being a flow.
type draft struct {
	*corev1.Scenario
	// source holds the steps as they came.
	source []string
	// problem says why it cannot be a flow; empty if it can.
	problem string
}

func (s server) Compose(ctx context.Context, req *testgenv1.ComposeRequest) (*testgenv1.ComposeResponse, error) {
	app, err := newSite(req)
	given, account := cmp.Or(req.GetAnalysis(), &corev1.Analysis{}), s.models.Open(req.GetGrant())
	switch {
	case err != nil:
		return nil, err
	case len(req.GetTask()) > longestTask:
		return nil, inputs.Refuse("the task is longer than %d bytes\n  Try: give it as a ticket, or split it", longestTask)
	case req.GetTask() != "":
		given.Scenarios = []*corev1.Scenario{taskOf(req.GetTask())}
	case req.GetSource() == nil && app.most == 0:
		return nil, inputs.Refuse("there is no task, and no application that may be explored")
	}
	var drafts []*draft
	for _, each := range given.GetScenarios() {
		drafts = append(drafts, newDraft(each))
	}
	// A task that is no list of steps says what to propose tests for.
	proposes := req.GetSource() == nil || req.GetTask() != "" && drafts[0].problem != ""
	if proposes || slices.ContainsFunc(drafts, func(d *draft) bool { return d.wantsPages(app, !account.Empty()) }) {
		probes := app.crawl()
		if probes == nil && proposes {
			probes = app.trials(req.GetTask())
		}
		if probes != nil {
			return &testgenv1.ComposeResponse{Probes: probes}, nil
		}
	}
	if trouble := app.unreachable(); trouble != "" && req.GetSource() == nil {
		return nil, inputs.Refuse("the application could not be opened. %s", trouble)
	}
	out := newResult(given, app)
	for _, d := range drafts {
		if d.problem != "" && d.GetProse() && !account.Empty() {
			d.askModel(ctx, account, app)
		}
		if d.problem == "" {
			d.ground(app)
		}
		out.add(d)
	}
	if proposes {
		app.propose(req.GetTask(), out)
	}
	out.ModelUse = model.Add(given.GetModelUse(), account.Use)
	return &testgenv1.ComposeResponse{Result: out.Analysis}, ctx.Err()
}

func newDraft(s *corev1.Scenario) *draft {
	d := &draft{Scenario: s, source: scenario.Texts(s.GetSteps())}
	if len(s.GetSteps()) > mostSteps {
		d.problem = fmt.Sprintf("It has more than %d steps.", mostSteps)
		return d
	} else if s.GetProse() {
		d.Steps = reword(s.GetSteps())
	}
	d.problem = review(d.Scenario)
	return d
}

func taskOf(task string) *corev1.Scenario {
	s := &corev1.Scenario{Origin: "the task", Prose: true}
	for line := range strings.Lines(task) {
		if line = scenario.Line(listMark.ReplaceAllString(line, "")); line != "" {
			s.Name, s.Steps = cmp.Or(s.GetName(), line), append(s.Steps, &corev1.ScenarioStep{Text: line})
		}
	}
	// A first line such as "Sign up:" or "# Sign up" is the name.
	if title := strings.Trim(s.GetName(), "#: "); title != s.GetName() && len(s.GetSteps()) > 1 && (s.GetName()[0] == '#' || !strings.ContainsAny(title, `/'"‘“`)) {
		s.Name, s.Steps = title, s.Steps[1:]
	}
	return s
}

var listMark = regexp.MustCompile(`^\s*(\d+[.)]|[-*•])\s`)
