package bus

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The subjects that other systems use. Only the gateway reads the first and writes the second, so
// nothing from outside reaches a coordinator unchecked.
const (
	publicRequestStream = "QAMESH_REQUESTS"
	publicEventStream   = "QAMESH_EVENTS"
	publicRequestPrefix = "qamesh.execution.request."
	publicEventPrefix   = "qamesh.execution.event."

	// mostRequests is how many of one workspace's may wait to be read.
	mostRequests = 1000
)

var publicStreams = []jetstream.StreamConfig{
	{
		Name: publicRequestStream, Subjects: []string{publicRequestPrefix + "*"}, Retention: jetstream.WorkQueuePolicy,
		Discard: jetstream.DiscardNew, DiscardNewPerSubject: true, MaxMsgsPerSubject: mostRequests,
		// The least there is: message ids are shared by all workspaces, so the database is what knows a repeat.
		Duplicates: 100 * time.Millisecond,
	},
	{Name: publicEventStream, Subjects: []string{publicEventPrefix + ">"}, MaxAge: 24 * time.Hour},
}

// A Request is what another system has published.
type Request struct {
	// Workspace is the subject's, since that is what permissions guard.
	Workspace string
	// ID is the publisher's Nats-Msg-Id or else, the same for each delivery, the stream's own.
	ID   string
	Data []byte
}

// ServeRequests gives take one request at a time until ctx ends. One for which it returns an error comes again.
func (b *Bus) ServeRequests(ctx context.Context, take func(context.Context, Request) error) error {
	return b.queue(publicRequestStream, "gateway", publicRequestPrefix+"*", 1, func(ctx context.Context, msg jetstream.Msg, _ Dispatch) error {
		req := Request{Workspace: strings.TrimPrefix(msg.Subject(), publicRequestPrefix), ID: msg.Headers().Get(jetstream.MsgIDHeader), Data: msg.Data()}
		if stored, err := msg.Metadata(); err == nil && req.ID == "" {
			req.ID = fmt.Sprintf("nats-%d-%d", stored.Timestamp.UnixMilli(), stored.Sequence.Stream)
		}
		return take(ctx, req)
	})(ctx, ctx, nil)
}

// Announce publishes an event of a request. It does not wait to hear that the stream has it.
func (b *Bus) Announce(workspace, request, contentType string, event []byte) error {
	return b.conn.PublishMsg(&nats.Msg{Subject: publicEventPrefix + workspace + "." + request, Header: nats.Header{"Content-Type": {contentType}}, Data: event})
}
