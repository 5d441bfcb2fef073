package rpc

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/testbed"
)

func network(t *testing.T, security Security) *TCP {
	made, err := NewTCP(TCPConfig{Address: "127.0.0.1:0", Security: security, Tracing: noop.NewTracerProvider()})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, made.Close()) })
	return made
}

// serve answers health checks and reflection, and returns the address.
func serve(t *testing.T, on Network, options ...grpc.ServerOption) string {
	port, err := on.Listen("service")
	require.NoError(t, err)
	s := grpc.NewServer(slices.Concat(port.Options, options)...)
	grpc_health_v1.RegisterHealthServer(s, health.NewServer())
	reflection.Register(s)
	go func() { _ = s.Serve(port) }()
	t.Cleanup(s.Stop)
	return port.Address
}

func dial(t *testing.T, from Network, address string) grpc.ClientConnInterface {
	conn, err := from.Dial(address)
	require.NoError(t, err)
	return conn
}

func check(ctx context.Context, conn grpc.ClientConnInterface, options ...grpc.CallOption) error {
	_, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}, options...)
	return err
}

func TestACallCarriesItsOriginOnEitherNetwork(t *testing.T) {
	memory := NewMemory(noop.NewTracerProvider())
	defer memory.Close()
	for _, on := range []Network{memory, network(t, Security{})} {
		heard := make(chan string, 1)
		address := serve(t, on, grpc.UnaryInterceptor(func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			heard <- Origin(ctx).GetExecutionId()
			return handle(ctx, req)
		}))
		require.NoError(t, check(WithOrigin(t.Context(), &corev1.Origin{ExecutionId: "e1"}), dial(t, on, address), grpc.WaitForReady(true)))
		assert.Equal(t, "e1", <-heard)
	}
}

func TestTheFirstServiceGetsTheAddressAndOthersAFreePort(t *testing.T) {
	free, err := testbed.FreePort()
	require.NoError(t, err)
	on, err := NewTCP(TCPConfig{Address: fmt.Sprint("127.0.0.1:", free), Advertise: "localhost", Tracing: noop.NewTracerProvider()})
	require.NoError(t, err)
	first, second := serve(t, on), serve(t, on)
	assert.Equal(t, fmt.Sprint("localhost:", free), first)
	assert.NotEqual(t, first, second)
}
