package testbed

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withWrongPassword(t *testing.T, address string) string {
	u, err := url.Parse(address)
	require.NoError(t, err)
	u.User = url.UserPassword(u.User.Username(), "wrong")
	return u.String()
}

func TestPostgresKeepsWhatWasCommitted(t *testing.T) {
	t.Parallel()
	server := Postgres(t)
	_, err := pgx.Connect(t.Context(), withWrongPassword(t, server.URL))
	require.ErrorContains(t, err, "password authentication failed")

	for round, end := range []func(){server.Kill, server.Stop, func() {}} {
		conn, err := pgx.Connect(t.Context(), server.URL)
		require.NoError(t, err)
		defer conn.Close(t.Context())
		_, err = conn.Exec(t.Context(), "CREATE TABLE IF NOT EXISTS rounds (); INSERT INTO rounds DEFAULT VALUES")
		require.NoError(t, err)
		var rows int
		require.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM rounds").Scan(&rows))
		assert.Equal(t, round+1, rows)
		end()
		require.NoError(t, server.Start())
	}
}

// The tests of libs/blob restart it.
func TestS3RefusesStrangers(t *testing.T) {
	t.Parallel()
	server := S3(t)
	response, err := http.Get(server.URL + "/bucket/key")
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, http.StatusForbidden, response.StatusCode)
}

func TestNATSKeepsItsStreamsWhenEveryNodeIsKilled(t *testing.T) {
	t.Parallel()
	for _, nodes := range []int{1, 3} {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) {
			t.Parallel()
			cluster := NATSCluster(t, nodes)
			_, err := nats.Connect(withWrongPassword(t, cluster.Nodes[0].URL), nats.RootCAs(cluster.CA))
			require.ErrorIs(t, err, nats.ErrAuthorization)
			_, err = nats.Connect(cluster.URL)
			require.ErrorContains(t, err, "certificate")

			connect := func() jetstream.JetStream {
				conn, err := nats.Connect(cluster.URL, nats.RootCAs(cluster.CA), nats.NoReconnect())
				require.NoError(t, err)
				t.Cleanup(conn.Close)
				js, err := jetstream.New(conn)
				require.NoError(t, err)
				return js
			}
			_, err = connect().CreateStream(t.Context(), jetstream.StreamConfig{Name: "KEPT", Replicas: nodes})
			require.NoError(t, err)
			for _, node := range cluster.Nodes {
				node.Kill()
			}
			for _, node := range cluster.Nodes {
				require.NoError(t, node.Start())
			}
			var names []string
			for name := range connect().StreamNames(t.Context()).Name() {
				names = append(names, name)
			}
			assert.Equal(t, []string{"KEPT"}, names)
		})
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	server := Redis(t)
	server.Stop()
	require.NoError(t, server.write("redis.conf", "nonsense"))
	assert.ErrorContains(t, server.Start(), "nonsense")
}

func TestAPortIsGivenOnceAndIsNotEphemeral(t *testing.T) {
	ports, err := freePorts(100)
	require.NoError(t, err)
	low, high := ephemeralPorts()
	for _, port := range ports {
		assert.True(t, port < low || port > high, port)
		_, err := net.ListenPacket("udp", loopback(port))
		assert.Error(t, err, "the claim is held")
	}
}

func TestACertificateServesBothEnds(t *testing.T) {
	ca, err := NewCA(t.TempDir())
	require.NoError(t, err)
	cert, key, err := ca.Issue("qamesh", "127.0.0.1")
	require.NoError(t, err)
	pair, err := tls.LoadX509KeyPair(cert, key)
	require.NoError(t, err)
	authority, err := os.ReadFile(ca.File)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(authority))
	for name, use := range map[string]x509.ExtKeyUsage{"qamesh": x509.ExtKeyUsageClientAuth, "127.0.0.1": x509.ExtKeyUsageServerAuth} {
		_, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name, KeyUsages: []x509.ExtKeyUsage{use}})
		assert.NoError(t, err)
	}
}

type verdict struct {
	testing.TB
	said string
}

func (v *verdict) Skip(why ...any)  { v.said = "skip: " + fmt.Sprint(why...) }
func (v *verdict) Fatal(why ...any) { v.said = "fail: " + fmt.Sprint(why...) }

func TestAMissingProgramSkipsExceptUnderCI(t *testing.T) {
	for ci, want := range map[string]string{"": "skip", "1": "fail"} {
		t.Setenv("CI", ci)
		v := &verdict{TB: t}
		Program(v, "no-such-server")
		assert.Contains(t, v.said, want+": no-such-server is not installed")
	}
}
