package rca

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/footprint"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// silences words Chromium's codes for a request with no answer. The first that fits is taken.
var silences = []struct {
	code, words, advice string
	class               corev1.CauseClass
}{
	{"ERR_TOO_MANY_REDIRECTS", "redirects in a loop", "look at the redirects that it answers with, and at the cookies that they depend on", application},
	{"ERR_NAME_", "failed at DNS", "check the host's spelling, and any VPN that it needs", environment},
	{"ERR_CONNECTION_REFUSED", "was refused a connection", "start that server, or correct its port", environment},
	{"ERR_CERT", "has a TLS certificate that is not accepted", "check the certificate's name, dates and issuer", environment},
	{"SSL_", "failed its TLS handshake", "check that the server speaks https", environment},
	{"TIMED_OUT", "timed out", slowAdvice, environment},
	{"ERR_FAILED", "was blocked by the browser", "look in the console for a CORS or other policy error", application},
	{"ERR_BLOCKED_BY", "was blocked by the browser", "check that it answers with the content type and headers that the page needs", application},
	{"csp", "was blocked by the page's security policy", "allow it in the Content-Security-Policy header", application},
	{"", "got no answer", "check that the server is up and can be reached from here", environment},
}

const slowAdvice = "see what the server is waiting for, or raise --timeout if it is only slow"

// verdictOn says what a request's failure means, whatever part it had in the flow's.
func (q *inquiry) verdictOn(x *exchange) *finding {
	status, own := int(x.GetStatus()), q.isOwn(x.GetUrl(), x.GetResource())
	request := x.GetMethod() + " " + q.short(x.GetUrl())
	f := &finding{class: application, title: fmt.Sprintf("%s answered %d", request, status), key: q.nameFailure(x), clues: []*corev1.Clue{q.requestClue(x)}}
	switch {
	case x.GetFailure() != "":
		for _, silence := range silences {
			if strings.Contains(x.GetFailure(), silence.code) {
				f.class, f.title, f.advice = silence.class, request+" "+silence.words, silence.advice
				break
			}
		}
	case status == 0:
		f.class, f.title, f.advice = environment, request+" was not answered in time", slowAdvice
	case status == http.StatusTooManyRequests:
		f.class, f.advice = environment, "lift the rate limit for tests, or run with fewer --workers"
	case status == http.StatusBadGateway, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout, status == http.StatusRequestTimeout, status >= 520:
		f.class, f.advice = environment, "check that the service behind it is up, then run again"
	case status >= http.StatusInternalServerError:
		f.advice = "read the server's log for that request"
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		if f.advice = "see why the server does not accept the session"; !q.proven && !q.signedIn() {
			f.class, f.advice = test, "sign in first, as a user who may do this"
		} else if !q.proven && status == http.StatusForbidden {
			f.class, f.advice = test, "sign in as a user who may do this"
		}
	case status == http.StatusConflict:
		f.class, f.advice = test, "use data that is new in each run, such as {timestamp}, or reset it first"
	case (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) && !q.proven && q.gaveData(x):
		f.class, f.advice = test, "check the values that the flow gives"
	case status == http.StatusNotFound, status == http.StatusGone, status == http.StatusMethodNotAllowed:
		f.advice = "restore it, or correct the address that the page asks for"
	default:
		f.advice = "compare what the page sends with what the server expects"
	}
	// A CORS refusal is the caller's to mend, whoever is called.
	if !own && f.class != environment && x.GetResource() != browserhostv1.Resource_RESOURCE_STEP && !strings.Contains(x.GetFailure(), "ERR_FAILED") &&
		(status == 0 || status >= http.StatusInternalServerError) {
		f.class = environment
	}
	if !own && f.class == environment && x.GetResource() != browserhostv1.Resource_RESOURCE_STEP {
		f.advice = "check that this third party is up and can be reached from here, or stub it"
	}
	if q.usedToSucceed(x) && q.lastPass != nil {
		f.clues = append(f.clues, change(x.GetStep(), "That request succeeded in the last pass"))
	}
	return f
}

// gaveData is true if what a request carried came from the flow, and the server said what was wrong with it.
func (q *inquiry) gaveData(x *exchange) bool {
	return x.GetResource() == browserhostv1.Resource_RESOURCE_STEP || q.validation() != ""
}

