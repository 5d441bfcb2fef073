// Package interpretation is the agent that turns a flow's words into instructions,
// and that says what to do next toward a goal.
package interpretation

import (
	"context"

	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/service"
)

type server struct {
	interpretationv1.UnimplementedInterpretationServiceServer
	hosts  hosts.Dial
	models model.Set
}

// New returns the service, which reaches browser hosts through dial.
func New(dial hosts.Dial, models model.Set) service.Spec {
	return service.Spec{Desc: &interpretationv1.InterpretationService_ServiceDesc, Handler: server{hosts: dial, models: models}}
}

func (server) Interpret(_ context.Context, req *interpretationv1.InterpretRequest) (*interpretationv1.InterpretResponse, error) {
	response, glossary := &interpretationv1.InterpretResponse{}, grammar.Glossary(req.GetGlossary())
	steps := glossary.Read(req.GetSteps())
	for _, reading := range steps {
		response.Steps = append(response.Steps, toProto(reading))
	}
	for _, condition := range req.GetConditions() {
		response.Conditions = append(response.Conditions, toProto(glossary.ReadCondition(condition, steps...)))
	}
	if criteria := req.GetSuccessCriteria(); criteria != "" {
		response.SuccessCriteria = toProto(glossary.ReadCondition(criteria, steps...))
	}
	return response, nil
}

func toProto(reading grammar.Reading) *interpretationv1.Reading {
	if len(reading.Instructions) == 0 {
		return &interpretationv1.Reading{Problem: outcome.Advise(outcome.Error("%s", reading.Problem), reading.Advice)}
	}
	return &interpretationv1.Reading{Instructions: reading.Instructions}
}
