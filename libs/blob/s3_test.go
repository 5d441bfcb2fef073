package blob

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

// onlyCredentials keeps the SDK from the settings of whoever runs the tests, and from any metadata service.
func onlyCredentials(t *testing.T, access, secret string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", access)
	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
}

func openS3(t *testing.T, cfg S3Config) *S3 {
	s, err := OpenS3(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// A bed is a server with the bucket "evidence".
type bed struct{ *testbed.Server }

// store returns a new, empty part of the bucket.
func (b bed) store(t *testing.T, cfg S3Config) *S3 {
	if cfg.URL = "s3://evidence/" + rand.Text(); cfg.Endpoint == "" {
		cfg.Endpoint = b.URL
	}
	return openS3(t, cfg)
}

// proxy stands before the server, and lets change see each answer.
func (b bed) proxy(t *testing.T, change func(*http.Response)) string {
	target, err := url.Parse(b.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.FlushInterval, proxy.ErrorLog = -1, log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(r *http.Response) error { change(r); return nil }
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

// The cases share one server, which is slow to start.
func TestS3(t *testing.T) {
	b := bed{testbed.S3(t)}
	onlyCredentials(t, b.AccessKey, b.SecretKey)
	require.NoError(t, b.store(t, S3Config{}).Ready(t.Context()))

	conform(t, func(t *testing.T) Store { return b.store(t, S3Config{}) })
	t.Run("prefixes nest", b.prefixesNest)
	t.Run("ready says what is missing", b.readySaysWhatIsMissing)
	t.Run("links need no credentials", b.linksNeedNoCredentials)
	t.Run("remove goes past one page", b.removeGoesPastOnePage)
	t.Run("large content is not held in memory", b.largeContent)
	t.Run("a cut download goes on", b.cutDownload)
	t.Run("calls ride out a restart", b.restart)
}

func (b bed) prefixesNest(t *testing.T) {
	root := openS3(t, S3Config{URL: "s3://evidence", Endpoint: b.URL})
	nested := openS3(t, S3Config{URL: "s3://evidence/a/b/", Endpoint: b.URL + "/"})
	put(t, nested.Under("c/").Under("../d"), "key", "content")
	assert.Equal(t, "content", get(t, root, "a/b/c/d/key"))
	assert.Equal(t, "content", get(t, nested, "c/d/key"))
}

func (b bed) readySaysWhatIsMissing(t *testing.T) {
	cfg := S3Config{URL: "s3://made-late", Endpoint: b.URL}
	s := openS3(t, cfg)
	var replicas sync.WaitGroup
	for range 4 {
		replicas.Go(func() { assert.NoError(t, s.Ready(t.Context())) })
	}
	replicas.Wait()
	require.NoError(t, s.Ready(t.Context()))

	assert.ErrorContains(t, openS3(t, S3Config{URL: "s3://x", Endpoint: b.URL}).Ready(t.Context()), "the bucket x does not exist, and could not be made")
	onlyCredentials(t, b.AccessKey, "wrong")
	assert.ErrorContains(t, openS3(t, cfg).Ready(t.Context()), "refuses these credentials for the bucket made-late")
	onlyCredentials(t, "", "")
	assert.ErrorContains(t, openS3(t, cfg).Ready(t.Context()), "set AWS_ACCESS_KEY_ID")
}

func (b bed) linksNeedNoCredentials(t *testing.T) {
	const key, disposition = "w/a b+é.html", `attachment; filename="a b.html"`
	fetch := func(link string) (int, http.Header, string) {
		response, err := http.Get(link)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, response.Header, string(body)
	}
	public := b.proxy(t, func(*http.Response) {})
	for given, want := range map[string]string{"": b.URL, public: public} {
		s := b.store(t, S3Config{PublicURL: given})
		put(t, s, key, "content")
		link, err := s.Link(t.Context(), key, time.Hour, "text/plain", disposition)
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(link, want+"/evidence/"), link)
		assert.Contains(t, link, "X-Amz-Expires=3600&")

		_, header, body := fetch(link)
		assert.Equal(t, []string{"content", "text/plain", disposition}, []string{body, header.Get("Content-Type"), header.Get("Content-Disposition")})
		status, _, _ := fetch(strings.Replace(link, "plain", "html", 1))
		assert.Equal(t, http.StatusForbidden, status)

		_, err = s.Link(t.Context(), "../other", time.Hour, "", "")
		assert.ErrorIs(t, err, errOutside)
		_, err = s.Link(t.Context(), key, 0, "", "")
		assert.ErrorContains(t, err, "from a second to a week")
	}
}

func (b bed) removeGoesPastOnePage(t *testing.T) {
	s := b.store(t, S3Config{})
	var keys []string
	for i := range removePage + 1 {
		keys = append(keys, AttemptFolder("w", "e", 1).Screenshot(uint32(i)))
		put(t, s, keys[i], "")
	}
	require.NoError(t, s.Remove(t.Context(), "w/e"))
	assertMissing(t, s, keys...)
}

func (b bed) largeContent(t *testing.T) {
	const size = 24 << 20
	scratch := filepath.Join(t.TempDir(), "scratch")
	s := b.store(t, S3Config{Scratch: scratch})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, s.Put(t.Context(), "video", noise(size)))
	file, err := s.Open(t.Context(), "video")
	require.NoError(t, err)
	defer file.Close()
	assert.Equal(t, sum(t, noise(size)), sum(t, file))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/2))
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func (b bed) cutDownload(t *testing.T) {
	var gets atomic.Int32
	s := b.store(t, S3Config{Endpoint: b.proxy(t, func(r *http.Response) {
		if r.Request.Method == http.MethodGet && r.StatusCode < 300 {
			gets.Add(1)
			r.Body = struct {
				io.Reader
				io.Closer
			}{io.LimitReader(r.Body, 4), r.Body}
		}
	})})
	put(t, s, "key", "0123456789")
	assert.Equal(t, "0123456789", get(t, s, "key"))
	assert.EqualValues(t, 3, gets.Load())

	file, err := s.Open(t.Context(), "key")
	require.NoError(t, err)
	defer file.Close()
	put(t, s, "key", "abcdefghij")
	content, err := io.ReadAll(file)
	assert.ErrorContains(t, err, "PreconditionFailed")
	assert.Equal(t, "0123", string(content))
}

func (b bed) restart(t *testing.T) {
	s := b.store(t, S3Config{})
	put(t, s, "before", "kept")
	b.Kill()
	assert.ErrorContains(t, b.store(t, S3Config{}).Ready(t.Context()), "S3 does not answer")

	// refused returns a context that calls then each time a connection fails.
	refused := func(ctx context.Context, then func()) context.Context {
		return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{ConnectDone: func(_, _ string, err error) {
			if err != nil {
				then()
			}
		}})
	}
	impatient, cancel := context.WithCancel(t.Context())
	defer cancel()
	assert.ErrorIs(t, s.Put(refused(impatient, cancel), "during", noise(1)), context.Canceled)

	var failed, calls sync.WaitGroup
	failed.Add(2)
	calls.Go(func() {
		assert.NoError(t, s.Put(refused(t.Context(), sync.OnceFunc(failed.Done)), "during", io.MultiReader(strings.NewReader("sent"))))
	})
	calls.Go(func() {
		file, err := s.Open(refused(t.Context(), sync.OnceFunc(failed.Done)), "before")
		if assert.NoError(t, err) {
			defer file.Close()
			content, err := io.ReadAll(file)
			assert.NoError(t, err)
			assert.Equal(t, "kept", string(content))
		}
	})
	failed.Wait()
	assert.NoError(t, b.Start())
	calls.Wait()
	assert.Equal(t, "sent", get(t, s, "during"))
}

func TestTheTriesOutlastARestart(t *testing.T) {
	retryer := newRetryer()
	var total time.Duration
	for try := range retryer.MaxAttempts() - 1 {
		delay, err := retryer.RetryDelay(try, nil)
		require.NoError(t, err)
		total += delay
	}
	assert.Greater(t, total, 30*time.Second)
	assert.True(t, retryer.IsErrorRetryable(&url.Error{Err: &net.OpError{Op: "dial", Err: &net.DNSError{IsNotFound: true}}}))
}

func TestBadSettingsAreRefusedWithoutBeingShown(t *testing.T) {
	onlyCredentials(t, "", "")
	for _, cfg := range []S3Config{
		{}, {URL: "bucket"}, {URL: "https://bucket"}, {URL: "s3://"}, {URL: "s3://id:hunter2@bucket"}, {URL: "s3://localhost:9000/bucket"},
		{URL: "s3://bucket", Endpoint: "localhost:9000"}, {URL: "s3://bucket", PublicURL: "http://id:hunter2@localhost"},
	} {
		_, err := OpenS3(t.Context(), cfg)
		require.ErrorContains(t, err, "is not like", cfg)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
