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
	// bodyPatience is how long a body is waited for after its headers. A stream
	// never ends, nor does a fetch whose body the page does not read.
	bodyPatience = 500 * time.Millisecond
	// pollsToIgnore is how often the same request must be made after an action
	// to count as polling.
	pollsToIgnore = 3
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
	// actionAt is when the last action began, and endedAt when a request last ended.
	actionAt, endedAt time.Time
	document          document
}

type request struct {
	label, signature string
	frame            playwright.Frame
	// opensPage is set for a tab's own document; matters, if leaving the page could lose it.
	opensPage, matters    bool
	startedAt, answeredAt time.Time
}

// document is how the request for the newest top-level page since the last action ended.
type document struct {
	url     string
	status  int
	failure string
}

func newNetwork(patience time.Duration, warn func(string, ...any)) *network {
	return &network{
		patience: patience, warn: warn,
		pending: map[playwright.Request]*request{}, made: map[string]int{}, hanging: map[string]bool{},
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
	n.actionAt, n.document = time.Now(), document{}
	clear(n.made)
}

// stamps are the counters and clock readings that make each poll's URL differ.
var stamps = regexp.MustCompile(`\d{6,}|\d\.\d+`)

func (n *network) started(r playwright.Request) {
	if !awaited[r.ResourceType()] {
		return
	}
	body, _ := r.PostData() // A body that cannot be read only makes the signature less exact.
	address, _, _ := strings.Cut(r.URL(), "?")
	tracked := &request{
		label: r.Method() + " " + address, signature: stamps.ReplaceAllString(r.Method()+r.URL()+body[:min(len(body), 500)], ""),
		frame: r.Frame(), startedAt: time.Now(),
	}
	// A new tab's first request comes before it has a frame.
	tracked.opensPage = r.IsNavigationRequest() && (tracked.frame == nil || tracked.frame.ParentFrame() == nil)
	tracked.matters = tracked.opensPage || r.Method() != http.MethodGet

	n.mu.Lock()
	defer n.mu.Unlock()
	n.made[tracked.signature]++
	if tracked.opensPage || n.made[tracked.signature] < pollsToIgnore && !n.hanging[tracked.signature] {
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
	tracked.answeredAt = time.Now()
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
	n.endedAt = time.Now()
	// An aborted navigation, such as a download, leaves the old page in place.
	if tracked.opensPage && failure != "" && tracked.answeredAt.IsZero() && !strings.Contains(failure, "ERR_ABORTED") {
		n.document = document{url: r.URL(), failure: failure}
	}
}

// A backlog sums up the requests that are still awaited.
type backlog struct {
	// example names one of them; empty if there are none.
	example string
	// fresh is set if the last action started one, and matters if one of those is
	// a page or a write.
	fresh, matters bool
	// endedAt is when a request last ended; the page may not have reacted yet.
	endedAt time.Time
}

func (n *network) backlog() backlog {
	n.mu.Lock()
	defer n.mu.Unlock()
	b := backlog{endedAt: n.endedAt}
	for r, tracked := range n.pending {
		answered := !tracked.answeredAt.IsZero()
		switch {
		case answered && time.Since(tracked.answeredAt) > bodyPatience, tracked.frame != nil && detached(tracked.frame):
			delete(n.pending, r)
		case !answered && time.Since(tracked.startedAt) > n.patience:
			delete(n.pending, r)
			if tracked.opensPage {
				n.document = document{url: r.URL(), failure: timedOut}
				continue
			}
			n.hanging[tracked.signature] = true
			n.warn("%s had no answer after %s, and was not waited for any longer.", tracked.label, n.patience)
		default:
			fresh := tracked.startedAt.After(n.actionAt)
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
