package formats

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

// gatlingStatus finds the answer in the message of a failed check on the status.
var gatlingStatus = regexp.MustCompile(`^status\..*found (\d{3})`)

func readGatlingLog(in *input, run *measure.Run) error {
	users, inMessage := 0, false
	err := in.lines(func(line []byte) error {
		fields := strings.Split(string(line), "\t")
		switch fields[0] {
		case "REQUEST", "GROUP":
			s, err := gatlingSample(fields)
			if inMessage = s.Failed; err == nil {
				run.Record(s)
			}
			return err
		case "USER":
			if slices.Contains(fields, "START") {
				users++
			} else {
				users--
			}
		case "ERROR":
			run.Check("the simulation meets no error outside its requests", 0, 1)
		case "ASSERTION":
			run.Note("The log holds assertions in Gatling's private encoding. They are not judged: give them as thresholds.")
		case "RUN":
		default:
			if inMessage { // It may run over several lines.
				return nil
			}
			return errors.New("it is no record of a Gatling log")
		}
		inMessage = fields[0] == "ERROR"
		return nil
	})
	if users > 0 {
		run.Note("%d of the users never finished: the run was stopped, or the log is cut off.", users)
	}
	return err
}

// gatlingSample counts back from the outcome, since versions differ in the columns that come first.
func gatlingSample(fields []string) (measure.Sample, error) {
	const first = 5
	for at := first; at < len(fields); at++ {
		if fields[at] != "OK" && fields[at] != "KO" {
			continue
		}
		// A request has group, name, start and end. A group has name, start, end and the sum of its requests' times.
		group, name := strings.ReplaceAll(fields[at-4], ",", " / "), fields[at-3]
		s := measure.Sample{Kind: measure.Request, Label: strings.TrimPrefix(group+" / "+name, " / "), Failed: fields[at] == "KO", Message: strings.Join(fields[at+1:], " ")}
		last, err := amount("a time", fields[at-1])
		if fields[0] == "GROUP" {
			s.Kind, s.Label, s.Start, s.Millis, s.Message = measure.Group, group, instant(fields[at-3]), last, "a request in it failed"
		} else if s.Start = instant(fields[at-2]); s.Start > 0 {
			s.Millis = max(0, instant(fields[at-1])-s.Start)
		}
		if s.Start == 0 {
			continue
		} else if found := gatlingStatus.FindStringSubmatch(s.Message); found != nil {
			s.Status = found[1]
		}
		return s, err
	}
	return measure.Sample{}, errors.New("it lacks a start and an end in milliseconds since 1970, or OK or KO")
}

func readGatlingStats(doc gjson.Result, run *measure.Run) error {
	stats := doc
	if doc.Get("stats").Exists() {
		stats = doc.Get("stats")
	}
	run.Total.State(gatlingFigures(stats, "total"))
	run.Succeeded.State(gatlingFigures(stats, "ok"))
	if rate := run.Total.Figures[measure.Throughput]; rate > 0 {
		run.Seconds = run.Total.Figures[measure.Requests] / rate
	}
	readGatlingContents(doc, run, 0)
	run.Note("Gatling does not label its four percentiles. They are taken for its defaults: p50, p75, p95 and p99.")
	return nil
}

func readGatlingContents(group gjson.Result, run *measure.Run, depth int) {
	for _, item := range group.Get("contents").ForEach {
		kind := measure.Request
		if item.Get("type").Str == "GROUP" {
			kind = measure.Group
		}
		run.Endpoint(kind, cmp.Or(item.Get("path").Str, item.Get("name").Str)).State(gatlingFigures(item.Get("stats"), "total"))
		if depth < deepestGroup {
			readGatlingContents(item, run, depth+1)
		}
	}
}

func gatlingFigures(stats gjson.Result, column string) measure.Figures {
	if stats.Get("numberOfRequests."+column).Num == 0 {
		return nil
	}
	return figuresOf(stats, map[string]string{
		measure.Requests: "numberOfRequests." + column, measure.Failed: "numberOfRequests.ko", measure.Throughput: "meanNumberOfRequestsPerSecond." + column,
		measure.Min: "minResponseTime." + column, measure.Mean: "meanResponseTime." + column, measure.Max: "maxResponseTime." + column,
		measure.P50: "percentiles1." + column, "p75": "percentiles2." + column, measure.P95: "percentiles3." + column, measure.P99: "percentiles4." + column,
	})
}
