// Package call is what the gateway's handlers share: who is calling, how a request is refused, and how a list is paged.
package call

import (
	"context"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// A Caller has been let in.
type Caller struct {
	// Actor names it in records.
	Actor string
	// UserID is empty for all but a person.
	UserID      string
	ServerAdmin bool
	// Workspace is nil for a call that is in none.
	Workspace *gatewayv1.Workspace
	Role      gatewayv1.Role
	// Still returns an error if it would no longer be let in. It is for calls that last.
	Still func(context.Context) error
}

// In is the id of its workspace.
func (c Caller) In() string { return c.Workspace.GetId() }

// IsAdmin is true for an admin of its workspace.
func (c Caller) IsAdmin() bool { return c.Role == gatewayv1.Role_ROLE_ADMIN }

type callerKey struct{}

// By returns the context of a call that c makes.
func By(ctx context.Context, c Caller) context.Context { return context.WithValue(ctx, callerKey{}, c) }

// Who returns the caller of a context from By.
func Who(ctx context.Context) Caller {
	c, _ := ctx.Value(callerKey{}).(Caller)
	return c
}

// A Bell wakes a loop. Rings that come while it is busy count as one.
type Bell chan struct{}

// NewBell returns one that has not rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never waits.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
