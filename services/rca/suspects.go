package rca

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A suspect is something that went wrong, with points for how closely it is tied to the failing step.
type suspect[T any] struct {
	it     T
	points int
}

// With guilty points a suspect is named as the cause. With doubtful ones it is
// named, hedged, if nothing explains the failure better. They are set by
// judgement, so that one sign is a doubt and two are a cause.
const guilty, doubtful = 4, 2

var (
	// bystander matches what pages send or load for their owners' sake, and work without.
	bystander = regexp.MustCompile(`(?i)analytic|telemetr|beacon|sentry|datadog|newrelic|hotjar|mixpanel|amplitude|doubleclick|googletag|gtag|fbq|fbevents|matomo|piwik|` +
		`favicon|sourcemap|hot-update|sockjs|livereload|ResizeObserver loop|\b(collect|track|tracker|tracking|pixel|metrics|rum|ads?|adsbygoogle|gtm|ga|ping|heartbeat|log|vitals)\b`)
	// undefinedName is what a script throws when another has not loaded.
	undefinedName = regexp.MustCompile(`^ReferenceError|of undefined|is not a (function|constructor)`)
)

func rank[T any](suspects []suspect[T]) []suspect[T] {
	suspects = slices.DeleteFunc(suspects, func(s suspect[T]) bool { return s.points <= 0 })
	slices.SortStableFunc(suspects, func(a, b suspect[T]) int { return cmp.Compare(b.points, a.points) })
	return suspects
}

func when(condition bool, points int) int {
	if condition {
		return points
	}
	return 0
}

// weighRequests leaves out those that the flow's passes had too, and those that a later try made good.
func (q *inquiry) weighRequests() (suspects []suspect[*exchange]) {
	for i, x := range q.exchanges {
		madeGood := slices.ContainsFunc(q.exchanges[i+1:], func(later *exchange) bool {
			return later.GetMethod() == x.GetMethod() && later.GetUrl() == x.GetUrl() && footprint.Succeeded(later)
		})
		// A step's own request, and a page, are judged when they are made.
		judged := x.GetResource() == browserhostv1.Resource_RESOURCE_STEP || x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE && x.GetMethod() == http.MethodGet
		if !footprint.Succeeded(x) && !x.GetCancelled() && !madeGood && !judged && !slices.Contains(q.noise, q.nameFailure(x)) {
			suspects = append(suspects, suspect[*exchange]{x, q.weighRequest(i, x)})
		}
	}
	return rank(suspects)
}

func (q *inquiry) weighRequest(i int, x *exchange) int {
	kind, status := x.GetResource(), x.GetStatus()
	own, unanswered := q.isOwn(x.GetUrl(), kind), status == 0 && x.GetFailure() == ""
	host, _, path := footprint.Split(x.GetUrl())
	if own {
		host = ""
	}
	related := q.relates(host + path)
	if check := q.check().GetBrowser(); check.GetTraffic() != nil && (related || check.GetTraffic().GetUrl() == "") {
		return guilty + when(!slices.Contains(q.GetNeighboursNoise(), q.nameFailure(x)), 1) // The step asks about just this.
	}
	if kind == browserhostv1.Resource_RESOURCE_UNSPECIFIED || kind == browserhostv1.Resource_RESOURCE_STYLE {
		looks := kind == browserhostv1.Resource_RESOURCE_STYLE && (q.reason == corev1.Reason_REASON_COVERED || q.check().GetNegated() || q.check().GetBrowser().GetLayout() != nil)
		return when(!unanswered && (looks || related && (q.missed() || q.check().GetVisible() != nil)), doubtful)
	}
	leftBehind, writes := i < q.pageAt, x.GetMethod() != http.MethodGet
	if leftBehind && unanswered {
		return 0
	}
	// What a new page asks for as it loads is not the input's doing.
	provoked := q.inputOf(x.GetAction()) != nil && (i <= q.pageAt || q.page.GetAction() != x.GetAction()) && (writes || x.GetAction() >= q.lastInput.GetAction())
	broken := status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || x.GetFailure() != ""
	before := q.usedToSucceed(x)
	// Another flow passed in spite of it. That clears it, unless there is a sign that this one needs it.
	needed := before && own || provoked && status != http.StatusNotFound
	common := slices.Contains(q.GetNeighboursNoise(), q.nameFailure(x)) && !needed

	return 1 + when(own && (broken || kind != browserhostv1.Resource_RESOURCE_DATA && !unanswered), 1) +
		when(provoked, 2) + when(related, 2) + when(before, 1) + when(q.lastPass != nil && own, 1) +
		when(kind == browserhostv1.Resource_RESOURCE_SCRIPT && q.lacksScript(x), 3) +
		when(kind == browserhostv1.Resource_RESOURCE_FRAME && q.missed(), 1) +
		when(len(q.GetScene().GetComplaints()) > 0 || q.showsWaiting(), 1) -
		when(leftBehind && !writes, 3) - when(common, 3) - when(bystander.MatchString(host+path) && (!related || !own), 5)
}

