package formats

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

const nanosPerMilli = 1e6

// vegetaColumns are those of version 12. Older ones stop before the method.
var vegetaColumns = []string{"timestamp", "code", "latency", "bytes_out", "bytes_in", "error", "body", "attack", "seq", "method", "url"}

func readVegetaLog(in *input, run *measure.Run) error {
	return in.jsonLines(func(line []byte) error {
		return recordVegeta(run, func(field ...string) string { return gjson.GetBytes(line, field[0]).String() })
	})
}

func readVegetaCSV(t *table, run *measure.Run) error {
	return t.rows(func() error { return recordVegeta(run, t.text) })
}

func recordVegeta(run *measure.Run, field func(...string) string) error {
	nanos, err := amount("latency", field("latency"))
	if err == nil {
		run.Record(measure.Sample{
			Kind: measure.Request, Label: withMethod(field("method"), field("url")), Start: instant(field("timestamp")), Millis: nanos / nanosPerMilli,
			Failed: statusFails(field("code")), Status: field("code"), Message: field("error"),
		})
	}
	return err
}

func readVegetaReport(doc gjson.Result, run *measure.Run) error {
	times := figuresOf(doc.Get("latencies"), map[string]string{
		measure.Min: "min", measure.Mean: "mean", measure.Max: "max", measure.P50: "50th", "p90": "90th", measure.P95: "95th", measure.P99: "99th",
	})
	for name := range times {
		times[name] /= nanosPerMilli
	}
	run.Total.State(times)
	run.Span(instant(doc.Get("earliest").Str), instant(doc.Get("end").Str))
	for status, count := range doc.Get("status_codes").ForEach {
		countVegetaStatus(run, status.Str, count.Num)
	}
	return checkVegetaCount(run, doc.Get("requests").Num)
}

var vegetaRow = regexp.MustCompile(`^([A-Z][A-Za-z ]+?) +\[(.+?)\] *(.*)`)

func readVegetaText(in *input, run *measure.Run) error {
	requests, reports, whole := 0.0, 0, false
	err := in.lines(func(line []byte) (err error) {
		whole = whole || strings.HasPrefix(string(line), "Error Set:")
		row := vegetaRow.FindStringSubmatch(strings.TrimSpace(string(line)))
		if row == nil {
			return nil
		}
		names, values := strings.Split(row[2], ", "), strings.Split(row[3], ", ")
		switch row[1] {
		case "Requests":
			if reports++; reports > 1 {
				return errors.New("a second report starts here\n  Try: put each in a file of its own")
			}
			requests, err = amount("the total", values[0])
		case "Duration":
			total, err := time.ParseDuration(values[0])
			run.Seconds = total.Seconds()
			return err
		case "Latencies":
			for i, name := range names[:min(len(names), len(values))] {
				value, err := time.ParseDuration(values[i])
				if _, is := measure.Percentile("p" + name); err != nil {
					return err
				} else if is {
					name = "p" + name
				}
				run.Total.State(measure.Figures{measure.Canonical(name): float64(value) / nanosPerMilli})
			}
		case "Status Codes":
			for pair := range strings.FieldsSeq(row[3]) {
				status, digits, _ := strings.Cut(pair, ":")
				count, err := amount("a status's count", digits)
				if countVegetaStatus(run, status, count); err != nil {
					return err
				}
			}
		}
		return err
	})
	if err != nil {
		return err
	} else if !whole {
		return fmt.Errorf("the line \"Error Set:\" is missing, so it seems that %w", errCut)
	}
	return checkVegetaCount(run, requests)
}

func countVegetaStatus(run *measure.Run, status string, count float64) {
	if run.Total.Figures[measure.Requests] += count; !statusFails(status) {
		count = 0
	}
	run.Total.Figures[measure.Failed] += count
	if status == "0" {
		run.Total.Blame("no answer", count)
	} else {
		run.Total.Blame(measure.Reason(status, ""), count)
	}
}

func checkVegetaCount(run *measure.Run, stated float64) error {
	if counted := run.Total.Figures[measure.Requests]; counted != stated {
		return fmt.Errorf("the report has %.0f requests, but status codes for %.0f", stated, counted)
	}
	return nil
}
