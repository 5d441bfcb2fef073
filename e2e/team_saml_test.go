package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/xml"
	"html"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/crewjam/saml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A provider is the library's own identity provider, at which one person is signed in.
type provider struct {
	saml.IdentityProvider
	session  atomic.Pointer[saml.Session]
	metadata atomic.Pointer[saml.EntityDescriptor]
}

func (p *provider) GetSession(http.ResponseWriter, *http.Request, *saml.IdpAuthnRequest) *saml.Session {
	return p.session.Load()
}

func (p *provider) GetServiceProvider(*http.Request, string) (*saml.EntityDescriptor, error) {
	return p.metadata.Load(), nil
}

func newProvider(t *testing.T, at url.URL) *provider {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	template := &x509.Certificate{NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	p := &provider{}
	p.IdentityProvider = saml.IdentityProvider{
		Key: key, Certificate: certificate, MetadataURL: *at.JoinPath("/metadata"), SSOURL: *at.JoinPath("/sso"), Logger: log.New(io.Discard, "", 0),
		SessionProvider: p, ServiceProviderProvider: p,
	}
	return p
}

var hiddenField = regexp.MustCompile(`name="(\w+)" value="([^"]*)"`)

func TestSigningInThroughSAML(t *testing.T) {
	t.Parallel()
	var answering atomic.Pointer[provider]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/metadata" {
			answering.Load().ServeMetadata(w, r)
		} else {
			answering.Load().ServeSSO(w, r)
		}
	}))
	defer server.Close()
	at, err := url.Parse(server.URL + "/")
	require.NoError(t, err)
	genuine, impostor := newProvider(t, *at), newProvider(t, *at)
	answering.Store(genuine)
	s, api := serve(t, "--saml-metadata", server.URL+"/metadata")
	api.ok("POST /api/members", `{"email": "ann@example.com", "role": "editor"}`)
	ours := &saml.EntityDescriptor{}
	require.NoError(t, xml.Unmarshal([]byte(s.stranger().text("GET /saml/metadata")), ours))

	// answer returns the form that the identity provider has the browser post.
	answer := func(browser *caller, p *provider, session saml.Session) url.Values {
		session.CreateTime, session.ExpireTime = time.Now(), time.Now().Add(time.Hour)
		p.session.Store(&session)
		p.metadata.Store(ours)
		answering.Store(p)
		form := url.Values{}
		for _, field := range hiddenField.FindAllStringSubmatch(browser.text("GET /saml/sign-in"), -1) {
			form.Set(field[1], html.UnescapeString(field[2]))
		}
		require.NotEmpty(t, form.Get("SAMLResponse"))
		return form
	}
	post := func(browser *caller, code int, form url.Values) string {
		_, text := browser.with("Content-Type", "application/x-www-form-urlencoded").with("Origin", server.URL).expect(code, "POST /saml/acs", "%s", form.Encode())
		return text
	}
	for _, session := range []saml.Session{{NameID: "Ann@example.com"}, {NameID: "opaque-1", UserEmail: "ann@example.com"}} {
		browser := s.stranger()
		form := answer(browser, genuine, session)
		post(s.stranger(), 403, form) // That browser did not ask for it.
		assert.Contains(t, post(browser, 200, form), "Signed in as ann@example.com")
		browser.with("X-CSRF-Token", browser.ok("GET /auth/session").Get("csrf_token").Str).add("suites", `{"name": "a"}`)
		browser.expect(403, "GET /api/api-keys")
	}

	browser := s.stranger()
	assert.Contains(t, post(browser, 403, answer(browser, genuine, saml.Session{NameID: "eve@example.com"})), "has not been invited")
	assert.Contains(t, post(browser, 403, answer(browser, impostor, saml.Session{NameID: adminEmail})), "not accepted")
	// Without a key to encrypt to, the assertion comes in the clear, and can be altered.
	ours.SPSSODescriptors[0].KeyDescriptors = nil
	form := answer(browser, genuine, saml.Session{NameID: "ann@example.com"})
	plain, err := base64.StdEncoding.DecodeString(form.Get("SAMLResponse"))
	require.NoError(t, err)
	require.Contains(t, string(plain), "ann@example.com")
	form.Set("SAMLResponse", base64.StdEncoding.EncodeToString([]byte(strings.ReplaceAll(string(plain), "ann@example.com", adminEmail))))
	assert.Contains(t, post(browser, 403, form), "not accepted")
	browser.expect(401, "GET /auth/session")
}

func (c *caller) text(line string) string {
	c.t.Helper()
	_, text := c.expect(http.StatusOK, line)
	return text
}
