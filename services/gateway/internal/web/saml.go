package web

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/crewjam/saml"
	"github.com/crewjam/saml/samlsp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/portal"
)

// NewSAML returns the service provider for the identity provider whose metadata is in a file or at a URL.
func NewSAML(ctx context.Context, own *url.URL, metadata string, secrets *vault.Vault) (*samlsp.Middleware, error) {
	provider, err := readMetadata(ctx, metadata)
	if err != nil {
		return nil, fmt.Errorf("read the identity provider's metadata: %w", err)
	}
	text, err := secrets.Own(ctx, "saml", newCertificate)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, err
	}
	key, _ := pair.PrivateKey.(*rsa.PrivateKey)
	options := samlsp.Options{URL: *own, Key: key, Certificate: pair.Leaf, IDPMetadata: provider, HTTPClient: guard.Policy{}.Client()}
	if own.Scheme == "https" {
		options.CookieSameSite = http.SameSiteNoneMode // It must come back with the identity provider's POST.
	}
	sp, err := samlsp.New(options)
	if err == nil {
		sp.ServiceProvider.AuthnNameIDFormat = saml.UnspecifiedNameIDFormat
	}
	return sp, err
}

func readMetadata(ctx context.Context, from string) (*saml.EntityDescriptor, error) {
	if u, err := url.Parse(from); err == nil && address.CheckBase(from) == nil {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		return samlsp.FetchMetadata(ctx, guard.Policy{Trusted: []string{u.Host}}.Client(), *u)
	}
	text, err := os.ReadFile(from)
	if err != nil {
		return nil, err
	}
	return samlsp.ParseMetadata(text)
}

// newCertificate returns one with its key, in PEM.
func newCertificate() ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "qamesh"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(20, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})...), err
}

func (s *Server) samlRoutes(mux *http.ServeMux) {
	s.SAML.Session = vouched{s}
	s.SAML.OnError = func(w http.ResponseWriter, r *http.Request, err error) {
		if invalid, is := errors.AsType[*saml.InvalidResponseError](err); is {
			err = invalid.PrivateErr
		}
		if _, isOurs := status.FromError(err); !isOurs || err == nil {
			s.Log.WarnContext(r.Context(), "SAML response refused", "error", err)
			err = status.Error(codes.PermissionDenied, "The identity provider's answer was not accepted. Start again from this server's own page; its log says why.")
		}
		s.portal.ShowSignIn(w, r, err)
	}
	mux.HandleFunc("GET /saml/metadata", s.SAML.ServeMetadata)
	mux.HandleFunc("POST /saml/acs", s.SAML.ServeACS)
	mux.HandleFunc("GET /saml/sign-in", func(w http.ResponseWriter, r *http.Request) {
		// The library may have to post a form to the identity provider, and returns to the request's own address.
		w.Header().Del("Content-Security-Policy")
		home := r.Clone(r.Context())
		home.URL, _ = url.Parse(portal.LocalPath(r.FormValue("next"))) // That has parsed it.
		s.SAML.HandleStartAuthFlow(w, home)
	})
}

// vouched gives an assertion a session like any other.
type vouched struct{ *Server }

func (v vouched) CreateSession(w http.ResponseWriter, r *http.Request, assertion *saml.Assertion) error {
	session, err := v.Accounts.SignInVouched(r.Context(), emailIn(assertion))
	if err == nil {
		v.setCookie(w, session.Token)
	}
	return err
}

func (vouched) DeleteSession(http.ResponseWriter, *http.Request) error { return errors.ErrUnsupported }

func (vouched) GetSession(*http.Request) (samlsp.Session, error) { return nil, samlsp.ErrNoSession }

var emailAttributes = []string{"email", "mail", "emailaddress", "urn:oid:0.9.2342.19200300.100.1.3", "http://schemas.xmlsoap.org/ws/2005/05/identity/claims/emailaddress"}

// emailIn prefers the subject's own name, which a person can seldom change at the identity provider.
func emailIn(assertion *saml.Assertion) string {
	if subject := assertion.Subject; subject != nil && subject.NameID != nil && strings.Contains(subject.NameID.Value, "@") {
		return subject.NameID.Value
	}
	for _, statement := range assertion.AttributeStatements {
		for _, attribute := range statement.Attributes {
			if len(attribute.Values) > 0 && slices.Contains(emailAttributes, strings.ToLower(attribute.Name)) {
				return attribute.Values[0].Value
			}
		}
	}
	return ""
}
