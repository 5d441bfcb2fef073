package inbox

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
)

func TestAGuardedRunReadsOnlyATrustedInbox(t *testing.T) {
	mailpit := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(`{"total": 0}`)) }))
	defer mailpit.Close()
	imap, _ := startIMAP(t, nil)
	for _, address := range []string{mailpit.URL, imap} {
		var refusal *guard.Refusal
		at := parsed(t, address)
		_, err := new(Set).Open(t.Context(), at, &corev1.Guard{})
		require.ErrorAs(t, err, &refusal, address)
		assert.Equal(t, at.Host, refusal.Host)

		reader, err := new(Set).Open(t.Context(), at, &corev1.Guard{TrustedHosts: []string{at.Host}})
		require.NoError(t, err, address)
		reader.Close()
	}
}

func TestAGuardedRunListensOnlyWhereItMay(t *testing.T) {
	var set Set
	defer set.Close()
	mine, _ := startCatcher(t, &set)
	allowed := &corev1.Guard{MailListener: strings.TrimPrefix(mine, "smtp://")}
	_, err := set.Open(t.Context(), parsed(t, mine), allowed)
	require.NoError(t, err)
	_, err = set.Open(t.Context(), parsed(t, mine), &corev1.Guard{})
	assert.ErrorContains(t, err, "does not listen", "another run's server is not shared")

	other := freeAddress(t)
	assert.ErrorContains(t, set.Listen(parsed(t, "smtp://"+other), allowed), "only at "+mine)
	listener, err := net.Listen("tcp", other)
	require.NoError(t, err, "the port was taken")
	listener.Close()
}
