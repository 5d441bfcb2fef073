package httpstep

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestAMisfitIsNamedAndNotShown(t *testing.T) {
	const schema = `{"type": "array", "items": {"required": ["id"], "properties": {"id": {"type": "integer"}, "at": {"format": "date"}, "token": {"maxLength": 3},
		"owner": {"anyOf": [{"type": "null"}, {"type": "object", "properties": {"name": {"type": "string"}}}]}}}}`
	check := &corev1.ResponseCheck{Part: corev1.ResponsePart_RESPONSE_PART_FIELD, Name: "$", Test: corev1.ResponseTest_RESPONSE_TEST_MATCHES_SCHEMA, Value: schema}
	for body, want := range map[string]string{
		`[{"id": 1, "owner": null}]`:               "STATUS_PASS The response matches the schema.",
		`[{"id": 1}, {"id": "2"}, {}]`:             `STATUS_FAIL The response does not match the schema: "[1].id" is of type string, not integer; "[2]" lacks "id".`,
		`[{"id": 1, "token": "s3cret", "at": ""}]`: `STATUS_FAIL The response does not match the schema: "[0].at" is not in the format date; "[0].token" breaks its "maxLength".`,
		`[{"id": 1, "owner": {"name": 7}}]`:        `STATUS_FAIL The response does not match the schema: "[0].owner.name" is of type number, not string.`,
		`<html>`:                                   "STATUS_FAIL The response (200 OK) is not JSON.",
		`[{"id": 1e999999999}]`:                    "STATUS_ERROR The response holds a number that is too large to compare.",
	} {
		verdict := Judge(check, &corev1.HttpAnswer{Status: 200, Body: body})
		assert.Equal(t, want, verdict.GetStatus().String()+" "+verdict.GetDetail(), body)
	}
}

func TestASchemaLoadsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "meta.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"$schema": "https://json-schema.org/draft/2020-12/schema"}`), 0o600))
	for _, keyword := range []string{"$ref", "$schema"} {
		assert.Error(t, CheckSchema(`{"type": "object", "`+keyword+`": "file://`+filepath.ToSlash(file)+`"}`), keyword)
	}
}

func TestOneOfSeveralStatuses(t *testing.T) {
	check := &corev1.ResponseCheck{Part: corev1.ResponsePart_RESPONSE_PART_STATUS, Test: corev1.ResponseTest_RESPONSE_TEST_IS, Value: "2xx or 404"}
	for status, passes := range map[uint32]bool{204: true, 404: true, 400: false, 500: false} {
		assert.Equal(t, passes, Judge(check, &corev1.HttpAnswer{Status: status}).GetStatus() == corev1.Status_STATUS_PASS, status)
	}
}

func TestBasicAuthAndMultipartReachAServer(t *testing.T) {
	request := &corev1.Request{Method: "POST", Url: "/", BasicAuth: "${USER}:${PW}", Multipart: true, Body: &corev1.Request_Form{Form: "password=${ODD}&notes@a.txt=Hello%20there"}}
	values := map[string]string{"USER": "ann", "PW": "a:b", "ODD": "x&y@z=1"}
	wire, err := Build(request, "http://localhost", values)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"a:b", "x&y@z=1"}, wire.Passwords())

	got := &http.Request{Method: "POST", Body: io.NopCloser(bytes.NewReader(wire.Body)), Header: http.Header{"Content-Type": {wire.Headers["content-type"]}, "Authorization": {wire.Headers["authorization"]}}}
	user, password, _ := got.BasicAuth()
	file, about, err := got.FormFile("notes")
	require.NoError(t, err)
	content, _ := io.ReadAll(file)
	assert.Equal(t, []string{"ann", "a:b", "x&y@z=1", "a.txt", "Hello there"}, []string{user, password, got.FormValue("password"), about.Filename, string(content)})

	values["USER"] = "admin:x"
	_, err = Build(request, "http://localhost", values)
	assert.ErrorContains(t, err, "${USER} holds a colon")
}
