package e2e

import (
	"fmt"
	"net/http"
	"net/smtp"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDemosSignUpIsConfirmedBySMTP(t *testing.T) {
	t.Parallel()
	assert.Len(t, command(t, t.TempDir(), "demo", "--confirm", "--inbox", "smtp://"+freeAddress(t), "--evidence", "none").wait(0), 2)
}

const mailFlows = `
-- flows.yaml --
before:
  - POST /send?to=early@example.com&subject=Early
flows:
  - name: PASS
    steps:
      - POST /send?to={unique_email}&subject=Welcome
      - Wait for an email to {unique_email} with the subject 'Welcome'
      - The email is from shop@example.com and it contains 'Hello Ann'
      - The email does not contain 'Error' or 'undefined'
      - { if: the email contains 'Hello Ann', then: [GET /], else: [GET /check] }
      - Remember the code in the email as CODE
      - GET /check?code=${CODE}
      - Follow the confirmation link in the email
      - Verify 'Confirmed' is shown
      - No other email is sent to {unique_email} within 1 second
  - name: "FAIL 1: No message to early@example.com arrived"
    steps: [Wait for an email to early@example.com]
  - name: 'FAIL 2: "Receipt", from "Shop <shop@example.com>", to "bo@example.com"'
    steps:
      - POST /send?to=bo@example.com&subject=Receipt
      - Wait for an email to bo@example.com with the subject 'Welcome'
  - name: "FAIL 2: No message to cy@example.com"
    steps:
      - POST /send?to=lucy@example.com&subject=Welcome
      - Wait for an email to cy@example.com
  - name: "FAIL 4: an earlier step took it"
    steps:
      - POST /send?to={unique_email}&subject=Code
      - Wait for an email to {unique_email}
      - GET /
      - Wait for an email to {unique_email}
  - name: "FAIL 2: A message arrived"
    steps:
      - POST /send?to={unique_email}&subject=Oops
      - No email is sent to {unique_email}
  - name: "FAIL 3: does not contain"
    steps:
      - POST /send?to={unique_email}&subject=Welcome
      - Wait for an email to {unique_email}
      - The email contains 'Preheader'
  - name: "FAIL 3: contains"
    steps: ["POST /send?to={unique_email}&subject=Welcome", "Wait for an email to {unique_email}"]
    success_criteria: "'Preheader' is not in the email"
  - name: "FAIL 2: as number 2"
    steps: ["POST /send?to={unique_email}&subject=One", "Wait for a second email to {unique_email}"]
  - name: "PASS"
    steps:
      - POST /send?to={unique_email}&subject=One
      - POST /send?to={unique_email}&subject=Two
      - Wait for the latest email to {unique_email}
      - The email's subject is 'Two'
      - The first email's subject is 'One'
  - name: "ERROR 3: Could not tell whether this is the message"
    steps: ["POST /send?to={unique_email}&subject=Welcome", "Wait for an email to {unique_email}", The receipt email contains 'Hello']
  - name: "FAIL 1: No message to shared@example.com"
    steps: [Wait for an email to shared@example.com]
  - name: "PASS"
    steps: [Wait 1 second, "POST /send?to=shared@example.com&subject=Mine", Wait for an email to Shared@example.com]
  - name: "ERROR 2: Could not tell whether this is the message"
    steps:
      - POST /send?to={unique_email}&subject=Welcome
      - An invoice email is sent to {unique_email}
  - name: "ERROR 3: 2 links fit"
    steps:
      - POST /send?to={unique_email}&subject=Welcome
      - Wait for an email to {unique_email}
      - Follow the link in the email
  - name: "ERROR 4: --trust"
    steps:
      - POST /send?to={unique_email}&subject=Welcome
      - Wait for an email to {unique_email}
      - Follow the 'Prize' link in the email
      - Type ${PASSWORD} in Password
`

func TestMailSteps(t *testing.T) {
	t.Parallel()
	const password = "Roast&Brew42"
	inbox, seen := freeAddress(t), &journal{}
	other := site(t, map[string]any{"/": func(w http.ResponseWriter, r *http.Request) {
		seen.add(r.URL.Path, r.FormValue("p"))
		page(w, `<label>Password <input type=password></label>`)
	}})
	base := site(t, map[string]any{
		"/": "Confirmed",
		"/send": func(w http.ResponseWriter, r *http.Request) {
			message := fmt.Sprintf("From: Shop <shop@example.com>\nSubject: %s\nContent-Type: text/html\n\n"+
				`<div style="display:none">Preheader</div><img src="%[2]s/pixel"><script src="%[2]s/script"></script><p>Hello Ann, order 20417 is yours.<p>Your code is <b>481516</b>.`+
				`<p><a href="http://%s/confirm?a=1&amp;b=2">Verify</a> <a href="%[2]s/prize?p=%[4]s">Prize</a> <a href="%[2]s/out">Unsubscribe</a>`,
				r.FormValue("subject"), other, r.Host, url.PathEscape("⟦PASSWORD⟧"))
			if err := smtp.SendMail(inbox, nil, "shop@example.com", []string{r.FormValue("to")}, []byte(message)); err != nil {
				http.Error(w, err.Error(), http.StatusBadGateway)
			}
		},
		"/check": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("code") != "481516" {
				w.WriteHeader(http.StatusForbidden)
			}
		},
	})
	results := command(t, unpack(t, mailFlows), "run", "flows.yaml", "--base-url", base, "--inbox", "smtp://"+inbox, "--timeout", "4s", "--workers", "5", "--evidence", "none", "--secret", "PASSWORD").
		env("PASSWORD=" + password).wait(1)
	verdicts(t, results[1:])
	assert.Equal(t, []string{"/prize [PASSWORD]"}, seen.take(), "nothing that a message names is fetched, and its links cannot ask for a secret")
}

func TestAnInboxThatCannotBeReachedIsAnError(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": "Not an inbox"})
	for inbox, cause := range map[string]string{
		"http://" + freeAddress(t):                  "connection refused",
		"imap://ann:Roast-Brew42@" + freeAddress(t): "connection refused",
		base:                              "not Mailpit",
		"smtp://" + base[len("http://"):]: "address already in use",
	} {
		// Not even the absence of mail is known.
		r := prepare(t, base, []flow{steps("Wait for an email to ann@example.com"), steps("No email is sent to ann@example.com")}, "--inbox", inbox, "--evidence", "none")
		for _, got := range r.wait(3) {
			assert.Equal(t, []string{"ERROR", "environment"}, []string{got.Status, got.Cause.Class})
			assert.Contains(t, got.Reason, cause)
		}
		assertNowhere(t, outputsOf(t, r), "Roast-Brew42")
	}
}
