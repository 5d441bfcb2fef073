// Package totp reads the secrets of authenticator apps, and hands out their codes.
package totp

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"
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

// Issuer hands out each code once, since a server that follows RFC 6238 refuses one that it has seen.
type Issuer struct {
	mu sync.Mutex
	// free holds, by a secret's hash, when its next unused code begins.
	free map[[sha256.Size]byte]time.Time
}

// Next waits for a code that has not been handed out and is not about to lapse.
func (i *Issuer) Next(ctx context.Context, k Key) (string, error) {
	at := i.reserve(k, time.Now())
	select {
	case <-time.After(time.Until(at)):
		return k.Code(at)
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func (i *Issuer) reserve(k Key, now time.Time) time.Time {
	i.mu.Lock()
	defer i.mu.Unlock()
	id, period := sha256.Sum256([]byte(k.Secret)), int64(k.options.Period)
	start := time.Unix(now.Add(leastLife).Unix()/period*period, 0)
	if free := i.free[id]; free.After(start) {
		start = free
	}
	if i.free == nil {
		i.free = map[[sha256.Size]byte]time.Time{}
	}
	for other, free := range i.free {
		if free.Before(now) {
			delete(i.free, other)
		}
	}
	i.free[id] = start.Add(time.Duration(period) * time.Second)
	return start
}
