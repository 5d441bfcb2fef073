// Package web is the gateway's one port: gRPC, REST and WebSockets, sign-in, evidence, the portal and MCP. REST,
// WebSockets, the portal and MCP are clients of the gRPC server, so that each call is checked in one place however it came.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/crewjam/saml/samlsp"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/qamesh/qamesh/libs/board"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
	"github.com/qamesh/qamesh/services/gateway/internal/catalog"
	"github.com/qamesh/qamesh/services/gateway/internal/portal"
)

const (
	mcpPath     = "/mcp"
	largestBody = 4 << 20
	// largestTransfer leaves room for the paths and flows around the files.
	largestTransfer = catalog.LargestTransfer + largestBody
)

// transfers holds the calls that carry files.
var transfers = map[string]bool{
	gatewayv1.FileService_PushFiles_FullMethodName: true, gatewayv1.ExecutionService_SubmitFlows_FullMethodName: true, "/api/files:push": true, "/api/executions:submit": true,
	gatewayv1.GenerationService_GenerateTests_FullMethodName: true, "/api/tests:generate": true, gatewayv1.GenerationService_StreamGeneration_FullMethodName: true, "/api/generations": true,
	gatewayv1.GenerationService_AnalyzeLoadTest_FullMethodName: true, "/api/load-tests:analyze": true,
}

// Server needs all its exported fields but TLS, SAML and Local.
type Server struct {
	// URL is what others reach it by.
	URL      *url.URL
	TLS      *tls.Config
	SAML     *samlsp.Middleware
	Accounts *accounts.Service
	Links    Links
	OpenAPI  []byte
	// MCP returns the handler of /mcp.
	MCP func(self grpc.ClientConnInterface) http.Handler
	// Local, if set, is given the way in, and no port is served.
	Local func(self grpc.ClientConnInterface)
	// Register adds the API's services.
	Register func(grpc.ServiceRegistrar)
	Rate     *call.Limit
	Board    board.Board
	Log      *slog.Logger

	stopping context.Context
	// These differ only in how large a message may be.
	usual, roomy *grpc.Server
	self         *grpc.ClientConn
	rest         *runtime.ServeMux
	portal       *portal.Portal
	// These bound guesses at passwords.
	byAddress, byEmail *call.Limit
}

// Serve returns when ctx has ended.
func (s *Server) Serve(ctx context.Context, listener net.Listener) (err error) {
	s.stopping, s.byAddress, s.byEmail = ctx, call.NewLimit(s.Board, 1, 50), call.NewLimit(s.Board, 0.1, 10)
	s.usual, s.roomy = s.newGRPC(largestBody), s.newGRPC(largestTransfer)
	inside := bufconn.Listen(256 << 10)
	go s.roomy.Serve(inside) //nolint:errcheck // It ends with Stop.
	defer s.roomy.Stop()
	defer s.usual.Stop()
	if s.self, err = grpc.NewClient("passthrough:///gateway", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return inside.DialContext(ctx) }),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestTransfer))); err != nil {
		return err
	}
	defer s.self.Close()
	if s.Local != nil {
		s.Local(s.self)
		<-ctx.Done()
		return nil
	}
	if s.rest, err = newREST(ctx, s.self); err != nil {
		return err
	}
	server := &http.Server{
		Handler: s.routes(), TLSConfig: s.TLS, Protocols: &http.Protocols{}, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	stopped := make(chan error, 1)
	go func() {
		if s.TLS != nil {
			stopped <- server.ServeTLS(listener, "", "")
		} else {
			stopped <- server.Serve(listener)
		}
	}()
	select {
	case err = <-stopped:
	case <-ctx.Done():
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(brief) // Streams outlast it, and can all be resumed.
	}
	return errors.Join(err, server.Close())
}

func (s *Server) newGRPC(largest int) *grpc.Server {
	server := grpc.NewServer(grpc.UnaryInterceptor(s.unary), grpc.StreamInterceptor(s.stream), grpc.MaxRecvMsgSize(largest), grpc.WaitForHandlers(true))
	s.Register(server)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
	return server
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/api/", s.rest)
	mux.HandleFunc("GET /api/executions/{id}/events", s.events)
	mux.HandleFunc("GET /api/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(s.OpenAPI) // The caller may have gone.
	})
	mux.Handle(mcpPath, s.MCP(s.self))
	mux.Handle("GET "+evidencePath, s.Links)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.portal = &portal.Portal{API: s.self, Accounts: s.Accounts, SAML: s.SAML != nil, Final: func(r *http.Request, err error) *status.Status {
		return status.Convert(s.final(r.Context(), r.Pattern, err, nil))
	}}
	s.portal.Routes(mux)
	s.signInRoutes(mux)
	sameOrigin := http.NewCrossOriginProtection()
	// An identity provider's page posts there, and the assertion answers a request of ours.
	sameOrigin.AddInsecureBypassPattern("POST /saml/acs")
	_ = sameOrigin.AddTrustedOrigin(s.URL.String()) // It has only a scheme and a host.
	sameOrigin.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, status.Error(codes.PermissionDenied, "a page of another origin may not send this"))
	}))
	pages := sameOrigin.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, largest := s.usual, int64(largestBody)
		// Nobody unknown gets to send that much.
		if transfers[r.URL.Path] || r.ContentLength > largestBody && (r.URL.Path == mcpPath || strings.HasPrefix(r.URL.Path, portal.Prefix)) {
			if _, err := s.Accounts.Admit(r.Context(), accounts.CredentialsOf(r.Header), &gatewayv1.Access{Role: gatewayv1.Role_ROLE_EDITOR}, true); err == nil {
				server, largest = s.roomy, largestTransfer
			}
		}
		if r.ProtoMajor == 2 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
			r.Body = http.MaxBytesReader(w, r.Body, largest+largestBody)
			server.ServeHTTP(w, r)
			return
		}
		for name, value := range safeHeaders {
			w.Header().Set(name, value)
		}
		if readBody(w, r, largest) {
			pages.ServeHTTP(w, r)
		}
	})
}

var safeHeaders = map[string]string{
	"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
	"Content-Security-Policy": "default-src 'none'; form-action 'self'; frame-ancestors 'none'",
}
