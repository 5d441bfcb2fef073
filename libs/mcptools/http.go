package mcptools

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/api"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Streamable HTTP keeps no session, so any gateway can take any request. The one thing that spans two is the notice
// that a call is cancelled. For that a client is given a session id that is only its name, and gateways tell one another.

// Peers reaches every gateway, this one too.
type Peers interface {
	Nudge(topic, about string)
	OnNudge(ctx context.Context, topic string, hear func(about string)) error
}

const cancelTopic, sessionHeader = "mcp-cancel", "Mcp-Session-Id"

// A request is what a tool's call has from HTTP. alive ends when the client has cancelled it, or gone.
type request struct {
	authorization string
	alive         context.Context
}

type requestKey struct{}

type handler struct {
	conn    grpc.ClientConnInterface
	options Options
	peers   Peers
	// servers holds a handler for each choice of toolsets, and calls the way to cancel each that is in hand.
	servers, calls sync.Map
}

// Handler serves the tools to those who have an API key, until ctx ends.
func Handler(ctx context.Context, conn grpc.ClientConnInterface, options Options, peers Peers) http.Handler {
	h := &handler{conn: conn, options: options, peers: peers}
	_ = peers.OnNudge(ctx, cancelTopic, h.cancel) // Without it, a call is still cancelled by the gateway that has it.
	return h
}

func (h *handler) cancel(call string) {
	found, _ := h.calls.Load(call)
	if cancel, is := found.(context.CancelFunc); is {
		cancel()
	}
}

func writeError(w http.ResponseWriter, code int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintln(w, textOf(object{"jsonrpc": "2.0", "id": nil, "error": object{"code": -32001, "message": message}}))
}

// admit answers by itself if it cannot. A session's cookie is not passed on, so a page cannot call.
func (h *handler) admit(w http.ResponseWriter, r *http.Request, authorization string) (ok bool) {
	err := status.Error(codes.Unauthenticated, `there is no API key: send "Authorization: Bearer KEY"`)
	if authorization != "" {
		_, err = api.New(h.conn).GetWorkspace(metadata.AppendToOutgoingContext(r.Context(), "Authorization", authorization), &gatewayv1.GetWorkspaceRequest{})
	}
	if status.Code(err) == codes.Unauthenticated {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token", error_description="The API key is missing, wrong or revoked"`)
	} else if status.Code(err) == codes.ResourceExhausted {
		return true // The key is good, and the tool will say to wait.
	}
	if err != nil {
		writeError(w, runtime.HTTPStatusFromCode(status.Code(err)), explain(err))
	}
	return err == nil
}

var unprintable = regexp.MustCompile(`[^ -~]`)

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	authorization := unprintable.ReplaceAllString(r.Header.Get("Authorization"), "?")
	if !h.admit(w, r, authorization) {
		return
	}
	sets, err := ReadToolsets(r.URL.Query().Get("toolsets"))
	if err != nil {
		writeError(w, http.StatusBadRequest, err.Error())
		return
	}
	body, _ := io.ReadAll(r.Body) // The gateway has it in memory.
	var message struct {
		ID     json.RawMessage
		Method string
		Params struct{ RequestID json.RawMessage }
	}
	_ = json.Unmarshal(body, &message) // The SDK says what is wrong with it.
	session := r.Header.Get(sessionHeader)
	name := func(id json.RawMessage) string {
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", authorization, session, id)))
	}
	alive, cancel := context.WithCancel(r.Context())
	defer cancel()
	switch {
	case message.Method == "initialize":
		w.Header().Set(sessionHeader, rand.Text())
	case session == "":
	case message.Method == "notifications/cancelled":
		h.cancel(name(message.Params.RequestID))
		h.peers.Nudge(cancelTopic, name(message.Params.RequestID))
	case message.Method == "tools/call":
		h.calls.Store(name(message.ID), cancel)
		defer h.calls.Delete(name(message.ID))
	}
	r = r.WithContext(context.WithValue(r.Context(), requestKey{}, request{authorization, alive}))
	r.Body = io.NopCloser(bytes.NewReader(body))
	h.serverFor(sets).ServeHTTP(w, r)
}

func (h *handler) serverFor(sets []string) http.Handler {
	known, is := h.servers.Load(strings.Join(sets, ","))
	if !is {
		options := h.options
		options.Toolsets = sets
		server := NewServer(func(context.Context) (grpc.ClientConnInterface, error) { return h.conn, nil }, options)
		// The gateway bounds the body, and behind a proxy on the same machine the host is not localhost.
		known, _ = h.servers.LoadOrStore(strings.Join(sets, ","), mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
			&mcp.StreamableHTTPOptions{Stateless: true, MaxRequestBodyBytes: -1, DisableLocalhostProtection: true}))
	}
	server, _ := known.(http.Handler)
	return server
}