func (q *inquiry) requestClue(x *exchange) *corev1.Clue {
	how := strings.TrimSpace(fmt.Sprintf("answered %d %s", x.GetStatus(), http.StatusText(int(x.GetStatus()))))
	if x.GetStatus() == 0 {
		how = "got no answer"
	}
	if x.GetFailure() != "" {
		how += " (" + x.GetFailure() + ")"
	}
	c := clue(corev1.ClueKind_CLUE_KIND_REQUEST, x.GetStep(), "%s %s %s, in step %d", x.GetMethod(), x.GetUrl(), how, x.GetStep())
	c.Method, c.Url, c.Status, c.Failure = x.GetMethod(), x.GetUrl(), x.GetStatus(), x.GetFailure()
	return c
}

func (q *inquiry) guiltyRequest() *finding {
	// A strict run fails on any 5xx, however far it is from the step.
	if q.reason == corev1.Reason_REASON_STRICT {
		for _, x := range slices.Backward(q.exchanges) {
			if x.GetStatus() >= http.StatusInternalServerError && q.isOwn(x.GetUrl(), browserhostv1.Resource_RESOURCE_DATA) {
				return q.verdictOn(x)
			}
		}
		return nil
	}
	if len(q.requests) == 0 || q.requests[0].points < guilty {
		return nil
	}
	x := q.requests[0].it
	f := q.verdictOn(x)
	if input := q.inputOf(x.GetAction()); input != nil {
		f.more = fmt.Sprintf(" after step %d used the %s", x.GetStep(), nameOf(input))
	} else {
		f.more = fmt.Sprintf(" in step %d", x.GetStep())
	}
	return f
}

func (q *inquiry) suspectRequest() *finding {
	if len(q.requests) == 0 || q.requests[0].points < doubtful || q.unjudgeable() && q.lastPass == nil && len(q.GetScene().GetComplaints()) == 0 {
		return nil
	}
	// A page that shows a wrong value has had its data, so an outage elsewhere is no reason.
	f := q.verdictOn(q.requests[0].it)
	if f.class != application && q.otherValue() != "" {
		return nil
	}
	f.more = fmt.Sprintf(", which may be why step %d failed", q.step)
	return f
}

// lastSent is the last request that a step sent itself, if the failure is about it.
func (q *inquiry) lastSent() *exchange {
	for _, x := range slices.Backward(q.exchanges) {
		if x.GetResource() == browserhostv1.Resource_RESOURCE_STEP {
			if q.GetFailure().GetInstruction().GetResponse() != nil || x.GetStep() == q.step && x.GetAction() > q.page.GetAction() && q.GetFailure().GetInstruction() == nil {
				return x
			}
			break
		}
	}
	return nil
}

func (q *inquiry) unreachable() *finding {
	if q.reason != corev1.Reason_REASON_UNREACHABLE {
		return nil
	}
	asked := cmp.Or(q.lastSent(), q.page, &exchange{Method: http.MethodGet, Url: q.home, Step: q.step})
	x := &exchange{Method: asked.GetMethod(), Url: asked.GetUrl(), Step: asked.GetStep(), Resource: browserhostv1.Resource_RESOURCE_STEP, Failure: asked.GetFailure()}
	if asked.GetResource() == browserhostv1.Resource_RESOURCE_STEP {
		x.Failure = "no connection, or no answer in time"
	} else if asked.GetCancelled() || x.GetFailure() == "" {
		x.Failure = "net::ERR_TIMED_OUT" // It was given up on.
	}
	f := q.verdictOn(x)
	f.steady = true
	if f.class == application {
		first := q.firstPage()
		f.title, f.key = q.short(cmp.Or(first, asked).GetUrl())+" redirects in a loop", "loop "+footprint.Page(cmp.Or(first, asked).GetUrl())
	} else if !strings.Contains(x.GetFailure(), "TIMED_OUT") {
		// Every page of a server that is down has the one cause.
		host, port, _ := footprint.Split(x.GetUrl())
		_, words, _ := strings.Cut(f.title, q.short(x.GetUrl())+" ")
		f.title, f.key = "The request to "+host+port+" "+words, host+words
	} else {
		f.steady = false
	}
	return f
}

// firstPage is the request that began the redirects, if any, that led to the page.
func (q *inquiry) firstPage() *exchange {
	for _, x := range q.exchanges {
		if x.GetResource() == browserhostv1.Resource_RESOURCE_PAGE && x.GetAction() == q.page.GetAction() {
			return x
		}
	}
	return nil
}

