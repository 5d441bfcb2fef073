package performance

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/services/performance/internal/measure"
)

type finding = performancev1.Finding

var (
	number, millis, percent = loadreport.Number, loadreport.Millis, loadreport.Percent

	timeoutWords   = regexp.MustCompile(`(?i)timed? ?out|deadline exceeded|HTTP (504|408)`)
	rejectionWords = regexp.MustCompile(`(?i)\b429\b|too many requests|rate.?limit`)
)

func (t test) findings() []*finding {
	all := slices.Concat(t.degradations(), []*finding{t.errors(), t.failedChecks(), t.fastFailures(), t.slowEndpoint(), t.longTail()})
	all = slices.DeleteFunc(all, func(f *finding) bool { return f == nil })
	slices.SortStableFunc(all, func(a, b *finding) int { return cmp.Compare(a.GetKind(), b.GetKind()) })
	return all
}

// parts returns the endpoints of one kind that pass a test.
func (t test) parts(kind performancev1.EndpointKind, keep func(*measure.Endpoint) bool) []*measure.Endpoint {
	return slices.DeleteFunc(slices.Clone(t.ranked), func(e *measure.Endpoint) bool { return e.Kind != kind || !keep(e) })
}

// tally is such as "23 of 216 requests (10.65%)".
func (t test) tally(e *measure.Endpoint) string {
	if rate, known := t.Figure(e, measure.ErrorRate); known {
		return fmt.Sprintf("%s of %s requests (%s)", number(t.get(e, measure.Failed)), number(t.get(e, measure.Requests)), percent(rate))
	}
	return number(t.get(e, measure.Failed)) + " requests"
}

// because is such as ": HTTP 503 (23)", or empty.
func because(e *measure.Endpoint) string {
	var reasons []string
	for _, each := range failuresOf(e) {
		reasons = append(reasons, fmt.Sprintf("%s (%s)", each.GetReason(), number(each.GetCount())))
	}
	if len(reasons) == 0 {
		return ""
	}
	return ": " + some(reasons)
}

func failuresLike(e *measure.Endpoint, words *regexp.Regexp) (count float64) {
	for reason, n := range e.Reasons {
		if words.MatchString(reason) {
			count += n
		}
	}
	return count
}

func (t test) errors() *finding {
	fails := func(e *measure.Endpoint) bool { return t.get(e, measure.Failed) > 0 }
	total, requests, failing := t.get(t.Total, measure.Failed), t.get(t.Total, measure.Requests), t.parts(measure.Request, fails)
	f := &finding{Kind: performancev1.FindingKind_FINDING_KIND_ERRORS, Text: t.tally(t.Total) + " failed" + because(t.Total) + "."}
	switch groups := t.parts(measure.Group, fails); {
	case total == 0 && len(groups) > 0:
		f.Subject = groups[0].Name
		f.Text = fmt.Sprintf("The group %s failed %s of %s times, though the files hold no failed request.", f.GetSubject(), number(t.get(groups[0], measure.Failed)), number(t.get(groups[0], measure.Requests)))
		return f
	case total == 0:
		return nil
	case t.get(t.Total, measure.ErrorRate) >= 1:
		how := "failed"
		if failuresLike(t.Total, timeoutWords) >= total {
			how = "timed out"
		}
		f.Kind, f.Text = performancev1.FindingKind_FINDING_KIND_ALL_FAILED, fmt.Sprintf("Every request %s%s. The run says nothing of how fast the service answers when it works.", how, because(t.Total))
		if len(failing) == 1 {
			f.Subject = failing[0].Name
		}
		return f
	case len(failing) == 0:
		if failing = t.parts(measure.Subset, fails); len(failing) == 0 {
			return f
		}
	}
	worst := failing[0]
	own, ownRequests := t.get(worst, measure.Failed), t.get(worst, measure.Requests)
	// An endpoint may have most of the failures only because it has most of the requests.
	switch standsOut := own >= total || own >= total*2/3 && own*(requests-ownRequests) >= 2*(total-own)*ownRequests; {
	case standsOut && own >= total:
		f.Subject, f.Text = worst.Name, fmt.Sprintf("%s has all the failures. %s failed there%s.", worst.Name, t.tally(worst), because(worst))
	case standsOut:
		f.Subject, f.Text = worst.Name, fmt.Sprintf("%s has %s of the %s failures. %s failed there%s.", worst.Name, number(own), number(total), t.tally(worst), because(worst))
	default:
		f.Text += fmt.Sprintf(" No one endpoint is to blame: %d have failures, and %s has the most (%s).", len(failing), worst.Name, number(own))
	}
	return f
}

func (t test) failedChecks() *finding {
	failing := slices.DeleteFunc(slices.Clone(t.Checks), func(c *performancev1.Check) bool { return c.GetFailed() == 0 })
	if len(failing) == 0 {
		return nil
	}
	worst := slices.MaxFunc(failing, func(a, b *performancev1.Check) int { return cmp.Compare(a.GetFailed(), b.GetFailed()) })
	f := &finding{
		Kind: performancev1.FindingKind_FINDING_KIND_FAILED_CHECK, Subject: worst.GetName(),
		Text: fmt.Sprintf(`The check "%s" failed %s of %s times.`, worst.GetName(), number(worst.GetFailed()), number(worst.GetFailed()+worst.GetPassed())),
	}
	switch {
	case len(failing) > 1:
		f.Text += fmt.Sprintf(" Of the other checks, %d failed too.", len(failing)-1)
	case len(t.Checks) > 1 && !t.Sampled() && worst.GetFailed() == t.get(t.Total, measure.Failed):
		f.Text += " As many requests failed, and no other check did, so the failures are likely those of the request that it checks."
	}
	return f
}

