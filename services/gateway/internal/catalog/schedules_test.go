package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

func TestSchedulesAcrossChangesOfTheClock(t *testing.T) {
	for _, each := range []struct {
		cron, zone string
		// times holds a start, and then those that follow it.
		times []string
	}{
		{"30 6 * * MON-FRI", "", []string{"2027-01-01T06:30:00Z", "2027-01-04T06:30:00Z"}},
		{"0 9 * * *", "Asia/Kathmandu", []string{"2027-01-01T00:00:00Z", "2027-01-01T09:00:00+05:45"}},
		{"30 2 * * *", "Europe/Oslo", []string{"2027-03-27T02:30:00+01:00", "2027-03-28T03:30:00+02:00", "2027-03-29T02:30:00+02:00"}},
		{"30 2 * * *", "Europe/Oslo", []string{"2027-10-30T02:30:00+02:00", "2027-10-31T02:30:00+02:00", "2027-11-01T02:30:00+01:00"}},
		{"30 2 * * *", "Europe/Oslo", []string{"2027-10-31T02:10:00+01:00", "2027-11-01T02:30:00+01:00"}},
		{"0 12 * * *", "America/New_York", []string{"2027-03-13T12:00:00-05:00", "2027-03-14T12:00:00-04:00", "2027-03-15T12:00:00-04:00"}},
		{"30 * * * *", "Europe/Oslo", []string{"2027-10-31T01:30:00+02:00", "2027-10-31T02:30:00+02:00", "2027-10-31T02:30:00+01:00", "2027-10-31T03:30:00+01:00"}},
	} {
		at, err := time.Parse(time.RFC3339, each.times[0])
		require.NoError(t, err)
		for _, text := range each.times[1:] {
			want, err := time.Parse(time.RFC3339, text)
			require.NoError(t, err)
			at, err = Next(&gatewayv1.Schedule{Cron: each.cron, TimeZone: each.zone}, at)
			require.NoError(t, err)
			assert.Equal(t, want.UTC(), at.UTC(), "%s in %s", each.cron, each.zone)
		}
	}
}