// badPage is for a page, or a request step, that got an error for an answer.
func (q *inquiry) badPage() *finding {
	sent := q.lastSent()
	x := cmp.Or(sent, q.page)
	status := x.GetStatus()
	switch {
	case sent != nil && (status < http.StatusBadRequest || slices.Contains(q.noise, q.nameFailure(x))):
		return &finding{
			class: application, title: x.GetMethod() + " " + q.short(x.GetUrl()) + " does not answer as the flow expects", key: q.nameRequest(x),
			advice: "compare the response with the step, and mend whichever is wrong", clues: []*corev1.Clue{q.requestClue(x)},
		}
	case status < http.StatusBadRequest && q.reason == corev1.Reason_REASON_ERROR_ANSWER && x != nil:
		return &finding{
			class: application, title: q.short(q.firstPage().GetUrl()) + " redirects to the error page " + q.short(x.GetUrl()),
			advice: "read the server's log for that request", clues: []*corev1.Clue{q.requestClue(q.firstPage())},
		}
	case status < http.StatusBadRequest, slices.Contains(q.noise, q.nameFailure(x)):
		return nil
	case sent == nil && status < http.StatusInternalServerError && len(q.GetScene().GetControls()) > 0 && (x.GetMethod() != http.MethodGet || q.lastInput.GetAction() > x.GetAction()) && status != http.StatusNotFound:
		return nil // A form that is shown again says itself what is wrong.
	case sent == nil && status < http.StatusInternalServerError && q.lastInput.GetAction() > x.GetAction():
		return nil // The page could be used, whatever its status.
	}
	f := q.verdictOn(x)
	if status != http.StatusNotFound && status != http.StatusGone && status != http.StatusMethodNotAllowed {
		return f
	}
	switch input := q.inputOf(x.GetAction()); {
	case input != nil:
		f.more, f.advice = fmt.Sprintf(": the %s of step %d leads nowhere", nameOf(input), x.GetStep()), "correct the link, or restore the page"
	case sent == nil && q.firstPage() != x:
		f.more, f.advice = ", and "+q.short(q.firstPage().GetUrl())+" redirects there", "correct the redirect, or restore the page"
	case q.usedToSucceed(x):
		f.more, f.advice = ", though it used to be there", "restore it or, if it has moved, change the step"
	default:
		f.class, f.more = test, fmt.Sprintf(", so the address in step %d is probably wrong", x.GetStep())
		f.advice = "check that address, and the base URL"
	}
	return f
}

var maintenanceWords = regexp.MustCompile(`(?i)(down|closed|offline|unavailable) (for|due to) (\w+ )?maintenance|(under|undergoing|performing|in) (\w+ ){0,2}maintenance|^(scheduled |site )?maintenance( mode| in progress)?$|` +
	`be (right )?back (soon|shortly)|be right back|(service|site) (is )?(temporarily |currently )?unavailable|bad gateway|gateway time-?out|too many requests|` + botWall.String())

var botWall = regexp.MustCompile(`(?i)checking your browser|verify (that )?you are (a )?human`)

// maintenance is for a page that stands in for the application, whatever its status.
func (q *inquiry) maintenance() *finding {
	// A working page may announce maintenance to come.
	const mostLines, mostControls = 12, 5
	scene := q.GetScene()
	if len(scene.GetLines()) > mostLines || len(scene.GetControls()) > mostControls || q.page.GetStatus() >= http.StatusBadRequest && q.verdictOn(q.page).class == environment {
		return nil
	}
	said := slices.Concat([]string{scene.GetTitle(), scene.GetHeading()}, scene.GetLines())
	i := slices.IndexFunc(said, maintenanceWords.MatchString)
	if i < 0 || i > 1 && (len(scene.GetControls()) > 1 || q.lastInput.GetAction() > q.page.GetAction()) {
		return nil
	}
	f := &finding{
		class: environment, title: "The site shows a maintenance or outage page", more: ": " + quote(said[i]), advice: "run again when it is back",
		clues: []*corev1.Clue{clue(corev1.ClueKind_CLUE_KIND_MESSAGE, q.step, "%s says %s", capital(q.here()), quote(said[i]))},
	}
	if botWall.MatchString(said[i]) {
		f.title, f.advice = "The site takes the browser for a bot", "let the test runner through its bot protection"
	}
	if q.page.GetStatus() >= http.StatusBadRequest {
		f.clues = append(f.clues, q.requestClue(q.page))
	}
	return f
}
