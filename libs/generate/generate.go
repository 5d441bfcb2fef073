// Package generate takes a source through the agents that make flows of it. A generation keeps no record,
// so whoever asks for one sequences it: the command line, or the gateway.
package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/blob"
	apispecv1 "github.com/qamesh/qamesh/libs/gen/qamesh/apispec/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
)

// How many of an application's pages a job may open.
const (
	DefaultPages = 20
	MaxPages     = 100
)

// A Job is one generation.
type Job struct {
	// Source is the AnalyzeRequest of the agent that reads it. With none, Task is the source; with neither, the application is.
	Source proto.Message
	Task   string
	// BaseURL may be empty.
	BaseURL string
	Pages   int
	// Models is nil if none may be asked.
	Models *corev1.ModelOptions
	// Agent returns the connection to one.
	Agent func(name string) grpc.ClientConnInterface
	// Probe runs flows as RunOptions.probe says, and returns a visit for each.
	Probe func(context.Context, []*gatewayv1.TestCase) ([]*testgenv1.Visit, error)
	// Progress is told what is being done.
	Progress func(string)

	use *corev1.ModelUse
}

// Grant is the leave that options give to one task; nil for none.
func Grant(options *corev1.ModelOptions) *corev1.ModelGrant {
	if options == nil {
		return nil
	}
	return &corev1.ModelGrant{Tokens: options.GetBudget(), Timeout: options.GetTimeout()}
}

// Run returns scenarios that are ready to be written as flows. ctx must have a deadline.
func (j *Job) Run(ctx context.Context) (*corev1.Analysis, error) {
	req := &testgenv1.ComposeRequest{BaseUrl: j.BaseURL, MostPages: uint32(j.Pages)}
	if j.Source != nil {
		analysis, err := j.analyze(ctx)
		if err != nil {
			return nil, err
		}
		req.Source, j.use = &testgenv1.ComposeRequest_Analysis{Analysis: analysis}, analysis.GetModelUse()
	} else if j.Task != "" {
		req.Source = &testgenv1.ComposeRequest_Task{Task: j.Task}
	}
	if req.Grant = Grant(j.Models); req.Grant != nil {
		req.Grant.Tokens -= min(req.GetGrant().GetTokens(), model.Tokens(j.use))
	}
	for testgen := testgenv1.NewTestgenServiceClient(j.Agent("testgen")); ; {
		answer, err := testgen.Compose(ctx, req)
		if err != nil || len(answer.GetProbes()) == 0 {
			return answer.GetResult(), err
		}
		visits, err := j.probe(ctx, answer.GetProbes())
		if err != nil {
			return nil, err
		}
		req.Visits = append(req.Visits, visits...)
	}
}

func (j *Job) analyze(ctx context.Context) (*corev1.Analysis, error) {
	var answer interface{ GetAnalysis() *corev1.Analysis }
	var err error
	j.Progress("Reading the source")
	switch req := j.Source.(type) {
	case *ticketv1.AnalyzeRequest:
		answer, err = ticketv1.NewTicketServiceClient(j.Agent("ticket")).Analyze(ctx, req)
	case *figmav1.AnalyzeRequest:
		req.Grant = Grant(j.Models)
		answer, err = figmav1.NewFigmaServiceClient(j.Agent("figma")).Analyze(ctx, req)
	case *apispecv1.AnalyzeRequest:
		req.Grant = Grant(j.Models)
		answer, err = apispecv1.NewApispecServiceClient(j.Agent("apispec")).Analyze(ctx, req)
	case *videov1.AnalyzeRequest:
		req.Grant = Grant(j.Models)
		answer, err = videov1.NewVideoServiceClient(j.Agent("video")).Analyze(ctx, req)
	default:
		return nil, fmt.Errorf("no agent reads a %T", req)
	}
	return answer.GetAnalysis(), err
}

func (j *Job) probe(ctx context.Context, probes []*testgenv1.Probe) ([]*testgenv1.Visit, error) {
	j.Progress("Exploring: " + scenario.Count(len(probes), "visit"))
	var flows []*gatewayv1.TestCase
	for i, probe := range probes {
		f := &gatewayv1.TestCase{Name: fmt.Sprint("Probe ", i+1), BaseUrl: j.BaseURL}
		for _, text := range probe.GetSteps() {
			f.Steps = append(f.Steps, &gatewayv1.Step{Text: text})
		}
		flows = append(flows, f)
	}
	visits, err := j.Probe(ctx, flows)
	for i, visit := range visits {
		visit.Steps = probes[i].GetSteps()
	}
	return visits, cmp.Or(err, ctx.Err())
}

// Visit reads what a probe has left in the evidence store.
func Visit(ctx context.Context, evidence blob.Store, workspace, execution string, outcome *corev1.Outcome) (*testgenv1.Visit, error) {
	visit := &testgenv1.Visit{Outcome: outcome}
	file, err := evidence.Open(ctx, blob.AttemptFolder(workspace, execution, 1).Page())
	if errors.Is(err, fs.ErrNotExist) {
		return visit, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	visit.Page = &corev1.Page{}
	return visit, cmp.Or(err, proto.Unmarshal(data, visit.Page))
}
