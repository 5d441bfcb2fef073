package shop

import "container/list"

// lru is a map that, when full, forgets the entry unused for longest. It is not
// safe for concurrent use.
type lru[V any] struct {
	limit int
	order list.List // of lruEntry[V], most recently used first
	byKey map[string]*list.Element
}

type lruEntry[V any] struct {
	key   string
	value V
}

func newLRU[V any](limit int) *lru[V] {
	return &lru[V]{limit: limit, byKey: map[string]*list.Element{}}
}

func (c *lru[V]) get(key string) (value V, ok bool) {
	e, ok := c.byKey[key]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(e)
	return e.Value.(lruEntry[V]).value, true
}

func (c *lru[V]) put(key string, value V) {
	c.remove(key)
	c.byKey[key] = c.order.PushFront(lruEntry[V]{key, value})
	if c.order.Len() > c.limit {
		c.remove(c.order.Back().Value.(lruEntry[V]).key)
	}
}

func (c *lru[V]) remove(key string) {
	if e, ok := c.byKey[key]; ok {
		c.order.Remove(e)
		delete(c.byKey, key)
	}
}
