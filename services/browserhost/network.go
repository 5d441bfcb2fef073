package browserhost

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"
)

const (
	// bodyPatience is how long an action waits for a body after its headers. A
	// stream never ends, nor does a fetch whose body the page does not read.
	bodyPatience = 500 * time.Millisecond
	// pollsToIgnore is how often the same request must be made after an action
	// to count as polling.
	pollsToIgnore = 3
	// promptWrite is how soon after an action a write must start to count as the
	// action's own. Later ones may be telemetry, which never ends.
	promptWrite = 500 * time.Millisecond
	// pollGap is how soon after its answer a long poll is made again.
	pollGap = time.Second
	// timedOut is the failure of a page that was given up on.
	timedOut = "net::ERR_TIMED_OUT"
)

// awaited are the kinds of request whose answers change what a page says.
var awaited = map[string]bool{"document": true, "xhr": true, "fetch": true, "script": true, "stylesheet": true}

// network tracks the requests that actions start. It never waits for the
// network to be idle: polls, streams and long polls are left out.
type network struct {
	// patience is how long an unanswered request counts.
	patience time.Duration
	warn     func(format string, args ...any)

	mu      sync.Mutex
	pending map[playwright.Request]*request
	// made counts the requests of each signature since the last action.
	made map[string]int
	// hanging holds the signatures of requests that went unanswered.
	hanging map[string]bool
	// answeredPolls holds, by label, when a GET that had stood open through an action was answered.
	answeredPolls map[string]time.Time
	// actionAt is when the last action began, and endedAt when a request last ended.
	actionAt, endedAt time.Time
	// settlingAt is when the last action's input was done; zero until it is.
	settlingAt time.Time
	document   document
	// ending is closed, and replaced, when a request ends.
	ending chan struct{}
}

type request struct {
	label, signature string
	frame            playwright.Frame
	// opensPage is set for a tab's own document; matters, if leaving the page could lose it.
	opensPage, matters    bool
	startedAt, answeredAt time.Time
	// trickles is set if the body is of unknown length, and not an event stream.
	trickles bool
	// polls is set if it takes the place of a long poll, whatever its query.
	polls bool
}

// document is how the request for the newest top-level page since the last action ended.
type document struct {
	url     string
	status  int
	failure string
}

func newNetwork(patience time.Duration, warn func(string, ...any)) *network {
	return &network{
		patience: patience, warn: warn, ending: make(chan struct{}),
		pending: map[playwright.Request]*request{}, made: map[string]int{}, hanging: map[string]bool{}, answeredPolls: map[string]time.Time{},
	}
}

func (n *network) watch(context playwright.BrowserContext) {
	context.OnRequest(n.started)
	context.OnResponse(n.answered)
	context.OnRequestFinished(func(r playwright.Request) { n.ended(r, "") })
	context.OnRequestFailed(func(r playwright.Request) { n.ended(r, fmt.Sprint(r.Failure())) })
}

func (n *network) beginAction() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.actionAt, n.settlingAt, n.document = time.Now(), time.Time{}, document{}
	clear(n.made)
}

// resumeAction is for the answer to a dialog, whose requests are the action's own.
func (n *network) resumeAction() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.settlingAt = time.Time{}
}

// madeAny is true if there has been a request since the last action began.
func (n *network) madeAny() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.made) > 0
}

func (n *network) beginSettling() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.settlingAt = time.Now()
}

// stamps are the counters and clock readings that make each poll's query differ.
var stamps = regexp.MustCompile(`\d{6,}|\d\.\d+`)

