package redact

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"html"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const value = `p&ss "wörd"/<1>+\!`

var redactor = New(map[string]string{value: "⟦pw⟧", "1234": "⟦pin⟧", "pw": "⟦short⟧"})

func inJSON(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded[1 : len(encoded)-1])
}

func TestEveryEncodingIsReplaced(t *testing.T) {
	for _, encoded := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)), strings.ToLower(url.QueryEscape(value)),
		`p&ss%20%22w%C3%B6rd%22/%3C1%3E+\!`, // As the address bar has it.
		inJSON(value), inJSON(inJSON(value)), `p&ss \"w\u00F6rd\"\/<1>+\\!`, url.QueryEscape(`p&ss \"wörd\"/<1>+\\!`),
		html.EscapeString(value), `p&amp;ss &quot;w&#xF6;rd&quot;/&lt;1&gt;&#43;\!`, inJSON(html.EscapeString(value)),
		base64.StdEncoding.EncodeToString([]byte(value)),
	} {
		assert.Equal(t, "(⟦pw⟧)", redactor.String("("+encoded+")"), encoded)
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		got := redactor.String(base64.StdEncoding.EncodeToString([]byte(user + value + "!")))
		assert.Regexp(t, `^.{2,6}⟦pw⟧.{0,5}$`, got)
	}
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	assert.Equal(t, "pin=⟦pin⟧ id=912345 pwd", redactor.String("pin=1234 id=912345 pwd"))
	assert.Equal(t, "⟦pw⟧", redactor.String(redactor.String(value)), "a mark is not redacted again")
	assert.Equal(t, "p&ss", redactor.String("p&ss"))
}

func TestOverlappingValuesLeaveNoPart(t *testing.T) {
	r := New(map[string]string{"alpha-beta": "⟦a⟧", "beta-gamma": "⟦b⟧", "alpha-beta-long": "⟦c⟧"})
	assert.Equal(t, "⟦a⟧ ⟦c⟧", r.String("alpha-beta-gamma alpha-beta-long"))
}

func TestJSONKeepsItsShape(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, redactor.JSON(&out, strings.NewReader(`{"pw": 1234, "a\\": ["1234", "`+inJSON(value)+`"]}`+"\n{}")))
	assert.Equal(t, `{"pw": 1234, "a\\": ["⟦pin⟧", "⟦pw⟧"]}`+"\n{}", out.String())
	assert.Error(t, redactor.JSON(&out, strings.NewReader(`{"cut": "12`)))
}

func TestTrace(t *testing.T) {
	image := "\x89PNG\x00 1234"
	var in, out bytes.Buffer
	archive := zip.NewWriter(&in)
	for name, content := range map[string]string{"trace.trace": `{"time":1234,"value":"1234"}`, "resources/a.dat": "pin=1234", "resources/b.png": image} {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = w.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	require.NoError(t, redactor.Trace(&out, bytes.NewReader(in.Bytes()), int64(in.Len())))

	redacted, err := zip.NewReader(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	for name, want := range map[string]string{"trace.trace": `{"time":1234,"value":"⟦pin⟧"}`, "resources/a.dat": "pin=⟦pin⟧", "resources/b.png": image} {
		got, err := fs.ReadFile(redacted, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(got))
	}
}
