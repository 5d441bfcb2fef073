// Package webapi calls another party's HTTP API with a user's token. The token goes only to the
// account's own address, follows no redirect, and is in no error. Each error is a status for a person to read.
package webapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/guard"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
)

const timeout = 2 * time.Minute

// An API is what is particular to one party.
type API struct {
	// Name is for messages.
	Name string
	// URL is the usual address; may be empty.
	URL string
	// MostMB bounds an answer.
	MostMB int64
	// Credential returns the header that carries a token.
	Credential func(user, token string) (name, value string)
	// Limited, if set, knows a rate limit whose status is not 429.
	Limited func(Answer) bool
}

// A Client is an API as one account reaches it.
type Client struct {
	// Base has no slash at its end.
	Base        *url.URL
	api         API
	user, token string
	http        *http.Client
}

// Open sends nothing. The account may lack a token.
func (api API) Open(account *corev1.ServiceAccount, key secret.Key, policy *corev1.Guard) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(strings.TrimSpace(account.GetUrl()), api.URL), "/"))
	if err != nil || base.Host == "" || base.User != nil || base.RawQuery != "" || guard.CheckScheme(base) != nil {
		return nil, status.Errorf(codes.InvalidArgument, "the address of %s must start with https:// or http://, and hold no password or query", api.Name)
	}
	c := &Client{Base: base, api: api, user: strings.TrimSpace(account.GetUser()), http: guard.ClientFor(policy)}
	c.http.Timeout = timeout
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if account.GetToken() != nil {
		token, err := key.Open(account.GetToken())
		if err != nil {
			return nil, fmt.Errorf("open the token for %s: %w", api.Name, err)
		}
		c.token = strings.TrimSpace(token)
	}
	return c, nil
}

// Basic returns the value of an Authorization header.
func Basic(user, token string) string { return "Basic " + encode(user, token) }

func encode(user, token string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + token))
}

// A Request is one call.
type Request struct {
	Method string
	// Path follows the base, and is escaped. It may have a query.
	Path string
	// Elsewhere, if set, is the whole address, and is sent no token.
	Elsewhere string
	Header    http.Header
	// Body is sent as it is if it is a []byte, and otherwise as JSON.
	Body any
	// Creates is set if it may be sent again only after a rate limit, which shows that nothing was done.
	Creates bool
}

// An Answer may have any status but a redirect's or a rate limit's.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK is true for a 2xx status.
func (a Answer) OK() bool { return a.Status/100 == 2 }

// Do sits out short rate limits. An answer that is too large is codes.OutOfRange.
func (c *Client) Do(ctx context.Context, req Request) (Answer, error) {
	var waited time.Duration
	for try := 1; ; try++ {
		answer, err := c.send(ctx, req)
		if err != nil {
			return answer, err
		}
		limited := answer.Status == http.StatusTooManyRequests || c.api.Limited != nil && c.api.Limited(answer)
		busy := answer.Status == http.StatusServiceUnavailable && answer.Header.Get("Retry-After") != "" && !req.Creates
		if !limited && !busy {
			return answer, nil
		}
		asked := askedWait(answer.Header, time.Now())
		wait := max(asked, time.Duration(try)*time.Second)
		if waited += wait; try == mostTries || waited > longestWait {
			return answer, c.giveUp(limited, asked)
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (c *Client) send(ctx context.Context, req Request) (answer Answer, err error) {
	header := http.Header{"Accept": {"application/json"}, "User-Agent": {"qamesh"}}
	body, raw := req.Body.([]byte)
	if !raw && req.Body != nil {
		if body, err = json.Marshal(req.Body); err != nil {
			return answer, err
		}
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, req.Header)
	if c.token != "" && req.Elsewhere == "" {
		header.Set(c.api.Credential(c.user, c.token))
	}
	call, err := http.NewRequestWithContext(ctx, req.Method, cmp.Or(req.Elsewhere, c.Base.String()+req.Path), bytes.NewReader(body))
	if err != nil {
		return answer, c.unreachable(ctx, err)
	}
	call.Header, call.Close = header, true
	response, err := c.http.Do(call)
	if err != nil {
		return answer, c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return answer, c.Errorf(codes.FailedPrecondition, "%s redirects to %s%s, and a token follows no redirect\n  Try: check the account's address and token", c.api.Name, to.Host, c.Words(to.Path))
	}
	answer, most := Answer{Status: response.StatusCode, Header: response.Header}, c.api.MostMB<<20
	if response.ContentLength <= most {
		if answer.Body, err = io.ReadAll(io.LimitReader(response.Body, most+1)); err != nil {
			return answer, c.unreachable(ctx, err)
		}
	}
	if max(response.ContentLength, int64(len(answer.Body))) > most {
		return Answer{}, c.Errorf(codes.OutOfRange, "the answer from %s is larger than the limit of %d MB", c.api.Name, c.api.MostMB)
	}
	return answer, nil
}

// unreachable leaves out the address, which may be signed.
func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if refusal, is := errors.AsType[*guard.Refusal](err); is {
		return c.Errorf(codes.FailedPrecondition, "%s may not be reached: %v", c.api.Name, refusal)
	} else if wrapped, is := errors.AsType[*url.Error](err); is {
		err = wrapped.Err
	}
	return c.Errorf(codes.Unavailable, "no whole answer came from %s: %v", c.api.Name, err)
}

// Decode reads an answer's JSON.
func (c *Client) Decode(answer Answer, into any) error {
	if json.Unmarshal(answer.Body, into) != nil {
		return c.Errorf(codes.FailedPrecondition, "%s answered %d, but not with the JSON of %s\n  Try: check the account's address", c.Base.Host, answer.Status, c.api.Name)
	}
	return nil
}

// Failure words an answer that is no success, by its status and what it said, which may be nothing.
func (c *Client) Failure(answer Answer, said string) error {
	detail := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", answer.Status, c.Words(said)), ": ")
	switch {
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		if c.token == "" {
			return c.Errorf(codes.FailedPrecondition, "%s wants a token, and none was given (%s)", c.api.Name, detail)
		}
		return c.Errorf(codes.FailedPrecondition, "%s refused the token (%s)\n  Try: check that it is current, and has access", c.api.Name, detail)
	case answer.Status >= http.StatusInternalServerError:
		return c.Errorf(codes.Unavailable, "%s failed (%s)", c.api.Name, detail)
	}
	return c.Errorf(codes.InvalidArgument, "%s refused the request (%s)", c.api.Name, detail)
}

// Words makes what the other party said fit for a message.
func (c *Client) Words(said string) string { return digest.Clip(scenario.Line(c.scrub(said)), 400) }

// Errorf returns a status with no token in it.
func (c *Client) Errorf(code codes.Code, format string, args ...any) error {
	return status.Error(code, c.scrub(fmt.Sprintf(format, args...)))
}

func (c *Client) scrub(text string) string {
	if c.token == "" {
		return text
	}
	return strings.NewReplacer(encode(c.user, c.token), "[token]", c.token, "[token]").Replace(text)
}
