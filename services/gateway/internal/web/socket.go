package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/status"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/accounts"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// heartbeat keeps proxies from closing a quiet socket, and is how long a peer may take to read.
const heartbeat = 25 * time.Second

// events sends each event as a text message. It closes normally after the last, and else with 4000 and the gRPC code.
func (s *Server) events(w http.ResponseWriter, r *http.Request) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		s.rest.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stream, err := s.watch(ctx, r)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	// It refuses a page of another origin, which could otherwise use the cookie.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{s.URL.Host}})
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // It has usually been closed.
	context.AfterFunc(socket.CloseRead(ctx), cancel)
	go keepAlive(ctx, socket)
	for {
		got, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			_ = socket.Close(websocket.StatusNormalClosure, "") // The peer may have gone, here and below.
			return
		} else if err != nil {
			_ = socket.Close(4000+websocket.StatusCode(status.Code(err)), status.Code(err).String())
			return
		}
		if send(ctx, socket, got.GetEvent()) != nil {
			return
		}
	}
}

// watch returns once the call has been let in.
func (s *Server) watch(ctx context.Context, r *http.Request) (gatewayv1.ExecutionService_WatchExecutionClient, error) {
	after, err := strconv.ParseUint(cmp.Or(r.FormValue("after"), "0"), 10, 32)
	if err != nil {
		return nil, call.Invalid("after", "it must be the sequence of an event")
	}
	// A page cannot give a WebSocket headers.
	if workspace := r.FormValue("workspace"); workspace != "" {
		r.Header.Set(accounts.WorkspaceHeader, workspace)
	}
	if ctx, err = runtime.AnnotateContext(ctx, s.rest, r, gatewayv1.ExecutionService_WatchExecution_FullMethodName); err != nil {
		return nil, err
	}
	stream, err := gatewayv1.NewExecutionServiceClient(s.self).WatchExecution(ctx, &gatewayv1.WatchExecutionRequest{Id: strings.ToValidUTF8(r.PathValue("id"), "?"), After: uint32(after)})
	if err != nil {
		return nil, err
	}
	if header, _ := stream.Header(); header == nil {
		_, err = stream.Recv()
	}
	return stream, err
}

func send(ctx context.Context, socket *websocket.Conn, event *gatewayv1.Event) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	data, err := asJSON.Marshal(event)
	if err != nil {
		return err
	}
	return socket.Write(ctx, websocket.MessageText, data)
}

func keepAlive(ctx context.Context, socket *websocket.Conn) {
	for {
		select {
		case <-time.After(heartbeat):
		case <-ctx.Done():
			return
		}
		if socket.Ping(ctx) != nil {
			return
		}
	}
}
