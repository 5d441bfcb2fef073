package inbox

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/smtp"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapserver"
	"github.com/emersion/go-imap/v2/imapserver/imapmemserver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/testbed"
)

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func parsed(t *testing.T, address string) *url.URL {
	u, err := Parse(address)
	require.NoError(t, err)
	return u
}

func letter(to, subject string) string {
	// The date is long past, since no reader may go by it.
	return "From: shop@example.com\r\nTo: " + to + "\r\nDate: Mon, 1 Jan 2001 00:00:00 +0000\r\nSubject: " + subject + "\r\n\r\nHello\r\n"
}

func bySMTP(t *testing.T, address string) func(to, subject string) {
	return func(to, subject string) {
		require.NoError(t, smtp.SendMail(address, nil, "shop@example.com", []string{to}, []byte(letter(to, subject))))
	}
}

func startCatcher(t *testing.T, set *Set) (string, func(to, subject string)) {
	address := freeAddress(t)
	require.NoError(t, set.Listen(parsed(t, "smtp://"+address), nil))
	return "smtp://" + address, bySMTP(t, address)
}

func startMailpit(t *testing.T, _ *Set) (string, func(to, subject string)) {
	program := testbed.Program(t, "mailpit")
	web, mail := freeAddress(t), freeAddress(t)
	server := exec.Command(program, "--listen", web, "--smtp", mail, "--webroot", "mail", "--database", filepath.Join(t.TempDir(), "db"), "--disable-version-check", "--smtp-disable-rdns")
	server.Env = append(os.Environ(), "MP_UI_AUTH=qa:p@ss")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for _, address := range []string{web, mail} {
		require.Eventually(t, func() bool {
			conn, err := net.Dial("tcp", address)
			return err == nil && conn.Close() == nil
		}, time.Minute, 20*time.Millisecond)
	}
	return "http://qa:p%40ss@" + web + "/mail", bySMTP(t, mail)
}

func startIMAP(t *testing.T, _ *Set) (string, func(to, subject string)) {
	user, accounts := imapmemserver.NewUser("qa@example.com", "p@ss"), imapmemserver.New()
	accounts.AddUser(user)
	require.NoError(t, user.Create("INBOX", nil))
	server := imapserver.New(&imapserver.Options{InsecureAuth: true, NewSession: func(*imapserver.Conn) (imapserver.Session, *imapserver.GreetingData, error) {
		return accounts.NewSession(), nil, nil
	}})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go server.Serve(listener) //nolint:errcheck // It ends with Close.
	t.Cleanup(func() {
		status, err := user.Status("INBOX", &imap.StatusOptions{NumMessages: true, NumUnseen: true})
		require.NoError(t, err)
		assert.Equal(t, *status.NumMessages, *status.NumUnseen, "reading marks nothing as read")
		server.Close()
	})
	return "imap://qa%40example.com:p%40ss@" + listener.Addr().String(), func(to, subject string) {
		_, err := user.Append("INBOX", strings.NewReader(letter(to, subject)), &imap.AppendOptions{})
		require.NoError(t, err)
	}
}

func TestEveryInboxGivesOnlyNewMailInOrderAndOnce(t *testing.T) {
	for name, start := range map[string]func(*testing.T, *Set) (string, func(to, subject string)){"catcher": startCatcher, "mailpit": startMailpit, "imap": startIMAP} {
		t.Run(name, func(t *testing.T) {
			set := &Set{}
			t.Cleanup(set.Close)
			address, send := start(t, set)
			open := func() Reader {
				reader, err := set.Open(t.Context(), parsed(t, address), nil)
				require.NoError(t, err)
				t.Cleanup(reader.Close)
				return reader
			}
			more := func(reader Reader) (subjects []string) {
				all, err := reader.More(t.Context())
				require.NoError(t, err)
				for _, m := range all {
					assert.Equal(t, []string{"ann@example.com"}, m.GetTo())
					assert.Equal(t, "Hello", m.GetBody())
					subjects = append(subjects, m.GetSubject())
				}
				return subjects
			}
			early := open()
			assert.Empty(t, more(early))
			burst := func(word string) (subjects []string) {
				for i := range mailpitPage + 5 {
					subjects = append(subjects, fmt.Sprint(word, i))
					send("ann@example.com", subjects[i])
				}
				return subjects
			}
			before := burst("old")
			late := open()
			assert.Empty(t, more(late))
			after := burst("new")
			assert.Equal(t, after, more(late))
			assert.Equal(t, append(before, after...), more(early))
			assert.Empty(t, more(late))
			send("ann@example.com", "last")
			assert.Equal(t, []string{"last"}, more(late))

			if wrong := parsed(t, address); wrong.User != nil {
				wrong.User = url.UserPassword(wrong.User.Username(), "Wr0ngPass")
				_, err := set.Open(t.Context(), wrong, nil)
				require.Error(t, err)
				assert.NotContains(t, err.Error(), "Wr0ngPass")
			}
		})
	}
}