// lacksScript is true if, since a script failed, another has thrown for want of something.
func (q *inquiry) lacksScript(script *exchange) bool {
	return slices.ContainsFunc(q.GetFacts().GetConsoleErrors(), func(logged *browserhostv1.ConsoleError) bool {
		return logged.GetAction() >= script.GetAction() && undefinedName.MatchString(logged.GetText()) && !q.isUsual(logged) && !bystander.MatchString(logged.GetText())
	})
}

func (q *inquiry) isUsual(logged *browserhostv1.ConsoleError) bool {
	name := footprint.Console(logged)
	return slices.Contains(q.noise, name) || slices.Contains(q.GetNeighboursNoise(), name)
}

// weighExceptions also weighs errors that were only logged, at less.
func (q *inquiry) weighExceptions() (suspects []suspect[*browserhostv1.ConsoleError]) {
	for _, logged := range q.GetFacts().GetConsoleErrors() {
		if q.check().GetBrowser().GetConsole() != nil && q.check().GetNegated() {
			suspects = append(suspects, suspect[*browserhostv1.ConsoleError]{logged, guilty + when(!q.isUsual(logged), 1)}) // The step asks about just this.
			continue
		}
		if slices.Contains(q.noise, footprint.Console(logged)) {
			continue
		}
		provoked := q.lastInput != nil && logged.GetAction() >= q.lastInput.GetAction() && q.page.GetAction() < logged.GetAction()
		foreign := logged.GetSource() != "" && !q.isOwn(sourceOf(logged), browserhostv1.Resource_RESOURCE_DATA)
		points := when(logged.GetException(), 2) + when(provoked, 2) + when(q.lastPass != nil, 1) + when(q.relates(logged.GetText()), 1) +
			when(logged.GetException() && q.lastPass != nil && q.missed(), 1) -
			when(logged.GetAction() < q.page.GetAction(), 2) - when(foreign, 1) - when(q.isUsual(logged), 3) - when(bystander.MatchString(logged.GetText()+" "+logged.GetSource()), 4)
		suspects = append(suspects, suspect[*browserhostv1.ConsoleError]{logged, points})
	}
	return rank(suspects)
}

var lineNumber = regexp.MustCompile(`:\d+$`)

func sourceOf(logged *browserhostv1.ConsoleError) string {
	return lineNumber.ReplaceAllString(logged.GetSource(), "")
}

// relates is true if text shares a telling word with the failing step, or with the input before it.
func (q *inquiry) relates(text string) bool {
	own := stems(q.GetFailure().GetText() + " " + q.sought + " " + q.lastInput.GetName())
	return slices.ContainsFunc(stems(text), func(stem string) bool { return slices.Contains(own, stem) })
}

// bystanders lists what else went wrong, and might have a part in the failure.
func (q *inquiry) bystanders() (clues []*corev1.Clue) {
	const most = 2
	for _, s := range q.requests[:min(most, len(q.requests))] {
		if s.points >= doubtful {
			clues = append(clues, q.requestClue(s.it))
		}
	}
	for _, s := range q.exceptions[:min(most, len(q.exceptions))] {
		if s.points >= doubtful || q.lastPass != nil {
			clues = append(clues, q.consoleClue(s.it))
		}
	}
	return clues
}
