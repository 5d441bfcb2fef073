// Package figma is the agent that reads designs. It finds their screens, controls and
// prototype links, and writes steps that check only what the design shows.
package figma

import (
	"context"

	"github.com/qamesh/qamesh/libs/blob"
	figmav1 "github.com/qamesh/qamesh/libs/gen/qamesh/figma/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/figma/internal/design"
	"github.com/qamesh/qamesh/services/figma/internal/plan"
)

const mostMB = 128

type server struct {
	figmav1.UnimplementedFigmaServiceServer
	files  inputs.Store
	cache  blob.Store
	key    secret.Key
	models model.Set
}

// New returns the service.
func New(files inputs.Store, cache blob.Store, key secret.Key, models model.Set) service.Spec {
	return service.Spec{Desc: &figmav1.FigmaService_ServiceDesc, Handler: server{files: files, cache: cache, key: key, models: models}}
}

// A source is a file, and how it was come by.
type source struct {
	file *design.File
	// node is the one that was asked for; may be empty.
	node  string
	facts []string
}

func (s server) Analyze(ctx context.Context, req *figmav1.AnalyzeRequest) (*figmav1.AnalyzeResponse, error) {
	load := s.fetch
	if req.GetFile() != nil {
		load = s.saved
	}
	from, err := load(ctx, req)
	if err != nil {
		return nil, err
	}
	found, err := design.Read(from.file, from.node)
	if err != nil {
		return nil, err
	}
	account := s.models.Open(req.GetGrant())
	if !account.Empty() {
		if err := nameControls(ctx, account, found); err != nil {
			from.facts = append(from.facts, "the model named no controls: "+err.Error())
		}
	}
	analysis := plan.Analyze(found)
	analysis.Facts, analysis.ModelUse = append(analysis.Facts, from.facts...), account.Use
	return &figmav1.AnalyzeResponse{Analysis: analysis}, nil
}

func (s server) saved(ctx context.Context, req *figmav1.AnalyzeRequest) (from source, err error) {
	text, err := inputs.Text(ctx, s.files, req.GetFile(), mostMB<<20)
	if err != nil {
		return from, err
	} else if from.file, err = design.Parse(text); err != nil {
		return from, inputs.Refuse("%s: %v", req.GetFile().GetName(), err)
	}
	return from, nil
}
