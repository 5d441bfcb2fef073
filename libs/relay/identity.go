package relay

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"net"
	"time"
)

// Identity is the key that relays show to one browser. It lives only in memory, and nothing else trusts it.
type Identity struct {
	key *ecdsa.PrivateKey
	// Fingerprint is for Chromium's --ignore-certificate-errors-spki-list.
	Fingerprint string
}

// NewIdentity makes a random one.
func NewIdentity() (*Identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(key.Public())
	sum := sha256.Sum256(public)
	return &Identity{key, base64.StdEncoding.EncodeToString(sum[:])}, err
}

func (i *Identity) configFor(host string) *tls.Config {
	return &tls.Config{NextProtos: []string{"h2", "http/1.1"}, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		template := &x509.Certificate{Subject: pkix.Name{CommonName: "qamesh relay"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0)}
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = []net.IP{ip}
		} else {
			template.DNSNames = []string{host}
		}
		der, err := x509.CreateCertificate(rand.Reader, template, template, i.key.Public(), i.key)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: i.key}, err
	}}
}
