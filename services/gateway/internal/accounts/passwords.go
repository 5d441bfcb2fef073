package accounts

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/qamesh/qamesh/libs/records"
)

// The bounds of a password, in characters.
const (
	ShortestPassword = 10
	longestPassword  = 200
)

const costFormat = "m=%d,t=%d,p=%d"

type cost struct {
	kibibytes, passes uint32
	lanes             uint8
}

// usualCost is the second choice of RFC 9106.
var usualCost = cost{64 << 10, 3, 4}

// hashing bounds the memory that sign-ins take at once.
var hashing = make(chan struct{}, 4)

func (c cost) hash(password string, salt []byte) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	key := argon2.IDKey([]byte(norm.NFC.String(password)), salt, c.passes, c.kibibytes, c.lanes, 32)
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, c.kibibytes, c.passes, c.lanes,
		base64.RawStdEncoding.EncodeToString(salt), base64.RawStdEncoding.EncodeToString(key))
}

func hashPassword(password string) string { return usualCost.hash(password, []byte(rand.Text())) }

// isPassword takes as long for someone who has none, so that the time does not tell who has an account.
func isPassword(password, stored string) bool {
	c, salt := usualCost, []byte("none")
	if parts := strings.Split(stored, "$"); len(parts) == 6 {
		// A hash that cannot be read matches nothing.
		_, _ = fmt.Sscanf(parts[3], costFormat, &c.kibibytes, &c.passes, &c.lanes)
		salt, _ = base64.RawStdEncoding.DecodeString(parts[4])
	}
	return subtle.ConstantTimeCompare([]byte(c.hash(password, salt)), []byte(stored)) == 1
}

func passwordProblem(password string) string {
	if length := utf8.RuneCountInString(password); length < ShortestPassword || length > longestPassword {
		return fmt.Sprintf("it must have %d to %d characters", ShortestPassword, longestPassword)
	}
	return ""
}

// setPassword ends the person's sessions and links.
func setPassword(tx records.Tx, userID, hashed string) error {
	return errors.Join(tx.Exec(`UPDATE users SET password = $2 WHERE id = $1`, userID, hashed), tx.Exec(`DELETE FROM tokens WHERE user_id = $1`, userID))
}
