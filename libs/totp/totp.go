// Package totp reads the secrets of authenticator apps, and hands out their codes.
package totp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"github.com/qamesh/qamesh/libs/board"
)

const (
	// shortest is 80 bits in base32, the least that services issue. Anything shorter is likely a code or a password.
	shortest      = 16
	longestPeriod = 2 * time.Minute
	// leastLife is how long a code has left when it is handed out.
	leastLife = 3 * time.Second
)

// Key is a secret with its settings.
type Key struct {
	// Secret is in base32, in capitals and with no spaces.
	Secret  string
	options totp.ValidateOpts
}

// Parse reads base32, as it is or in groups, or an otpauth:// address. Its error does not repeat the text.
func Parse(text string) (Key, error) {
	text = strings.TrimSpace(text)
	k := Key{options: totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if strings.HasPrefix(strings.ToLower(text), "otpauth:") {
		given, err := otp.NewKeyFromURL(text)
		if err != nil || given.Type() != "totp" {
			return k, errors.New("it is not an otpauth://totp/ address")
		}
		text, k.options = given.Secret(), totp.ValidateOpts{Period: uint(given.Period()), Digits: given.Digits(), Algorithm: given.Algorithm(), Encoder: given.Encoder()}
	}
	k.Secret = strings.TrimRight(strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(text, "-", " ")), "")), "=")
	switch _, err := k.Code(time.Now()); {
	case k.options.Period < 5 || k.options.Period > uint(longestPeriod/time.Second) || k.options.Digits < 4 || k.options.Digits > 10:
		return k, fmt.Errorf("its period must be from 5s to %s, and its codes of 4 to 10 digits", longestPeriod)
	case len(k.Secret) < shortest:
		return k, fmt.Errorf("it has fewer than %d characters", shortest)
	case err != nil:
		return k, errors.New("it is not base32, which has only the letters A to Z and the digits 2 to 7")
	}
	return k, nil
}

// Code returns the one that is current at a time.
func (k Key) Code(at time.Time) (string, error) {
	return totp.GenerateCodeCustom(k.Secret, at, k.options)
}

// boardPatience outlasts a restart of the board's server.
const boardPatience = 30 * time.Second

// Next waits for a code that is not about to lapse, and that nobody who shares any of the boards has had: a server
// that follows RFC 6238 refuses one that it has seen.
func (k Key) Next(ctx context.Context, boards ...board.Board) (string, error) {
	for giveUp := time.Now().Add(boardPatience); ; {
		at, err := k.reserve(ctx, time.Now(), boards...)
		if err != nil {
			if at = time.Now().Add(time.Second); at.After(giveUp) {
				return "", fmt.Errorf("find out which one-time codes are used: %w", err)
			}
		}
		select {
		case <-time.After(time.Until(at)):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
		if err == nil {
			return k.Code(at)
		}
	}
}

func (k Key) reserve(ctx context.Context, now time.Time, boards ...board.Board) (_ time.Time, err error) {
	period := int64(k.options.Period)
	for start := now.Add(leastLife).Unix() / period * period; ; start += period {
		name, first := fmt.Sprintf("code %x", sha256.Sum256(fmt.Append(nil, start, " ", k.Secret))), true
		for i := 0; i < len(boards) && first; i++ {
			first, err = boards[i].First(ctx, name, time.Unix(start+2*period, 0).Sub(now))
		}
		if first || err != nil {
			return time.Unix(start, 0), err
		}
	}
}
