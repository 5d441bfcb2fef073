package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/flow"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func testRoutes(r router) {
	tests.routes(r)
	r.post("check", check)
	r.post("tests/{id}/copy", copyTest)
	r.get("tests/{id}/results", listResults)
	r.get("tests/{id}/revisions", listRevisions)
	r.post("tests/{id}/revisions", restore)
}

var tests = &shelf[*gatewayv1.TestCase]{
	screen: "tests", noun: "test", icon: "steps", purpose: "A test is a list of steps in plain English. Write one, generate some, or import files.", runs: "test_case_id",
	// testForm goes by their order.
	fields: func(v *visit) kit.Fields {
		return slices.Concat(kit.Fields{
			{Name: "name", Label: "Name", Required: true, Half: true}, {Name: "base_url", Label: "Base URL", Half: true, Example: "https://staging.example.com"},
			{Name: criteriaList, Label: "Success criteria", Example: "Optional: a last check"},
			{Name: "variables", Label: "Variables", Lines: 2, Example: "email = {unique_email}", Hint: "A line each. A step uses one as ${email}."},
			{Name: "data_profile_id", Label: "Data profile", None: "None", Options: optionsOf[*gatewayv1.DataProfile](v)},
			descriptionField, {Name: "tags", Label: "Tags", Example: "smoke, checkout"},
			{Name: "screenshot", Label: "Screenshots", None: "As the run says"},
			{Name: "login.test_case_id", Label: "Logged in by", None: "No other test", Options: optionsOf[*gatewayv1.TestCase](v), Hint: "It starts with that test's cookies."},
			{Name: "viewport.width", Label: "Window width", Example: "1280", Half: true}, {Name: "viewport.height", Label: "Window height", Example: "720", Half: true},
			{Name: "locks", Label: "Locks", Hint: "Tests that share one never run at once."}, {Name: "file", Label: "File", Example: "Made from the name"},
			{Name: "quarantined", Label: "Quarantined", Hint: "It runs, but does not fail a suite or a plan."},
		}, platformFields)
	},
	form: testForm, read: readTest, tabs: testTabs, load: loadTests,
	columns: func(*visit) []kit.Column[*gatewayv1.TestCase] {
		return []kit.Column[*gatewayv1.TestCase]{
			{Title: "Tags", Minor: true, Cell: func(c *gatewayv1.TestCase) templ.Component {
				return templ.Join(kit.Tags("warn", when(c.GetQuarantined(), "Quarantined")), kit.Tags("quiet", c.GetTags()...))
			}},
			kit.Minor("File", (*gatewayv1.TestCase).GetFile),
		}
	},
	filters: func(*visit) []kit.Filter {
		return []kit.Filter{{Name: "tag", Label: "Tag"}, choose("state", "Any state", "quarantined"), {Name: "file", Label: "One file", Hidden: true}}
	},
	menu: func(v *visit, c *gatewayv1.TestCase) templ.Component {
		return templ.Join(kit.Act{Text: "Download its file", To: v.at("files/download"), Values: map[string]string{"holds": c.GetFile()}}.Button(),
			kit.Act{Text: "Duplicate", To: v.at("tests/" + c.GetId() + "/copy")}.Button())
	},
}

func loadTests(v *visit, list *kit.List[*gatewayv1.TestCase]) error {
	got, err := v.api.ListTestCases(v.ctx, &gatewayv1.ListTestCasesRequest{
		PageToken: list.GetPageToken(), Query: list.Search(), Tag: list.Get("tag"), File: list.Get("file"), Quarantined: list.Get("state") != "",
	})
	list.Rows, list.Next = got.GetTestCases(), got.GetNextPageToken()
	list.Columns = slices.Insert(list.Columns, 1, kit.Column[*gatewayv1.TestCase]{Title: "Last run", Class: "tight", Cell: func(c *gatewayv1.TestCase) templ.Component {
		if last, ran := got.GetLastStatuses()[c.GetId()]; ran {
			return kit.Badge(last)
		}
		return kit.Tags("quiet", "Never")
	}})
	return err
}

func readTest(v *visit, c *gatewayv1.TestCase) (err error) {
	var errs [4]error
	c.Before, errs[0] = readSteps(v.form, "before")
	c.Steps, errs[1] = readOwnSteps(v.form)
	c.After, errs[2] = readSteps(v.form, "after")
	if c.Rows, errs[3] = changedRows(v.form, c.GetRows()); c.GetRows() != nil && c.GetDataProfileId() != "" {
		err = call.Invalid("rows", "a test has a data profile or its own rows, but not both")
	}
	if window := c.GetViewport(); window != nil {
		window.Width, window.Height = cmp.Or(window.GetWidth(), 1280), cmp.Or(window.GetHeight(), 720)
	}
	if c.GetBaseUrl() != "" && flow.Variables(c.GetBaseUrl()) == nil && address.CheckBase(c.GetBaseUrl()) != nil {
		err = call.Invalid("base_url", "%v", address.CheckBase(c.GetBaseUrl()))
	}
	return cmp.Or(cmp.Or(errs[:]...), err)
}

