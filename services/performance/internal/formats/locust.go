package formats

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// locustEndpoint returns the total for the row that adds up the others.
func locustEndpoint(t *table, run *measure.Run) *measure.Endpoint {
	method, name := t.text("type", "method"), t.text("name")
	if (method == "" || method == "None") && (name == "Aggregated" || name == "Total") {
		return run.Total
	}
	return run.Endpoint(measure.Request, withMethod(method, name))
}

// locustFigures reads the columns that start with prefix.
func locustFigures(t *table, prefix string) measure.Figures {
	figures := measure.Figures{measure.Requests: t.number(prefix+"request count", "# requests"), measure.Failed: t.number(prefix+"failure count", "# failures")}
	for name, word := range map[string]string{measure.Min: "min", measure.Mean: "average", measure.P50: "median", measure.Max: "max"} {
		if column := prefix + word + " response time"; figures[measure.Requests] > 0 && t.text(column) != "" {
			figures[name] = t.number(column)
		}
	}
	return figures
}

func readLocustStats(t *table, run *measure.Run) error {
	err := t.rows(func() error {
		figures := locustFigures(t, "")
		for i, column := range t.columns {
			if digits, is := strings.CutSuffix(column, "%"); is && figures[measure.Requests] > 0 && t.cells[i] != "N/A" {
				figures[measure.Canonical("p"+digits)] = t.number(column)
			} else if column == "requests/s" {
				figures[measure.Throughput] = t.number(column)
			}
		}
		locustEndpoint(t, run).State(figures)
		return nil
	})
	if err == nil && len(run.Total.Figures) == 0 {
		return fmt.Errorf("the row Aggregated is missing, so it seems that %w", errCut)
	} else if rate := run.Total.Figures[measure.Throughput]; rate > 0 {
		run.Seconds = run.Total.Figures[measure.Requests] / rate
	}
	return err
}

// readLocustHistory takes each second's figures from the growth of the totals. The columns of percentiles are
// of no use for that: they cover the last ten seconds or the whole run so far, as Locust was started.
func readLocustHistory(t *table, run *measure.Run) error {
	run.Partial = true
	before := map[*measure.Endpoint]measure.Figures{}
	return t.rows(func() error {
		e, at, now := locustEndpoint(t, run), instant(t.text("timestamp")), locustFigures(t, "total ")
		if at == 0 {
			return errors.New("the timestamp is not a count of seconds since 1970")
		} else if run.Span(at, at); e.Name == measure.Others {
			return nil
		}
		was := before[e]
		if now[measure.Requests] < was[measure.Requests] {
			run.Note("Locust's statistics were reset during the run. The totals count from then on.")
			was = nil
		}
		if requests := now[measure.Requests] - was[measure.Requests]; requests > 0 {
			sum := now[measure.Mean]*now[measure.Requests] - was[measure.Mean]*was[measure.Requests]
			run.Slice(e, at-1).Add(requests, min(requests, max(0, now[measure.Failed]-was[measure.Failed])), requests, max(0, sum))
		}
		before[e] = now
		e.State(now)
		return nil
	})
}

var locustStatus = regexp.MustCompile(`\b(\d{3}) (?:Client|Server) Error|BadStatusCode.*code=(\d{3})`)

func readLocustFailures(t *table, run *measure.Run) error {
	run.Partial, run.Total.Figures[measure.Failed] = true, 0
	return t.rows(func() error {
		count, status := t.number("occurrences"), ""
		if found := locustStatus.FindStringSubmatch(t.text("error")); found != nil {
			status = found[1] + found[2]
		}
		for _, e := range []*measure.Endpoint{run.Total, run.Endpoint(measure.Request, withMethod(t.text("method"), t.text("name")))} {
			e.Figures[measure.Failed] += count
			e.Blame(measure.Reason(status, t.text("error")), count)
		}
		return nil
	})
}

func readLocustExceptions(t *table, run *measure.Run) error {
	run.Partial = true
	return t.rows(func() error {
		run.Check("the script raises no exception", 0, t.number("count"))
		return nil
	})
}
