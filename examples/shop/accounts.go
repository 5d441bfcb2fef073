package shop

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"sync"
)

const maxAccounts = 10_000

// credential is a salted digest. A fast hash will do for throwaway accounts
// that never leave memory; it would not for real ones.
type credential struct {
	salt   string
	digest [sha256.Size]byte
	// mailedCode is set until the account is confirmed.
	mailedCode, totpSecret, lastCode string
}

func newCredential(password string) credential {
	salt := rand.Text()
	return credential{salt: salt, digest: sha256.Sum256([]byte(salt + password))}
}

func (c credential) matches(password string) bool {
	digest := sha256.Sum256([]byte(c.salt + password))
	return subtle.ConstantTimeCompare(digest[:], c.digest[:]) == 1
}

// accounts holds credentials by email, ignoring case. The seeded account is
// kept apart so that no number of signups can evict it.
type accounts struct {
	seeded  credential
	mu      sync.Mutex
	byEmail *lru[credential]
}

func newAccounts() *accounts {
	return &accounts{seeded: newCredential(Password), byEmail: newLRU[credential](maxAccounts)}
}

func isSeeded(email string) bool {
	return strings.ToLower(email) == Email
}

// create reports false if the email is taken.
func (a *accounts) create(email, password string) bool {
	key := strings.Clone(strings.ToLower(email))
	a.mu.Lock()
	defer a.mu.Unlock()
	if _, taken := a.byEmail.get(key); taken || isSeeded(email) {
		return false
	}
	a.byEmail.put(key, newCredential(password))
	return true
}

func (a *accounts) verify(email, password string) bool {
	if isSeeded(email) {
		return a.seeded.matches(password)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	c, ok := a.byEmail.get(strings.ToLower(email))
	return ok && c.matches(password)
}

// change returns the result. It does nothing to the seeded account, or to one that does not exist.
func (a *accounts) change(email string, edit func(*credential)) credential {
	key := strings.Clone(strings.ToLower(email))
	a.mu.Lock()
	defer a.mu.Unlock()
	c, ok := a.byEmail.get(key)
	if ok {
		edit(&c)
		a.byEmail.put(key, c)
	}
	return c
}

func (a *accounts) remove(email string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.byEmail.remove(strings.ToLower(email))
}
