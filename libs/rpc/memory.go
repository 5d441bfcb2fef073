// Package rpc is how services reach one another directly: a network to listen
// and dial on, and the origin that every call carries.
package rpc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"
)

// MaxMessage bounds a gRPC message in bytes. The largest is a page's nodes.
const MaxMessage = 64 << 20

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

// Listen returns the listener at address, making it if need be.
func (m *Memory) Listen(address string) net.Listener {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.listeners[address] == nil {
		m.listeners[address] = bufconn.Listen(256 << 10)
	}
	return m.listeners[address]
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
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessage)),
		grpc.WithStatsHandler(otelgrpc.NewClientHandler(Tracing(m.tracing)...)),
		grpc.WithUnaryInterceptor(sendOrigin))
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

// Tracing configures either end of a call to record spans with provider and to
// carry W3C trace context, whatever the process's global settings are.
func Tracing(provider trace.TracerProvider) []otelgrpc.Option {
	return []otelgrpc.Option{otelgrpc.WithTracerProvider(provider), otelgrpc.WithPropagators(propagation.TraceContext{})}
}
