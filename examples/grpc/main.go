// This program stores a test case over gRPC, runs it, and follows it live. It needs an editor's key in QAMESH_API_KEY.
//
//	go run ./examples/grpc localhost:8080 http://localhost:3000
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give the server's host and port, and the address of the shop that \"qamesh demo --serve\" starts")
	}
	if err := run(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(server, shop string) error {
	conn, err := grpc.NewClient(server, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+os.Getenv("QAMESH_API_KEY"))

	stored, err := gatewayv1.NewTestServiceClient(conn).CreateTestCase(ctx, &gatewayv1.CreateTestCaseRequest{RequestId: "grpc-example", TestCase: &gatewayv1.TestCase{
		Name: "The shop has a login", Steps: []*gatewayv1.Step{{Text: "Navigate to /login"}, {Text: "The Password field is shown"}},
	}})
	if err != nil {
		return err
	}
	executions := gatewayv1.NewExecutionServiceClient(conn)
	accepted, err := executions.CreateExecution(ctx, &gatewayv1.CreateExecutionRequest{TestCaseId: stored.GetTestCase().GetId(), BaseUrl: shop})
	if err != nil {
		return err
	}
	fmt.Println(accepted.GetExecution().GetStatus(), accepted.GetExecution().GetReason())

	// After a broken connection, ask again with the last sequence as After.
	events, err := executions.WatchExecution(ctx, &gatewayv1.WatchExecutionRequest{Id: accepted.GetExecution().GetId()})
	if err != nil {
		return err
	}
	for {
		got, err := events.Recv()
		if err != nil {
			return err
		}
		if step := got.GetEvent().GetStepFinished(); step != nil {
			fmt.Println(step.GetOutcome().GetStatus(), step.GetText())
		} else if ended := got.GetEvent().GetFinished(); ended.GetStatus() == corev1.Status_STATUS_PASS {
			return nil
		} else if ended != nil {
			return fmt.Errorf("%s: %s", ended.GetStatus(), ended.GetReason())
		}
	}
}
