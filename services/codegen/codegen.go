// Package codegen is the agent that writes flows as Playwright and Selenium
// projects. A step that it cannot write at full strength fails its test.
package codegen

import (
	"cmp"
	"context"
	"fmt"

	"github.com/qamesh/qamesh/libs/flow"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/codegen/internal/lower"
	"github.com/qamesh/qamesh/services/codegen/internal/project"
)

const maxFlows = 5000

type server struct {
	codegenv1.UnimplementedCodegenServiceServer
}

// New returns the service.
func New() service.Spec {
	return service.Spec{Desc: &codegenv1.CodegenService_ServiceDesc, Handler: server{}}
}

func (server) Export(_ context.Context, req *codegenv1.ExportRequest) (*codegenv1.ExportResponse, error) {
	if err := validate(req); err != nil {
		return nil, err
	}
	lowered := lower.Lower(req.GetSources(), req.GetMemories())
	files, err := project.Write(req.GetFramework(), lowered, cmp.Or(req.GetTimeout().AsDuration(), flow.DefaultTimeout))
	if err != nil {
		return nil, fmt.Errorf("write the project: %w", err)
	}
	response := &codegenv1.ExportResponse{
		Files: files, Gaps: lowered.Gaps, Environment: lowered.Environment, Tests: uint32(lowered.Tests), Commands: project.Commands(req.GetFramework()),
	}
	if lowered.Described > 0 {
		response.Notes = append(response.Notes, fmt.Sprintf("%d of %d locators come from a step's words, since no element is remembered for it. Running the flows first gives better ones.",
			lowered.Described, lowered.Described+lowered.Remembered))
	}
	if lowered.BaseURL == "" {
		response.Notes = append(response.Notes, "No base URL was given, so set BASE_URL if a test opens a path.")
	}
	return response, nil
}

func validate(req *codegenv1.ExportRequest) error {
	sources := req.GetSources()
	switch {
	case project.Commands(req.GetFramework()) == nil:
		return inputs.Refuse("no framework was named")
	case len(sources) == 0:
		return inputs.Refuse("there is no flow to export")
	case len(sources) > maxFlows:
		return inputs.Refuse("there are %d flows, and one export takes at most %d\n  Try: --tag or --grep, to take a part of them", len(sources), maxFlows)
	}
	if err := flow.ValidateOptions(&corev1.RunOptions{Timeout: req.GetTimeout()}); err != nil {
		return inputs.Refuse("%v", err)
	}
	for _, source := range sources {
		if err := flow.Validate(source.GetFlow()); err != nil {
			return inputs.Refuse("%v", err)
		}
		for login, depth := source.GetLogin(), 0; login != 0; login, depth = sources[login-1].GetLogin(), depth+1 {
			if int(login) > len(sources) || depth > flow.MaxDepth {
				return inputs.Refuse("the login of %q is missing, or needs itself", source.GetFlow().GetName())
			}
		}
	}
	return nil
}
