package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"time"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/relay"
	"github.com/qamesh/qamesh/libs/report"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	probeEvery    = 500 * time.Millisecond
	probePatience = 30 * time.Second
)

func positiveDuration(into *time.Duration) checked {
	return checked{show: func() string { return into.String() }, set: func(text string) (err error) {
		if *into, err = time.ParseDuration(text); err != nil || *into <= 0 {
			return errors.New("give a number above 0 and a unit, such as 90s or 5m")
		}
		return nil
	}}
}

// awaitDeploy returns once --wait-for answers. It names only the origin, since the rest of an address may be a secret.
func (f *runFlags) awaitDeploy(ctx context.Context, notices io.Writer) error {
	if f.waitFor == "" || f.platform.GetMode() == corev1.Mode_MODE_MOCK {
		return nil
	}
	full, _ := address.Resolve(f.baseURL, f.waitFor) // Its error would quote the address.
	at, err := url.Parse(full)
	if err != nil || at.Hostname() == "" {
		return errors.New("--wait-for is not a web address, or a path with --base-url\n  Try: --wait-for http://localhost:3000/health")
	}
	client, err := f.originClient()
	if err != nil {
		return err
	}
	where, seen := at.Scheme+"://"+at.Host+at.EscapedPath(), "" // A user or a query may hold a secret.
	limited, cancel := context.WithTimeout(ctx, f.waitLimit)
	defer cancel()
	for limited.Err() == nil {
		trouble := probe(limited, client, at)
		if trouble == nil {
			return nil
		} else if now := report.Harmless(trouble.Error()); now != seen && limited.Err() == nil {
			seen = now
			fmt.Fprintf(notices, "Waiting for %s: %s\n", where, seen)
		}
		select {
		case <-limited.Done():
		case <-time.After(probeEvery):
		}
	}
	if ctx.Err() != nil {
		return exit{exitError, fmt.Errorf("interrupted while waiting for %s", where)}
	}
	return exit{exitError, fmt.Errorf("%s was not ready after %s: %s\n  Try: see why it has not started, or raise --wait-limit", where, f.waitLimit, cmp.Or(seen, "it did not answer"))}
}

// originClient reaches each origin as the flows will.
func (s *surroundings) originClient() (*http.Client, error) {
	key, err := secret.NewKey()
	if err != nil {
		return nil, err
	}
	built, err := s.settings().Build(key.Sealer)
	if err != nil {
		return nil, err
	}
	rules, err := relay.Open(key, built.GetAccess())
	jar, _ := cookiejar.New(nil) // It has no error to give.
	return &http.Client{Transport: rules, Jar: jar}, err
}

func probe(ctx context.Context, client *http.Client, at *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	answer, err := client.Do((&http.Request{Method: http.MethodGet, URL: at, Header: http.Header{}}).WithContext(ctx))
	if failed, is := errors.AsType[*url.Error](err); is && failed.Timeout() {
		return errors.New("it did not answer")
	} else if is {
		return failed.Err
	}
	if answer.Body.Close(); answer.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", answer.StatusCode, http.StatusText(answer.StatusCode))
	}
	return nil
}
