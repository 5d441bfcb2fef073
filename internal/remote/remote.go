// Package remote reaches a server's API over gRPC.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
)

// KeyVariable holds the API key. It is no flag, since other users can read those.
const KeyVariable = "QAMESH_API_KEY"

// LargestTransfer is how many bytes of files one call may carry.
const LargestTransfer = 64 << 20

// Server is a connection that carries an API key.
type Server struct {
	*grpc.ClientConn
	URL *url.URL
}

// Dial sends nothing yet.
func Dial(at, key string) (*Server, error) {
	u, err := url.Parse(strings.TrimSpace(at))
	if err != nil || address.CheckBase(u.String()) != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("the server's address must be like http://localhost:8080, with no path or password")
	}
	if key = strings.TrimSpace(key); key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("a server needs an API key\n  Try: set " + KeyVariable + " to one")
	}
	transport := insecure.NewCredentials()
	if u.Scheme == "https" {
		transport = credentials.NewTLS(nil)
	}
	conn, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(u.Hostname(), address.Port(u)),
		grpc.WithTransportCredentials(transport), grpc.WithPerRPCCredentials(bearer(key)), grpc.WithUnaryInterceptor(keepToRate),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(2*LargestTransfer)),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.Config{BaseDelay: 200 * time.Millisecond, Multiplier: 1.6, MaxDelay: 2 * time.Second}, MinConnectTimeout: 20 * time.Second}))
	return &Server{conn, u}, err
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// keepToRate waits as long as the server asks.
func keepToRate(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	for {
		err := invoke(ctx, method, req, reply, conn, opts...)
		wait := RetryDelay(err)
		if wait == 0 {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return err
		}
	}
}

// RetryDelay is how long the server has asked to be left alone; 0 if it has not.
func RetryDelay(err error) time.Duration {
	for _, detail := range status.Convert(err).Details() {
		if retry, is := detail.(*errdetails.RetryInfo); is {
			return cmp.Or(retry.GetRetryDelay().AsDuration(), time.Second)
		}
	}
	return 0
}

// Explain words a call's error for a person. It leaves any other as it is.
func (s *Server) Explain(err error) error {
	answer, is := status.FromError(err)
	switch {
	case err == nil || !is:
		return err
	case answer.Code() == codes.Unavailable && strings.Contains(answer.Message(), "x509:"):
		return fmt.Errorf("the server at %s is not trusted: %s\n  Try: name its authority's certificate in SSL_CERT_FILE", s.URL, answer.Message())
	case answer.Code() == codes.Unavailable:
		return fmt.Errorf("the server at %s cannot be reached: %s\n  Try: check the address; a proxy in between must pass gRPC", s.URL, answer.Message())
	case answer.Code() == codes.Unauthenticated:
		return fmt.Errorf("the server at %s: %s\n  Try: check %s", s.URL, answer.Message(), KeyVariable)
	}
	return fmt.Errorf("the server at %s: %s", s.URL, answer.Message())
}
