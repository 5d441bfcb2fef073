// Package secret keeps secrets' values away from everything but the browser
// host: a value travels sealed, and a reference stands for it in text.
package secret

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/crypto/nacl/box"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Reference is the text that stands for the named secret.
func Reference(name string) string { return "⟦" + name + "⟧" }

// Sealer can seal a value for the browser hosts, but not open one.
type Sealer struct {
	public *[32]byte
}

// Key opens what its Sealer has sealed. Only browser hosts hold it.
type Key struct {
	Sealer
	private *[32]byte
}

// NewKey returns a new random key. What was sealed for it, in the database or
// on the bus, cannot be read once the key is gone.
func NewKey() (Key, error) {
	public, private, err := box.GenerateKey(rand.Reader)
	return Key{Sealer: Sealer{public: public}, private: private}, err
}

// KeySize is that of a key's seed, and of its public part, in bytes.
const KeySize = 32

// KeyFrom returns the same key for the same random seed.
func KeyFrom(seed []byte) (Key, error) {
	public, private, err := box.GenerateKey(bytes.NewReader(seed))
	return Key{Sealer: Sealer{public: public}, private: private}, err
}

// Public is what SealerFor takes.
func (s Sealer) Public() []byte { return s.public[:] }

// SealerFor returns the Sealer of another process's key.
func SealerFor(public []byte) (Sealer, error) {
	if len(public) != KeySize {
		return Sealer{}, fmt.Errorf("a sealing key has %d bytes, not %d", KeySize, len(public))
	}
	return Sealer{public: (*[KeySize]byte)(public)}, nil
}

// Seal returns the secret in the form in which it travels.
func (s Sealer) Seal(name, value string) (*corev1.Secret, error) {
	sealed, err := box.SealAnonymous(nil, []byte(value), s.public, rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("seal secret %s: %w", name, err)
	}
	return &corev1.Secret{Name: name, Sealed: sealed, Checksum: Checksum(value)}, nil
}

// Checksum is as in [corev1.Secret].
func Checksum(value string) uint32 { return uint32(sha256.Sum256([]byte(value))[0]) }

// Open returns the secret's value.
func (k Key) Open(s *corev1.Secret) (string, error) {
	value, ok := box.OpenAnonymous(nil, s.GetSealed(), k.public, k.private)
	if !ok {
		return "", fmt.Errorf("secret %s was sealed for another key", s.GetName())
	}
	return string(value), nil
}

var reference = regexp.MustCompile(`^⟦[\pL\pM\pN_]+⟧$`)

// IsReference reports whether text is one reference and nothing else.
func IsReference(text string) bool { return reference.MatchString(text) }

// Distinctive reports whether a value is unlikely to be on a page for any other
// reason. "admin" and "1234" are not: replacing them everywhere would garble
// the page, and the gaps would give them away.
func Distinctive(value string) bool {
	length := utf8.RuneCountInString(value)
	return length >= 12 || length >= 6 && strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
}

var (
	wordStart     = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	sensitiveName = regexp.MustCompile(`(?i)(^|[^\pL])(pass(word|wort|code|phrase|wd)|^pass|pwd?|secret|token|api.?key|authorization|cookie|credentials?)` +
		`(.?(confirm(ation)?|again|repeat|key))?[\d\W_]*$`)
)

// IsSensitive reports whether the name of a header, a field or a column says
// that its value is a credential. The last word decides: newPassword is one,
// and password_error is not.
func IsSensitive(name string) bool {
	return sensitiveName.MatchString(wordStart.ReplaceAllString(name, "$1 $2"))
}

var passwordName = regexp.MustCompile(`(?i)pass|pw`)

// IsPassword reports whether such a name is that of a password, and not of a token or a key.
func IsPassword(name string) bool { return IsSensitive(name) && passwordName.MatchString(name) }
