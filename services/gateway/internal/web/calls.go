package web

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/libs/telemetry"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// What every call goes through, in this order: credentials, rate, access, validation, the handler, the audit log.

const idempotencyHeader = "Idempotency-Key"

type method struct {
	name    string
	need    *gatewayv1.Access
	changes bool
}

// isOpen is true for health and reflection, which tell nothing of any workspace.
func isOpen(fullName string) bool { return strings.HasPrefix(fullName, "/grpc.") }

// methodOf refuses one that does not say who may call it.
func methodOf(fullName string) (m method, err error) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(strings.ReplaceAll(fullName[1:], "/", ".")))
	if err != nil {
		return m, err
	}
	options, _ := found.Options().(*descriptorpb.MethodOptions)
	m.name, m.changes = string(found.Name()), options.GetIdempotencyLevel() != descriptorpb.MethodOptions_NO_SIDE_EFFECTS
	if m.need, _ = proto.GetExtension(options, gatewayv1.E_Access).(*gatewayv1.Access); proto.Size(m.need) == 0 {
		return m, fmt.Errorf("%s has no access option", fullName)
	}
	return m, nil
}

func headerOf(ctx context.Context) http.Header {
	header := http.Header{}
	given, _ := metadata.FromIncomingContext(ctx)
	for name, values := range given {
		header[http.CanonicalHeaderKey(name)] = values
	}
	return header
}

// admit returns the context for the handler. req is nil for a stream.
func (s *Server) admit(ctx context.Context, m method, req proto.Message) (context.Context, error) {
	header := headerOf(ctx)
	ctx = telemetry.Under(telemetry.Untraced(ctx), header.Get("Traceparent"))
	who, err := s.Accounts.Admit(ctx, accounts.CredentialsOf(header), m.need, m.changes)
	if who.Actor != "" {
		if err := s.Rate.Take(ctx, who.Actor, "calls"); err != nil {
			return ctx, err
		}
	}
	if ctx = call.By(ctx, who); err != nil || req == nil {
		return ctx, err
	}
	fillRequestID(req, header.Get(idempotencyHeader))
	return ctx, call.Validate("", req)
}

var plainID = regexp.MustCompile(`^[\w-]{1,64}$`)

func fillRequestID(req proto.Message, key string) {
	m := req.ProtoReflect()
	if field := m.Descriptor().Fields().ByName("request_id"); key != "" && field != nil && !m.Has(field) && m.Descriptor().Fields().ByName("page_size") == nil {
		if !plainID.MatchString(key) {
			key = fmt.Sprintf("%x", sha256.Sum256([]byte(key)))
		}
		m.Set(field, protoreflect.ValueOfString(key))
	}
}

func (s *Server) unary(ctx context.Context, req any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (answer any, err error) {
	if isOpen(info.FullMethod) {
		return handle(ctx, req)
	}
	defer func() { err = s.final(ctx, info.FullMethod, err, recover()) }()
	m, err := methodOf(info.FullMethod)
	if err != nil {
		return nil, err
	}
	request, _ := req.(proto.Message)
	if ctx, err = s.admit(ctx, m, request); err == nil {
		answer, err = handle(ctx, req)
	}
	response, _ := answer.(proto.Message)
	s.audit(ctx, m, err, request, response)
	return answer, err
}

// audit records a change, or a refusal. A stream has neither request nor response.
func (s *Server) audit(ctx context.Context, m method, outcome error, request, response proto.Message) {
	var err error
	if outcome == nil && m.changes {
		err = s.Accounts.Audit(ctx, call.Who(ctx), m.name, false, response, request)
	} else if status.Code(outcome) == codes.PermissionDenied {
		err = s.Accounts.Audit(ctx, call.Who(ctx), m.name, true, request)
	}
	if err != nil {
		s.Log.ErrorContext(ctx, "call not audited", "method", m.name, "actor", call.Who(ctx).Actor, "error", err)
	}
}

type admitted struct {
	grpc.ServerStream
	ctx context.Context
}

func (a admitted) Context() context.Context { return a.ctx }

func (a admitted) RecvMsg(into any) error {
	if err := a.ServerStream.RecvMsg(into); err != nil {
		return err
	}
	request, _ := into.(proto.Message)
	return call.Validate("", request)
}

func (s *Server) stream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) (err error) {
	if isOpen(info.FullMethod) {
		return handle(service, stream)
	}
	defer func() { err = s.final(stream.Context(), info.FullMethod, err, recover()) }()
	m, err := methodOf(info.FullMethod)
	if err != nil {
		return err
	}
	ctx, err := s.admit(stream.Context(), m, nil)
	if err == nil {
		err = handle(service, admitted{stream, ctx})
	}
	s.audit(ctx, m, err, nil, nil)
	return err
}

// final is the one place where errors become statuses. The server's own are told only to its log.
func (s *Server) final(ctx context.Context, what string, err error, panicked any) error {
	if panicked != nil {
		err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
	}
	switch answer, is := status.FromError(err); {
	case err == nil:
		return nil
	case s.stopping.Err() != nil:
		return status.Error(codes.Unavailable, "the server is stopping")
	case ctx.Err() != nil:
		return status.FromContextError(ctx.Err()).Err()
	case store.IsOutage(err):
		return status.Error(codes.Unavailable, "the database cannot be reached; try again")
	case is && answer.Code() != codes.Internal:
		return answer.Err()
	}
	s.Log.ErrorContext(ctx, "call failed", "method", what, "error", err)
	return status.Error(codes.Internal, "the server could not do that; its log says why")
}
