package portal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func shelfRoutes(r router) {
	for _, add := range []func(router){suites.routes, plans.routes, schedules.routes, environments.routes, groups.routes, profiles.routes, webhooks.routes} {
		add(r)
	}
}

var (
	nameField        = kit.Field{Name: "name", Label: "Name", Required: true}
	descriptionField = kit.Field{Name: "description", Label: "Description", Lines: 2}
	// optionFields are those of both a plan and a run.
	optionFields = kit.Fields{
		{Name: "retries", Label: "Retries", Example: "0", Half: true, Hint: "More attempts for a test that does not pass."},
		{Name: "parallelism", Label: "Tests at once", Example: "As many as there is room for", Half: true},
		{Name: "options.timeout", Label: "Timeout of a step", Example: "10s", Half: true},
		{Name: "options.evidence", Label: "Evidence", None: "The usual: full", Half: true},
		{Name: "options.heal", Label: "Healing", None: "The usual: auto", Half: true},
		{Name: "options.strict", Label: "Strict", Hint: "A server error or an uncaught exception fails the step."},
		{Name: "options.update_baselines", Label: "Record baselines anew", Hint: "Pictures are not compared."},
		{Name: "options.platform.mode", Label: "Mode", None: "As each test says"},
	}
)

func (v *visit) targets(of func(*gatewayv1.GetRunnerResponse) []string) func() []kit.Option {
	return func() (all []kit.Option) {
		runner, err := v.api.GetRunner(v.ctx, &gatewayv1.GetRunnerRequest{})
		v.note(err)
		for _, name := range of(runner) {
			all = append(all, kit.Option{Value: name, Label: name})
		}
		return all
	}
}

var suites = &shelf[*gatewayv1.Suite]{
	screen: "suites", noun: "suite", icon: "folder", purpose: "A suite is tests that run together, picked by name or by tag.", runs: "suite_id",
	fields: func(v *visit) kit.Fields {
		return kit.Fields{
			nameField, descriptionField, {Name: "test_case_ids", Label: "Tests", Options: optionsOf[*gatewayv1.TestCase](v)},
			{Name: "tags", Label: "Tags", Example: "smoke, checkout", Hint: "It also has every test that has one of these when it runs."},
		}
	},
	detail: (*gatewayv1.Suite).GetDescription,
	columns: func(*visit) []kit.Column[*gatewayv1.Suite] {
		return []kit.Column[*gatewayv1.Suite]{{Title: "Holds", Cell: func(s *gatewayv1.Suite) templ.Component {
			return templ.Join(kit.Text(when(len(s.GetTestCaseIds()) > 0, scenario.Count(len(s.GetTestCaseIds()), "test")+" ")), kit.Tags("quiet", s.GetTags()...))
		}}}
	},
	filters: func(*visit) []kit.Filter { return []kit.Filter{{Name: "tag", Label: "Tag"}} },
	allows:  func(q kit.Query, s *gatewayv1.Suite) bool { return q.Allows("tag", s.GetTags()...) },
}

var plans = &shelf[*gatewayv1.Plan]{
	screen: "plans", noun: "plan", icon: "grid", purpose: "A plan runs suites in each of several environments, browsers and devices.", runs: "plan_id",
	fields: func(v *visit) kit.Fields {
		return append(kit.Fields{
			nameField, descriptionField, {Name: "suite_ids", Label: "Suites", Half: true, Options: optionsOf[*gatewayv1.Suite](v)},
			{Name: "environment_ids", Label: "Environments", Half: true, Options: optionsOf[*gatewayv1.Environment](v), Hint: "With none, each test uses its own base URL."},
			{Name: "browsers", Label: "Browsers", Half: true, Options: v.targets((*gatewayv1.GetRunnerResponse).GetBrowsers), Hint: "With no browser or device, it runs in Chromium."},
			{Name: "devices", Label: "Devices", Half: true, Options: v.targets((*gatewayv1.GetRunnerResponse).GetDevices)},
		}, optionFields...)
	},
	detail: (*gatewayv1.Plan).GetDescription,
	columns: func(v *visit) []kit.Column[*gatewayv1.Plan] {
		return []kit.Column[*gatewayv1.Plan]{
			{Title: "Suites", Cell: func(p *gatewayv1.Plan) templ.Component {
				return kit.Text(namesOf[*gatewayv1.Suite](v, p.GetSuiteIds()...))
			}},
			kit.Minor("Environments", func(p *gatewayv1.Plan) string { return namesOf[*gatewayv1.Environment](v, p.GetEnvironmentIds()...) }),
			kit.Minor("Runs on", func(p *gatewayv1.Plan) string {
				return cmp.Or(strings.Join(slices.Concat(p.GetBrowsers(), p.GetDevices()), ", "), "chromium")
			}),
		}
	},
	filters: func(v *visit) []kit.Filter {
		return []kit.Filter{filterOf[*gatewayv1.Suite](v, "suite", "suite"), filterOf[*gatewayv1.Environment](v, "environment", "environment")}
	},
	allows: func(q kit.Query, p *gatewayv1.Plan) bool {
		return q.Allows("suite", p.GetSuiteIds()...) && q.Allows("environment", p.GetEnvironmentIds()...)
	},
}

var pausedFilter = choose("state", "Any state", "active", "paused")

func stateOf(paused bool) string { return cmp.Or(when(paused, "paused"), "active") }

var schedules = &shelf[*gatewayv1.Schedule]{
	screen: "schedules", noun: "schedule", icon: "clock", purpose: "A schedule runs a plan at set times.",
	fields: func(v *visit) kit.Fields {
		return kit.Fields{
			nameField, {Name: "plan_id", Label: "Plan", Required: true, None: "Choose a plan", Options: optionsOf[*gatewayv1.Plan](v)},
			{Name: "cron", Label: "When", Required: true, Half: true, Example: "@daily", Hint: "@hourly, @daily, @every 30m, or a cron line: 0 7 * * 1-5 is 07:00 on weekdays."},
			{Name: "time_zone", Label: "Time zone", Half: true, Example: "UTC", Hint: "Such as Europe/Oslo."}, {Name: "paused", Label: "Paused"},
		}
	},
	detail: (*gatewayv1.Schedule).GetLastError,
	columns: func(v *visit) []kit.Column[*gatewayv1.Schedule] {
		return []kit.Column[*gatewayv1.Schedule]{
			kit.Minor("Plan", func(s *gatewayv1.Schedule) string { return namesOf[*gatewayv1.Plan](v, s.GetPlanId()) }),
			kit.Minor("When", func(s *gatewayv1.Schedule) string { return s.GetCron() + " " + cmp.Or(s.GetTimeZone(), "UTC") }),
			{Title: "Next run", Cell: func(s *gatewayv1.Schedule) templ.Component {
				return templ.Join(kit.When(s.GetNextTime()), kit.Tags("quiet", when(s.GetPaused(), "Paused")))
			}},
		}
	},
	filters: func(v *visit) []kit.Filter {
		return []kit.Filter{pausedFilter, filterOf[*gatewayv1.Plan](v, "plan", "plan")}
	},
	allows: func(q kit.Query, s *gatewayv1.Schedule) bool {
		return q.Allows("state", stateOf(s.GetPaused())) && q.Allows("plan", s.GetPlanId())
	},
	menu: func(v *visit, s *gatewayv1.Schedule) templ.Component {
		return kit.Anchor(kit.Link{Text: "See its runs", Href: v.at("runs", "schedule_id", s.GetId())})
	},
}
