package totp

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/board"
)

// rfcSecret is "12345678901234567890", as in the test vectors of RFC 6238.
const rfcSecret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

func TestASecretAsServicesShowItGivesTheRFCsCodes(t *testing.T) {
	for text, want := range map[string]string{
		rfcSecret: "081804",
		" gezd gnbv gy3t qojq\u00a0gezd-gnbv-gy3t-qojq\r\n":                                                   "081804",
		"otpauth://totp/Acme:ann?digits=8&secret=" + rfcSecret:                                                "07081804",
		"otpauth://totp/a?digits=8&algorithm=SHA256&secret=" + rfcSecret + "GEZDGNBVGY3TQOJQGEZA%3D%3D%3D%3D": "68084774",
	} {
		key, err := Parse(text)
		require.NoError(t, err, text)
		code, err := key.Code(time.Unix(1111111109, 0))
		require.NoError(t, err)
		assert.Equal(t, want, code, text)
	}
}

func TestABadSecretIsNamedButNotRepeated(t *testing.T) {
	for text, want := range map[string]string{
		"123456": "fewer than 16", "GEZDGNBVGY3TQOJ1": "not base32", "otpauth://hotp/a?secret=" + rfcSecret: "not an otpauth://totp/",
		"otpauth://totp/a?period=0&secret=" + rfcSecret: "period", "otpauth://totp/a?digits=99&secret=" + rfcSecret: "digits",
	} {
		_, err := Parse(text)
		require.ErrorContains(t, err, want, text)
		assert.NotRegexp(t, "GEZD|123456", err.Error())
	}
}

func TestEachCodeIsHandedOutOnceAndWithTimeToTypeIt(t *testing.T) {
	key, err := Parse(rfcSecret)
	require.NoError(t, err)
	other, err := Parse(rfcSecret[:16])
	require.NoError(t, err)
	shared := board.NewMemory()
	from := func(k Key, now int64) int64 {
		start, err := k.reserve(t.Context(), time.Unix(now, 0), board.NewMemory(), shared)
		require.NoError(t, err)
		return start.Unix()
	}
	assert.Equal(t, []int64{300, 330, 360, 300, 630}, []int64{from(key, 305), from(key, 306), from(key, 307), from(other, 308), from(key, 628)})
}

func TestHoldersOfOneBoardNeverGetTheSamePeriod(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, codes := board.NewMemory(), make([]string, 12)
		var holders sync.WaitGroup
		for i := range codes {
			holders.Go(func() {
				// They come in pairs, some while periods that were taken long before are still to come.
				time.Sleep(time.Duration(i/2) * 25 * time.Second)
				key, err := Parse([]string{rfcSecret, "otpauth://totp/a?secret=" + strings.ToLower(rfcSecret)}[i%2])
				assert.NoError(t, err)
				codes[i], err = key.Next(t.Context(), shared)
				current, _ := key.Code(time.Now())
				assert.NoError(t, err)
				assert.Equal(t, current, codes[i])
			})
		}
		holders.Wait()
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(codes))), len(codes))
	})
}

type lostBoard struct{ board.Board }

func (lostBoard) First(context.Context, string, time.Duration) (bool, error) {
	return false, assert.AnError
}

func TestWithoutTheBoardNoCodeIsHandedOut(t *testing.T) {
	key, err := Parse(rfcSecret)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err = key.Next(t.Context(), lostBoard{}, board.NewMemory())
		assert.ErrorIs(t, err, assert.AnError)
		assert.Equal(t, boardPatience, time.Since(start))
	})
}
