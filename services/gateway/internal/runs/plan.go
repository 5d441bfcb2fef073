package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/flow"
	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
)

// A planner works out the flows that a request comes to.
type planner struct {
	*Service
	tx          records.Tx
	req         *gatewayv1.CreateExecutionRequest
	draft       *draft
	library     *catalog.Library
	attachments *intake.Attachments
	// field is the one that says what to run.
	field string
	// plan is the request's own, or one that is made for it, with all that the request replaces.
	plan    *gatewayv1.Plan
	flows   batch.Selection
	origins map[*corev1.Flow]*gatewayv1.TestCase
}

type target struct{ browser, device string }

// newPlanner has selected the request's flows.
func (s *Service) newPlanner(ctx context.Context, req *gatewayv1.CreateExecutionRequest) (*planner, error) {
	tx := s.DB.Read(ctx)
	p := &planner{Service: s, tx: tx, req: req, library: catalog.NewLibrary(tx), plan: &gatewayv1.Plan{}}
	p.attachments = intake.NewAttachments(call.Who(ctx).In())
	p.attachments.Size = p.library.Size
	p.draft = &draft{files: map[string]func() ([]byte, error){}, Execution: &gatewayv1.Execution{
		TestCaseId: req.GetTestCaseId(), SuiteId: req.GetSuiteId(), PlanId: req.GetPlanId(), EnvironmentId: req.GetEnvironmentId(), BaseUrl: req.GetBaseUrl(),
		Commit: req.GetCommit(), Branch: req.GetBranch(), PullRequest: req.GetPullRequest(), HasOverrides: len(req.GetVariables()) > 0 || req.Retries != nil || req.GetOptions() != nil,
	}}
	return p, cmp.Or(checkValues(req), p.selectFlows())
}

// Select returns the flows that a request names, and what a run would give them.
func (s *Service) Select(ctx context.Context, req *gatewayv1.CreateExecutionRequest) (flows batch.Selection, run intake.Run, err error) {
	p, err := s.newPlanner(ctx, req)
	if err != nil {
		return flows, run, err
	}
	e, err := p.environment(req.GetEnvironmentId())
	if err == nil {
		run, err = p.runIn(e)
	}
	return p.flows, run, err
}

// environment is nil for no id.
func (p *planner) environment(id string) (*gatewayv1.Environment, error) {
	if id == "" {
		return nil, nil
	}
	return named[*gatewayv1.Environment](p.tx, "environment_id", id)
}

func (s *Service) planStored(ctx context.Context, req *gatewayv1.CreateExecutionRequest) (*draft, error) {
	p, err := s.newPlanner(ctx, req)
	if err != nil {
		return nil, err
	}
	targets, err := p.targets()
	if err != nil {
		return nil, err
	}
	if p.override(); len(p.flows.Flows)*len(targets)*len(p.plan.GetEnvironmentIds()) > mostFlows {
		return nil, call.Invalid(p.field, "with its rows, browsers, devices and environments, it comes to more than %d flows", mostFlows)
	}
	for _, id := range p.plan.GetEnvironmentIds() {
		e, err := p.environment(id)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			if err := p.add(e, t); err != nil {
				return nil, err
			}
		}
	}
	if len(targets) == 1 && len(p.plan.GetBrowsers())+len(p.plan.GetDevices()) == 0 || req.GetBrowser()+req.GetDevice() != "" {
		p.draft.Browser = p.draft.flows[0].result.GetBrowser()
	}
	return p.draft, nil
}

// browserOf is empty for a flow that has no use for one.
func browserOf(req *coordinatorv1.SubmitRequest) string {
	if program := req.GetFlow().GetProgram(); program.GetDesktop() {
		return ""
	} else if program != nil {
		return req.GetOptions().GetPlatform().GetBrowser() // Its command is told.
	}
	return cmp.Or(req.GetOptions().GetPlatform().GetBrowser(), flow.Browsers[0])
}

func checkValues(req *gatewayv1.CreateExecutionRequest) error {
	if base := req.GetBaseUrl(); base != "" && address.CheckBase(base) != nil {
		return call.Invalid("base_url", "%v", address.CheckBase(base))
	}
	for name, value := range req.GetVariables() {
		if !flow.IsVariableName(name) || strings.Contains(value, "⟦") {
			return call.Invalid(fmt.Sprintf("variables[%.100q]", name), "no value may hold ⟦, and for a name, %s", flow.NameRule)
		}
	}
	return nil
}

// named is catalog.Get for a field of the request.
func named[D catalog.Definition](tx records.Tx, field, id string) (D, error) {
	d, err := catalog.Get[D](tx, id)
	if status.Code(err) == codes.NotFound {
		err = status.Errorf(codes.NotFound, "%s: %s", field, status.Convert(err).Message())
	}
	return d, err
}

