// Package evidence reads the files that a result has left, and accepts its pictures as baselines.
package evidence

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/blob"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
	"github.com/qamesh/qamesh/services/gateway/internal/runs"
)

// Service is the EvidenceService.
type Service struct {
	gatewayv1.UnimplementedEvidenceServiceServer
	runs      *runs.Service
	baselines blob.Store
	// listings holds the HARs that were read last, by key. One is read whole to answer for any part of it.
	listings *lru.Cache[string, []listed]
}

// New returns the service.
func New(results *runs.Service, baselines blob.Store) *Service {
	listings, _ := lru.New[string, []listed](16) // It fails only for a size below 1.
	return &Service{runs: results, baselines: baselines, listings: listings}
}

// IsResults is true if a key is that of a result's evidence. A workspace also keeps uploads and logins in the store.
func (s *Service) IsResults(ctx context.Context, key string) (bool, error) {
	parts := strings.Split(key, "/")
	if len(parts) < 3 || !fs.ValidPath(key) || !slices.Contains([]string{".png", ".mp4", ".har", ".json", ".zip"}, path.Ext(key)) {
		return false, nil
	}
	return records.Value[bool](s.runs.DB.Read(ctx), `SELECT EXISTS (SELECT 1 FROM results WHERE workspace = $1 AND id = $2)`, parts[0], parts[1])
}

// ofAttempt is a request that names one.
type ofAttempt interface {
	GetId() string
	GetAttempt() uint32
}

func (s *Service) kept(ctx context.Context, req ofAttempt) (*corev1.Evidence, error) {
	result, err := s.runs.Result(ctx, req.GetId())
	switch number := int(req.GetAttempt()); {
	case err != nil:
		return nil, err
	case len(result.GetAttempts()) == 0:
		return nil, status.Error(codes.FailedPrecondition, "the flow has not ended, and its evidence is kept when it does")
	case number > len(result.GetAttempts()):
		return nil, call.Invalid("attempt", "the last is %d", len(result.GetAttempts()))
	case number > 0:
		return result.GetAttempts()[number-1].GetEvidence(), nil
	}
	return api.LastAttempt(result).GetEvidence(), nil
}

func (s *Service) open(ctx context.Context, key, what string) (io.ReadCloser, error) {
	if key == "" {
		return nil, status.Errorf(codes.FailedPrecondition, "no %s was kept: the run's evidence setting left it out, or the flow opened no page", what)
	}
	file, err := s.runs.Evidence.Open(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		err = status.Errorf(codes.FailedPrecondition, "the %s is no longer kept", what)
	}
	return file, err
}

func (s *Service) ReadResultFile(ctx context.Context, req *gatewayv1.ReadResultFileRequest) (*gatewayv1.ReadResultFileResponse, error) {
	if _, err := s.runs.Result(ctx, req.GetId()); err != nil {
		return nil, err
	}
	is, err := s.IsResults(ctx, req.GetKey())
	if err != nil || !is || !strings.HasPrefix(req.GetKey(), call.Who(ctx).In()+"/"+req.GetId()+"/") {
		return nil, cmp.Or(err, status.Error(codes.FailedPrecondition, "the result has no such file"))
	}
	file, err := s.open(ctx, req.GetKey(), "file")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, catalog.LargestTransfer+1))
	if len(content) > catalog.LargestTransfer {
		return nil, status.Errorf(codes.ResourceExhausted, "the file is larger than %d MiB; use its link", catalog.LargestTransfer>>20)
	}
	return &gatewayv1.ReadResultFileResponse{Content: content}, err
}

func (s *Service) AcceptResultBaseline(ctx context.Context, req *gatewayv1.AcceptResultBaselineRequest) (*gatewayv1.AcceptResultBaselineResponse, error) {
	result, err := s.runs.Result(ctx, req.GetId())
	if err != nil {
		return nil, err
	} else if req.GetKey() == "" {
		result.Attempts = result.GetAttempts()[max(0, len(result.GetAttempts())-1):]
	}
	pictures := slices.DeleteFunc(flow.Parts[*corev1.Picture](result), func(p *corev1.Picture) bool {
		return p.GetBaseline() == "" || req.GetKey() != "" && p.GetKey() != req.GetKey()
	})
	if len(pictures) == 0 {
		return nil, status.Error(codes.FailedPrecondition, "the result has no such picture of a failed comparison")
	} else if len(pictures) > 1 {
		return nil, call.Invalid("key", "the result has %d failed comparisons, so give the key of one's picture", len(pictures))
	}
	file, err := s.open(ctx, pictures[0].GetKey(), "picture")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return &gatewayv1.AcceptResultBaselineResponse{}, s.baselines.Put(ctx, pictures[0].GetBaseline(), file)
}
