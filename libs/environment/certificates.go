package environment

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/qamesh/qamesh/libs/document"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// largestPEM leaves room in a request, which carries it.
const largestPEM = 64 << 10

var pemStart = []byte("-----BEGIN ")

// readPEM returns a file's certificates and keys. A lone certificate may be in DER.
func readPEM(path string) ([]byte, error) {
	data, err := readSmall(path)
	if err != nil {
		return nil, err
	} else if _, err := x509.ParseCertificate(data); err == nil {
		return certificatePEM(data), nil
	}
	if data, err = document.ReadText(path); err != nil || !bytes.Contains(data, pemStart) {
		return nil, fmt.Errorf("%s is not in PEM, which starts with -----BEGIN", path)
	}
	return append(data, '\n'), nil
}

func readSmall(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > largestPEM {
		return nil, fmt.Errorf("%s is larger than %d KiB; the system's authorities need not be in it", path, largestPEM>>10)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, document.FileError(path, err)
	}
	return data, nil
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

func (b *builder) authorities(node *document.Node, access *corev1.Access) error {
	path, err := b.text(node, "ca", asItIs)
	if err != nil {
		return err
	}
	rest, err := readPEM(path)
	for err == nil {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			break
		} else if block.Type == "CERTIFICATE" {
			_, err = x509.ParseCertificate(block.Bytes)
			access.Authorities += string(certificatePEM(block.Bytes))
		}
	}
	if err == nil && access.GetAuthorities() == "" {
		err = fmt.Errorf("%s holds no whole certificate", path)
	}
	if err != nil {
		return b.File.At(node, "", "the ca cannot be used: %v", err)
	}
	return nil
}

// clientCertificate reads the name of one PEM file with both, or an object with cert and key, or pfx and passphrase.
func (b *builder) clientCertificate(node *document.Node, access *corev1.Access) (err error) {
	var cert, key, pfx, passphrase string
	if document.IsObject(node) {
		err = b.File.Fields(node, "a client certificate", readers{
			"cert": b.into(&cert, "cert"), "key": b.into(&key, "key"), "pfx": b.into(&pfx, "pfx"), "passphrase": b.into(&passphrase, "passphrase"),
		})
	} else {
		err = b.into(&cert, "client_certificate")(node)
	}
	if err != nil {
		return err
	}
	var both []byte
	switch {
	case (cert == "") == (pfx == ""):
		err = errors.New("give cert and key, or pfx and passphrase")
	case pfx != "":
		both, err = readPKCS12(pfx, passphrase)
	default:
		both, err = readPair(cert, cmp.Or(key, cert))
	}
	if err == nil {
		err = checkPair(both)
	}
	if err != nil {
		return b.File.At(node, "", "the client certificate cannot be used: %v", err)
	}
	access.ClientCertificate = b.seal("client_certificate", string(both))
	return nil
}

func readPair(cert, key string) ([]byte, error) {
	both, err := readPEM(cert)
	if err == nil && key != cert {
		var more []byte
		more, err = readPEM(key)
		both = append(both, more...)
	}
	if bytes.Contains(both, []byte("ENCRYPTED")) {
		return nil, fmt.Errorf("the key in %s is encrypted; give it unencrypted, or as a pfx with its passphrase", key)
	}
	return both, err
}

func readPKCS12(path, passphrase string) ([]byte, error) {
	data, err := readSmall(path)
	if err != nil {
		return nil, err
	}
	key, leaf, chain, err := pkcs12.DecodeChain(data, passphrase)
	if _, unknown := errors.AsType[pkcs12.NotImplementedError](err); unknown {
		return nil, fmt.Errorf("%s: %w", path, err)
	} else if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return nil, fmt.Errorf("the passphrase of %s is wrong", path)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not a PKCS #12 file with one key and its certificate", path)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	both := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})
	for _, each := range append([]*x509.Certificate{leaf}, chain...) {
		both = append(both, certificatePEM(each.Raw)...)
	}
	return both, err
}

func checkPair(both []byte) error {
	if !bytes.Contains(both, []byte("PRIVATE KEY")) {
		return errors.New("it has no private key; name that file as key")
	}
	pair, err := tls.X509KeyPair(both, both)
	switch now := time.Now(); {
	case err != nil:
		return err
	case now.After(pair.Leaf.NotAfter):
		return fmt.Errorf("it expired on %s", pair.Leaf.NotAfter.Format(time.DateOnly))
	case now.Before(pair.Leaf.NotBefore):
		return fmt.Errorf("it is not valid until %s", pair.Leaf.NotBefore.Format(time.DateTime))
	}
	return nil
}
