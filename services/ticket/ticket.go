// Package ticket is the agent that reads Jira and Linear. It finds what a ticket says
// should hold, in the ticket's own words, and files a failed flow as a bug, at most once.
package ticket

import (
	"context"

	"github.com/qamesh/qamesh/libs/board"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
	"github.com/qamesh/qamesh/services/ticket/internal/extract"
)

type server struct {
	ticketv1.UnimplementedTicketServiceServer
	files inputs.Store
	key   secret.Key
	board board.Board
}

// New returns the service.
func New(files inputs.Store, key secret.Key, marks board.Board) service.Spec {
	return service.Spec{Desc: &ticketv1.TicketService_ServiceDesc, Handler: server{files: files, key: key, board: marks}}
}

func (s server) Analyze(ctx context.Context, req *ticketv1.AnalyzeRequest) (*ticketv1.AnalyzeResponse, error) {
	batch, err := s.load(ctx, req)
	if err != nil {
		return nil, err
	}
	return &ticketv1.AnalyzeResponse{Analysis: extract.Analyze(batch)}, nil
}
