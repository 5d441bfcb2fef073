package redact

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha1"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHARMasksCredentialsAndTheirEchoes(t *testing.T) {
	const har = `{"log":{"version":"1.2","pages":[{"id":"page@1234","title":"1234"}],"entries":[{
		"request":{"url":"/a?s=%[1]s","cookies":[{"name":"sid","value":"%[1]s"},{"name":"tz","value":"%[2]s"}],"headers":[
			{"name":"Cookie","value":"sid=%[1]s; tz=%[2]s"},{"name":"Proxy-Authorization","value":"Basic %[3]s"},
			{"name":"Ocp-Apim-Subscription-Key","value":"%[3]s"},{"name":"Content-Length","value":"1234"}]},
		"response":{"headers":[{"name":"set-cookie","value":"a=%[2]s; Secure\nb=; Max-Age=0"},{"name":"Access-Control-Allow-Credentials","value":"true"}],
			"content":{"size":1234,"text":"%[1]s in Europe/Berlin, pin=%[4]s"}}}]}}`
	in := fmt.Sprintf(har, "9f86d081884c7d65", "Europe/Berlin", "dTpw", "1234")
	tokens := Tokens{}
	require.NoError(t, tokens.FromHAR(strings.NewReader(in)))
	for evidence, want := range map[*Evidence]string{
		new(Evidence{Redactor: redactor}.Masking(tokens)): fmt.Sprintf(har, "⟦cookie⟧", "⟦cookie⟧", "⟦credential⟧", "⟦pin⟧"),
		{Redactor: redactor}:                              fmt.Sprintf(har, "9f86d081884c7d65", "Europe/Berlin", "dTpw", "⟦pin⟧"),
	} {
		var out bytes.Buffer
		require.NoError(t, evidence.HAR(&out, strings.NewReader(in)))
		assert.JSONEq(t, strings.Replace(want, `"title":"1234"`, `"title":"⟦pin⟧"`, 1), out.String())
	}
	for cut := range len(in) {
		require.Error(t, Evidence{}.HAR(io.Discard, strings.NewReader(in[:cut])), in[:cut])
	}
}

func TestWhichCookiesAreTokens(t *testing.T) {
	for cookie, is := range map[string]bool{
		"sid=a1b2c3d4": true, "x=550e8400-e29b-41d4-a716-446655440000": true, "x=QmFzZTYtVGVzdFZhbHVl": true,
		"lang=en": false, "tz=America/Los_Angeles": false, "seen=2026-01-02T03:04:05Z": false, "auth=authenticated": false,
		"session_expires=1798575861": false, "next=/account/settings": false, "user=ann@example.com": false,
	} {
		name, value, _ := strings.Cut(cookie, "=")
		assert.Equal(t, is, IsToken(name, value), cookie)
	}
}

func zipped(t *testing.T, files map[string]string) *zip.Reader {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(w, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	read, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	require.NoError(t, err)
	return read
}

func gzipped(t *testing.T, text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return data.String()
}

func TestATraceKeepsItsStructure(t *testing.T) {
	// Each secret is also a word or a number of the trace's own.
	e := Evidence{Redactor: New(map[string]string{"page": "⟦a⟧", "call": "⟦b⟧", "text": "⟦c⟧", "123456": "⟦d⟧", "before": "⟦e⟧"})}
	trace := func(a, b, c, d, e, box, password string, name func(string) string) map[string]string {
		files := map[string]string{
			"trace.trace": `{"callId":"call@123456","method":"page","params":{"value":"` + b + `"},"startTime":123456,"type":"before"}
{"args":[{"value":{"pin":` + d + `,"text":"` + e + `"}}],"text":"the ` + a + `","type":"console"}
{"snapshot":{"html":["P",{"class":"text"},[[1,2]],"` + c + `",["STYLE",{},"p { cursor: text }"],["IFRAME",{"src":"/snapshot/frame@a123456b"}],` +
				`["INPUT",{"__playwright_value_":"` + box + `","maxlength":"1","type":"text"}],["INPUT",{"__playwright_value_":"` + password + `","type":"password"}]],` +
				`"pageId":"page@a123456b","phase":"before"},"type":"frame-snapshot"}
`,
			"resources/a123456b.png": "\x89PNG\r\n\x1a\n\xff 123456",
		}
		upload, packed := "\r\n\r\n"+a+"\r\n--x\r\n\r\n\x00\xff", gzipped(t, "pw="+b)
		files[name(upload)], files[name(packed)] = upload, packed
		files["trace.network"] = `{"snapshot":{"request":{"postData":{"_file":"` + name(upload) + `"}},"response":{"content":{"_file":"` + name(packed) + `","mimeType":"text"}}},"type":"resource-snapshot"}` + "\n"
		return files
	}
	name := func(content string) string { return fmt.Sprintf("resources/%x.dat", sha1.Sum([]byte(content))) }
	var out bytes.Buffer
	require.NoError(t, e.Trace(&out, zipped(t, trace("page", "call", "text", "123456", "before", "3", "x", name))))

	got, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	want := trace("⟦a⟧", "⟦b⟧", "⟦c⟧", `"⟦d⟧"`, "⟦e⟧", "•", "⟦password⟧", name)
	assert.Len(t, got.File, len(want))
	for name, want := range want {
		content, err := fs.ReadFile(got, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
	}
}
