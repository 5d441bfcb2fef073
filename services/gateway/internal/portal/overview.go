package portal

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/chart"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func overviewRoutes(r router) {
	r.get("{$}", showOverview)
	r.post("start", startFirst)
	r.get("services", func(v *visit) (templ.Component, error) {
		got, err := v.api.GetMeshStatus(v.ctx, &gatewayv1.GetMeshStatusRequest{})
		list := &kit.List[*service]{Query: v.query(), Noun: "services", Columns: serviceColumns, Filters: []kit.Filter{choose("state", "Any state", "busy", "idle", "down")}, Empty: kit.Empty("server", "No service has answered", "The notes above say what is missing.")}
		return v.servicesPage(got.GetStatus(), list.Show()), cmp.Or(err, list.Sift(servicesOf(got.GetStatus()), func(s *service) (string, bool) { return s.name, list.Allows("state", s.state()) }))
	})
}

type overview struct {
	*gatewayv1.GetInsightsResponse
	days        int
	recent      []*gatewayv1.Execution
	quarantined []*gatewayv1.TestCase
	mesh        *clusterv1.Status
}

var periods = []kit.Option{{Value: "7", Label: "Last 7 days"}, {Label: "Last 14 days"}, {Value: "30", Label: "Last 30 days"}, {Value: "90", Label: "Last 90 days"}}

func showOverview(v *visit) (templ.Component, error) {
	v.remember(workspaceCookie, v.workspace.GetId(), "/")
	q := v.query()
	recent, err := v.api.ListExecutions(v.ctx, &gatewayv1.ListExecutionsRequest{PageSize: 5})
	if err == nil && len(recent.GetExecutions()) == 0 {
		some, err := v.api.ListTestCases(v.ctx, &gatewayv1.ListTestCasesRequest{PageSize: 1})
		return v.welcome(len(some.GetTestCases()) > 0), err
	}
	o := overview{days: int(cmp.Or(number(q.Get("days")), 14)), recent: recent.GetExecutions()}
	insights, unread := v.api.GetInsights(v.ctx, &gatewayv1.GetInsightsRequest{Days: uint32(o.days), Branch: q.Get("branch"), PlanId: q.Get("plan")})
	held, unlisted := v.api.ListTestCases(v.ctx, &gatewayv1.ListTestCasesRequest{Quarantined: true, PageSize: shownOfEach})
	mesh, unknown := v.api.GetMeshStatus(v.ctx, &gatewayv1.GetMeshStatusRequest{})
	o.GetInsightsResponse, o.quarantined, o.mesh = insights, held.GetTestCases(), mesh.GetStatus()
	return v.overviewPage(o), cmp.Or(err, unread, unlisted, unknown)
}

const shownOfEach = 8

// plot has a point for each day that has runs, and returns the same in words. With most 0, the axis fits the values.
func (o overview) plot(title string, most float64, value func(*gatewayv1.Tally) float64, word func(float64) string) templ.Component {
	c, line, dots, said := chart.Chart{Title: title}, chart.Line{Class: "first"}, chart.Line{Class: "dots"}, []string{}
	for _, day := range o.GetDays() {
		most = max(most, value(day.GetTally()))
	}
	first := time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -o.days)
	x, y := func(days float64) float64 {
		return chart.Tenths(chart.Left + 14 + (chart.Width-28)*days/float64(o.days))
	}, c.Scale(cmp.Or(most, 1), word)
	for _, day := range o.GetDays() {
		date, _ := time.Parse(time.DateOnly, day.GetDate()) // The API wrote it.
		at, height := x(date.Sub(first).Hours()/24), y(value(day.GetTally()))
		line.To(at, height)
		dots.To(at, height)
		dots.Gap()
		said = append(said, date.Format("2 Jan")+" "+word(value(day.GetTally())))
	}
	for days := o.days; days >= 0; days -= max(1, (o.days+3)/4) {
		c.XTicks = append(c.XTicks, chart.Tick{At: x(float64(days)), Label: first.AddDate(0, 0, days).Format("2 Jan")})
	}
	c.Lines = []chart.Line{line, dots}
	return kit.Plot(c, title+": "+cmp.Or(strings.Join(said, ", "), "no runs"))
}

// passRate never rounds up to all.
func passRate(t *gatewayv1.Tally) string {
	return cmp.Or(when(t.GetRuns() > 0, fmt.Sprintf("%d%%", 100*uint64(t.GetPassed())/uint64(max(1, t.GetRuns())))), "–")
}

// startFirst makes a workspace's first test, and runs it.
func startFirst(v *visit) (reply, error) {
	page, text := strings.TrimSpace(v.form.Get("url")), strings.TrimSpace(v.form.Get("text"))
	if err := address.CheckBase(page); err != nil {
		return reply{}, call.Invalid("url", "%v", err)
	} else if text == "" {
		return reply{}, call.Invalid("text", "give a few words")
	}
	u, _ := url.Parse(page) // It has been checked.
	origin, opening := scenario.Opening(page)
	if host := net.JoinHostPort(u.Hostname(), address.Port(u)); v.form.Get("trust") != "" && !slices.Contains(v.workspace.GetTrustedDomains(), host) {
		v.workspace.TrustedDomains = append(v.workspace.TrustedDomains, host)
		if _, err := v.api.UpdateWorkspace(v.ctx, &gatewayv1.UpdateWorkspaceRequest{Workspace: v.workspace}); err != nil {
			return reply{}, err
		}
	}
	c, err := api.Save(v.ctx, v.api, &gatewayv1.TestCase{Name: "My first test", BaseUrl: origin, Steps: []*gatewayv1.Step{
		{Text: opening}, {Text: "Verify " + scenario.Quote(text) + " is shown"},
	}})
	if err != nil {
		return reply{}, err
	}
	return v.start(&gatewayv1.CreateExecutionRequest{TestCaseId: c.GetId()})
}
