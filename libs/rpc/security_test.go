package rpc

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace/noop"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/testbed"
)

const token = "sixteen-or-more-characters"

// Nothing here opens a socket: NewTCP does not listen, and Dial does not connect.
func TestOffLoopbackNeedsSecurity(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:1": true, "127.1.2.3:1": true, "[::1]:1": true, "localhost:1": true,
		":1": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.invalid:1": false, "127.0.0.1.invalid:1": false, "127.0.0.1": false,
	} {
		assert.Equal(t, allowed, Security{}.allows(address) == nil, address)
	}
	for security, want := range map[Security]string{{}: "needs a token or mutual TLS", {Token: token}: "<nil>", issue(t, authority(t), "qamesh"): "<nil>"} {
		_, err := NewTCP(TCPConfig{Address: "0.0.0.0:0", Security: security, Tracing: noop.NewTracerProvider()})
		assert.Contains(t, fmt.Sprint(err), want)
		_, err = network(t, security).Dial("0.0.0.0:0")
		assert.Contains(t, fmt.Sprint(err), want)
	}
}

func TestUnusableSecurityIsRefused(t *testing.T) {
	ca := authority(t)
	good := issue(t, ca, "qamesh")
	for security, want := range map[Security]string{
		{Token: "hunter2"}: "16 or more", {Token: "hunter2 " + token}: "no spaces",
		{CA: good.CA}: "give all three", {Cert: good.Cert, Key: good.Key, CA: good.Key}: "holds no certificate",
		{Cert: good.Cert, Key: issue(t, ca, "qamesh").Key, CA: good.CA}: "does not match", issue(t, ca, "other"): "not qamesh",
	} {
		_, err := NewTCP(TCPConfig{Address: "127.0.0.1:0", Security: security, Tracing: noop.NewTracerProvider()})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func authority(t *testing.T) *testbed.CA {
	ca, err := testbed.NewCA(t.TempDir())
	require.NoError(t, err)
	return ca
}

func issue(t *testing.T, ca *testbed.CA, name string) Security {
	cert, key, err := ca.Issue(name)
	require.NoError(t, err)
	return Security{Cert: cert, Key: key, CA: ca.File}
}

// ends asserts how a call and a stream both end.
func ends(t *testing.T, want codes.Code, conn grpc.ClientConnInterface, who string) {
	t.Helper()
	// A busy machine may need more than one try to connect.
	patient := grpc.WaitForReady(want != codes.Unavailable)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	assert.Equal(t, want, status.Code(check(ctx, conn, patient)), who)
	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(ctx, patient)
	if err == nil {
		// Recv says why, if this fails.
		_ = stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}})
		_, err = stream.Recv()
	}
	assert.Equal(t, want, status.Code(err), "%s, on a stream", who)
}

func TestOnlyTheTokenAdmits(t *testing.T) {
	for _, security := range []Security{{}, issue(t, authority(t), "qamesh")} {
		security.Token = token
		address := serve(t, network(t, security))
		for given, want := range map[string]codes.Code{token: codes.OK, "": codes.Unauthenticated, token + "x": codes.Unauthenticated, token[:20]: codes.Unauthenticated} {
			security.Token = given
			ends(t, want, dial(t, network(t, security), address), given)
		}
	}
}

// plainTLS is another program's: it checks nothing of its own, and shows its certificate whoever is asked for.
func plainTLS(t *testing.T, trusts *testbed.CA, own Security) credentials.TransportCredentials {
	pem, err := os.ReadFile(trusts.File)
	require.NoError(t, err)
	config := &tls.Config{ServerName: certificateName, RootCAs: x509.NewCertPool()}
	require.True(t, config.RootCAs.AppendCertsFromPEM(pem))
	if own.Cert != "" {
		pair, err := tls.LoadX509KeyPair(own.Cert, own.Key)
		require.NoError(t, err)
		config.Certificates = []tls.Certificate{pair}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	return credentials.NewTLS(config)
}

func TestMutualTLSAdmitsOnlyOurNameFromOurAuthority(t *testing.T) {
	ca := authority(t)
	ours := network(t, issue(t, ca, "qamesh"))
	address := serve(t, ours)
	ends(t, codes.OK, dial(t, network(t, issue(t, ca, "qamesh")), address), "a peer")
	for who, other := range map[string]struct {
		credentials.TransportCredentials
		want codes.Code
	}{
		"a good certificate": {plainTLS(t, ca, issue(t, ca, "qamesh")), codes.OK},
		"no TLS":             {insecure.NewCredentials(), codes.Unavailable},
		"no certificate":     {plainTLS(t, ca, Security{}), codes.Unavailable},
		"another authority":  {plainTLS(t, ca, issue(t, authority(t), "qamesh")), codes.Unavailable},
		"another name":       {plainTLS(t, ca, issue(t, ca, "other")), codes.Unavailable},
	} {
		conn, err := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(other.TransportCredentials), grpc.WithNoProxy())
		require.NoError(t, err)
		ends(t, other.want, conn, "a caller with "+who)
		require.NoError(t, conn.Close())
		ends(t, other.want, dial(t, ours, serve(t, network(t, Security{}), grpc.Creds(other.TransportCredentials))), "a server with "+who)
	}
}

func TestARenewedCertificateIsUsedWithoutARestart(t *testing.T) {
	ca := authority(t)
	files, renewed := issue(t, authority(t), "qamesh"), issue(t, ca, "qamesh")
	files.CA = ca.File
	on := network(t, files)
	ends(t, codes.Unavailable, dial(t, on, serve(t, on)), "before")
	require.NoError(t, errors.Join(os.Rename(renewed.Cert, files.Cert), os.Rename(renewed.Key, files.Key)))
	ends(t, codes.OK, dial(t, on, serve(t, on)), "after")
}
