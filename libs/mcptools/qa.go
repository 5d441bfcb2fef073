package mcptools

import (
	"cmp"
	"regexp"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/digest"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	mcpv1 "github.com/qamesh/qamesh/libs/gen/qamesh/mcp/v1"
	"github.com/qamesh/qamesh/libs/scenario"
)

func qaTools() []tool {
	qa := typed("run_qa_test", acts, "Run a scenario once in a real browser, and get a report of findings. Use it to check a change now, without keeping a test. "+
		"Write numbered steps, each one action or check, with the page's own words in quotes: \"1. Navigate to /login\", \"2. Type 'ann@example.com' in Email\", \"3. Click 'Sign in'\", \"4. Verify 'Dashboard' is shown\". "+
		"Open goals, and \"Critique the UX of the page\", need a model. The status \"error\" means that nothing is known.", runQA)
	audit := typed("audit_page", reaches, "Look over one page for faults of accessibility, layout and loading. Use it after changing how a page looks. A vision model, if one is set up, adds a critique.", auditPage)
	qa.input.camel, qa.output.camel, audit.output.camel = true, true, true
	return []tool{qa, audit, typed("check_steps", reads, "See how steps would be understood, or how to reword them, with no browser. It is instant: use it before running wording that you are unsure of.",
		func(c *call, req *mcpv1.CheckRequest) (*mcpv1.CheckedSteps, error) {
			return c.check(plainSteps(req.GetSteps()))
		})}
}

func runQA(c *call, req *mcpv1.QaTestRequest) (*mcpv1.QaReport, error) {
	if err := address.CheckBase(req.GetBaseUrl()); err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "baseUrl: %v\n  Try: give one such as http://localhost:3000; for basic auth, use create_environment", err)
	}
	test, unused, err := readScenario(req.GetScenario().GetContent())
	if err != nil {
		return nil, err
	}
	test.Name, test.Viewport = cmp.Or(scenario.Line(req.GetScenario().GetName()), "Scenario"), req.GetViewport()
	r := &reporter{call: c, isWhole: req.GetFullScreenshots()}
	for _, line := range scenario.Masked(unused) {
		r.warnings, r.unrun = append(r.warnings, "This was taken for a description, and not run: "+digest.Clip(line, 300)), true
	}
	if checked, err := c.check(test.GetSteps()); err != nil {
		return nil, err
	} else if !slices.ContainsFunc(checked.GetSteps(), mayCheck) {
		r.warnings = append(r.warnings, "The scenario has no check, so a pass shows only that its steps could be done.")
	}
	return r.run(&gatewayv1.CreateExecutionRequest{Flow: test, BaseUrl: req.GetBaseUrl(), Variables: req.GetVariables(), EnvironmentId: req.GetEnvironmentId()})
}

var checking = regexp.MustCompile(`^(check|audit|response|mail|script)\b`)

func mayCheck(step *mcpv1.CheckedStep) bool {
	return !step.GetInline().GetUnderstood() || slices.ContainsFunc(step.GetInline().GetMeaning(), checking.MatchString)
}

func auditPage(c *call, req *mcpv1.AuditPageRequest) (*mcpv1.QaReport, error) {
	origin, open, err := startingAt(req.GetUrl())
	if err != nil {
		return nil, err
	}
	test := &gatewayv1.TestCase{Name: digest.Clip("Audit of "+scenario.Literal(req.GetUrl()), 190), Viewport: req.GetViewport(), Steps: []*gatewayv1.Step{open, auditStep(req.GetFocus())}}
	if req.GetLoginTestCaseId() != "" {
		test.Login = &gatewayv1.Login{TestCaseId: req.GetLoginTestCaseId()}
	}
	return (&reporter{call: c}).run(&gatewayv1.CreateExecutionRequest{Flow: test, BaseUrl: origin, EnvironmentId: req.GetEnvironmentId()})
}
