// This program runs a flow with the sdk package: in its own process or, if QAMESH_SERVER is set, on that server.
//
//	go run ./examples/sdk http://localhost:3000
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/qamesh/qamesh/sdk"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("give the address of the shop that \"qamesh demo --serve\" starts")
	}
	results, err := sdk.Run(context.Background(),
		sdk.BaseURL(os.Args[1]),
		sdk.Steps("The shop has a login", "Navigate to /login", "The Password field is shown"),
		sdk.Server(os.Getenv("QAMESH_SERVER"), os.Getenv("QAMESH_API_KEY")),
		sdk.Approve(func(_ context.Context, p sdk.Proposal) (bool, error) {
			fmt.Println("Approving", p.Flows, "against", p.Origins)
			return true, nil
		}))
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println(result.Status, result.Name, result.Reason)
	}
	os.Exit(sdk.ExitCode(results))
}
