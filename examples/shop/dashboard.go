package shop

import "net/http"

type order struct {
	Number string `json:"number"`
	Coffee string `json:"coffee"`
	Status string `json:"status"`
	Amount string `json:"amount"`
}

var seededOrders = []order{
	{"#1042", "Highland Bloom", "Shipped", "$19.00"},
	{"#1037", "Midnight Oil", "Delivered", "$33.00"},
	{"#1021", "Morning Ember", "Delivered", "$14.00"},
}

func (s *server) showDashboard(r *request) {
	s.render(r, http.StatusOK, "dashboard", view{Title: "Dashboard"})
}

func (s *server) listOrders(r *request) {
	switch {
	case r.visitor.Email == "":
		r.jsonError(http.StatusUnauthorized, "log in to see orders")
	case s.bugs[bugOrders]:
		r.jsonError(http.StatusInternalServerError, "orders are unavailable")
	case isSeeded(r.visitor.Email):
		r.json(http.StatusOK, seededOrders)
	default:
		r.json(http.StatusOK, []order{})
	}
}
