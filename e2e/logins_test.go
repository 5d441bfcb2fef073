package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneTimeCodes(t *testing.T) {
	t.Parallel()
	const key = "JBSWY3DPEHPK3PXPJBSWY3DP"
	var used sync.Map
	var codes journal
	base := site(t, map[string]any{
		"/": `<form action=/check method=post><label>Code <input name=code></label></form>`,
		"/check": func(w http.ResponseWriter, r *http.Request) {
			code := r.FormValue("code")
			right, _ := totp.ValidateCustom(code, key, time.Now(), totp.ValidateOpts{Period: 5, Digits: 8, Skew: 2})
			_, again := used.LoadOrStore(code, true)
			codes.add(code)
			page(w, map[bool]string{true: "Accepted", false: "Refused"}[right && !again])
		},
	})
	flows := []flow{
		{Name: "PASS", Steps: []any{"Type the one-time code for ${KEY} in Code and press Enter", "'Accepted' is shown"}},
		{Name: "PASS", Steps: []any{"If the Code field is shown, type the one-time code for ${KEY} in it", "Press Enter", "'Accepted' is shown"}},
		{Name: "FAIL 2", Steps: []any{"Type the authenticator code for 'AAAA BBBB CCCC DDDD' in Code and press Enter", "The page says 'Accepted' within 1 second"}},
		{Name: "ERROR 2: no TOTP secret", Steps: []any{"Remember the page title as T", "Type the one-time code for ${T}x in Code"}},
	}
	r := prepare(t, base, flows, "--secret", "KEY", "--var", "TOTP_SECRET=MFRGGZDFMZTWQ2LK").env("KEY=otpauth://totp/Shop:ann?period=5&digits=8&secret=" + key)
	verdicts(t, r.wait(1))
	assertNowhere(t, outputsOf(t, r), key, "AAAA BBBB CCCC DDDD", "MFRGGZDFMZTWQ2LK")
	assert.Len(t, codes.take(), 3)
}

func TestSecretsAreTypedOnlyOnTrustedHosts(t *testing.T) {
	t.Parallel()
	const password = "Roast&Brew42"
	var typed journal
	provider := site(t, map[string]any{
		"/": `<form action=/grant method=post oninput="fetch('/typed', {method: 'POST'})"><label>Name <input></label><label>Password <input type=password name=pw></label><button>Allow</button></form>
			<button onclick="prompt('Key?')">Ask</button>`,
		"/typed": func(http.ResponseWriter, *http.Request) { typed.add("typed") },
		"/grant": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("pw") == password {
				page(w, `Granted<script>if (opener) { opener.postMessage('Signed in', '*'); close() }</script>`)
			}
		},
	})
	base := site(t, map[string]any{
		"/":       fmt.Sprintf(`<button onclick="window.open('%s', 'sso', 'popup')">Pop up</button> <script>onmessage = (e) => document.body.append(e.data)</script>`, provider),
		"/go":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, provider, http.StatusFound) },
		"/framed": fmt.Sprintf(`<iframe src="%s"></iframe>`, provider),
	})
	const enter = "Type ${PASSWORD} in Password and click Allow"
	flows := []flow{
		steps("Navigate to /go", enter, "'Granted' is shown"),
		steps("Click 'Pop up'", enter, "'Signed in' is shown"),
		steps("Navigate to /framed", enter, "'Granted' is shown"),
		steps("Navigate to /go", "Type ${PASSWORD} in Name"),
		steps("Navigate to /go", "Type 'admin' in Password"),
		steps("Navigate to /go", "Click Ask and answer the prompt with ${PASSWORD}"),
		steps("Navigate to /go", "Run the JavaScript `window.pw = ${PASSWORD}`"),
	}
	host := strings.TrimPrefix(provider, "http://")
	for _, got := range prepare(t, base, flows, "--secret", "PASSWORD", "--evidence", "none", "--trust", "localhost").env("PASSWORD=" + password).wait(3) {
		assert.Equal(t, 2, got.FailedStep, got.Reason)
		assert.Contains(t, got.Reason, "--trust "+host)
	}
	assert.Empty(t, typed.take())
	prepare(t, base, flows, "--secret", "PASSWORD", "--evidence", "none", "--trust", host).env("PASSWORD=" + password).wait(0)
	assert.NotEmpty(t, typed.take())
}

// A club has sessions that a test can end.
type club struct {
	base     string
	sessions sync.Map
	// logins lists the sessions that were begun.
	logins journal
}

func newClub(t *testing.T) *club {
	c := &club{}
	member := func(html string, refuse func(http.ResponseWriter, *http.Request)) any {
		return func(w http.ResponseWriter, r *http.Request) {
			if cookie, err := r.Cookie("session"); err == nil {
				if _, known := c.sessions.Load(cookie.Value); known {
					page(w, html+" <a href=/logout>Log out</a>")
					return
				}
			}
			refuse(w, r)
		}
	}
	c.base = site(t, map[string]any{
		"GET /login": `<form method=post><label>Password <input type=password name=pw></label><button>Sign in</button></form>`,
		"POST /login": func(w http.ResponseWriter, r *http.Request) {
			if id := "s1" + rand.Text(); r.FormValue("pw") == "Roast&Brew42" {
				c.sessions.Store(id, true)
				c.logins.add(id)
				http.SetCookie(w, &http.Cookie{Name: "session", Value: id})
			}
			http.Redirect(w, r, "/", http.StatusSeeOther)
		},
		"/":       member("Members only", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) }),
		"/api":    member("", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }),
		"/quiet":  member("Yours", func(w http.ResponseWriter, _ *http.Request) { page(w, "Nobody's") }),
		"/forget": func(http.ResponseWriter, *http.Request) { c.sessions.Clear() },
	})
	return c
}

