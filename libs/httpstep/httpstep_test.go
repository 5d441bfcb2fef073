package httpstep_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/httpstep"
)

func read(t testing.TB, step string) *corev1.Instruction {
	reading := grammar.Read([]string{"GET /", step})[1]
	require.Len(t, reading.Instructions, 1, step)
	return reading.Instructions[0]
}

func FuzzAValueStaysWhereItStands(f *testing.F) {
	for _, seed := range []string{`a", "admin": true, "b": "`, `\`, "/../x?y=1&z#", "é +%20", "${V}", "<&>", "12"} {
		f.Add(seed)
	}
	asJSON := read(f, `POST /a/${V}/b?q=${V}&r=1 with JSON {"say": "\"${V}\\", "list": [${V}]}`).GetRequest()
	asForm := read(f, `POST /a with form 'v=${V}&r=1'`).GetRequest()
	f.Fuzz(func(t *testing.T, value string) {
		if !utf8.ValidString(value) || strings.Trim(value, ".") == "" {
			t.Skip("values are UTF-8, and dots are refused")
		}
		values := map[string]string{"V": value}
		wire, err := httpstep.Build(asJSON, "http://127.0.0.1/app", values)
		require.NoError(t, err)
		sent, err := url.Parse(wire.URL)
		require.NoError(t, err)
		assert.Equal(t, "/app/a/"+value+"/b", sent.Path)
		assert.Equal(t, 4, strings.Count(sent.EscapedPath(), "/"))
		assert.Equal(t, url.Values{"q": {value}, "r": {"1"}}, sent.Query())
		var body map[string]json.RawMessage
		require.NoError(t, json.Unmarshal(wire.Body, &body))
		var say string
		var list []json.RawMessage
		require.NoError(t, json.Unmarshal(body["say"], &say))
		require.NoError(t, json.Unmarshal(body["list"], &list))
		assert.Equal(t, []any{2, `"` + value + `\`, 1}, []any{len(body), say, len(list)})
		assert.Equal(t, httpstep.IsLiteral(value), list[0][0] != '"')

		wire, err = httpstep.Build(asForm, "http://127.0.0.1", values)
		require.NoError(t, err)
		form, err := url.ParseQuery(string(wire.Body))
		require.NoError(t, err)
		assert.Equal(t, url.Values{"v": {value}, "r": {"1"}}, form)
	})
}

func TestAValueThatCannotBeEscapedIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"DELETE /orders/${V}", "", "is empty or only dots"},
		{"DELETE /orders/${V}/x", "..", "is empty or only dots"},
		{"GET http://${V}/x", "localhost/y?", "cannot be part of a host name"},
		{"GET ${V}", "file:///notes.txt", "not an http or https URL"},
		{"GET /a with header 'X-Note: ${V}'", "a\r\nX-Admin: 1", "holds a line end"},
		{"GET /a with header 'Cookie: a=${V}'", "1; admin=1", "holds a semicolon"},
	} {
		_, err := httpstep.Build(read(t, c[0]).GetRequest(), "http://127.0.0.1", map[string]string{"V": c[1]})
		assert.ErrorContains(t, err, c[2], c[0])
	}
}

func TestVerdicts(t *testing.T) {
	answer := &corev1.HttpAnswer{
		Status: 201, Headers: []*corev1.HttpHeader{{Name: "content-type", Value: "application/json"}},
		Body: `{"id": 9007199254740993, "n": "3", "total": 30.50, "paid": false, "note": null, "token": "tok-123456", "tags": ["a", "b"], "items": [{"name": "Tea"}]}`,
	}
	for want, steps := range map[corev1.Status][]string{
		corev1.Status_STATUS_PASS: {
			"status is 2xx", "status is not 200", "status is below 400", "header 'Content-Type' contains 'json'", "header 'ETag' is missing",
			"field total is 30.5", "field total is greater than 30", "field id is '9007199254740993'", "field paid is false", "field note is null",
			"field note exists", "field note is empty", "field paid is not empty", "field 'items[0].name' is 'Tea'", "field '$.items.-1.name' contains 'Te'",
			"field tags has 2 items", "field tags contains 'b'", "field 'items[1]' does not exist", "body does not contain 'error'", "field token is not empty",
		},
		corev1.Status_STATUS_FAIL: {
			"status is 200", "status is not 2xx", "header 'ETag' is not 'x'", "field id is 9007199254740992", "field n is 3", "field n is not 3",
			"field 'items[0].name' is 'tea'", "field missing is not 'x'", "field missing is empty", "field missing is null", "field 'itmes[0].name' does not exist",
			"field items does not contain 'Tea'", "field items is not 'x'", "field total has 0 items", "field tags is not greater than 1",
			"field tags contains 'ab'", "field token is 'x'", "body contains 'error'",
		},
	} {
		for _, step := range steps {
			verdict := httpstep.Judge(read(t, "The response "+step).GetResponse(), answer)
			assert.Equal(t, want, verdict.GetStatus(), "%s: %s", step, verdict.GetDetail())
			assert.NotContains(t, verdict.GetDetail(), "tok-123456")
		}
	}
	absent := read(t, "The response field error does not exist").GetResponse()
	assert.Equal(t, corev1.Status_STATUS_FAIL, httpstep.Judge(absent, &corev1.HttpAnswer{Body: "<html>"}).GetStatus())
	assert.Equal(t, corev1.Status_STATUS_ERROR, httpstep.Judge(absent, &corev1.HttpAnswer{Unread: "it is large"}).GetStatus())
	for _, field := range []string{"note", "items", "missing"} {
		_, verdict := httpstep.Capture(read(t, "Remember the response field "+field+" as X").GetResponse(), answer)
		assert.Equal(t, corev1.Status_STATUS_FAIL, verdict.GetStatus(), field)
	}
}
