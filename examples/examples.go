// Package examples holds the flows that "qamesh demo" runs against the shop.
package examples

import "embed"

// Flows holds the folder "flows", and "mail" for a shop that confirms sign-ups.
//
//go:embed flows mail
var Flows embed.FS
