package httpstep

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/secret"
)

var scheme = regexp.MustCompile(`^(?i:bearer|basic|token|digest) +`)

// SchemeLength is how much of a header's value, such as "Bearer ", is no secret.
func SchemeLength(value string) int { return len(scheme.FindString(value)) }

// Credentials returns what the request sends under a name that says it is one.
func (w *Wire) Credentials() []string {
	var found []string
	for name, value := range w.Headers {
		if !secret.IsSensitive(name) {
			continue
		}
		// One too plain to be hidden alone may be hidden with its scheme.
		if bare := value[SchemeLength(value):]; secret.Distinctive(bare) {
			value = bare
		}
		found = append(found, value)
	}
	_, query, _ := strings.Cut(w.URL, "?")
	if strings.Contains(w.Headers["content-type"], formType) {
		query += "&" + string(w.Body)
	}
	pairs, _ := url.ParseQuery(query) // It keeps the pairs that it could read.
	for name, values := range pairs {
		if secret.IsSensitive(name) {
			found = append(found, values...)
		}
	}
	var body any
	if json.Unmarshal(w.Body, &body) == nil {
		EachString(body, "", func(name, value string) {
			if secret.IsSensitive(name) {
				found = append(found, value)
			}
		})
	}
	return found
}

// EachString visits every string in decoded JSON, with the nearest key above it.
func EachString(value any, key string, visit func(key, value string)) {
	switch value := value.(type) {
	case string:
		visit(key, value)
	case []any:
		for _, item := range value {
			EachString(item, key, visit)
		}
	case map[string]any:
		for key, item := range value {
			EachString(item, key, visit)
		}
	}
}
