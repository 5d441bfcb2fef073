// Package farm borrows browsers from Selenium Grid and from sandbox providers, and gives them back.
package farm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// A Loan is a browser that is ours until Return.
type Loan struct {
	// Address is its CDP endpoint, which may hold a password. Headers go with the connection.
	Address string
	Headers map[string]string
	Return  func() error
}

const (
	// lateness is how long an answer is still waited for once nobody wants the browser, since only that says which to give back.
	lateness = 5 * time.Second
	patience = 30 * time.Second
)

// An api takes and gives JSON.
type api struct{ base, authorization string }

// A refusal is an answer with an error status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string {
	return strings.TrimSpace(fmt.Sprintf("it answered %d %.300s", r.status, r.message))
}

// call takes a body and an answer that may be nil. Its error does not have the address, which may hold a password.
func (a api) call(ctx context.Context, method, path string, body, answer any) error {
	var data []byte
	if body != nil {
		data, _ = json.Marshal(body) // It is plain data.
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(a.base, "/")+path, bytes.NewReader(data))
	if err != nil {
		return errors.New("its address is not one")
	}
	// A Grid insists on the charset.
	if req.Header.Set("Content-Type", "application/json; charset=utf-8"); a.authorization != "" {
		req.Header.Set("Authorization", a.authorization)
	}
	got, err := http.DefaultClient.Do(req)
	if failed, is := errors.AsType[*url.Error](err); is {
		return failed.Err
	} else if err != nil {
		return err
	}
	defer got.Body.Close()
	decoder := json.NewDecoder(io.LimitReader(got.Body, 4<<20))
	if got.StatusCode >= http.StatusMultipleChoices {
		var said struct {
			Value         struct{ Message string }
			Error, Detail string
		}
		_ = decoder.Decode(&said) // The status is enough.
		line, _, _ := strings.Cut(said.Value.Message+said.Error+said.Detail, "\n")
		if _, credential, _ := strings.Cut(a.authorization, " "); credential != "" {
			line = strings.ReplaceAll(line, credential, "…")
		}
		return refusal{got.StatusCode, line}
	} else if answer != nil && decoder.Decode(answer) != nil {
		return errors.New("its answer is not the JSON that was expected")
	}
	return nil
}

// create is call for one that makes a browser.
func (a api) create(ctx context.Context, path string, body, answer any) error {
	late, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lateness, func() { giveUp(context.Cause(ctx)) }) })()
	return a.call(late, http.MethodPost, path, body, answer)
}

// release tries three times. One that has gone already is no error.
func (a api) release(method, path string) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for try := range 3 {
		time.Sleep(time.Duration(try) * 500 * time.Millisecond)
		var refused refusal
		if err = a.call(ctx, method, path, nil, nil); err == nil || errors.As(err, &refused) && refused.status == http.StatusNotFound {
			return nil
		}
	}
	return err
}
