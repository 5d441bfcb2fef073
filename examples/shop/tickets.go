package shop

import (
	"crypto/rand"
	"sync"
)

// tickets holds one-time tokens, each of which signs in to an account.
type tickets struct {
	mu      sync.Mutex
	byToken *lru[string]
}

func newTickets() *tickets { return &tickets{byToken: newLRU[string](maxAccounts)} }

func (t *tickets) issue(email string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	token := rand.Text()
	t.byToken.put(token, email)
	return token
}

// redeem returns "" for a token that is unknown, or has been used.
func (t *tickets) redeem(token string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	email, _ := t.byToken.get(token)
	t.byToken.remove(token)
	return email
}
