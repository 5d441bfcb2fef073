package board

import (
	"context"
	"net"
	"net/url"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

func open(t *testing.T, url string) Board {
	b, err := OpenRedis(url)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, b.Close()) })
	return b
}

// useAll makes every call that asks Redis.
func useAll(ctx context.Context, b Board) []error {
	_, notes := b.Notes(ctx)
	_, allow := b.Allow(ctx, "key", Rate{Burst: 1, Every: long})
	_, _, get := b.Get(ctx, "key")
	_, first := b.First(ctx, "key", long)
	return []error{notes, allow, get, first, b.Withdraw(ctx, "id"), b.Post(ctx, "id", nil, long), b.Put(ctx, "key", nil, long), b.Ping(ctx)}
}

func TestRedisIsFoundAgainByTheFirstCall(t *testing.T) {
	t.Parallel()
	server := testbed.Redis(t)
	server.Kill()
	// So small a pool would give up dialling at its first failure.
	b := open(t, server.URL+"?pool_size=1")
	for range 2 {
		for _, err := range useAll(t.Context(), b) {
			assert.ErrorIs(t, err, syscall.ECONNREFUSED)
		}
		require.NoError(t, server.Start())
		for _, err := range useAll(t.Context(), b) {
			assert.NoError(t, err)
		}
		server.Kill()
	}
}

func TestASilentRedisDoesNotHoldACall(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	// With the client's own timeouts off, only our deadline can end the call.
	err = open(t, "redis://"+silent.Addr().String()+"?read_timeout=-1&write_timeout=-1").Ping(t.Context())
	assert.ErrorContains(t, err, "ask Redis at "+silent.Addr().String())
}

func TestEveryKeyIsOursAndLapses(t *testing.T) {
	t.Parallel()
	b := open(t, testbed.Redis(t).URL)
	useAll(t.Context(), b)
	client := b.(*shared).client
	keys := client.Keys(t.Context(), "*").Val()
	assert.ElementsMatch(t, []string{"qamesh:notes", "qamesh:rate:key", "qamesh:first:key", "qamesh:cache:key"}, keys)
	for _, key := range keys {
		assert.Positive(t, client.TTL(t.Context(), key).Val(), key)
	}
}

func TestNoErrorShowsThePassword(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{
		"http://:hunter2@127.0.0.1", "redis://:hunter2%zz@127.0.0.1", "redis://:hunter2/x@127.0.0.1", "redis://:1?hunter2@127.0.0.1",
		"redis://:1#hunter2@127.0.0.1", ":hunter2@127.0.0.1", "",
	} {
		_, err := OpenRedis(bad)
		require.ErrorContains(t, err, "is not like redis://", bad)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	wrong, err := url.Parse(testbed.Redis(t).URL)
	require.NoError(t, err)
	wrong.User = url.UserPassword("", "hunter2")
	err = open(t, wrong.String()).Ping(t.Context())
	require.ErrorContains(t, err, "WRONGPASS")
	assert.NotContains(t, err.Error(), "hunter2")
}
