// Package examples holds the flows that "qamesh demo" runs against the shop.
package examples

import "embed"

// Flows holds the folder "flows".
//
//go:embed flows
var Flows embed.FS
