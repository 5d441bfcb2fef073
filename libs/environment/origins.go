package environment

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/secret"
)

type readers = map[string]func(*document.Node) error

func (b *builder) origins(node *document.Node) error {
	if !document.IsObject(node) {
		return b.File.At(node, "write: https://staging.example.com: { basic_auth: … }", "origins must be origins with their settings")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		text, err := b.text(pair[0], "an origin", asItIs)
		if err != nil {
			return err
		}
		access := &corev1.Access{}
		if access.Origin, err = address.Origin(text); err != nil {
			return b.File.At(pair[0], "", "%v", err)
		}
		if err := b.File.Fields(document.Resolve(pair[1]), "an origin's settings", readers{
			"basic_auth":         func(n *document.Node) error { return b.basicAuth(n, access) },
			"headers":            func(n *document.Node) error { return b.headers(n, access) },
			"client_certificate": func(n *document.Node) error { return b.clientCertificate(n, access) },
			"ca":                 func(n *document.Node) error { return b.authorities(n, access) },
			"proxy":              func(n *document.Node) error { return b.proxy(n, access) },
		}); err != nil {
			return err
		}
		if access.GetOrigin() == address.AnyOrigin && (access.GetHeaders() != nil || access.GetClientCertificate() != nil) {
			return b.File.At(pair[0], "name the origins that they are for", `"*" may have only a ca and a proxy, since credentials would reach every third party`)
		}
		b.built.Access = append(b.built.Access, access)
	}
	return nil
}

// text reads a single value, and fills it in.
func (b *builder) text(node *document.Node, what string, write func(name, value string) string) (string, error) {
	text, err := b.File.Text(document.Resolve(node), what)
	if err != nil {
		return "", err
	}
	if text, err = b.expand(text, write); err != nil {
		return "", b.File.At(node, "export it, or put it in an --env-file", "%v", err)
	}
	return text, nil
}

func (b *builder) into(text *string, what string) func(*document.Node) error {
	return func(node *document.Node) (err error) {
		*text, err = b.text(node, what, asItIs)
		return err
	}
}

func (b *builder) addHeader(at *document.Node, access *corev1.Access, name, value string) error {
	name = http.CanonicalHeaderKey(name)
	switch {
	case !httpguts.ValidHeaderFieldName(name) || slices.Contains([]string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Cookie"}, name):
		return b.File.At(at, "give each header as Name: value; for cookies, use a login", "a header here cannot be set, or its name is not valid")
	case !httpguts.ValidHeaderFieldValue(value):
		return b.File.At(at, "put it on one line", "the value of %s holds a line end or a control character", name)
	case slices.ContainsFunc(access.GetHeaders(), func(h *corev1.Secret) bool { return h.GetName() == name }):
		return b.File.At(at, "keep one of them; basic_auth is an Authorization header", "the origin has the header %s twice", name)
	}
	access.Headers = append(access.Headers, b.seal(name, value))
	return nil
}

// basicAuth reads user:password, or an object with each.
func (b *builder) basicAuth(node *document.Node, access *corev1.Access) (err error) {
	var user, password string
	if document.IsObject(node) {
		err = b.File.Fields(node, "basic_auth", readers{"user": b.into(&user, "user"), "username": b.into(&user, "username"), "password": b.into(&password, "password")})
	} else if err = b.into(&user, "basic_auth")(node); err == nil {
		user, password, _ = strings.Cut(user, ":")
	}
	if err != nil {
		return err
	} else if user == "" || password == "" || strings.Contains(user, ":") {
		return b.File.At(node, `write: basic_auth: "qa:${STAGING_PASSWORD}"`, "basic_auth needs a user, with no colon, and a password")
	}
	b.hide("password", password)
	return b.addHeader(node, access, "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

// headers hides a value that is from the environment, or under a credential's name.
func (b *builder) headers(node *document.Node, access *corev1.Access) error {
	if !document.IsObject(node) {
		return b.File.At(node, `write: headers: { X-Bypass: "${BYPASS_TOKEN}" }`, "headers must be names with values")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		value, err := b.text(pair[1], "a header's value", func(name, value string) string {
			if secret.Distinctive(value) || secret.IsSensitive(name) {
				b.hide(name, value)
			}
			return value
		})
		if err == nil {
			err = b.addHeader(pair[0], access, pair[0].Value, strings.TrimSpace(value))
		}
		if err != nil {
			return err
		} else if secret.IsSensitive(pair[0].Value) {
			b.hide("credential", value[httpstep.SchemeLength(value):])
		}
	}
	return nil
}

func (b *builder) proxy(node *document.Node, access *corev1.Access) error {
	text, err := b.File.Text(node, "proxy")
	if err != nil {
		return err
	}
	if text, err = b.address(text); err != nil {
		return b.File.At(node, "export it, or put it in an --env-file", "%v", err)
	} else if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return b.File.At(node, "write: http://user:${PROXY_PASSWORD}@proxy.example.com:3128", "the proxy is not an http, https or socks5 address")
	}
	access.Proxy = b.seal("proxy", text)
	return nil
}
