package rca

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

type exchange = browserhostv1.Exchange

// An inquiry is one failure, with what the rules share about it.
type inquiry struct {
	*rcav1.ExplainRequest
	step    uint32
	reason  corev1.Reason
	subject string
	// sought is the name or text that the step looked for; may be empty.
	sought    string
	exchanges []*exchange
	// page is the request for the document that the tab had at the failure, and
	// pageAt its place in exchanges; nil and -1 if there was none.
	page   *exchange
	pageAt int
	// lastInput is the last gesture that was done for its effect; nil if none was.
	lastInput *browserhostv1.Input
	// home is the address of the site under test.
	home string

	// lastPass is nil if the flow has not passed.
	lastPass *rcav1.Footprint
	// noise holds what the flow's own passes had too.
	noise []string
	// proven is set if the flow has passed just as it is now, up to the failing step.
	proven bool

	// Each of these has the likeliest first.
	requests   []suspect[*exchange]
	exceptions []suspect[*browserhostv1.ConsoleError]
}

func newInquiry(req *rcav1.ExplainRequest) *inquiry {
	failure := req.GetFailure()
	q := &inquiry{
		ExplainRequest: req, step: failure.GetStep(), reason: failure.GetOutcome().GetReason(), subject: failure.GetOutcome().GetSubject(),
		exchanges: req.GetFacts().GetExchanges(), pageAt: -1, home: req.GetFootprint().GetBaseUrl(),
	}
	for i, x := range q.exchanges {
		q.home = cmp.Or(q.home, x.GetUrl())
		// A download is asked for as a page, and given up as one.
		if x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE && (!x.GetCancelled() || q.reason == corev1.Reason_REASON_UNREACHABLE) {
			q.page, q.pageAt = x, i
		}
	}
	for _, input := range req.GetFacts().GetInputs() {
		if input.GetStirs() {
			q.lastInput = input
		}
	}
	for _, run := range req.GetHistory() {
		q.lastPass, q.noise = cmp.Or(q.lastPass, run.GetFootprint()), append(q.noise, run.GetFootprint().GetNoise()...)
	}
	q.sought = q.seeking()
	q.proven = q.lastPass != nil && len(q.edits()) == 0
	q.requests, q.exceptions = q.weighRequests(), q.weighExceptions()
	return q
}

func (q *inquiry) check() *corev1.Check { return q.GetFailure().GetInstruction().GetCheck() }

func (q *inquiry) seeking() string {
	check := q.check()
	switch {
	case q.missed() && q.subject != "":
		return q.subject
	case check.GetNegated():
		return ""
	case q.reason == corev1.Reason_REASON_UNSPECIFIED && q.GetFailure().GetInstruction().GetInteract().GetTarget().GetKind() == corev1.Kind_KIND_OPTION:
		return q.GetFailure().GetInstruction().GetInteract().GetTarget().GetName()
	}
	return cmp.Or(check.GetText().GetText(), check.GetVisible().GetName(), check.GetContent().GetComparison().GetText(),
		check.GetGist().GetText(), check.GetTitle().GetText(), check.GetUrl().GetText())
}

// missed is true if the step's element was not found.
func (q *inquiry) missed() bool {
	return q.reason == corev1.Reason_REASON_ABSENT || q.reason == corev1.Reason_REASON_UNRECOGNISED || q.reason == corev1.Reason_REASON_HIDDEN
}

var textTag = regexp.MustCompile(`^(p|div|span|b|strong|em|small|dd|paragraph) "`)

// element names what the step could not use.
func (q *inquiry) element() string {
	return cmp.Or(textTag.ReplaceAllString(q.GetFailure().GetElement(), `text "`), q.GetFailure().GetInstruction().GetInteract().GetTarget().GetWords(), "element")
}

// inputOf returns the gesture that an action was; nil if it was a navigation or a request step.
func (q *inquiry) inputOf(action uint32) *browserhostv1.Input {
	inputs := q.GetFacts().GetInputs()
	if i := slices.IndexFunc(inputs, func(input *browserhostv1.Input) bool { return input.GetAction() == action }); i >= 0 {
		return inputs[i]
	}
	return nil
}

func nameOf(input *browserhostv1.Input) string {
	if input.GetName() == "" {
		return cmp.Or(input.GetRole(), "keyboard")
	}
	return input.GetRole() + " " + quote(input.GetName())
}

// here names the page that the step failed on.
func (q *inquiry) here() string {
	if q.GetUrl() == "" {
		return "the page"
	}
	return "the page at " + q.short(q.GetUrl())
}

// short is an address's path if it is at home, and otherwise all of it.
func (q *inquiry) short(url string) string {
	host, port, path := footprint.Split(url)
	if homeHost, homePort, _ := footprint.Split(q.home); host == homeHost && port == homePort {
		return path
	}
	return url
}

// isOwn is true for the application's own servers. On one machine, another port
// is taken for its API if data comes from it, and otherwise for a third party.
func (q *inquiry) isOwn(url string, resource browserhostv1.Resource) bool {
	host, port, _ := footprint.Split(url)
	homeHost, homePort, _ := footprint.Split(q.home)
	if _, err := netip.ParseAddr(strings.Trim(host, "[]")); err != nil && strings.Contains(host, ".") {
		site, _ := publicsuffix.EffectiveTLDPlusOne(host) // A host that is only a suffix has none.
		return host == homeHost || site != "" && strings.HasSuffix("."+homeHost, "."+site)
	}
	return host == homeHost && (port == homePort || resource != browserhostv1.Resource_RESOURCE_SCRIPT && resource != browserhostv1.Resource_RESOURCE_FRAME)
}

// usedToSucceed is true if the request did in the last pass of the flow, or of another row of its table.
func (q *inquiry) usedToSucceed(x *exchange) bool {
	_, did := cmp.Or(q.lastPass, q.GetSibling()).GetRequests()[q.nameRequest(x)]
	return did
}

func (q *inquiry) nameRequest(x *exchange) string {
	return footprint.Request(x, q.GetFootprint().GetBaseUrl())
}

func (q *inquiry) nameFailure(x *exchange) string {
	return footprint.Failure(x, q.GetFootprint().GetBaseUrl())
}