func TestASavedLoginIsRenewedOnceWhenItHasExpired(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	dir := unpack(t, `
-- login.yaml --
name: Log in
steps: [Navigate to /login, "Type ${PASSWORD} in Password and press Enter", "'Members only' is shown"]
-- flows.yaml --
login: { flow: login.yaml, state: state.json }
locks: ann
flows:
  - { name: page, steps: [Navigate to /, "'Members only' is shown"] }
  - { name: request, steps: [POST /api] }
  - { name: check, login: { flow: login.yaml, state: state.json, check: "'Yours' is shown" }, steps: [Navigate to /quiet, "'Yours' is shown"] }
-- thrown-out.yaml --
login: { flow: login.yaml, state: state.json }
steps: [Navigate to /, GET /forget, Reload the page, "'Members only' is shown within 1 second"]
-- never-in.yaml --
login: { flow: login.yaml, check: "'Admin' is shown" }
flows: [steps: [Navigate to /, There is no Delete link], steps: [Navigate to /, There is no Delete link]]
-- imported.yaml --
steps: [Navigate to /, There is no Admin link]
`)
	run := func(password string, args ...string) *run {
		return command(t, dir, append([]string{"run", "--base-url", c.base, "--secret", "PASSWORD", "--evidence", "failures", "--timeout", "4s"}, args...)...).env("PASSWORD=" + password)
	}
	const right = "Roast&Brew42"
	assert.Len(t, run(right, "flows.yaml").wait(0), 4)
	assert.Len(t, c.logins.take(), 1)
	info, err := os.Stat(filepath.Join(dir, "state.json"))
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())

	assert.Len(t, run(right, "flows.yaml").wait(0), 3)
	assert.Empty(t, c.logins.take(), "the state was good")

	var session string
	for _, args := range [][]string{{"--workers", "1"}, {"--grep", "request"}, {"--grep", "check"}} {
		c.sessions.Clear()
		results := run(right, append(args, "flows.yaml")...).wait(0)
		assert.True(t, results[len(results)-1].Renewal)
		assert.Contains(t, strings.Join(results[0].Warnings, ""), "had expired")
		logins := c.logins.take()
		require.Len(t, logins, 1)
		session = logins[0]
		assert.Contains(t, string(read(t, filepath.Join(dir, "state.json"))), session)
	}

	// To be signed out in mid-flow is a fault of the application's.
	thrownOut := run(right, "thrown-out.yaml")
	assert.Equal(t, 4, thrownOut.wait(1)[0].FailedStep)
	assert.Empty(t, c.logins.take())
	assertNowhere(t, only(outputsOf(t, thrownOut), func(name string) bool { return !strings.HasSuffix(name, "state.json") }), session)

	// Signed out, this flow would pass.
	assert.Contains(t, run(right, "imported.yaml", "--state", "state.json").wait(3)[0].Reason, "qamesh login")

	for _, got := range run(right, "never-in.yaml", "--workers", "1").wait(3)[1:3] {
		assert.Contains(t, got.Reason, "even then")
	}
	c.sessions.Clear()

	results := run("wrong-Password1", "flows.yaml").wait(1)
	require.Len(t, results, 4, "the login ran once")
	for _, got := range results[:3] {
		assert.Equal(t, "ERROR", got.Status)
		assert.Contains(t, got.Reason, "its login")
	}
}

func TestALoginIsRenewedOnAServer(t *testing.T) {
	t.Parallel()
	c := newClub(t)
	_, api := serve(t, "--workers", "1")
	api.trust(c.base)
	dir := unpack(t, `
-- login.yaml --
steps: [Navigate to /login, "Type 'Roast&Brew42' in Password and press Enter", "'Members only' is shown"]
-- flows.yaml --
login: login.yaml
locks: ann
flows: [steps: [GET /forget], steps: [Navigate to /, "'Members only' is shown"]]
`)
	results := command(t, dir, "run", "flows.yaml", "--server", api.url, "--base-url", c.base, "--evidence", "none").env("QAMESH_API_KEY=" + api.token).wait(0)
	assert.True(t, results[len(results)-1].Renewal)
	assert.Len(t, c.logins.take(), 2)
}

func TestARememberedTokenIsASecret(t *testing.T) {
	t.Parallel()
	const token = "Zq9tokenValue77"
	base := site(t, map[string]any{"/": "Home", "/token": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"t": %q}`, token) }})
	r := prepare(t, base, []flow{steps("GET /token and remember the response field 't' as API_TOKEN", "Navigate to /?t=${API_TOKEN}", "The page says ${API_TOKEN} within 1 second")})
	assert.Equal(t, 3, r.wait(1)[0].FailedStep)
	assertNowhere(t, outputsOf(t, r), token)
}
