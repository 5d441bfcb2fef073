package rpc

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const originHeader = "qamesh-origin-bin"

type originKey struct{}

// WithOrigin marks every call and task made with the returned context as being
// for that execution, attempt and step.
func WithOrigin(ctx context.Context, origin *corev1.Origin) context.Context {
	return context.WithValue(ctx, originKey{}, origin)
}

// Origin returns what the current work is for, or nil if nobody said.
func Origin(ctx context.Context) *corev1.Origin {
	if origin, ok := ctx.Value(originKey{}).(*corev1.Origin); ok {
		return origin
	}
	origin := &corev1.Origin{}
	values := metadata.ValueFromIncomingContext(ctx, originHeader)
	if len(values) == 0 || proto.Unmarshal([]byte(values[0]), origin) != nil {
		return nil
	}
	return origin
}

func sendOrigin(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	if data, err := proto.Marshal(Origin(ctx)); err == nil && len(data) > 0 {
		ctx = metadata.AppendToOutgoingContext(ctx, originHeader, string(data))
	}
	return invoke(ctx, method, req, reply, conn, opts...)
}
