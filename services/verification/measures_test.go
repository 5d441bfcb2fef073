package verification

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestMeasuresAreSortedBySize(t *testing.T) {
	for _, rising := range [][]string{{"9s", "30s", "2m", "1h 5m"}, {"900 KB", "2 MB", "1 GB"}, {"950", "1.2k", "3M"}} {
		assert.True(t, slices.IsSortedFunc(rising, comparerFor(rising, "en")), "%q", rising)
	}
	mixed := []string{"2m", "9s", "30s"}
	assert.False(t, slices.IsSortedFunc(mixed, comparerFor(mixed, "en")))
}

func TestAUnitIsPartOfANumber(t *testing.T) {
	for _, c := range []struct{ have, than, want string }{
		{"2 MB", "1 GB", "not more"},
		{"2 GB", "900 MB", "more"},
		{"1 200 MB", "1 GB", "more"},
		{"1.2k", "100", "more"},
		{"1.2k", "1200", "not more"},
		{"$3M", "$900,000", "more"},
		{"950", "1k", "not more"},
		{"1.5s", "1.2", "more"},
		{"800ms", "1 second", "not more"},
		{"1h 30m", "89 minutes", "more"},
		{"1h 30m", "2 hours", "not more"},
		{"3 items", "2", "more"},
		{"3 days", "2", "more"},
		{"2 kg", "1 km", "ERROR"},
		{"3 of 20", "2", "ERROR"},
		{"(250.00)", "0", "ERROR"},
		{"($250.00)", "0", "not more"},
		{"(3)", "0", "more"},
	} {
		f := compareAmounts(c.have, &corev1.Comparison{Operator: corev1.Operator_OPERATOR_MORE, Text: c.than}, "en")
		got := map[bool]string{true: "more", false: "not more"}[f.holds]
		if f.verdict != nil {
			got = f.verdict.GetStatus().String()[len("STATUS_"):]
		}
		assert.Equal(t, c.want, got, "%s than %s", c.have, c.than)
	}
}
