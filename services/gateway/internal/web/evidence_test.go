package web

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/blob"
)

func TestALinkLastsAnHourAndServesNoPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const key = "w/1/a page?#.html"
		files := blob.NewFiles(t.TempDir())
		require.NoError(t, files.Put(t.Context(), key, strings.NewReader("<script>alert(1)</script>")))
		links := Links{URL: &url.URL{Scheme: "http", Host: "qamesh.invalid"}, Key: []byte("ours"), Evidence: files, Admits: func(*http.Request, string) bool { return false }}
		get := func(link string) *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			links.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, link, nil))
			return answer
		}
		link := links.To(key)
		time.Sleep(time.Hour - time.Second)
		answer := get(link)
		require.Equal(t, http.StatusOK, answer.Code)
		assert.Equal(t, "application/octet-stream", answer.Header().Get("Content-Type"))
		assert.Equal(t, "attachment", answer.Header().Get("Content-Disposition"))
		assert.True(t, strings.HasPrefix(answer.Header().Get("Content-Security-Policy"), "sandbox;"))
		assert.Equal(t, http.StatusForbidden, get(Links{URL: links.URL, Key: []byte("theirs")}.To(key)).Code)
		time.Sleep(2 * time.Second)
		assert.Equal(t, http.StatusForbidden, get(link).Code)
	})
}
