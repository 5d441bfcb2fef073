package browserhost

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mxschmitt/playwright-go"
	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/outcome"
)

// blocked is Chromium's name for why a blocked request failed.
const blocked = "ERR_BLOCKED_BY_CLIENT"

// routes holds a session's blocks and stubs, oldest first.
type routes struct {
	mu  sync.Mutex
	all []*route
}

type route struct {
	*corev1.Route
	urls *regexp.Regexp
	// awaited is set for a step's stub until it has answered.
	awaited bool
}

func (r *routes) add(given *corev1.Route, ofStep bool) (*route, error) {
	urls, err := address.Pattern(given.GetPattern())
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, &route{given, urls, ofStep && given.GetStatus() != 0})
	return r.all[len(r.all)-1], nil
}

// lift is false if there was none to end.
func (r *routes) lift(given *corev1.Route) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.all)
	r.all = slices.DeleteFunc(r.all, func(each *route) bool {
		return each.GetPattern() == given.GetPattern() && (given.GetMethod() == "" || each.GetMethod() == given.GetMethod())
	})
	return len(r.all) < before
}

// take returns nil for a request that goes to its server.
func (r *routes) take(request playwright.Request) *corev1.Route {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range slices.Backward(r.all) {
		if each.urls.MatchString(request.URL()) && (each.GetMethod() == "" || each.GetMethod() == request.Method()) && request.RedirectedFrom() == nil {
			each.awaited = false
			return each.Route
		}
	}
	return nil
}

func (r *routes) list() (all []route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range r.all {
		all = append(all, *each)
	}
	return all
}

func (s *session) intercept(urls *regexp.Regexp) error {
	// An error in answering means that the page has gone.
	return s.context.Route(urls, func(held playwright.Route) {
		switch found := s.routes.take(held.Request()); {
		case found == nil:
			_ = held.Fallback()
		case found.GetStatus() == 0:
			_ = held.Abort("blockedbyclient")
		default:
			_ = held.Fulfill(playwright.RouteFulfillOptions{Status: new(int(found.GetStatus())), ContentType: new(found.GetContentType()), Body: found.GetBody()})
		}
	})
}

// warnOfIdleStubs is for the flow's end: the page may have been answered by the real server.
func (s *session) warnOfIdleStubs() {
	for _, each := range s.routes.list() {
		if each.awaited {
			s.warn("No request fitted the stub for %s.", strings.TrimSpace(each.GetMethod()+" "+each.GetPattern()))
		}
	}
}

func (s *server) SetRoute(ctx context.Context, req *browserhostv1.SetRouteRequest) (*browserhostv1.SetRouteResponse, error) {
	return perCall(ctx, s, req.GetSession(), func(ses *session) (*browserhostv1.SetRouteResponse, error) {
		verdict, err := within(ctx, func() (*corev1.Outcome, error) { return ses.setRoute(proto.CloneOf(req.GetRoute()), req.GetValues()) })
		return &browserhostv1.SetRouteResponse{Outcome: verdict}, err
	})
}

// setRoute leaves secrets as their references: any page could ask for a stub's answer.
func (s *session) setRoute(given *corev1.Route, values map[string]string) (_ *corev1.Outcome, err error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if given.GetLift() {
		if !s.routes.lift(given) {
			return outcome.Advise(outcome.Error("Nothing blocks or stubs %s.", given.GetPattern()), "write the pattern as it was first written"), nil
		}
		return outcome.Pass(""), nil
	}
	if strings.Contains(given.GetContentType(), "json") {
		given.Body, err = httpstep.FillJSON(given.GetBody(), values)
	} else {
		given.Body = flow.Expand(given.GetBody(), values)
	}
	var added *route
	if err == nil {
		added, err = s.routes.add(given, true)
	}
	if err != nil {
		return outcome.Error("The step could not run: %v.", err), nil
	}
	return outcome.Pass(""), s.intercept(added.urls)
}
