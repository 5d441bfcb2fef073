package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
)

// An object is decoded JSON. What it lacks reads as empty.
type object map[string]any

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o object) object(key string) object {
	inner, _ := o[key].(map[string]any)
	return inner
}

func (o object) objects(key string) (all []object) {
	list, _ := o[key].([]any)
	for _, item := range list {
		if inner, ok := item.(map[string]any); ok {
			all = append(all, inner)
		}
	}
	return all
}

func newDecoder(src io.Reader) *json.Decoder {
	in := json.NewDecoder(src)
	in.UseNumber()
	return in
}

// errMalformed stands for the decoder's errors, which quote what they could not read.
var errMalformed = errors.New("it is not well-formed JSON")

func decode(data []byte) (o object, err error) {
	if !json.Valid(data) || newDecoder(bytes.NewReader(data)).Decode(&o) != nil {
		return nil, errMalformed
	}
	return o, nil
}

// encode writes one line.
func encode(dst io.Writer, value any) error {
	out := json.NewEncoder(dst)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}

// structural holds the keys under which Playwright puts its own ids, times and
// words. A plain secret that is the same as one of those is there by chance.
var structural = map[string]bool{
	"type": true, "class": true, "method": true, "phase": true, "messageType": true, "version": true,
	"id": true, "callId": true, "parentId": true, "stepId": true, "pageId": true, "frameId": true, "pageref": true, "_frameref": true,
	"file": true, "_file": true, "doctype": true, "mimeType": true, "encoding": true, "httpVersion": true, "_resourceType": true,
	"startedDateTime": true, "expires": true, "sameSite": true, "creator": true, "browser": true,
	"origin": true, "browserName": true, "playwrightVersion": true, "platform": true, "sdkLanguage": true, "testIdAttributeName": true,
}

// record redacts, in place, the strings of something that Playwright wrote, but
// for its structure and what is under the excepted keys.
func (r Redactor) record(value any, except ...string) any {
	switch value := value.(type) {
	case string:
		return r.String(value)
	case []any:
		for i, item := range value {
			value[i] = r.record(item, except...)
		}
	case object:
		r.record(map[string]any(value), except...)
	case map[string]any:
		for key, item := range value {
			switch {
			case slices.Contains(except, key):
			case structural[key]:
				value[key] = r.within(structure).record(item, except...)
			default:
				value[key] = r.record(item, except...)
			}
		}
	}
	return value
}

// data redacts a value that a page made, in which a key or a number may be a secret too.
func (r Redactor) data(value any) any {
	switch value := value.(type) {
	case string:
		return r.String(value)
	case json.Number:
		if redacted := r.String(value.String()); redacted != value.String() {
			return redacted
		}
	case []any:
		for i, item := range value {
			value[i] = r.data(item)
		}
	case map[string]any:
		redacted := map[string]any{}
		for key, item := range value {
			redacted[r.within(markup).String(key)] = r.data(item)
		}
		return redacted
	}
	return value
}
