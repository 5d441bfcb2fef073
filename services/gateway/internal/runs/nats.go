package runs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/libs/bus"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/store"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// noRequest ends the subject of a rejection whose request has no id that can be read.
const noRequest = "rejected"

// natsActor stands for any key of the workspace: a message does not say which published it.
const natsActor = "NATS"

var requestID = regexp.MustCompile(`^[\w-]{1,64}$`)

func (s *Service) serveNATS(ctx context.Context) error {
	return s.Bus.ServeRequests(ctx, s.takeRequest)
}

// takeRequest returns an error only for trouble of the server's own, so a request that is at fault holds up no other.
func (s *Service) takeRequest(ctx context.Context, msg bus.Request) error {
	req, isProtobuf, err := decodeRequest(msg.Data)
	if err == nil && req.GetRequestId() == "" {
		req.RequestId = msg.ID
	}
	if err = cmp.Or(s.Rate.Take(ctx, "NATS "+msg.Workspace, "requests"), err, call.Validate("", req)); err == nil {
		err = s.acceptPublished(ctx, msg.Workspace, order{request: req, requestID: req.GetRequestId(), protobuf: isProtobuf})
	}
	refusal, isRefusal := status.FromError(err)
	if err == nil || ctx.Err() != nil || refusal.Code() == codes.Unavailable || store.IsOutage(err) {
		return err
	} else if !isRefusal {
		s.warn(ctx, "request not accepted", err)
		refusal = status.New(codes.Internal, "the server could not accept it; its log says why")
	}
	id := req.GetRequestId()
	if !requestID.MatchString(id) {
		id = noRequest
	}
	s.announce(ctx, msg.Workspace, isProtobuf, &gatewayv1.Event{RequestId: id, Time: timestamppb.Now(), Kind: &gatewayv1.Event_Rejected{
		Rejected: &gatewayv1.Rejection{Code: code.Code(refusal.Code()).String(), Message: refusal.Message()},
	}})
	return nil
}

// decodeRequest returns, with an error, as much as gives the request's id.
func decodeRequest(data []byte) (req *gatewayv1.CreateExecutionRequest, isProtobuf bool, err error) {
	req = &gatewayv1.CreateExecutionRequest{}
	text := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	// Protobuf may start with a line end and a brace too.
	if !json.Valid(text) && proto.Unmarshal(data, req) == nil && len(req.ProtoReflect().GetUnknown()) < len(data) {
		if len(req.ProtoReflect().GetUnknown()) > 0 {
			err = call.Invalid("", "the request has fields that this server's CreateExecutionRequest does not")
		}
		return req, true, err
	}
	if err = api.DecodeJSON(text, req); err != nil {
		id := cmp.Or(gjson.GetBytes(text, "request_id").String(), gjson.GetBytes(text, "requestId").String())
		return &gatewayv1.CreateExecutionRequest{RequestId: id}, false, call.Invalid("", "the request is no CreateExecutionRequest, in protobuf or JSON: %.300v", err)
	}
	return req, false, nil
}

// acceptPublished answers a repeat with the execution's latest event, so that its publisher is not left waiting.
func (s *Service) acceptPublished(ctx context.Context, workspace string, o order) error {
	ctx, err := s.within(ctx, workspace, natsActor)
	if err != nil {
		return err
	}
	e, isNew, err := s.accept(ctx, o)
	if isNew {
		s.Audit(ctx, e)
	} else if err == nil {
		var latest *gatewayv1.Event
		if err = s.DB.Read(ctx).Row(`SELECT body FROM batch_events WHERE batch_id = $1 ORDER BY sequence DESC LIMIT 1`, e.GetId()).Scan(records.Fill(&latest)); err == nil {
			s.announce(ctx, workspace, o.protobuf, latest)
		}
	}
	return err
}
