package browserhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/address"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// largestAnswer keeps a body, once masked, within one gRPC message.
	largestAnswer = 2 << 20
	mostRedirects = 10
)

func (s *server) Send(ctx context.Context, req *browserhostv1.SendRequest) (*browserhostv1.SendResponse, error) {
	return with(s, req.GetSession(), func(ses *session) (*browserhostv1.SendResponse, error) {
		return once(ctx, ses, req.GetActionId(), func() (*browserhostv1.SendResponse, error) {
			answer, verdict, err := ses.send(req)
			return &browserhostv1.SendResponse{Outcome: verdict, Answer: answer, MustRedact: ses.vault.hasLearned()}, err
		})
	})
}

// send gives the request the session's cookies, which it may change.
func (s *session) send(req *browserhostv1.SendRequest) (*corev1.HttpAnswer, *corev1.Outcome, error) {
	values := map[string]string{}
	for name, value := range req.GetValues() {
		values[name] = s.vault.reveal(value)
	}
	wire, err := httpstep.Build(req.GetRequest(), s.vault.reveal(req.GetBaseUrl()), values)
	if err != nil {
		return nil, outcome.Error("The request was not sent: %v.", err), nil
	}
	s.vault.learn(wire.Passwords()...)
	if !s.keepsCredentials {
		for _, token := range wire.Tokens() {
			s.vault.add(s.vault.tokens, map[string]string{token: secret.Reference("credential")})
		}
	}
	at := wire.URL
	fetch, done, err := s.fetcher(req.GetRequest().GetWithoutCookies())
	if err != nil {
		return nil, nil, err
	}
	answer, err := within(s.alive, func() (*corev1.HttpAnswer, error) {
		defer done()
		return s.exchange(fetch, *wire, req.GetRequest().GetFollowRedirects(), &at)
	})
	path, _, _ := strings.Cut(wire.URL, "?")
	sent := wire.Method + " " + s.vault.hide(path)
	switch refused := s.refusalOf(at, ""); {
	case err == nil:
		return answer, outcome.Pass("%s answered %s.", sent, httpstep.Status(answer)), nil
	case refused != nil:
		return nil, s.refuse(refused), nil
	case errors.Is(err, playwright.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return nil, outcome.Advise(outcome.Fail("%s had no answer in %s.", sent, s.timeout), "raise --timeout if the application is only slow"), nil
	case errors.As(err, new(unanswered)), errors.Is(err, playwright.ErrPlaywright) && !errors.Is(err, playwright.ErrTargetClosed):
		return nil, outcome.Fail("%s got no answer: %s.", sent, s.unreached(at, s.explain(err))), nil
	}
	return nil, nil, err
}

// exchange follows redirects itself, noting each address in at. A step's headers and
// body may hold secrets, so they go no further than the origin that it names.
func (s *session) exchange(fetch fetcher, wire httpstep.Wire, follows bool, at *string) (*corev1.HttpAnswer, error) {
	for hops := 0; ; hops++ {
		from, err := url.Parse(wire.URL)
		if err != nil {
			return nil, err
		}
		*at = wire.URL
		got, err := fetch(wire, s.relay.Load().Vouches(from))
		if err != nil {
			return nil, err
		}
		status, location := got.status, got.header.Get("Location")
		to, err := from.Parse(location)
		if !follows || status < http.StatusMovedPermanently || status > http.StatusPermanentRedirect || location == "" || err != nil || !webAddress.MatchString(to.String()) {
			return s.readAnswer(got), nil
		} else if hops == mostRedirects {
			return nil, unanswered{fmt.Errorf("it redirects more than %d times", mostRedirects)}
		}
		if status < http.StatusTemporaryRedirect && (wire.Method == http.MethodPost || status == http.StatusSeeOther && wire.Method != http.MethodHead) {
			wire.Method, wire.Body = http.MethodGet, nil
			delete(wire.Headers, "content-type")
		}
		if !address.SameHost(from, to) {
			if s.vault.holdsSecret(string(wire.Body)) {
				return nil, unanswered{fmt.Errorf("it was redirected to %s, and its body holds a secret", to.Host)}
			}
			maps.DeleteFunc(wire.Headers, func(name, _ string) bool { return name != "content-type" && name != "accept" })
		}
		wire.URL = to.String()
	}
}

func (s *session) readAnswer(got reply) *corev1.HttpAnswer {
	mask := func(text string) string { return s.vault.mask(strings.ToValidUTF8(text, "\ufffd")) }
	answer := &corev1.HttpAnswer{Status: uint32(got.status)}
	for _, name := range slices.Sorted(maps.Keys(got.header)) {
		for _, value := range got.header[name] {
			answer.Headers = append(answer.Headers, &corev1.HttpHeader{Name: name, Value: mask(value)})
		}
	}
	if len(got.body) > largestAnswer {
		answer.Unread = fmt.Sprintf("it is larger than %d MiB", largestAnswer>>20)
	} else if answer.Body = mask(string(got.body)); json.Valid(got.body) && !json.Valid([]byte(answer.GetBody())) {
		answer.Body, answer.Unread = "", "a secret's value stands in it outside a JSON string"
	}
	return answer
}
