package rpc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
)

// Memory is a network inside one process. Calls over it are real gRPC, framed
// and serialised, but no other process can reach its listeners.
type Memory struct {
	tracing trace.TracerProvider

	mu        sync.Mutex
	listeners map[string]*bufconn.Listener
	conns     map[string]*grpc.ClientConn
}

// NewMemory returns a network whose clients record spans with tracing.
func NewMemory(tracing trace.TracerProvider) *Memory {
	return &Memory{
		tracing:   tracing,
		listeners: map[string]*bufconn.Listener{},
		conns:     map[string]*grpc.ClientConn{},
	}
}

// Listen uses the name as the address.
func (m *Memory) Listen(name string) (Port, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.listeners[name] == nil {
		m.listeners[name] = bufconn.Listen(256 << 10)
	}
	return Port{Listener: m.listeners[name], Address: name}, nil
}

// Dial returns the connection to address, which all callers share.
func (m *Memory) Dial(address string) (grpc.ClientConnInterface, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if conn := m.conns[address]; conn != nil {
		return conn, nil
	}
	listener := m.listeners[address]
	if listener == nil {
		return nil, fmt.Errorf("nothing listens at %q", address)
	}
	conn, err := grpc.NewClient("passthrough:///"+address,
		append(dialOptions(m.tracing), grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))...)
	if err != nil {
		return nil, fmt.Errorf("dial %s: %w", address, err)
	}
	m.conns[address] = conn
	return conn, nil
}

// Close closes every connection that Dial made.
func (m *Memory) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var errs []error
	for _, conn := range m.conns {
		errs = append(errs, conn.Close())
	}
	return errors.Join(errs...)
}
