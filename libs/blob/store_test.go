package blob

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// conform gives each case an empty store.
func conform(t *testing.T, empty func(*testing.T) Store) {
	for name, test := range map[string]func(*testing.T, Store){
		"any name is a key":                      anyNameIsAKey,
		"any reader is stored":                   anyReaderIsStored,
		"what is open can be read from anywhere": seeks,
		"a missing key does not exist":           missingKeys,
		"a failed put keeps the old content":     failedPut,
		"writers at once do not mix":             writersDoNotMix,
		"remove takes one folder":                removeTakesOneFolder,
		"a key cannot leave the store":           keysStayInside,
	} {
		t.Run(name, func(t *testing.T) { test(t, empty(t)) })
	}
}

func put(t *testing.T, s Store, key, content string) {
	t.Helper()
	require.NoError(t, s.Put(t.Context(), key, strings.NewReader(content)))
}

func get(t *testing.T, s Store, key string) string {
	t.Helper()
	file, err := s.Open(t.Context(), key)
	require.NoError(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	return string(content)
}

func seeks(t *testing.T, s Store) {
	put(t, s, "w/video.mp4", "0123456789")
	file, err := s.Open(t.Context(), "w/video.mp4")
	require.NoError(t, err)
	defer file.Close()
	assert.NoError(t, iotest.TestReader(file, []byte("0123456789")))
	assert.Implements(t, (*io.Seeker)(nil), file)
}

func assertMissing(t *testing.T, s Store, keys ...string) {
	t.Helper()
	for _, key := range keys {
		_, err := s.Open(t.Context(), key)
		assert.ErrorIs(t, err, fs.ErrNotExist, key)
	}
}

// noise is the same for the same size, and cannot seek.
func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

func sum(t *testing.T, content io.Reader) []byte {
	t.Helper()
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	require.NoError(t, err)
	return hash.Sum(nil)
}

func anyNameIsAKey(t *testing.T, s Store) {
	keys := []string{"top", "w/e/3/screenshot.png", "w/a b.txt", "w/a+b.txt", "w/a%20b.txt", "w/é 日本?#&=.pdf", "w/..x"}
	for _, key := range keys {
		put(t, s, key, "old")
		put(t, s, key, key)
	}
	for _, key := range keys {
		assert.Equal(t, key, get(t, s, key))
	}
	assert.Equal(t, "top", get(t, s, "./w//../top"))
}

func anyReaderIsStored(t *testing.T, s Store) {
	begun := strings.NewReader("head rest")
	_, err := begun.Seek(5, io.SeekStart)
	require.NoError(t, err)
	pipe, in, err := os.Pipe()
	require.NoError(t, err)
	defer pipe.Close()
	_, err = in.WriteString("piped")
	require.NoError(t, errors.Join(err, in.Close()))

	for want, content := range map[string]io.Reader{"rest": begun, "piped": pipe, "buffered": bytes.NewBufferString("buffered"), "": noise(0)} {
		require.NoError(t, s.Put(t.Context(), "key", content))
		assert.Equal(t, want, get(t, s, "key"))
	}
}

func missingKeys(t *testing.T, s Store) {
	assertMissing(t, s, "w/key")
	put(t, s, "w/key", "content")
	assertMissing(t, s, "w/other", "w", "w/", "w/key/below")
}

func failedPut(t *testing.T, s Store) {
	cut := errors.New("cut")
	put(t, s, "old", "old")
	for _, key := range []string{"old", "new"} {
		assert.ErrorIs(t, s.Put(t.Context(), key, io.MultiReader(noise(100), iotest.ErrReader(cut))), cut)
	}
	assert.Equal(t, "old", get(t, s, "old"))
	assertMissing(t, s, "new")
}

func writersDoNotMix(t *testing.T, s Store) {
	const size = 100_000
	var writers sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		writers.Go(func() { assert.NoError(t, s.Put(t.Context(), "key", strings.NewReader(strings.Repeat(letter, size)))) })
	}
	writers.Wait()
	content := get(t, s, "key")
	require.Len(t, content, size)
	assert.Equal(t, size, strings.Count(content, content[:1]))
}

func removeTakesOneFolder(t *testing.T, s Store) {
	gone, kept := []string{"w/e/a b+c", "w/e/attempt-2/3/b"}, []string{"w/e2/a", "w/e.json", "x/w/e/a"}
	for _, key := range append(gone, kept...) {
		put(t, s, key, key)
	}
	for _, folder := range []string{"w/e", "w/e/", "never", "w/e.json", "w/e.json/below"} {
		require.NoError(t, s.Remove(t.Context(), folder))
	}
	assertMissing(t, s, gone...)
	for _, key := range kept {
		assert.Equal(t, key, get(t, s, key))
	}
}

func keysStayInside(t *testing.T, s Store) {
	for _, key := range []string{"", ".", "a/..", "..", "../b", "a/../../b", t.TempDir() + "/b"} {
		assert.ErrorIs(t, s.Put(t.Context(), key, noise(1)), errOutside, key)
		assert.ErrorIs(t, s.Remove(t.Context(), key), errOutside, key)
		_, err := s.Open(t.Context(), key)
		assert.ErrorIs(t, err, errOutside, key)
	}
}