func (n *network) started(r playwright.Request) {
	if !awaited[r.ResourceType()] {
		return
	}
	body, _ := r.PostData() // A body that cannot be read only makes the signature less exact.
	address, query, _ := strings.Cut(r.URL(), "?")
	if r.Method() == http.MethodGet {
		query = stamps.ReplaceAllString(query, "")
	}
	tracked := &request{
		label: r.Method() + " " + address, signature: r.Method() + address + query + body[:min(len(body), 500)],
		frame: r.Frame(), startedAt: time.Now(),
	}
	// A new tab's first request comes before it has a frame.
	tracked.opensPage = r.IsNavigationRequest() && (tracked.frame == nil || tracked.frame.ParentFrame() == nil)

	n.mu.Lock()
	defer n.mu.Unlock()
	prompt := n.settlingAt.IsZero() || time.Since(n.settlingAt) < promptWrite
	tracked.matters = tracked.opensPage || r.Method() != http.MethodGet && prompt
	n.made[tracked.signature]++
	last := n.answeredPolls[tracked.label]
	tracked.polls = !tracked.matters && last.After(n.actionAt) && time.Since(last) < pollGap
	if tracked.opensPage {
		n.document = document{url: r.URL()}
	}
	if tracked.matters || n.made[tracked.signature] < pollsToIgnore && !n.hanging[tracked.signature] {
		n.pending[r] = tracked
	}
}

func (n *network) answered(response playwright.Response) {
	n.mu.Lock()
	defer n.mu.Unlock()
	tracked := n.pending[response.Request()]
	if tracked == nil {
		return
	}
	headers := response.Headers()
	tracked.answeredAt = time.Now()
	tracked.trickles = headers["content-length"] == "" && !strings.Contains(headers["content-type"], "event-stream") && response.Status() != http.StatusNoContent
	// A page may poll again as soon as it has the headers. A slow search is no poll: it has only just been made.
	if !tracked.matters && (tracked.polls || n.actionAt.Sub(tracked.startedAt) > settlePatience) {
		n.answeredPolls[tracked.label] = tracked.answeredAt
	}
	if !tracked.opensPage {
		return
	}
	n.document = document{url: response.URL(), status: response.Status()}
	// The old page's requests end with it, and not always with an event.
	for r, other := range n.pending {
		if other != tracked && other.frame == tracked.frame {
			delete(n.pending, r)
		}
	}
}

func (n *network) ended(r playwright.Request, failure string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	tracked := n.pending[r]
	if tracked == nil {
		return
	}
	delete(n.pending, r)
	close(n.ending)
	n.endedAt, n.ending = time.Now(), make(chan struct{})
	// An aborted navigation, such as a download, leaves the old page in place.
	if tracked.opensPage && failure != "" && tracked.answeredAt.IsZero() && !strings.Contains(failure, "ERR_ABORTED") {
		n.document = document{url: r.URL(), failure: failure}
	}
}

// A backlog sums up the requests that are still awaited.
type backlog struct {
	// example names one of them; empty if there are none.
	example string
	// fresh is set if the last action should still wait for one that it started,
	// and matters if one of those is a page or a write.
	fresh, matters bool
	// endedAt is when a request last ended; the page may not have reacted yet.
	endedAt time.Time
	// superseded is closed when the next one ends.
	superseded <-chan struct{}
}

func (n *network) backlog() backlog {
	n.mu.Lock()
	defer n.mu.Unlock()
	b := backlog{endedAt: n.endedAt, superseded: n.ending}
	for r, tracked := range n.pending {
		answered, fresh := !tracked.answeredAt.IsZero(), tracked.startedAt.After(n.actionAt)
		late, overdue := answered && time.Since(tracked.answeredAt) > bodyPatience, time.Since(tracked.startedAt) > n.patience
		switch {
		case late && (!tracked.trickles || overdue), tracked.frame != nil && detached(tracked.frame):
			delete(n.pending, r)
		case tracked.polls:
		case overdue && !answered && tracked.opensPage:
			delete(n.pending, r)
			n.document = document{url: r.URL(), failure: timedOut}
		// Nothing is known to be absent while the answer to the last action's write is.
		case late, overdue && tracked.matters && fresh:
			b.example = tracked.label
		case overdue && !answered:
			delete(n.pending, r)
			n.hanging[tracked.signature] = true
			n.warn("%s had no answer after %s, and was not waited for any longer.", tracked.label, n.patience)
		default:
			b.example, b.fresh, b.matters = tracked.label, b.fresh || fresh, b.matters || fresh && tracked.matters
		}
	}
	return b
}

func (n *network) lastDocument() document {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.document
}