// cases returns the test cases that the request names.
func (p *planner) cases() (cases []*gatewayv1.TestCase, err error) {
	suiteIDs := []string{p.req.GetSuiteId()}
	switch req := p.req; {
	case req.GetFlow() != nil:
		p.field, p.draft.Name = "flow", req.GetFlow().GetName()
		inline := proto.CloneOf(req.GetFlow())
		return []*gatewayv1.TestCase{inline}, p.library.Add(p.field, inline)
	case req.GetTestCaseId() != "":
		c, err := named[*gatewayv1.TestCase](p.tx, "test_case_id", req.GetTestCaseId())
		p.field, p.draft.Name = "test_case_id", c.GetName()
		return []*gatewayv1.TestCase{c}, err
	case req.GetPlanId() != "":
		if p.plan, err = named[*gatewayv1.Plan](p.tx, "plan_id", req.GetPlanId()); err != nil {
			return nil, err
		}
		p.field, p.draft.Name, suiteIDs = "plan_id", p.plan.GetName(), p.plan.GetSuiteIds()
	}
	p.field = cmp.Or(p.field, "suite_id")
	for _, id := range suiteIDs {
		suite, err := named[*gatewayv1.Suite](p.tx, p.field, id)
		if err != nil {
			return nil, err
		}
		own, err := catalog.CasesOf(p.tx, suite)
		if err != nil {
			return nil, err
		} else if len(own) == 0 { // It must not pass by running nothing.
			return nil, status.Errorf(codes.FailedPrecondition, "%s: the suite %q has no test cases", p.field, suite.GetName())
		}
		cases, p.draft.Name = append(cases, own...), cmp.Or(p.draft.GetName(), suite.GetName())
	}
	return cases, nil
}

// selectFlows loads the cases' flows in their order, with their logins and their files' hooks.
func (p *planner) selectFlows() error {
	cases, err := p.cases()
	if err != nil {
		return err
	}
	var files []string
	places := map[string]int{}
	for i, c := range slices.Backward(cases) {
		files, places[c.GetId()] = append(files, c.GetFile()), i+1
	}
	suite, origins, err := p.library.Load(files)
	if err != nil {
		return catalog.Unusable(p.field, err)
	}
	listed := map[*corev1.Flow]bool{}
	for _, each := range suite.Flows {
		if c := origins[each]; places[c.GetId()] > 0 {
			if listed[each] = true; c.GetId() == p.req.GetTestCaseId() {
				p.draft.TestCaseRevision = c.GetRevision()
			}
		}
	}
	if len(listed) == 0 {
		return status.Errorf(codes.Aborted, "%s: its test cases have just been changed; ask again", p.field)
	}
	rank := func(f *corev1.Flow) int {
		if origins[f].GetHook() == gatewayv1.Hook_HOOK_AFTER {
			return len(cases) + 1
		}
		return places[origins[f].GetId()]
	}
	slices.SortStableFunc(suite.Flows, func(a, b *corev1.Flow) int { return rank(a) - rank(b) })
	p.flows, p.origins = batch.Select(suite, listed), origins
	for _, each := range p.flows.Flows {
		if state := each.GetLogin().GetStateFile(); state != "" && suite.Logins[each] == nil {
			return status.Errorf(codes.FailedPrecondition, "%s: %q starts from the saved login %s, which a server does not have; name a test case that logs in", p.field, each.GetName(), state)
		}
	}
	return nil
}

func (p *planner) targets() (all []target, err error) {
	ctx, asked := p.tx.Context(), target{p.req.GetBrowser(), p.req.GetDevice()}
	if asked.browser != "" && !flow.IsRemote(cmp.Or(p.req.GetOptions(), p.plan.GetOptions()).GetPlatform()) {
		err = p.Targets.Browser(ctx, "browser", &asked.browser)
	}
	if err == nil && asked.device != "" {
		err = p.Targets.Device(ctx, "device", &asked.device)
	}
	if p.req.GetBrowser()+p.req.GetDevice() != "" || len(p.plan.GetBrowsers())+len(p.plan.GetDevices()) == 0 {
		p.draft.Device = asked.device
		return []target{asked}, err
	}
	for _, browser := range p.plan.GetBrowsers() {
		all = append(all, target{browser: browser})
	}
	for _, device := range p.plan.GetDevices() {
		all = append(all, target{asked.browser, device})
	}
	return all, err
}

func (p *planner) override() {
	if id := p.req.GetEnvironmentId(); id != "" || len(p.plan.GetEnvironmentIds()) == 0 {
		p.plan.EnvironmentIds = []string{id}
	}
	if p.req.Retries != nil {
		p.plan.Retries = p.req.GetRetries()
	}
	p.plan.Options, p.draft.parallelism = cmp.Or(p.req.GetOptions(), p.plan.GetOptions()), cmp.Or(p.req.GetParallelism(), p.plan.GetParallelism())
}

