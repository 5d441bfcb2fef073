package board

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFullCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	b, third := NewMemory(), make([]byte, maxBytes/3)
	require.NoError(t, b.Post(t.Context(), "host", []byte("up"), long))
	for _, key := range []string{"a", "b", "c", "a", "d"} {
		require.NoError(t, b.Put(t.Context(), key, third, long))
	}
	require.NoError(t, b.Put(t.Context(), "too large", make([]byte, maxBytes+1), long))
	for key, want := range map[string]bool{"a": true, "b": false, "c": true, "d": true, "too large": false} {
		_, found := cached(t, b, key)
		assert.Equal(t, want, found, key)
	}
	assert.Len(t, notesOf(t, b), 1)
}

func TestMemoryForgetsTheOldestOfTooManyKeys(t *testing.T) {
	b := NewMemory()
	for i := range maxEntries + 1 {
		require.True(t, isFirst(t, b, strconv.Itoa(i), long))
	}
	assert.False(t, isFirst(t, b, "1", long))
	assert.True(t, isFirst(t, b, "0", long))
}
