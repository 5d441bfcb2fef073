package bus

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

// pingComesTo returns the first error that matches, or "<nil>", since a connection is made in the background.
func pingComesTo(t *testing.T, to External, pattern string) (text string) {
	t.Helper()
	b := busOn(t, func() (*nats.Conn, error) { return to.Dial("test") }, 0)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		text = fmt.Sprint(ping(b))
		assert.Regexp(t, pattern, text)
	}, time.Minute, 5*time.Millisecond)
	return text
}

func authority(t *testing.T) *testbed.CA {
	ca, err := testbed.NewCA(t.TempDir())
	require.NoError(t, err)
	return ca
}

func wrongSettingsAreNamed(t *testing.T, cluster *testbed.NATS) {
	address, err := url.Parse(cluster.Nodes[0].URL)
	require.NoError(t, err)
	password, _ := address.User.Password()
	for why, wrong := range map[string]External{
		"(?i)authorization violation": {URLs: strings.ReplaceAll(cluster.URL, password, password+"x"), CA: cluster.CA},
		"unknown authority":           {URLs: cluster.URL, CA: authority(t).File},
	} {
		assert.NotContains(t, pingComesTo(t, wrong, why), password)
	}
}

// The node that is lost leads the stream, and has the caller's and the worker's connections.
func workOutlivesANode(w *world, cluster *testbed.NATS) {
	var lost *testbed.Server
	w.eventually(func() error {
		leader := w.stream(taskStream).CachedInfo().Cluster.Leader
		for i, node := range cluster.Nodes {
			if leader == fmt.Sprint("nats-", i+1) {
				lost = node
				return nil
			}
		}
		return errors.New("the stream has no leader")
	})
	// They hear of the other nodes from that one.
	w.dial = func() (*nats.Conn, error) { return External{URLs: lost.URL, CA: cluster.CA}.Dial("test") }
	w.bus = w.connect(0)
	taken, killed := make(chan bool, 100), make(chan struct{})
	w.worker(0, 1, func(_ context.Context, text string) (string, error) {
		taken <- true
		<-killed
		return text, nil
	})
	held := w.askLater("held")
	next(w, taken)
	lost.Kill()
	close(killed)
	assert.Equal(w, "new", next(w, w.askLater("new")))
	assert.Equal(w, "held", next(w, held))
}

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	port, err := testbed.FreePort()
	require.NoError(t, err)
	// However one is misread, it names only this port.
	for _, bad := range []string{"http://u:hunter2@HOST", "u:hunter2@HOST", "nats://u:hunter2%zz@HOST", "nats://HOST/hunter2@HOST", "nats://HOST?hunter2@HOST", "nats://HOST,hunter2@HOST"} {
		_, err := External{URLs: strings.ReplaceAll(bad, "HOST", fmt.Sprint("127.0.0.1:", port))}.Dial("test")
		require.ErrorContains(t, err, "is not an address", bad)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
