package runs

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/generate"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// probesAtOnce keeps an exploration from being a load test.
const probesAtOnce = 4

// planInline plans test cases that are not stored, each as where says.
func (s *Service) planInline(ctx context.Context, where *gatewayv1.CreateExecutionRequest, cases []*gatewayv1.TestCase) (*draft, error) {
	all := &draft{Execution: &gatewayv1.Execution{Id: newID()}}
	if len(cases) > mostFlows {
		return nil, call.Invalid("", "they are more than %d flows", mostFlows)
	}
	for _, each := range cases {
		req := proto.CloneOf(where)
		req.Flow = each
		d, err := s.planStored(ctx, req)
		if err != nil {
			return nil, err
		}
		all.flows = append(all.flows, d.flows...)
	}
	return all, nil
}

// Try starts one execution of test cases that are not stored.
func (s *Service) Try(ctx context.Context, where *gatewayv1.CreateExecutionRequest, cases []*gatewayv1.TestCase) (*gatewayv1.Execution, error) {
	d, err := s.planInline(ctx, where, cases)
	if err != nil {
		return nil, err
	}
	e, _, err := s.accept(ctx, order{request: &gatewayv1.SubmitFlowsRequest{Name: fmt.Sprintf("Generated: %.150s", cases[0].GetName()), Flows: d.requests()}})
	return e, err
}

// Probe is as in generate.Job. The flows are guarded like any others, but are no execution, and leave no record. Nobody can be asked to approve them.
func (s *Service) Probe(ctx context.Context, where *gatewayv1.CreateExecutionRequest, probes []*gatewayv1.TestCase) (visits []*testgenv1.Visit, err error) {
	w := call.Who(ctx).Workspace
	d, err := s.planInline(ctx, where, probes)
	if err != nil {
		return nil, err
	}
	d.parallelism = probesAtOnce
	if _, err = d.adopt(w, nil); err == nil {
		err = s.gate(s.DB.Read(ctx), d)
	}
	if err != nil {
		return nil, err
	} else if d.GetStatus() == awaiting {
		return nil, status.Errorf(codes.FailedPrecondition, "the application may not be explored. %s\n  Try: set explore to 0", d.GetReason())
	}
	var ids []string
	defer func() { s.dropProbes(ctx, ids) }()
	for _, req := range d.requests() {
		req.Options.Probe, req.Options.Evidence = true, corev1.EvidenceMode_EVIDENCE_MODE_NONE
		req.Options.Environment.Guard, ids = s.Guard(w.GetTrustedDomains(), ""), append(ids, req.GetExecutionId())
		if _, err := s.Coordinator.Submit(ctx, req); err != nil {
			return nil, err
		}
	}
	for _, id := range ids {
		outcome, err := s.awaitProbe(ctx, id)
		if err != nil {
			return nil, err
		}
		visit, err := generate.Visit(ctx, s.Evidence, w.GetId(), id, outcome)
		if err != nil {
			return nil, err
		}
		visits = append(visits, visit)
	}
	return visits, nil
}

func (s *Service) awaitProbe(ctx context.Context, id string) (*corev1.Outcome, error) {
	for tick := time.Tick(100 * time.Millisecond); ; <-tick {
		got, err := s.Coordinator.GetExecution(ctx, &coordinatorv1.GetExecutionRequest{ExecutionId: id})
		if e := got.GetExecution(); err != nil || e.GetStatus() != queued && e.GetStatus() != corev1.Status_STATUS_RUNNING {
			return append(e.GetAttempts(), nil)[0].GetOutcome(), err
		}
	}
}

func (s *Service) dropProbes(ctx context.Context, ids []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	_, err := s.Coordinator.Cancel(ctx, &coordinatorv1.CancelRequest{ExecutionIds: ids})
	for _, id := range ids {
		_, _ = s.awaitProbe(ctx, id) // One that has not ended is not forgotten.
		err = cmp.Or(err, s.Evidence.Remove(ctx, path.Join(call.Who(ctx).In(), id)))
	}
	_, unforgotten := s.Coordinator.Forget(ctx, &coordinatorv1.ForgetRequest{ExecutionIds: ids})
	s.warn(ctx, "probes not removed", cmp.Or(err, unforgotten))
}
