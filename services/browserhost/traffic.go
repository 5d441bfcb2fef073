package browserhost

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
)

const (
	// Past mostExchanges, the older half is dropped, but for up to mostFailed that failed.
	mostExchanges = 4000
	mostFailed    = 200
	longestURL    = 500
)

// exchanges is the record of requests and their answers, for checks.
type exchanges struct {
	mu   sync.Mutex
	list []*exchange
	open map[playwright.Request]*exchange
	// inputs holds the latest gestures, which requests may have come of.
	inputs []*browserhostv1.Input
	// droppedTo is the action of the newest exchange that is no longer listed.
	droppedTo uint32
}

type exchange = browserhostv1.Exchange

var resources = map[string]browserhostv1.Resource{
	"document": browserhostv1.Resource_RESOURCE_FRAME, "xhr": browserhostv1.Resource_RESOURCE_DATA, "fetch": browserhostv1.Resource_RESOURCE_DATA,
	"script": browserhostv1.Resource_RESOURCE_SCRIPT, "stylesheet": browserhostv1.Resource_RESOURCE_STYLE,
}

func resourceOf(r playwright.Request) browserhostv1.Resource {
	if frame := r.Frame(); r.IsNavigationRequest() && (frame == nil || frame.ParentFrame() == nil) {
		return browserhostv1.Resource_RESOURCE_PAGE
	}
	return resources[r.ResourceType()]
}

func (s *session) listenToTraffic() {
	e := &s.exchanges
	e.open = map[playwright.Request]*exchange{}
	s.context.OnRequest(func(r playwright.Request) {
		if webAddress.MatchString(r.URL()) {
			e.add(r, &exchange{Method: r.Method(), Url: s.clip(r.URL(), longestURL), Action: s.action.Load(), Step: s.step.Load(), Resource: resourceOf(r)})
		}
	})
	s.context.OnResponse(func(response playwright.Response) {
		answered := e.end(response.Request(), func(x *exchange) { x.Status = uint32(response.Status()) })
		if answered != nil && response.Status() >= http.StatusInternalServerError && s.isOwn(response.Request()) && s.routes.take(response.Request()) == nil {
			address, _, _ := strings.Cut(answered.GetUrl(), "?")
			s.noteTrouble(answered.GetStep(), strings.TrimSpace(fmt.Sprintf("%s %s answered %d %s", answered.GetMethod(), address, response.Status(), http.StatusText(response.Status()))))
		}
	})
	s.context.OnRequestFailed(func(r playwright.Request) {
		e.end(r, func(x *exchange) {
			x.Failure = fmt.Sprint(r.Failure())
			if x.Cancelled = strings.Contains(x.GetFailure(), "ERR_ABORTED") || strings.Contains(x.GetFailure(), blocked); !x.GetCancelled() {
				x.Failure = s.unreached(r.URL(), x.GetFailure())
			}
		})
	})
}

func (e *exchanges) add(r playwright.Request, started *exchange) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(e.list) >= mostExchanges {
		old := e.list[:mostExchanges/2]
		e.droppedTo = old[len(old)-1].GetAction()
		failed := slices.DeleteFunc(slices.Clone(old), func(x *exchange) bool {
			return x.GetStatus() < http.StatusBadRequest && (x.GetFailure() == "" || x.GetCancelled())
		})
		e.list = slices.Concat(failed[:min(len(failed), mostFailed)], e.list[len(old):])
		for request, x := range e.open {
			if !slices.Contains(e.list, x) {
				delete(e.open, request)
			}
		}
	}
	e.list, e.open[r] = append(e.list, started), started
}

// end returns nil for a request that has ended before, or is not listed.
func (e *exchanges) end(r playwright.Request, note func(*exchange)) *exchange {
	e.mu.Lock()
	defer e.mu.Unlock()
	found := e.open[r]
	if found != nil {
		note(found)
		delete(e.open, r)
	}
	return found
}

func (e *exchanges) report(facts *browserhostv1.Facts) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, x := range e.list {
		facts.Exchanges = append(facts.Exchanges, proto.CloneOf(x))
	}
	facts.CompleteFrom = min(1, e.droppedTo) + e.droppedTo
}

func (e *exchanges) noteInput(input *browserhostv1.Input) {
	const most = 100
	e.mu.Lock()
	defer e.mu.Unlock()
	e.inputs = append(e.inputs[max(0, len(e.inputs)-most+1):], input)
}

// accountForTraffic lists the inputs, and the latest requests of each sort, so
// that a thousand scripts cannot crowd out a failure. Pictures that came are left out.
func (s *session) accountForTraffic(facts *browserhostv1.Facts) {
	const most = 120
	type sort struct {
		resource browserhostv1.Resource
		fine     bool
	}
	e, counts, listed := &s.exchanges, map[sort]int{}, map[string]bool{}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, x := range slices.Backward(e.list) {
		kind := sort{x.GetResource(), x.GetStatus() > 0 && x.GetStatus() < http.StatusBadRequest}
		if counts[kind] == most || kind == (sort{fine: true}) {
			continue
		}
		x = proto.CloneOf(x)
		x.Url = s.bare(x.GetUrl())
		if key := fmt.Sprint(x.GetMethod(), x.GetUrl(), x.GetAction(), x.GetStatus(), x.GetFailure()); !listed[key] || kind.resource == browserhostv1.Resource_RESOURCE_PAGE {
			listed[key], facts.Exchanges = true, append(facts.Exchanges, x)
			counts[kind]++
		}
	}
	slices.Reverse(facts.GetExchanges())
	for _, input := range e.inputs {
		input = proto.CloneOf(input)
		input.Name = s.vault.hide(input.GetName())
		facts.Inputs = append(facts.Inputs, input)
	}
}

// tokenHolders are the parts of an address that may hold a token: the user, the
// query, a path's parameters, and a fragment that is not a route.
var tokenHolders = regexp.MustCompile(`(//)[^/?#]*@|[?;].*|#[^/].*`)

// bare is an address with no secret in it.
func (s *session) bare(address string) string {
	return s.clip(tokenHolders.ReplaceAllString(s.vault.hide(address), "$1"), longestURL)
}

// isOwn is true for a request for a tab's page, or to the site of that page.
func (s *session) isOwn(r playwright.Request) bool {
	frame := r.Frame()
	if frame == nil {
		page := s.current()
		return r.IsNavigationRequest() || page != nil && address.SameSite(page.URL(), r.URL())
	}
	return r.IsNavigationRequest() && frame.ParentFrame() == nil || address.SameSite(frame.Page().URL(), r.URL())
}
