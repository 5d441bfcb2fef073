// Package api is for the clients of the gateway's API that are part of qamesh: the portal, and the MCP tools.
package api

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// LargestPage is the most that one call of a list gives.
const LargestPage = 200

// RoleHeader lowers the role of a call to that of an editor, if it is "editor".
const RoleHeader = "Qamesh-Role"

// A Client has every call, but those of the PlanService only by name.
type Client struct {
	gatewayv1.WorkspaceServiceClient
	gatewayv1.TestServiceClient
	gatewayv1.FileServiceClient
	gatewayv1.ExecutionServiceClient
	gatewayv1.EvidenceServiceClient
	gatewayv1.HealServiceClient
	gatewayv1.InsightServiceClient
	gatewayv1.WebhookServiceClient
	gatewayv1.GenerationServiceClient
	conn grpc.ClientConnInterface
}

// New returns one that calls over c.
func New(c grpc.ClientConnInterface) Client {
	return Client{
		gatewayv1.NewWorkspaceServiceClient(c), gatewayv1.NewTestServiceClient(c), gatewayv1.NewFileServiceClient(c), gatewayv1.NewExecutionServiceClient(c), gatewayv1.NewEvidenceServiceClient(c),
		gatewayv1.NewHealServiceClient(c), gatewayv1.NewInsightServiceClient(c), gatewayv1.NewWebhookServiceClient(c), gatewayv1.NewGenerationServiceClient(c), c,
	}
}

// Messages returns an empty request and answer of the call that has a name, which there must be.
func Messages(name string) (req, answer proto.Message) {
	empty := func(suffix string) proto.Message {
		found, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName("qamesh.gateway.v1." + name + suffix))
		if err != nil {
			panic(fmt.Sprintf("the API has no call %s", name))
		}
		return found.New().Interface()
	}
	return empty("Request"), empty("Response")
}

// Call makes the call that has a name.
func (c Client) Call(ctx context.Context, name string, req proto.Message) (proto.Message, error) {
	_, answer := Messages(name)
	return answer, c.conn.Invoke(ctx, fmt.Sprintf("/%s/%s", req.ProtoReflect().Descriptor().ParentFile().Services().Get(0).FullName(), name), req, answer)
}

// Everything returns all the pages of a list, or as many as it takes to have most; 0 for no limit.
func Everything[T any](most int, page func(token string) ([]T, string, error)) (all []T, err error) {
	for token := ""; ; {
		var some []T
		some, token, err = page(token)
		if all = append(all, some...); err != nil || token == "" || most > 0 && len(all) >= most {
			return all, err
		}
	}
}
