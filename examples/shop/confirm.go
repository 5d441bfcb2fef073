package shop

import (
	"crypto/rand"
	"fmt"
	"html"
	"math/big"
	"net/http"
	"net/smtp"
	"strings"
)

const sender = "hello@fernhill.example"

const confirmation = `From: Fernhill Coffee <` + sender + `>
To: %s
Subject: Confirm your Fernhill account
MIME-Version: 1.0
Content-Type: text/html; charset=utf-8

<h1>Welcome to Fernhill</h1>
<p><a href="%s">Confirm my address</a></p>
<p>Or enter this code: <b>%s</b></p>
`

// askToConfirm mails a link and a code, either of which opens the account.
func (s *server) askToConfirm(r *request, email string) {
	email = strings.Clone(email)
	number, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // The system's reader does not fail.
	code, link := fmt.Sprintf("%06d", number), "http://"+r.Host+"/confirm?token="+s.tickets.issue(email)
	s.accounts.change(email, func(c *credential) { c.mailedCode = code })
	if err := smtp.SendMail(s.smtp, nil, sender, []string{email}, fmt.Appendf(nil, confirmation, email, html.EscapeString(link), code)); err != nil {
		s.accounts.remove(email)
		s.renderError(r, http.StatusBadGateway, "Something went wrong", "We could not send you a message. Please try again later.")
		return
	}
	s.askForCode(r, email)
}

func (s *server) confirmByLink(r *request) {
	email := s.tickets.redeem(r.field("token"))
	if email == "" {
		s.renderError(r, http.StatusNotFound, "Link expired", "That link has been used, or is not ours.")
		return
	}
	s.accounts.change(email, func(c *credential) { c.mailedCode = "" })
	s.admit(r, email, 0)
}
