package shop

import (
	"slices"
	"sync"
)

const maxVisitors = 10_000

// visitor is all that the shop knows about one browser.
type visitor struct {
	Email         string // empty when signed out
	Plan          plan
	Settings      settings
	Cart          cart
	Notice        string // shown once, on the next page
	Pending       string // the account that awaits a code
	OfferedSecret string // for an authenticator, until it is enrolled
}

// visitors holds each browser's state by id. A browser takes up room only once
// it has changed something.
type visitors struct {
	mu   sync.Mutex
	byID *lru[visitor]
}

func newVisitors() *visitors {
	return &visitors{byID: newLRU[visitor](maxVisitors)}
}

// get returns the zero visitor for an unknown id.
func (vs *visitors) get(id string) visitor {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v, _ := vs.byID.get(id)
	return v
}

// update applies change atomically and returns the result.
func (vs *visitors) update(id string, change func(*visitor)) visitor {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v, _ := vs.byID.get(id)
	v.Cart = slices.Clone(v.Cart) // earlier copies may still be read
	change(&v)
	vs.byID.put(id, v)
	return v
}

// remove forgets a browser and returns its last state.
func (vs *visitors) remove(id string) visitor {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	v, _ := vs.byID.get(id)
	vs.byID.remove(id)
	return v
}
