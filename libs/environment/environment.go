// Package environment reads what surrounds an application, from qamesh.yaml, flags and env files, and seals what is secret in it.
package environment

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/inbox"
	"github.com/qamesh/qamesh/libs/secret"
)

// Settings is an environment as it is written.
type Settings struct {
	// File holds Origins and Stubs, which are each strongest first.
	File           document.File
	Origins, Stubs []*document.Node
	Trust, Block   []string
	// Inbox is empty if the run reads no mail.
	Inbox, MailAddress string
	// Value returns that of a ${NAME} in the others; "" if it has none.
	Value func(name string) string
}

// WithInbox gives the settings the usual inbox, if one is needed and they have none.
func (s Settings) WithInbox(needed bool) Settings {
	if needed && s.Inbox == "" {
		s.Inbox = inbox.Default
	}
	return s
}

type builder struct {
	Settings
	sealer secret.Sealer
	built  *corev1.Environment
	errs   []error
}

// Build checks everything that can be checked without the network.
func (s Settings) Build(sealer secret.Sealer) (*corev1.Environment, error) {
	b := &builder{Settings: s, sealer: sealer, built: &corev1.Environment{}}
	for _, given := range s.Trust {
		for each := range strings.SplitSeq(given, ",") {
			host, err := address.Host(each)
			b.built.TrustedHosts = append(b.built.TrustedHosts, host)
			b.note("--trust", err)
		}
	}
	for _, pattern := range s.Block {
		_, err := address.Pattern(pattern)
		b.built.Routes = append(b.built.Routes, &corev1.Route{Pattern: pattern})
		b.note("--block", err)
	}
	for _, node := range s.Origins {
		b.errs = append(b.errs, b.origins(node))
	}
	for i := range s.Stubs {
		b.errs = append(b.errs, b.stubs(s.Stubs[len(s.Stubs)-1-i]))
	}
	b.note("--inbox", b.inbox())
	if b.built.MailAddress != "" && !mailAddress.MatchString(b.built.GetMailAddress()) {
		b.note("--mail-address", errors.New("give an address that takes +tags, such as qa@example.com, or a domain such as @test.example.com"))
	}
	return b.built, errors.Join(b.errs...)
}

var mailAddress = regexp.MustCompile(`^[\w.-]*@[\pL\pN.-]+$`)

func (b *builder) note(flag string, err error) {
	if err != nil {
		b.errs = append(b.errs, fmt.Errorf("%s: %w", flag, err))
	}
}

func (b *builder) seal(name, value string) *corev1.Secret {
	sealed, err := b.sealer.Seal(name, value)
	b.errs = append(b.errs, err)
	return sealed
}

// hide has a value redacted, should the application repeat it.
func (b *builder) hide(name, value string) {
	if value != "" {
		b.built.Hidden = append(b.built.Hidden, b.seal(name, value))
	}
}

// expand fills in ${NAME} from the environment, each value passing through write.
func (b *builder) expand(text string, write func(name, value string) string) (string, error) {
	var out strings.Builder
	for _, piece := range flow.Pieces(text) {
		if piece.Variable && piece.Text[0] == '$' {
			value := strings.TrimRight(b.Value(piece.Name), "\r\n")
			if value == "" {
				return "", fmt.Errorf("the environment variable %s is not set, or is empty", piece.Name)
			}
			piece.Text = write(piece.Name, value)
		}
		out.WriteString(piece.Text)
	}
	return out.String(), nil
}

func asItIs(_, value string) string { return value }

// address fills in an address that may hold a user and a password.
func (b *builder) address(text string) (string, error) {
	credentials, rest, has := strings.Cut(text, "@")
	if !has {
		credentials, rest = "", text
	}
	credentials, err := b.expand(credentials, func(_, value string) string { return url.User(value).String() })
	rest, later := b.expand(rest, asItIs)
	if has {
		credentials += "@"
	}
	return strings.TrimSpace(credentials + rest), errors.Join(err, later)
}

// passwordVariable holds the inbox's password, if its address has a user and none.
const passwordVariable = "QAMESH_INBOX_PASSWORD"

func (b *builder) inbox() error {
	if b.built.MailAddress = b.MailAddress; b.Inbox == "" {
		return nil
	}
	text, err := b.address(b.Inbox)
	if err != nil {
		return err
	}
	u, err := inbox.Parse(text)
	if err != nil {
		return err
	}
	if _, given := u.User.Password(); u.User != nil && !given {
		password := strings.TrimRight(b.Value(passwordVariable), "\r\n")
		if password == "" {
			return errors.New("it names a user, and " + passwordVariable + " is not set")
		}
		u.User = url.UserPassword(u.User.Username(), password)
	}
	if user := u.User.Username(); b.MailAddress == "" && strings.HasPrefix(u.Scheme, "imap") && mailAddress.MatchString(user) {
		b.built.MailAddress = user
	}
	b.built.Inbox = b.seal("inbox", u.String())
	return nil
}
