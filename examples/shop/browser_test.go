package shop_test

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/examples/shop"
)

// browser keeps cookies and follows redirects. It runs no scripts.
type browser struct {
	t      *testing.T
	server *httptest.Server
	client *http.Client
}

type page struct {
	status int
	path   string // after redirects
	body   string
}

func open(t *testing.T, opts shop.Options) *browser {
	t.Helper()
	handler, err := shop.New(opts)
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return (&browser{t: t, server: server}).another()
}

func inBothDesigns(t *testing.T, test func(*testing.T, *browser), bugs ...string) {
	t.Helper()
	t.Run("classic", func(t *testing.T) { test(t, open(t, shop.Options{Bugs: bugs})) })
	t.Run("redesign", func(t *testing.T) { test(t, open(t, shop.Options{Bugs: bugs, Redesign: true})) })
}

// another returns a browser with no cookies on the same shop.
func (b *browser) another() *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(b.t, err)
	return &browser{b.t, b.server, &http.Client{Jar: jar, Transport: b.server.Client().Transport}}
}

func (b *browser) get(path string) page {
	return b.read(b.client.Get(b.server.URL + path))
}

// post takes the form as alternating names and values.
func (b *browser) post(path string, fields ...string) page {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.read(b.client.PostForm(b.server.URL+path, form))
}

func (b *browser) login() page {
	return b.post("/login", "email", shop.Email, "password", shop.Password)
}

func (b *browser) read(resp *http.Response, err error) page {
	require.NoError(b.t, err)
	body, err := io.ReadAll(resp.Body)
	require.NoError(b.t, err)
	require.NoError(b.t, resp.Body.Close())
	return page{resp.StatusCode, resp.Request.URL.Path, string(body)}
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text is the page without its tags, with runs of space collapsed.
func (p page) text() string {
	return html.UnescapeString(strings.Join(strings.Fields(tags.ReplaceAllString(p.body, " ")), " "))
}

// all returns the first group of each match of pattern.
func (p page) all(pattern string) []string {
	var found []string
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, m[1])
	}
	return found
}

const subscriptions = "/api/v1/subscriptions"

// call sends JSON to the API. The answer is nil unless it is an object.
func (b *browser) call(method, path, token, body string) (status int, answer map[string]any) {
	req, err := http.NewRequest(method, b.server.URL+path, strings.NewReader(body))
	require.NoError(b.t, err)
	req.Header.Set("Authorization", "Bearer "+token)
	p := b.read(b.client.Do(req))
	_ = json.Unmarshal([]byte(p.body), &answer)
	return p.status, answer
}

// subscribe returns the path of a new subscription.
func (b *browser) subscribe() string {
	status, made := b.call("POST", subscriptions, shop.APIToken, `{"name": "Office", "coffee": "quiet-hours", "bags": 1}`)
	require.Equal(b.t, http.StatusCreated, status)
	return fmt.Sprint(subscriptions, "/", made["id"])
}
