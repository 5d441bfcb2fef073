// Package rpc is how services reach one another directly: a network to listen
// and dial on, and the origin that every call carries.
package rpc

import (
	"net"

	"go.opentelemetry.io/contrib/instrumentation/google.golang.org/grpc/otelgrpc"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
)

// MaxMessage bounds a gRPC message in bytes. The largest is a page's nodes.
const MaxMessage = 64 << 20

// A Network is Memory or TCP.
type Network interface {
	Listen(name string) (Port, error)
	// Dial does not wait for the other end.
	Dial(address string) (grpc.ClientConnInterface, error)
	// Close closes every connection that Dial made.
	Close() error
}

// A Port is where one service listens.
type Port struct {
	net.Listener
	// Address is what others dial.
	Address string
	// Options keep out callers who may not come in.
	Options []grpc.ServerOption
}

func dialOptions(tracing trace.TracerProvider) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessage)),
		grpc.WithStatsHandler(otelgrpc.NewClientHandler(Tracing(tracing)...)),
		grpc.WithUnaryInterceptor(sendOrigin),
	}
}

// Tracing configures either end of a call to record spans with provider and to
// carry W3C trace context, whatever the process's global settings are.
func Tracing(provider trace.TracerProvider) []otelgrpc.Option {
	return []otelgrpc.Option{otelgrpc.WithTracerProvider(provider), otelgrpc.WithPropagators(propagation.TraceContext{})}
}
