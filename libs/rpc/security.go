package rpc

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

const (
	// certificateName is in every service's certificate, since their addresses change.
	certificateName = "qamesh"
	shortestToken   = 16
)

// Security is what services know one another by: a token, mutual TLS, or both. Without either they stay on loopback.
type Security struct {
	Token string
	// These name files. The first two are read for each connection, so they can be renewed.
	Cert, Key, CA string
}

func (s Security) allows(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil || s != (Security{}) || host == "localhost" || net.ParseIP(host).IsLoopback() {
		return err
	}
	return fmt.Errorf("%s is not on loopback, so gRPC there needs a token or mutual TLS\n  Try: set QAMESH_RPC_TOKEN, or --rpc-cert, --rpc-key and --rpc-ca", address)
}

func (s Security) options() (dialing []grpc.DialOption, serving []grpc.ServerOption, err error) {
	transport := insecure.NewCredentials()
	if s.Cert+s.Key+s.CA != "" {
		config, err := s.tls()
		if err != nil {
			return nil, nil, fmt.Errorf("--rpc-cert, --rpc-key and --rpc-ca: %w", err)
		}
		transport = credentials.NewTLS(config)
	}
	dialing, serving = []grpc.DialOption{grpc.WithTransportCredentials(transport)}, []grpc.ServerOption{grpc.Creds(transport)}
	if s.Token == "" {
		return dialing, serving, nil
	} else if len(s.Token) < shortestToken || strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, nil, fmt.Errorf("QAMESH_RPC_TOKEN must have %d or more characters of ASCII, and no spaces\n  Try: openssl rand -base64 32", shortestToken)
	}
	given := bearer("Bearer " + s.Token)
	return append(dialing, grpc.WithPerRPCCredentials(given)), append(serving, grpc.InTapHandle(given.admit)), nil
}

func (s Security) tls() (*tls.Config, error) {
	if s.Cert == "" || s.Key == "" || s.CA == "" {
		return nil, errors.New("give all three")
	}
	load := func() (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(s.Cert, s.Key)
		return &pair, err
	}
	trusted := x509.NewCertPool()
	authorities, err := os.ReadFile(s.CA)
	if err != nil {
		return nil, err
	} else if !trusted.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no certificate", s.CA)
	}
	own, err := load()
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion: tls.VersionTLS13, RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert, ServerName: certificateName,
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return load() },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return load() },
		// The authority may sign for other systems too.
		VerifyConnection: func(c tls.ConnectionState) error { return c.PeerCertificates[0].VerifyHostname(certificateName) },
	}, own.Leaf.VerifyHostname(certificateName)
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// admit runs before any of the request is read, and for streams too.
func (b bearer) admit(ctx context.Context, _ *tap.Info) (context.Context, error) {
	if given := metadata.ValueFromIncomingContext(ctx, "authorization"); len(given) == 0 || subtle.ConstantTimeCompare([]byte(given[0]), []byte(b)) != 1 {
		return ctx, status.Error(codes.Unauthenticated, "the call does not have this service's QAMESH_RPC_TOKEN")
	}
	return ctx, nil
}
