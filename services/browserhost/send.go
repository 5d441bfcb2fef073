package browserhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/mxschmitt/playwright-go"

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
		return once(ctx, &ses.actions, req.GetActionId(), func() (*browserhostv1.SendResponse, error) {
			answer, verdict, err := ses.send(req)
			return &browserhostv1.SendResponse{Outcome: verdict, Answer: answer, MustRedact: ses.vault.hasLearned()}, err
		})
	})
}

// send goes through the browser context, so the request has its cookies and may change them.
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
	if _, err := s.page(); err != nil {
		return nil, nil, err
	}
	options := playwright.APIRequestContextFetchOptions{Method: &wire.Method, Headers: wire.Headers, Timeout: new(ms(s.timeout)), MaxRedirects: new(0)}
	if wire.Body != nil {
		options.Data = wire.Body
	}
	if req.GetRequest().GetFollowRedirects() {
		options.MaxRedirects = new(mostRedirects)
	}
	answer, err := within(s.alive, func() (*corev1.HttpAnswer, error) {
		response, err := s.context.Request().Fetch(wire.URL, options)
		if err != nil {
			return nil, err
		}
		return s.readAnswer(response)
	})
	address, _, _ := strings.Cut(wire.URL, "?")
	sent := wire.Method + " " + s.vault.hide(address)
	switch {
	case err == nil:
		return answer, outcome.Pass("%s answered %s.", sent, httpstep.Status(answer)), nil
	case errors.Is(err, playwright.ErrTimeout):
		return nil, outcome.Advise(outcome.Fail("%s had no answer in %s.", sent, s.timeout), "raise --timeout if the application is only slow"), nil
	case errors.Is(err, playwright.ErrPlaywright) && !errors.Is(err, playwright.ErrTargetClosed):
		return nil, outcome.Fail("%s got no answer: %s.", sent, s.explain(err)), nil
	}
	return nil, nil, err
}

func (s *session) readAnswer(response playwright.APIResponse) (*corev1.HttpAnswer, error) {
	body, err := response.Body()
	if err = errors.Join(err, response.Dispose()); err != nil {
		return nil, err
	}
	mask := func(text string) string { return s.vault.mask(strings.ToValidUTF8(text, "\ufffd")) }
	answer := &corev1.HttpAnswer{Status: uint32(response.Status())}
	for _, header := range response.HeadersArray() {
		answer.Headers = append(answer.Headers, &corev1.HttpHeader{Name: header.Name, Value: mask(header.Value)})
	}
	if len(body) > largestAnswer {
		answer.Unread = fmt.Sprintf("it is larger than %d MiB", largestAnswer>>20)
	} else if answer.Body = mask(string(body)); json.Valid(body) && !json.Valid([]byte(answer.GetBody())) {
		answer.Body, answer.Unread = "", "a secret's value stands in it outside a JSON string"
	}
	return answer, nil
}
