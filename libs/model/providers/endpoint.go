package providers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/qamesh/qamesh/libs/model"
)

const (
	retries = 3
	// largestAnswer is in bytes.
	largestAnswer = 4 << 20
)

var (
	errCutOff  = model.Unusable{Why: errors.New("it ran out of tokens before the end")}
	errRefused = model.Unusable{Why: errors.New("it declined to answer")}
)

// An endpoint is what the two wire formats share.
type endpoint struct {
	provider, model, url, key string
	// local is set for a server that is not the provider's own.
	local bool
	// send leaves out all that is optional if plain is set.
	send func(ctx context.Context, client *http.Client, req model.Request, plain bool) (model.Reply, error)
	// plain is set once the server has refused a request, and then taken it without its schema.
	plain atomic.Bool
}

func (e *endpoint) Name() string { return e.provider + "/" + e.model }

func (e *endpoint) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	w := &wire{}
	// A redirect would take the key along.
	client := &http.Client{Transport: w, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	var reply model.Reply
	var err error
	plain := e.plain.Load()
	if !plain {
		reply, err = e.send(ctx, client, req, false)
		plain = w.status == http.StatusBadRequest || w.status == http.StatusUnprocessableEntity
	}
	if plain {
		req.Instructions += "\nIt must fit this JSON Schema: " + string(req.Schema)
		if reply, err = e.send(ctx, client, req, true); err == nil {
			e.plain.Store(true)
		}
	}
	if err != nil {
		err = e.explain(err, w)
	}
	return reply, err
}

// explain words an error from the server's own answer, since the SDKs do not read every server's.
func (e *endpoint) explain(err error, w *wire) error {
	if _, answered := errors.AsType[model.Unusable](err); answered || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) && w.status < 300 {
		return err
	}
	said := w.message()
	if e.key != "" {
		said = strings.ReplaceAll(said, e.key, "⟦key⟧")
	}
	if said = strings.TrimRight(fmt.Sprintf("%.300s", strings.Join(strings.Fields(said), " ")), "."); said != "" {
		said = ": " + said
	}
	switch {
	case w.status == 0:
		if failure, is := errors.AsType[*url.Error](err); is {
			err = failure.Err
		}
		return fmt.Errorf("it could not be reached: %w", err)
	case w.status < 300:
		return model.Unusable{Why: fmt.Errorf("the server's answer is not in the provider's format%s", said)}
	case w.wait > 0:
		said += fmt.Sprintf(" (it asks for a wait of %s)", w.wait)
	case w.status == http.StatusNotFound && e.local && e.provider != "anthropic" && !strings.Contains(e.url, "/v1"):
		said += " (its URL may have to end in /v1)"
	}
	return fmt.Errorf("it answered %s%s", strings.TrimSpace(fmt.Sprint(w.status, " ", http.StatusText(w.status))), said)
}

// A wire keeps the last answer to one call, and stops the SDKs' retries where they would be in vain.
type wire struct {
	status int
	body   []byte
	// wait is set if the server asked for a longer one than there is time for.
	wait time.Duration
}

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	*w = wire{}
	res, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	if w.body, err = io.ReadAll(io.LimitReader(res.Body, largestAnswer)); err != nil {
		return nil, err
	}
	w.status, res.Body = res.StatusCode, io.NopCloser(bytes.NewReader(w.body))
	// Gemini gives its wait in the body.
	if delay, err := time.ParseDuration(gjson.GetBytes(w.body, `0.error.details.#(retryDelay).retryDelay`).String()); err == nil && res.Header.Get("Retry-After") == "" {
		res.Header.Set("Retry-After", fmt.Sprint(delay.Seconds()))
	}
	seconds, _ := strconv.ParseFloat(res.Header.Get("Retry-After"), 64) // None is 0.
	if deadline, has := req.Context().Deadline(); has && seconds > time.Until(deadline).Seconds() {
		w.wait = time.Duration(min(seconds, 1e9)) * time.Second
	}
	if w.wait > 0 || gjson.GetBytes(w.body, "error.code").String() == "insufficient_quota" {
		res.Header.Set("X-Should-Retry", "false")
	}
	return res, nil
}

// message finds it where OpenAI and Anthropic, Gemini, Cerebras and vLLM, and Ollama put it.
func (w *wire) message() string {
	for _, found := range gjson.GetManyBytes(w.body, "error.message", "0.error.message", "message", "error", "detail") {
		if found.Type == gjson.String {
			return found.String()
		}
	}
	return ""
}
