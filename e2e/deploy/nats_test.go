package deploy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

const patience = 20 * time.Second

type node struct {
	*server.Server
	options []nats.Option
}

// startNode runs a configuration file alone, on free loopback ports.
func startNode(t *testing.T, file string, options ...nats.Option) node {
	config, err := server.ProcessConfigFile(file)
	require.NoError(t, err)
	config.Host, config.Port, config.HTTPHost, config.HTTPPort = "127.0.0.1", server.RANDOM_PORT, "127.0.0.1", server.RANDOM_PORT
	config.Cluster, config.Routes, config.ClientAdvertise = server.ClusterOpts{}, nil, ""
	config.StoreDir, config.NoSigs = t.TempDir(), true
	s, err := server.NewServer(config)
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(patience))
	return node{s, options}
}

// clusterNode runs cluster.conf. Each user's password is "1-" and its name.
func clusterNode(t *testing.T) node {
	dir := t.TempDir()
	ca, err := testbed.NewCA(dir)
	require.NoError(t, err)
	cert, key, err := ca.Issue("127.0.0.1")
	require.NoError(t, err)
	paths := strings.NewReplacer("/etc/nats/tls/tls.crt", cert, "/etc/nats/tls/tls.key", key, "/etc/nats/tls/ca.crt", ca.File)
	for _, name := range []string{"cluster.conf", "accounts.conf"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(paths.Replace(read(t, root+"deploy/nats/"+name))), 0o600))
	}
	t.Setenv("NATS_NODE", "nats-0.example.com")
	t.Setenv("QAMESH_PASSWORD", `"1-qamesh"`)
	t.Setenv("WORKSPACE_DEFAULT_PASSWORD", `"1-workspace-default"`)
	return startNode(t, filepath.Join(dir, "cluster.conf"), nats.RootCAs(ca.File))
}

func (n node) as(t *testing.T, user string) *nats.Conn {
	conn, err := nats.Connect(n.ClientURL(), append(n.options, nats.UserInfo(user, "1-"+user), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))...)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func TestComposesNATSTakesOnlyItsPassword(t *testing.T) {
	file, _ := secrets(t)
	// Unquoted, NATS would read this as a size.
	t.Setenv("NATS_PASSWORD", containers(t, file, "NATS_PASSWORD=12e3")["nats"].Get("environment.NATS_PASSWORD").Str)
	n := startNode(t, root+"deploy/nats/compose.conf")
	assert.True(t, n.JetStreamEnabled())

	_, err := nats.Connect(n.ClientURL())
	require.ErrorIs(t, err, nats.ErrAuthorization)
	conn, err := nats.Connect(n.ClientURL(), nats.UserInfo("qamesh", "12e3"))
	require.NoError(t, err)
	conn.Close()
}

func TestAWorkspaceReachesOnlyItsOwnSubjects(t *testing.T) {
	n := clusterNode(t)
	mesh, workspace := n.as(t, "qamesh"), n.as(t, "workspace-default")
	// firstOf shows a refusal without a wait, since messages keep their order.
	firstOf := func(from, to *nats.Conn, pattern string, subjects ...string) *nats.Msg {
		heard, err := to.SubscribeSync(pattern)
		require.NoError(t, err)
		require.NoError(t, to.Flush())
		for _, subject := range subjects {
			require.NoError(t, from.Publish(subject, nil))
		}
		msg, err := heard.NextMsg(patience)
		require.NoError(t, err)
		return msg
	}
	const request, event = "qamesh.execution.request.default", "qamesh.execution.event.default.r1"
	assert.Equal(t, request, firstOf(workspace, mesh, "qamesh.>", "qamesh.task.discovery", "qamesh.execution.request.other", request).Subject)
	assert.Equal(t, event, firstOf(mesh, workspace, "qamesh.execution.event.default.>", "qamesh.execution.event.other.r1", event).Subject)

	_, err := workspace.SubscribeSync("qamesh.execution.event.other.>")
	require.NoError(t, err)
	require.NoError(t, workspace.Flush())
	assert.ErrorContains(t, workspace.LastError(), `Subscription to "qamesh.execution.event.other.>"`)
}
