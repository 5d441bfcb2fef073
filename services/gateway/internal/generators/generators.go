// Package generators is the way from the API to the agents that generate tests, export them, read load tests and file bugs.
package generators

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/runs"
)

const (
	longestJob = 30 * time.Minute
	// mostJobs is for each workspace at each gateway, since a job holds its files in memory.
	mostJobs = 4
)

// Service is the GenerationService. It needs all its exported fields but Models and Given.
type Service struct {
	gatewayv1.UnimplementedGenerationServiceServer
	DB     *records.DB
	Vault  *vault.Vault
	Sealer secret.Sealer
	Runs   *runs.Service
	// Agent returns the connection to one.
	Agent  func(name string) grpc.ClientConnInterface
	Models *corev1.ModelOptions
	// Given holds, by name, integrations that come before any that are stored.
	Given map[string]*gatewayv1.Integration

	// jobs holds, for each workspace, a channel with a token for each job in hand.
	jobs sync.Map
}

// begin returns a job's context. Unless there is an error, end must be called.
func (s *Service) begin(ctx context.Context) (_ context.Context, end func(), err error) {
	stored, _ := s.jobs.LoadOrStore(call.Who(ctx).In(), make(chan struct{}, mostJobs))
	tokens, _ := stored.(chan struct{})
	select {
	case tokens <- struct{}{}:
	default:
		return nil, nil, call.TooFast(5*time.Second, "a workspace may have %d generations, exports or analyses at once", mostJobs)
	}
	ctx, cancel := context.WithTimeout(telemetry.Traced(ctx), longestJob)
	return ctx, func() { cancel(); <-tokens }, nil
}

func (s *Service) guardOf(ctx context.Context) *corev1.Guard {
	return s.Runs.Guard(call.Who(ctx).Workspace.GetTrustedDomains(), "")
}

func inputsOf(uploads []*gatewayv1.Upload) (files []*corev1.InputFile) {
	for _, each := range uploads {
		files = append(files, &corev1.InputFile{Name: each.GetName(), At: &corev1.InputFile_Content{Content: each.GetContent()}})
	}
	return files
}
