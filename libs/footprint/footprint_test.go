package footprint

import (
	"testing"

	"github.com/stretchr/testify/assert"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

func TestRequestsFoldWhatVariesBetweenRuns(t *testing.T) {
	for url, want := range map[string]string{
		"http://localhost:4000/api/v2/orders/17?t=1":                   "GET /api/v2/orders/*",
		"http://localhost/u/0b9c1f6e-aaaa-4bbb-8ccc-abcdefabcdef/edit": "GET /u/*/edit",
		"http://localhost:1/main.9f8e7d6c.js":                          "GET /main.*.js",
		"http://localhost:1":                                           "GET /",
		"https://CDN.example:8443/${id}/⟦token⟧":                       "GET cdn.example/${id}/⟦token⟧",
	} {
		assert.Equal(t, want, Request(&browserhostv1.Exchange{Method: "GET", Url: url}, "http://localhost:3000"))
	}
	assert.Equal(t, "slow: * ms at /a.js", Fold("slow: 12.75 ms at http://localhost:3000/a.js?v=2"))
}
