package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const mailpitPage = 50

// A mailpit reads Mailpit's API, which lists messages newest first.
type mailpit struct {
	root   *url.URL
	client *http.Client
	// newest is when the last message that has been seen arrived, by Mailpit's clock; seen holds the ids from around then.
	newest time.Time
	seen   map[string]bool
}

type mailpitEntry struct {
	ID      string
	Created time.Time
}

func openMailpit(ctx context.Context, root *url.URL, client *http.Client) (Reader, error) {
	m := &mailpit{root: root, client: client, seen: map[string]bool{}}
	entries, err := m.list(ctx, 0)
	for _, entry := range entries {
		m.mark(entry)
	}
	return m, err
}

func (m *mailpit) mark(entry mailpitEntry) {
	if m.seen[entry.ID] = true; entry.Created.After(m.newest) {
		m.newest = entry.Created
	}
}

func (m *mailpit) get(ctx context.Context, at *url.URL, read func(io.Reader) error) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return err
	}
	response, err := m.client.Do(req)
	if err != nil {
		return errors.Unwrap(err) // The caller names the address.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", at.Path, response.Status)
	}
	return read(io.LimitReader(response.Body, LargestMessage))
}

func (m *mailpit) list(ctx context.Context, start int) ([]mailpitEntry, error) {
	var page struct {
		Messages []mailpitEntry
		Total    *int
	}
	at := m.root.JoinPath("api/v1/messages")
	at.RawQuery = fmt.Sprintf("start=%d&limit=%d", start, mailpitPage)
	err := m.get(ctx, at, func(body io.Reader) error {
		if json.NewDecoder(body).Decode(&page) != nil || page.Total == nil {
			return errors.New("what answers there is not Mailpit")
		}
		return nil
	})
	return page.Messages, err
}

func (m *mailpit) More(ctx context.Context) (all []*corev1.Mail, err error) {
	var fresh []mailpitEntry
	for start, more := 0, true; more; start += mailpitPage {
		if start > mostKept {
			return nil, errTooMany
		}
		page, err := m.list(ctx, start)
		if err != nil {
			return nil, err
		}
		page = slices.DeleteFunc(page, func(entry mailpitEntry) bool { return m.seen[entry.ID] || entry.Created.Before(m.newest) })
		fresh, more = append(fresh, page...), len(page) == mailpitPage
	}
	for _, entry := range slices.Backward(fresh) {
		if m.seen[entry.ID] {
			continue // An arrival moved it on to the next page.
		}
		// Mailpit adds a Bcc header for the recipients that only the envelope has.
		if err := m.get(ctx, m.root.JoinPath("api/v1/message", url.PathEscape(entry.ID), "raw"), func(body io.Reader) error {
			all = append(all, Read(body))
			return nil
		}); err != nil {
			return all, err
		}
		m.mark(entry)
	}
	return all, nil
}

func (m *mailpit) Close() {}
