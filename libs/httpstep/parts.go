package httpstep

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

// A part is what an answer has at the place that a check names.
type part struct {
	// label names it at the start of a sentence.
	label string
	// value is as encoding/json gives it, with json.Number for a number.
	value any
	// missing, if set, says what is there instead.
	missing string
	// hidden is set if the value must not be shown.
	hidden bool
}

// Status words an answer's status, such as "404 Not Found", with the reason that an error gives.
func Status(answer *corev1.HttpAnswer) string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", answer.GetStatus(), http.StatusText(int(answer.GetStatus()))))
	if answer.GetStatus() < http.StatusBadRequest {
		return status
	}
	reason := strings.TrimSpace(answer.GetBody())
	if strings.ContainsAny(reason, "<{[\n") {
		var said struct{ Message, Detail, Error string }
		_ = json.Unmarshal([]byte(reason), &said) // Whatever is not text stays empty.
		reason = cmp.Or(said.Message, said.Detail, said.Error)
	}
	// A long one is not cut, since half a token could not be redacted.
	if reason == "" || len(reason) > 160 {
		return status
	}
	return status + ", saying " + outcome.Quote(reason)
}

// find returns a verdict instead if the answer cannot be looked into.
func find(check *corev1.ResponseCheck, answer *corev1.HttpAnswer) (part, *corev1.Outcome) {
	name := check.GetName()
	switch {
	case check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS:
		return part{label: "The response's status", value: json.Number(strconv.Itoa(int(answer.GetStatus())))}, nil
	case check.GetPart() == corev1.ResponsePart_RESPONSE_PART_HEADER:
		return findHeader(name, answer), nil
	case answer.GetUnread() != "":
		return part{}, outcome.Error("The response's body was not read, because %s.", answer.GetUnread())
	case check.GetPart() == corev1.ResponsePart_RESPONSE_PART_BODY:
		return part{label: "The response's body", value: answer.GetBody(), hidden: true}, nil
	}
	body := strings.TrimPrefix(answer.GetBody(), "\ufeff")
	decoder := json.NewDecoder(strings.NewReader(body))
	decoder.UseNumber()
	var top any
	if !json.Valid([]byte(body)) || decoder.Decode(&top) != nil {
		return part{}, outcome.Fail("The response (%s) is not JSON.", Status(answer))
	}
	return findField(name, top)
}

func findHeader(name string, answer *corev1.HttpAnswer) part {
	var values []string
	for _, header := range answer.GetHeaders() {
		if strings.EqualFold(header.GetName(), name) {
			values = append(values, header.GetValue())
		}
	}
	p := part{label: "The response's header " + outcome.Quote(name), value: strings.Join(values, ", "), hidden: secret.IsSensitive(name)}
	if values == nil {
		p.missing = fmt.Sprintf("The response has no header %s.", outcome.Quote(name))
	}
	return p
}

// findField follows a path such as items[0].id, items.0.id or $.items[-1]['id'].
// Only the last part may be missing: that a field is absent from something
// that is itself absent proves nothing.
func findField(path string, value any) (part, *corev1.Outcome) {
	keys := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]'"`, r) })
	if len(keys) > 0 && keys[0] == "$" {
		keys = keys[1:]
	}
	p := part{label: "The response's field " + outcome.Quote(path)}
	if len(keys) == 0 {
		p.label = "The response"
	}
	for i, key := range keys {
		p.hidden = p.hidden || secret.IsSensitive(key)
		inner, found := child(value, key)
		if found {
			value = inner
			continue
		}
		holder := "it"
		if i > 0 {
			holder = outcome.Quote(strings.Join(keys[:i], "."))
		}
		if p.missing = fmt.Sprintf("The response has no field %s: %s is %s.", outcome.Quote(path), holder, describe(value, true)); i < len(keys)-1 {
			return p, outcome.Fail("%s", p.missing)
		}
	}
	p.value = value
	return p, nil
}

func child(value any, key string) (inner any, found bool) {
	switch value := value.(type) {
	case map[string]any:
		inner, found = value[key]
	case []any:
		if at, err := strconv.Atoi(key); err == nil && -len(value) <= at && at < len(value) {
			return value[(at+len(value))%len(value)], true
		}
	}
	return inner, found
}

// describe never shows what is inside a list or an object, which may be a token.
func describe(value any, hidden bool) string {
	const mostKeys = 12
	switch value := value.(type) {
	case nil:
		return "null"
	case []any:
		return fmt.Sprintf("a list of %d", len(value))
	case map[string]any:
		keys := slices.Sorted(maps.Keys(value))
		if len(keys) == 0 {
			return "an empty object"
		} else if len(keys) > mostKeys {
			keys = append(keys[:mostKeys], "…")
		}
		return "an object with " + outcome.Quote(strings.Join(keys, ", "))
	case string:
		if hidden {
			return fmt.Sprintf("a text of %d characters", len([]rune(value)))
		}
		return outcome.Quote(value)
	}
	if hidden {
		return "a single value"
	}
	return fmt.Sprint(value)
}

// plain is a single value as text.
func plain(value any) (text string, single bool) {
	switch value.(type) {
	case []any, map[string]any:
		return "", false
	case nil:
		return "null", true
	}
	return fmt.Sprint(value), true
}
