// This program publishes a flow to NATS and follows its events. It needs an editor's key in QAMESH_API_KEY.
//
//	go run ./examples/nats nats://localhost:4222 default http://localhost:3000
package main

import (
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("give the address of NATS, the workspace, and the address of the shop that \"qamesh demo --serve\" starts")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(server, workspace, shop string) error {
	conn, err := nats.Connect(server, nats.Token(os.Getenv("QAMESH_API_KEY")))
	if err != nil {
		return err
	}
	defer conn.Close()

	// The same id runs once, however often it is published.
	id := rand.Text()
	events, err := conn.SubscribeSync("qamesh.execution.event." + workspace + "." + id)
	if err != nil {
		return err
	}
	request, err := proto.Marshal(&gatewayv1.CreateExecutionRequest{RequestId: id, BaseUrl: shop, Flow: &gatewayv1.TestCase{
		Name: "The shop has a login", Steps: []*gatewayv1.Step{{Text: "Navigate to /login"}, {Text: "The Password field is shown"}},
	}})
	if err != nil {
		return err
	}
	// The answer is JetStream's: it has stored the request.
	if _, err := conn.Request("qamesh.execution.request."+workspace, request, 10*time.Second); err != nil {
		return err
	}
	for {
		msg, err := events.NextMsg(5 * time.Minute)
		if err != nil {
			return err
		}
		event := &gatewayv1.Event{}
		if err := proto.Unmarshal(msg.Data, event); err != nil {
			return err
		}
		switch ended := event.GetFinished(); {
		case event.GetRejected() != nil:
			return fmt.Errorf("rejected: %s", event.GetRejected().GetMessage())
		case event.GetStepFinished() != nil:
			fmt.Println(event.GetStepFinished().GetOutcome().GetStatus(), event.GetStepFinished().GetText())
		case ended.GetStatus() == corev1.Status_STATUS_PASS:
			return nil
		case ended != nil:
			return fmt.Errorf("%s: %s", ended.GetStatus(), ended.GetReason())
		}
	}
}
