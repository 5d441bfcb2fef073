package shop

import (
	"net/http"
	"slices"
)

// cart has one line for each product, in the order first added.
type cart []line

type line struct {
	Product  product
	Quantity int
}

// Price covers the whole quantity.
func (l line) Price() cents {
	return l.Product.Price * cents(l.Quantity)
}

// Count is the number of bags, not of lines.
func (c cart) Count() int {
	n := 0
	for _, l := range c {
		n += l.Quantity
	}
	return n
}

func (c cart) total() cents {
	var sum cents
	for _, l := range c {
		sum += l.Price()
	}
	return sum
}

func (c *cart) add(p product) {
	if i := slices.IndexFunc(*c, func(l line) bool { return l.Product.ID == p.ID }); i >= 0 {
		(*c)[i].Quantity++
		return
	}
	*c = append(*c, line{p, 1})
}

func (s *server) showCart(r *request) {
	counted := r.visitor.Cart
	if s.bugs[bugCartTotal] && len(counted) > 0 {
		counted = counted[:len(counted)-1]
	}
	s.render(r, http.StatusOK, "cart", view{Title: "Your cart", Data: struct{ Total cents }{counted.total()}})
}

func (s *server) addToCart(r *request) {
	p, ok := findProduct(r.field("product"))
	if !ok {
		r.jsonError(http.StatusNotFound, "no such product")
		return
	}
	v := s.visitors.update(r.id, func(v *visitor) { v.Cart.add(p) })
	r.json(http.StatusOK, map[string]any{"count": v.Cart.Count(), "message": "Added " + p.Name + " to your cart"})
}

func (s *server) removeFromCart(r *request) {
	id := r.field("product")
	s.visitors.update(r.id, func(v *visitor) {
		v.Cart = slices.DeleteFunc(v.Cart, func(l line) bool { return l.Product.ID == id })
	})
	r.redirect("/cart")
}
