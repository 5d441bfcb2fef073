// Package ticket is the agent that reads Jira and Linear.
package ticket

import (
	"github.com/qamesh/qamesh/libs/board"
	ticketv1 "github.com/qamesh/qamesh/libs/gen/qamesh/ticket/v1"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/service"
)

// New returns the service.
func New(inputs.Store, secret.Key, board.Board) service.Spec {
	return service.Spec{Desc: &ticketv1.TicketService_ServiceDesc, Handler: ticketv1.UnimplementedTicketServiceServer{}}
}
