package httpstep

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/secret"
)

const longestExcerpt, mostHeaders, longestHeader = 8 << 10, 50, 500

// Excerpt is what may be kept of an answer, which can hold a token that no step has named.
// A header or a JSON field is judged by its name, and any other body is kept only for an error.
func Excerpt(answer *corev1.HttpAnswer) *corev1.HttpAnswer {
	cut := func(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }
	kept := &corev1.HttpAnswer{Status: answer.GetStatus(), Unread: answer.GetUnread()}
	for _, header := range answer.GetHeaders()[:min(len(answer.GetHeaders()), mostHeaders)] {
		value, _, _ := strings.Cut(header.GetValue(), "?")
		if name := header.GetName(); redact.IsCredential(name) || secret.IsSensitive(name) || strings.Contains(strings.ToLower(name), "cookie") {
			value = secret.Reference("credential")
		}
		kept.Headers = append(kept.Headers, &corev1.HttpHeader{Name: cut(header.GetName(), longestHeader), Value: cut(value, longestHeader)})
	}
	var tree any
	body, decoder := answer.GetBody(), json.NewDecoder(strings.NewReader(answer.GetBody()))
	if decoder.UseNumber(); decoder.Decode(&tree) == nil && !decoder.More() {
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(withoutCredentials(tree)) // It was JSON a moment ago.
		body = strings.TrimSpace(out.String())
	} else if body != "" && answer.GetStatus() < http.StatusBadRequest {
		body, kept.Unread = "", "it is neither JSON nor an error"
	}
	if kept.Body = cut(body, longestExcerpt); len(body) > longestExcerpt {
		kept.Body += "…"
	}
	return kept
}

func withoutCredentials(value any) any {
	switch value := value.(type) {
	case []any:
		for i, each := range value {
			value[i] = withoutCredentials(each)
		}
	case map[string]any:
		for key, each := range value {
			text, _ := each.(string)
			if value[key] = withoutCredentials(each); each != nil && secret.IsSensitive(key) || redact.IsToken(key, text) {
				value[key] = secret.Reference("credential")
			}
		}
	}
	return value
}
