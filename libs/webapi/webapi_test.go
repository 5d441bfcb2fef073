package webapi

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

// serve returns a client of handle, which is told the number of the call.
func serve(t *testing.T, handle func(call int32, w http.ResponseWriter, r *http.Request)) (*Client, *atomic.Int32) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(calls.Add(1), w, r) }))
	t.Cleanup(server.Close)
	key, err := secret.NewKey()
	require.NoError(t, err)
	token, err := key.Seal("token", "s3cret\n")
	require.NoError(t, err)
	api := API{Name: "Acme", MostMB: 1, Credential: func(user, token string) (string, string) { return "X-Token", Basic(user, token) }}
	client, err := api.Open(&corev1.ServiceAccount{Url: server.URL, User: "ann", Token: token}, key, nil)
	require.NoError(t, err)
	return client, &calls
}

func TestAShortWaitIsSatOut(t *testing.T) {
	client, calls := serve(t, func(call int32, w http.ResponseWriter, _ *http.Request) {
		if call == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	answer, err := client.Do(t.Context(), Request{})
	require.NoError(t, err)
	assert.True(t, answer.OK())
	assert.EqualValues(t, 2, calls.Load())
}

func TestWhatEndsACallAtOnce(t *testing.T) {
	for words, each := range map[string]struct {
		code   codes.Code
		handle http.HandlerFunc
	}{
		"a wait of 2h0m0s": {codes.ResourceExhausted, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7200")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
		"follows no redirect": {codes.FailedPrecondition, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login/s3cret", http.StatusFound) }},
		"limit of 1 MB":       {codes.OutOfRange, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("a", 1<<20+1)) }},
		"no whole answer":     {codes.Unavailable, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }},
	} {
		client, calls := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) { each.handle(w, r) })
		_, err := client.Do(t.Context(), Request{})
		require.ErrorContains(t, err, words)
		assert.Equal(t, each.code, status.Code(err))
		assert.NotContains(t, err.Error(), "s3cret")
		assert.EqualValues(t, 1, calls.Load())
	}
}

func TestAnEchoedTokenIsInNoError(t *testing.T) {
	client, _ := serve(t, func(_ int32, w http.ResponseWriter, r *http.Request) {
		http.Error(w, "s3cret, or "+r.Header.Get("X-Token"), http.StatusForbidden)
	})
	answer, err := client.Do(t.Context(), Request{})
	require.NoError(t, err)
	assert.ErrorContains(t, client.Failure(answer, string(answer.Body)), "refused the token (HTTP 403: [token], or Basic [token])")
}

func TestAskedWait(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	inAMinute := fmt.Sprint(now.Add(time.Minute).UnixMilli())
	for _, each := range []struct {
		header http.Header
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"60"}}, time.Minute},
		{http.Header{"Retry-After": {"Tue, 01 Jan 2030 00:01:00 GMT"}}, time.Minute},
		{http.Header{"X-Ratelimit-Reset": {"2030-01-01T00:01Z"}}, time.Minute},
		{http.Header{"X-Ratelimit-Requests-Reset": {inAMinute}, "X-Ratelimit-Requests-Remaining": {"0"}}, time.Minute},
		{http.Header{"X-Ratelimit-Requests-Reset": {inAMinute}, "X-Ratelimit-Requests-Remaining": {"9"}}, 0},
		{http.Header{"Retry-After": {"soon"}}, 0},
	} {
		assert.Equal(t, each.want, askedWait(each.header, now), each.header)
	}
}
