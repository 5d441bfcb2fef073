package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Plans is the PlanService.
type Plans struct {
	gatewayv1.UnimplementedPlanServiceServer
	suites       Shelf[*gatewayv1.Suite]
	plans        Shelf[*gatewayv1.Plan]
	environments Shelf[*gatewayv1.Environment]
	schedules    Shelf[*gatewayv1.Schedule]
}

// NewPlans returns the service.
func NewPlans(db *records.DB, secrets *vault.Vault, targets Targets) *Plans {
	e := environments{secrets}
	return &Plans{
		suites: Shelf[*gatewayv1.Suite]{DB: db},
		plans: Shelf[*gatewayv1.Plan]{DB: db, Check: func(tx records.Tx, p, _ *gatewayv1.Plan) (err error) {
			if _, err := flow.Merged(p.GetOptions().GetPlatform()); err != nil {
				return call.Invalid("plan.options.platform", "%v", err)
			}
			for i := range p.GetBrowsers() {
				err = cmp.Or(err, targets.Browser(tx.Context(), fmt.Sprintf("plan.browsers[%d]", i), &p.Browsers[i]))
			}
			for i := range p.GetDevices() {
				err = cmp.Or(err, targets.Device(tx.Context(), fmt.Sprintf("plan.devices[%d]", i), &p.Devices[i]))
			}
			return err
		}},
		environments: Shelf[*gatewayv1.Environment]{DB: db, Check: e.check, Removing: e.removing},
		schedules:    Shelf[*gatewayv1.Schedule]{DB: db, Check: checkSchedule, Changed: arm, Show: showSchedule},
	}
}

// Targets asks what flows can run in.
type Targets func(context.Context) (*browserhostv1.ListTargetsResponse, error)

// Browser refuses a name that is none, and else spells it as the hosts do. The empty name is the default's.
func (t Targets) Browser(ctx context.Context, field string, name *string) error {
	known, err := t(ctx)
	if err != nil {
		return err
	}
	if *name = cmp.Or(strings.TrimSpace(*name), known.GetBrowsers()[0]); strings.EqualFold(*name, "chrome") && !slices.Contains(known.GetBrowsers(), "chrome") {
		*name = "chromium"
	}
	return spell(field, "browser", name, known.GetBrowsers())
}

// Device is Browser for a device.
func (t Targets) Device(ctx context.Context, field string, name *string) error {
	known, err := t(ctx)
	if err != nil {
		return err
	} else if known.GetDevices() == nil {
		return status.Error(codes.Unavailable, "no browser host is running to say which devices there are")
	}
	return spell(field, "device", name, known.GetDevices())
}

// Fit refuses a flow that no host could run. It spells the options' browser and device as the hosts do.
func (t Targets) Fit(ctx context.Context, field string, program *corev1.Program, options *corev1.RunOptions) (err error) {
	if options.Platform, err = flow.Merged(options.GetPlatform()); err != nil {
		return call.Invalid(field, "%v", err)
	}
	known, err := t(ctx)
	if err == nil && options.GetDevice() != "" {
		err = t.Device(ctx, field, &options.Device)
	}
	switch need := flow.Need(program, options.GetPlatform()); {
	case err != nil, need == "", slices.Contains(known.GetOthers(), need):
		return err
	case need == flow.NeedsSetup:
		return call.Invalid(field, "a flow runs a shell command, and no browser host has been set aside for that; an administrator starts one with --allow-setup")
	case flow.IsRemote(options.GetPlatform()):
		return call.Invalid(field, "this server has no mode %s; an administrator starts a browser host with --%[1]s-url", need)
	}
	return t.Browser(ctx, field, &options.Platform.Browser)
}

func spell(field, what string, name *string, known []string) error {
	spelled, fix := document.Among(*name, known, "GET /api/runner lists them")
	if fix != "" {
		return call.Invalid(field, "this server has no %s %.100q; %s", what, *name, fix)
	}
	*name = spelled
	return nil
}

// CasesOf returns a suite's test cases: those that it names, and then those that have its tags.
func CasesOf(tx records.Tx, suite *gatewayv1.Suite) (cases []*gatewayv1.TestCase, err error) {
	for _, id := range suite.GetTestCaseIds() {
		c, err := Get[*gatewayv1.TestCase](tx, id)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	var marks []string
	for _, tag := range suite.GetTags() {
		marks = append(marks, Tag(tag))
	}
	if marks == nil {
		return cases, nil
	}
	tagged, err := All[*gatewayv1.TestCase](tx, marks...)
	return append(cases, tagged...), err
}
