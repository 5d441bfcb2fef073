package cluster

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
)

// A Client calls the REST API as a caller behind a load balancer would: through each gateway in turn, and again
// after a failure of the server's, under the same Idempotency-Key. It is safe for concurrent use.
type Client struct {
	// Key is an administrator's.
	Key string

	gateways func() []string
	http     *http.Client
	header   http.Header
	turn     atomic.Uint32
}

// Admin returns the first administrator's email and password.
func (c *Cluster) Admin() (email, password string) {
	return cmp.Or(c.Variables["QAMESH_ADMIN_EMAIL"], "admin@localhost"), c.Secrets["QAMESH_ADMIN_PASSWORD"]
}

// SignIn returns a client for a workspace, which it makes; for the first one if the name is empty.
func (c *Cluster) SignIn(workspace string) (*Client, error) {
	email, password := c.Admin()
	return SignIn(email, password, workspace, func() (addresses []string) {
		for _, p := range c.Processes("gateway") {
			addresses = append(addresses, p.Address)
		}
		return addresses
	})
}

// SignIn is the same for the gateways at any addresses.
func SignIn(email, password, workspace string, gateways func() []string) (*Client, error) {
	jar, _ := cookiejar.New(nil) // It never fails.
	client := &Client{gateways: gateways, header: http.Header{}, http: &http.Client{Jar: jar, Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 100}}}
	got, err := client.Do("POST /auth/sign-in", `{"email": %q, "password": %q}`, email, password)
	if client.header.Set("X-CSRF-Token", got.Get("csrf_token").Str); err == nil && workspace != "" {
		got, err = client.Do("POST /api/workspaces", `{"id": %q, "name": %[1]q}`, workspace)
		client.header.Set("Qamesh-Workspace", got.Get("id").Str)
	}
	if err == nil {
		got, err = client.Do("POST /api/api-keys", `{"name": "cluster", "role": "admin"}`)
	}
	client.Key, client.http.Jar = got.Get("token").Str, nil
	client.header = http.Header{"Authorization": {"Bearer " + client.Key}}
	return client, err
}

// Trust lets the workspace's flows visit those origins.
func (c *Client) Trust(origins ...string) error {
	now, err := c.Do("GET /api/workspace", "")
	if err == nil {
		_, err = c.Do("PATCH /api/workspace", `{"revision": %d, "trusted_domains": ["%s"]}`, now.Get("revision").Int(), strings.Join(origins, `", "`))
	}
	return err
}

// Do takes "METHOD /path", and a body as a format and its arguments. Any status but 200 is an error.
func (c *Client) Do(line, format string, args ...any) (gjson.Result, error) {
	text, err := c.Text(line, format, args...)
	return gjson.Parse(text), err
}

// Text is Do for an answer that is not one JSON value.
func (c *Client) Text(line, format string, args ...any) (string, error) {
	body, id := fmt.Sprintf(format, args...), rand.Text()
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		code, text, err := c.try(line, body, id)
		if code == http.StatusOK && err == nil {
			return text, nil
		} else if mayPass := err != nil || code == http.StatusTooManyRequests || code > http.StatusInternalServerError; !mayPass || time.Now().After(deadline) {
			return "", fmt.Errorf("%s: %w", line, cmp.Or(err, fmt.Errorf("%d %s", code, text)))
		}
	}
}

func (c *Client) try(line, body, id string) (code int, text string, err error) {
	method, path, _ := strings.Cut(line, " ")
	gateways := c.gateways()
	req, err := http.NewRequest(method, "http://"+gateways[int(c.turn.Add(1))%len(gateways)]+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header = c.header.Clone()
	req.Header.Set("Idempotency-Key", id)
	answer, err := c.http.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer answer.Body.Close()
	got, err := io.ReadAll(answer.Body)
	return answer.StatusCode, string(got), err
}