func readOwnSteps(form kit.Form) ([]*gatewayv1.Step, error) {
	steps, err := readSteps(form, "steps")
	if err == nil && steps == nil {
		err = call.Invalid("steps.text", "write at least one step")
	}
	return steps, err
}

func testTabs(v *visit, c *gatewayv1.TestCase) templ.Component {
	if c == nil {
		return templ.NopComponent
	}
	own := "tests/" + c.GetId()
	return v.tabs("This test", kit.Link{Text: "Steps", Href: v.at(own)}, kit.Link{Text: "Results", Href: v.at(own + "/results")}, kit.Link{Text: "Revisions", Href: v.at(own + "/revisions")})
}

// tabs marks the one that leads to this screen.
func (v *visit) tabs(label string, links ...kit.Link) templ.Component {
	for i := range links {
		links[i].Current = links[i].Href == v.r.URL.Path
	}
	return kit.Tabs(label, links)
}

func copyTest(v *visit) (reply, error) {
	c, err := fetch[*gatewayv1.TestCase](v, v.id(), 0)
	if err == nil {
		// In the same file, its uploads are found where the original's are.
		c.Id, c.Name = "", fmt.Sprintf("%.190s (copy)", c.GetName())
		c, err = api.Save(v.ctx, v.api, c)
	}
	return reply{Location: v.at("tests/" + c.GetId()), Notice: "This is the copy."}, err
}

// mostKept is how far back a list goes that the API cannot search.
const mostKept = 1000

func listResults(v *visit) (templ.Component, error) {
	c, err := fetch[*gatewayv1.TestCase](v, v.id(), 0)
	list := v.flowList(v.query(), "results", func(r *gatewayv1.Result) string { return v.at("runs/"+r.GetExecutionId(), "flow", r.GetId()) })
	list.Empty = kit.Empty("play", "It has not run yet", "Each run of this test will be here, also as part of a suite or a plan.", v.offer(editor, kit.Link{Text: "Run it", Href: v.at("runs/new", "test_case_id", c.GetId())})...)
	list.Columns = append(list.Columns, kit.Minor("Revision", func(r *gatewayv1.Result) string { return fmt.Sprint(r.GetTestCaseRevision()) }),
		kit.Column[*gatewayv1.Result]{Title: "Ended", Minor: true, Class: "tight", Cell: func(r *gatewayv1.Result) templ.Component { return kit.When(r.GetEndTime()) }})
	all, unread := api.Everything(mostKept, func(token string) ([]*gatewayv1.Result, string, error) {
		got, err := v.api.ListResults(v.ctx, &gatewayv1.ListResultsRequest{PageSize: api.LargestPage, PageToken: token, TestCaseId: v.id(), Status: kit.StatusOf(list.Get("status"))})
		return got.GetResults(), got.GetNextPageToken(), err
	})
	return v.page(head{title: c.GetName(), above: kit.Link{Text: "Tests", Href: v.at("tests")}}, testTabs(v, c), list.Show()), cmp.Or(err, unread, siftFlows(list, all))
}

var groups = &shelf[*gatewayv1.StepGroup]{
	screen: "groups", noun: "step group", icon: "layers", purpose: "A group holds steps that several tests use, such as adding something to the cart.",
	fields: func(*visit) kit.Fields {
		return kit.Fields{nameField, descriptionField, {Name: "parameters", Label: "Parameters", Example: "item, count", Hint: "A test gives each a value, and the steps use it as ${item}."}}
	},
	form: groupForm, detail: (*gatewayv1.StepGroup).GetDescription,
	read: func(v *visit, g *gatewayv1.StepGroup) (err error) {
		g.Steps, err = readOwnSteps(v.form)
		return err
	},
	columns: func(*visit) []kit.Column[*gatewayv1.StepGroup] {
		return []kit.Column[*gatewayv1.StepGroup]{
			{Title: "Parameters", Cell: func(g *gatewayv1.StepGroup) templ.Component { return kit.Tags("quiet", g.GetParameters()...) }}, kit.Minor("File", (*gatewayv1.StepGroup).GetFile),
		}
	},
	filters: func(*visit) []kit.Filter { return []kit.Filter{{Name: "file", Label: "File"}} },
	allows:  func(q kit.Query, g *gatewayv1.StepGroup) bool { return strings.Contains(g.GetFile(), q.Get("file")) },
}

var platformFields = kit.Fields{
	{Name: "platform.mode", Label: "Mode", None: "The usual", Half: true}, {Name: "platform.browser", Label: "Browser", Example: "firefox", Half: true},
	{Name: "platform.device", Label: "Device", Example: "Pixel 7", Half: true}, {Name: "platform.locale", Label: "Locale", Example: "de-DE", Half: true},
	{Name: "platform.time_zone", Label: "Time zone of the browser", Example: "Europe/Oslo", Half: true}, {Name: "platform.color_scheme", Label: "Colour scheme", Example: "dark", Half: true},
	{Name: "platform.geolocation", Label: "Location", Example: "59.91,10.75"},
}
