// This program fetches Playwright's driver and axe-core into the cache folder, as their first use would.
// An image that holds them needs no registry when it runs.
package main

import (
	"context"
	"log"
	"os"

	"github.com/qamesh/qamesh/libs/toolchain"
)

func main() {
	ctx := context.Background()
	if _, err := toolchain.EnsureDriver(ctx, os.Stderr); err != nil {
		log.Fatal(err)
	}
	if _, err := toolchain.Axe(ctx); err != nil {
		log.Fatal(err)
	}
}