func TestTheCatcherGoesByTheEnvelope(t *testing.T) {
	set, address := &Set{}, freeAddress(t)
	t.Cleanup(set.Close)
	reader, err := set.Open(t.Context(), parsed(t, "smtp://"+address), nil)
	require.NoError(t, err)
	login := smtp.PlainAuth("", "any", "thing", "127.0.0.1")
	require.NoError(t, smtp.SendMail(address, login, "shop@example.com", []string{"blind@example.com"}, []byte(letter("ann@example.com", "Hi"))))
	all, err := reader.More(t.Context())
	require.NoError(t, err)
	require.Len(t, all, 1)
	assert.Equal(t, []string{"blind@example.com"}, all[0].GetTo())
}

func TestAnInboxThatIsNotThereSaysWhy(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") }))
	defer site.Close()
	for address, want := range map[string]string{
		site.URL: "is not Mailpit", "smtp://" + site.Listener.Addr().String(): "listen for mail", "imap://a:b@" + freeAddress(t): "refused", "http://" + freeAddress(t): "refused",
	} {
		_, err := new(Set).Open(t.Context(), parsed(t, address), nil)
		assert.ErrorContains(t, err, want, address)
	}
}

func read(headers, body string) *corev1.Mail {
	return Read(strings.NewReader(strings.ReplaceAll(headers+"\n\n"+body, "\n", "\r\n")))
}

func TestAMessageReadsAsAPersonSeesIt(t *testing.T) {
	m := read(`From: =?ISO-8859-1?Q?Caf=E9?= <shop@example.com>
To: "Lee, Ann" <ann@example.com>, bob@example.com
Subject: =?UTF-8?B?R3LDvMOfZQ==?=
Content-Type: multipart/mixed; boundary=a`, `--a
Content-Type: multipart/alternative; boundary=b

--b
Content-Type: text/plain

Only in the text
--b
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<style>/* } */ .a, #b { display:none } @media (max-width: 600px) { p { display: none } }</style>
<div style=3D"display: none">Preview</div><i class=3Da>Sheet</i><div style=3D"max-height:0;overflow:hidden">Flat</div>
<script>alert(1)</script><!-- no -->
<p>Pay =805 &amp; <b>go</b></p><a href=3D"http://shop.test/c?a=3D1&amp;b=3D=
2"><img alt=3D"Confirm"></a> <a href=3D"javascript:x()">Run</a><p>Or http://shop.test/plain.</p>
--b--
--a
Content-Type: text/plain
Content-Disposition: attachment; filename="invoice.txt"

Attached words
--a--`)
	assert.Empty(t, m.GetUnread())
	assert.Equal(t, "Grüße", m.GetSubject())
	assert.Equal(t, "Café <shop@example.com>", m.GetFrom())
	assert.Equal(t, []string{"ann@example.com", "bob@example.com"}, m.GetTo())
	assert.Equal(t, "Pay €5 & go\nConfirm Run\nOr http://shop.test/plain.", m.GetBody())
	assert.Equal(t, "Only in the text\nPreview\nSheet\nFlat", m.GetUnshown())
	assert.Equal(t, []string{"invoice.txt"}, m.GetAttachments())
	var links []string
	for _, link := range m.GetLinks() {
		links = append(links, link.GetText()+"|"+link.GetUrl())
	}
	assert.Equal(t, []string{"Confirm|http://shop.test/c?a=1&b=2", "|http://shop.test/plain"}, links)
}

func TestAMessageThatCannotBeReadWholeHasNoBody(t *testing.T) {
	for want, m := range map[string]*corev1.Mail{
		"longer than 1 MiB":   read("Subject: a", strings.Repeat("word ", largestText/4)),
		"more than 200 parts": read("Subject: a\nContent-Type: multipart/mixed; boundary=a", strings.Repeat("--a\n\nx\n", mostParts+1)+"--a--"),
		"charset":             read("Subject: a\nContent-Type: text/plain; charset=martian", "x"),
		"EOF":                 read("Subject: a\nContent-Type: multipart/mixed; boundary=a", "--a\n\ncut short"),
	} {
		assert.Contains(t, m.GetUnread(), want)
		assert.Equal(t, "a", m.GetSubject(), want)
		assert.Empty(t, m.GetBody(), want)
	}
}
