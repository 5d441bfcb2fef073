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

// Passwords returns what the request sends under a name that says it is one.
func (w *Wire) Passwords() (found []string) {
	w.eachCredential(func(name, value string) {
		if secret.IsPassword(name) {
			found = append(found, value)
		}
	})
	return found
}

// Tokens returns the other credentials that it sends, if they can be told wherever they are repeated.
func (w *Wire) Tokens() (found []string) {
	w.eachCredential(func(name, value string) {
		if !secret.IsPassword(name) && secret.Distinctive(value) {
			found = append(found, value)
		}
	})
	return found
}

func (w *Wire) eachCredential(visit func(name, value string)) {
	if w.password != "" {
		visit("password", w.password)
	}
	for name, value := range w.Headers {
		if !secret.IsSensitive(name) {
			continue
		}
		// One too plain to be hidden alone may be hidden with its scheme.
		if bare := value[SchemeLength(value):]; secret.Distinctive(bare) {
			value = bare
		}
		visit(name, value)
	}
	_, query, _ := strings.Cut(w.URL, "?")
	pairs, _ := url.ParseQuery(query + "&" + w.form) // It keeps the pairs that it could read.
	for name, values := range pairs {
		for _, value := range values {
			if secret.IsSensitive(name) {
				visit(name, value)
			}
		}
	}
	var body any
	if json.Unmarshal(w.Body, &body) == nil {
		EachString(body, "", func(name, value string) {
			if secret.IsSensitive(name) {
				visit(name, value)
			}
		})
	}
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
