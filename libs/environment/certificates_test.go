package environment

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/secret"
)

func TestAClientCertificateIsReadInEachFormOrRefusedByCause(t *testing.T) {
	t.Chdir(t.TempDir())
	save := func(name string, data []byte) { require.NoError(t, os.WriteFile(name, data, 0o600)) }
	issue := func(name string, life time.Duration) []byte {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		template := &x509.Certificate{NotBefore: time.Now().Add(-2 * time.Hour), NotAfter: time.Now().Add(life)}
		der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(der)
		require.NoError(t, err)
		private, err := x509.MarshalECPrivateKey(key)
		require.NoError(t, err)
		pfx, err := pkcs12.Modern.Encode(key, leaf, nil, "open sesame")
		require.NoError(t, err)
		private = pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})
		for ending, data := range map[string][]byte{".der": der, ".crt": certificatePEM(der), ".key": private, ".pem": slices.Concat([]byte("\ufeff"), private, certificatePEM(der)), ".pfx": pfx} {
			save(name+ending, data)
		}
		return der
	}
	want := issue("a", time.Hour)
	issue("old", -time.Hour)
	key, err := secret.NewKey()
	require.NoError(t, err)
	for setting, problem := range map[string]string{
		"a.pem": "", "{cert: a.crt, key: a.key}": "", "{cert: a.der, key: a.key}": "", "{pfx: a.pfx, passphrase: open sesame}": "",
		"a.crt": "it has no private key", "old.pem": "it expired on", "{cert: a.crt, key: old.key}": "does not match", "a.pfx": "is not in PEM", "b.pem": "b.pem",
		"{pfx: a.pfx, passphrase: shut}": "the passphrase of a.pfx is wrong", "{pfx: a.crt}": "a.crt is not a PKCS #12 file",
	} {
		save("qamesh.yaml", []byte("https://a.test: {client_certificate: "+setting+"}"))
		node, err := document.Read("qamesh.yaml")
		require.NoError(t, err)
		built, err := Settings{File: "qamesh.yaml", Origins: []*document.Node{node}}.Build(key.Sealer)
		if problem != "" {
			assert.ErrorContains(t, err, problem, setting)
			continue
		}
		require.NoError(t, err, setting)
		both, err := key.Open(built.GetAccess()[0].GetClientCertificate())
		require.NoError(t, err)
		pair, err := tls.X509KeyPair([]byte(both), []byte(both))
		require.NoError(t, err)
		assert.Equal(t, want, pair.Leaf.Raw, setting)
	}
}
