package catalog

import (
	"cmp"
	"database/sql"
	"strings"
	"time"
	_ "time/tzdata" // A small image may have no zones of its own.

	"github.com/robfig/cron/v3"
	"google.golang.org/protobuf/types/known/timestamppb"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

// Next returns when a schedule is first due after a time. One for set hours goes by the clock on the wall: when that is put
// forward past its time it is due just as much later, and when that is put back it is due once.
func Next(s *gatewayv1.Schedule, after time.Time) (time.Time, error) {
	zone, err := time.LoadLocation(s.GetTimeZone())
	if err != nil || zone == time.Local {
		return after, call.Invalid("schedule.time_zone", "%q is not a time zone such as Europe/Oslo", s.GetTimeZone())
	}
	if strings.Contains(s.GetCron(), "TZ=") {
		return after, call.Invalid("schedule.cron", "give the zone as time_zone")
	}
	parsed, err := cron.ParseStandard(strings.TrimSpace(s.GetCron()))
	if err != nil {
		return after, call.Invalid("schedule.cron", `%v; write minute, hour, day, month and weekday, as in "30 6 * * MON-FRI"`, err)
	}
	const everyHour = 1<<24 - 1
	next := parsed.Next(after.In(zone))
	if spec, is := parsed.(*cron.SpecSchedule); is && spec.Hour&everyHour != everyHour {
		next = byTheWall(spec, after, zone)
	}
	if next.IsZero() {
		return after, call.Invalid("schedule.cron", "no day fits it")
	}
	return next, nil
}

func byTheWall(spec *cron.SpecSchedule, after time.Time, zone *time.Location) time.Time {
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	for wall := after.UTC().Add(offset(after)); ; {
		if wall = spec.Next(wall); wall.IsZero() {
			return wall
		}
		// The offset from before any change that day gives the first of two such times, and the later for one that is skipped.
		next := wall.Add(-offset(wall.Add(-36 * time.Hour)))
		if later := wall.Add(-offset(wall.Add(36 * time.Hour))); !next.Add(offset(next)).Equal(wall) && later.Add(offset(later)).Equal(wall) {
			next = later
		}
		if next.After(after) {
			return next
		}
	}
}

func checkSchedule(_ records.Tx, s, _ *gatewayv1.Schedule) error {
	s.NextTime, s.LastExecutionId, s.LastError = nil, "", ""
	_, err := Next(s, time.Now())
	return err
}

func arm(tx records.Tx, s, _ *gatewayv1.Schedule) error {
	if s == nil {
		return nil
	}
	next, err := Next(s, time.Now())
	return cmp.Or(err, tx.Exec(`INSERT INTO firings (schedule_id, due_at) VALUES ($1, $2) ON CONFLICT (schedule_id) DO UPDATE SET due_at = excluded.due_at`,
		s.GetId(), sql.NullInt64{Int64: next.UnixMilli(), Valid: !s.GetPaused()}))
}

func showSchedule(tx records.Tx, s *gatewayv1.Schedule) error {
	var due sql.NullInt64
	err := tx.Row(`SELECT due_at, batch_id, error FROM firings WHERE schedule_id = $1`, s.GetId()).Scan(&due, &s.LastExecutionId, &s.LastError)
	if due.Valid {
		s.NextTime = timestamppb.New(time.UnixMilli(due.Int64))
	}
	return call.Found(err, "schedule", s.GetId())
}
