package httpstep

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestAnExcerptHasNoCredentials(t *testing.T) {
	const token = "9f8A7b6C5d4E3f2A1b0C9d8E"
	kept := Excerpt(&corev1.HttpAnswer{
		Status: 200, Body: `{"name": "Tea <b>", "price": 10.50, "users": [{"accessToken": "` + token + `"}]}`,
		Headers: []*corev1.HttpHeader{{Name: "Set-Cookie", Value: "id=" + token}, {Name: "Location", Value: "/next?code=" + token}, {Name: "X-Api-Key", Value: token}},
	})
	assert.NotContains(t, kept.String(), token)
	assert.Contains(t, kept.GetBody(), `"name":"Tea <b>","price":10.50`)
	assert.Empty(t, Excerpt(&corev1.HttpAnswer{Status: 200, Body: "access_token=" + token}).GetBody())
	assert.Len(t, Excerpt(&corev1.HttpAnswer{Status: 500, Body: strings.Repeat("Traceback", 2000)}).GetBody(), longestExcerpt+len("…"))
}