func (t test) fastFailures() *finding {
	const leastRate, leastFlattery = 0.05, 1.5
	requests, rejected := t.get(t.Total, measure.Requests), failuresLike(t.Total, rejectionWords)
	if rate := t.get(t.Total, measure.ErrorRate); rate < leastRate || rate >= 1 || requests < fewestForPercentiles {
		return nil
	}
	f := &finding{Kind: performancev1.FindingKind_FINDING_KIND_FAST_FAILURES}
	if rejected >= leastRate*requests {
		f.Text = fmt.Sprintf("A rate limit turned away %s of the requests, so the run measures the limit as much as the service. ", percent(rejected/requests))
	}
	for _, figure := range []string{measure.P95, measure.P50} {
		if all, good := t.get(t.Total, figure), t.get(t.Succeeded, figure); good >= leastFlattery*all && good-all > leastSlowdown {
			f.Text += fmt.Sprintf("Quick failures flatter the times: %s is %s, but %s for the requests that succeeded.", figure, millis(all), millis(good))
			return f
		}
	}
	if t.mostlyFails() && t.optional(t.Succeeded, measure.P50) == nil {
		f.Text += "Most requests failed, so the percentiles say more about failures than about the service"
		for _, figure := range []string{"p98", measure.P99} {
			if p95, higher := t.get(t.Total, measure.P95), t.get(t.Total, figure); p95 > 0 && higher >= leastFlattery*p95 {
				f.Text += fmt.Sprintf(": p95 is %s, but %s is %s", millis(p95), figure, millis(higher))
				break
			}
		}
		f.Text += "."
	}
	if f.Text = strings.TrimSpace(f.GetText()); f.GetText() == "" {
		return nil
	}
	return f
}

// mostlyFails reports whether the times are too much those of failures for endpoints to be compared by them.
func (t test) mostlyFails() bool { return t.get(t.Total, measure.ErrorRate) > 0.5 }

// slowEndpoint finds one that is slow in itself, and far slower than the next.
func (t test) slowEndpoint() *finding {
	const leastRatio, leastMillis = 5, 500
	timed := t.parts(measure.Request, func(e *measure.Endpoint) bool {
		return t.optional(e, measure.P95) != nil && t.get(e, measure.Requests) >= fewestForPercentiles && e.Name != measure.Others
	})
	if len(timed) < 2 || t.mostlyFails() {
		return nil
	}
	slices.SortStableFunc(timed, func(a, b *measure.Endpoint) int { return cmp.Compare(t.get(b, measure.P95), t.get(a, measure.P95)) })
	worst, usual := t.get(timed[0], measure.P95), t.get(timed[(len(timed)+1)/2], measure.P95)
	if worst < leastMillis || worst < leastRatio*usual {
		return nil
	}
	return &finding{
		Kind: performancev1.FindingKind_FINDING_KIND_SLOW_ENDPOINT, Subject: timed[0].Name,
		Text: fmt.Sprintf("%s is the slowest endpoint: its p95 is %s, and the median p95 of the others is %s.", timed[0].Name, millis(worst), millis(usual)),
	}
}

// longTail looks within endpoints where there are any, since a mix of quick and slow ones is no tail.
func (t test) longTail() *finding {
	const leastGap = 200 // milliseconds
	within := t.parts(measure.Request, func(e *measure.Endpoint) bool { return e.Name != measure.Others })
	if len(within) == 0 {
		within = append(within, t.Total)
	}
	for _, tail := range []struct {
		figure        string
		ratio, fewest float64
	}{{measure.P95, 10, 100}, {measure.P99, 20, 500}} {
		long := slices.DeleteFunc(slices.Clone(within), func(e *measure.Endpoint) bool {
			usual, known := t.Figure(e, measure.P50)
			return !known || t.get(e, tail.figure) < max(tail.ratio*usual, usual+leastGap) || t.get(e, measure.Requests) < tail.fewest
		})
		if len(long) == 0 {
			continue
		}
		worst := slices.MaxFunc(long, func(a, b *measure.Endpoint) int { return cmp.Compare(t.get(a, tail.figure), t.get(b, tail.figure)) })
		f := &finding{Kind: performancev1.FindingKind_FINDING_KIND_LONG_TAIL, Subject: worst.Name, Text: fmt.Sprintf("%s has a long tail: the median is %s, but %s is %s.",
			cmp.Or(worst.Name, "The run"), millis(t.get(worst, measure.P50)), tail.figure, millis(t.get(worst, tail.figure)))}
		if len(long) > 1 {
			f.Text += fmt.Sprintf(" Of the other endpoints, %d have one too.", len(long)-1)
		}
		return f
	}
	return nil
}