// runIn takes an environment that may be nil.
func (p *planner) runIn(e *gatewayv1.Environment) (intake.Run, error) {
	options := p.plan.GetOptions()
	passwords, err := p.Vault.Get(p.tx, e.GetId())
	for name := range p.req.GetVariables() {
		if passwords[name] != "" {
			err = call.Invalid(fmt.Sprintf("variables[%q]", name), "the environment has a password of that name")
		}
	}
	return intake.Run{
		Workspace: call.Who(p.tx.Context()).In(), BaseURL: cmp.Or(p.req.GetBaseUrl(), e.GetBaseUrl()), Secrets: passwords, Spare: catalog.Variables(e), Sealer: p.Sealer,
		Attachments: p.attachments,
		Options: &corev1.RunOptions{
			Timeout: options.GetTimeout(), Evidence: options.GetEvidence(), Heal: options.GetHeal(), Strict: options.GetStrict(), UpdateBaselines: options.GetUpdateBaselines(),
			Retries: p.plan.GetRetries(), Variables: p.req.GetVariables(), Models: &corev1.ModelOptions{GoalTurns: options.GetGoalTurns()}, Platform: options.GetPlatform(),
		},
	}, err
}

// add plans the flows for one environment, which may be nil, and one target.
func (p *planner) add(e *gatewayv1.Environment, t target) error {
	run, err := p.runIn(e)
	if err != nil {
		return err
	}
	if run.Options.Platform, err = flow.Merged(run.Options.GetPlatform(), &corev1.Platform{Browser: t.browser, Device: t.device}); err != nil {
		return call.Invalid("options.platform", "%v", err)
	}
	settings := catalog.Settings(e, run.BaseURL, run.Secrets)
	settings.Trust = call.Who(p.tx.Context()).Workspace.GetTrustedDomains()
	work, err := batch.Make(p.flows, run, nil, func(readsMail bool) (*corev1.Environment, error) {
		if readsMail && p.MailListener != "" {
			settings.Inbox = cmp.Or(settings.Inbox, "smtp://"+p.MailListener)
		}
		return settings.WithInbox(readsMail).Build(p.Sealer)
	})
	if err != nil {
		return call.Invalid(p.field, "%.4000s", flagsAsFields.Replace(err.Error()))
	}
	for file, key := range run.Attachments.Keys {
		p.draft.files[key] = func() ([]byte, error) { return p.library.Upload(file) }
	}
	for _, req := range slices.Concat(work.Requests, work.Renewals) {
		if err := p.Targets.Fit(p.tx.Context(), p.field, req.GetFlow().GetProgram(), req.GetOptions()); err != nil {
			return err
		}
	}
	for i, req := range work.Requests {
		c, row := p.origins[work.Flows[i]], p.Digest(fmt.Appendf(nil, "%q", work.Flows[i].GetRow()))
		p.draft.flows = append(p.draft.flows, planned{req, &gatewayv1.Result{
			TestCaseId: c.GetId(), TestCaseRevision: c.GetRevision(), EnvironmentId: e.GetId(), Browser: browserOf(req), Warnings: work.Warnings[i],
			// Whoever asks for the one test case wants its own verdict.
			Quarantined: c.GetQuarantined() && p.req.GetSuiteId()+p.req.GetPlanId() != "",
		}, fmt.Sprintf("%q\n%.16s", []string{c.GetId(), cmp.Or(t.browser, flow.Browsers[0]), t.device, e.GetId()}, row)})
	}
	return nil
}

// flagsAsFields rewords intake's advice, which is for the command line.
var flagsAsFields = strings.NewReplacer("--base-url", "base_url, or an environment_id", "pass --var ", "add to variables ", "--var", "variables", "--secret", "an environment's password", "relative to the flow's file", "relative to the flow's file, and must have been pushed")

func (s *Service) planSubmitted(ctx context.Context, req *gatewayv1.SubmitFlowsRequest) (*draft, error) {
	d := &draft{files: map[string]func() ([]byte, error){}, parallelism: req.GetParallelism(), Execution: &gatewayv1.Execution{
		Name: req.GetName(), Commit: req.GetCommit(), Branch: req.GetBranch(), PullRequest: req.GetPullRequest(),
	}}
	for key, content := range req.GetFiles() {
		d.files[key] = func() ([]byte, error) { return content, nil }
	}
	for i, each := range req.GetFlows() {
		each = proto.CloneOf(each)
		each.Options = cmp.Or(each.GetOptions(), &corev1.RunOptions{})
		if err := s.Targets.Fit(ctx, fmt.Sprintf("flows[%d]", i), each.GetFlow().GetProgram(), each.GetOptions()); err != nil {
			return nil, err
		}
		d.Browser, d.flows = cmp.Or(d.GetBrowser(), browserOf(each)), append(d.flows, planned{each, &gatewayv1.Result{Browser: browserOf(each)}, fmt.Sprint(i)})
	}
	return d, nil
}
