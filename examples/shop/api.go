package shop

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// APIToken is the bearer token of the API that openapi.yaml describes.
const APIToken = "fernhill-api-7Qx2"

const maxSubscriptions = 10_000

// A subscription is a standing order. Its fields are pointers, since a request may leave them out.
type subscription struct {
	ID     int     `json:"id"`
	Name   *string `json:"name"`
	Coffee *string `json:"coffee"`
	Bags   *int    `json:"bags"`
	Note   *string `json:"note,omitempty"`
}

type api struct {
	bugs map[string]bool

	mu     sync.Mutex
	lastID int
	byID   *lru[subscription]
}

// An apiHandler runs with the lock held, and returns a status and a body.
type apiHandler func(*http.Request) (int, any)

func problem(status int, message string) (int, any) {
	return status, map[string]string{"error": message}
}

func serveAPI(mux *http.ServeMux, bugs map[string]bool) {
	a := &api{bugs: bugs, byID: newLRU[subscription](maxSubscriptions)}
	remove := withToken(a.withID(a.remove))
	if bugs[bugAPIAuth] {
		remove = a.withID(a.remove)
	}
	for pattern, h := range map[string]apiHandler{
		"GET /api/v1/coffees":               a.listCoffees,
		"GET /api/v1/coffees/{id}":          a.showCoffee,
		"POST /api/v1/subscriptions":        withToken(a.subscribe),
		"GET /api/v1/subscriptions/{id}":    withToken(a.withID(a.show)),
		"PATCH /api/v1/subscriptions/{id}":  withToken(a.withID(a.change)),
		"DELETE /api/v1/subscriptions/{id}": remove,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			// The body is read first, so that a slow client does not hold the lock.
			sent, _ := io.ReadAll(r.Body) // One that is cut short is refused as JSON.
			r.Body = io.NopCloser(bytes.NewReader(sent))
			a.mu.Lock()
			status, body := h(r)
			a.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			if w.WriteHeader(status); body != nil {
				_ = json.NewEncoder(w).Encode(body) // The client has gone.
			}
		})
	}
	mux.HandleFunc("GET /openapi.yaml", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "openapi.yaml") })
}

func withToken(h apiHandler) apiHandler {
	return func(r *http.Request) (int, any) {
		if r.Header.Get("Authorization") != "Bearer "+APIToken {
			return problem(http.StatusUnauthorized, "send the API token")
		}
		return h(r)
	}
}

func (a *api) withID(h func(*http.Request, subscription) (int, any)) apiHandler {
	return func(r *http.Request) (int, any) {
		found, ok := a.byID.get(r.PathValue("id"))
		if !ok {
			return problem(http.StatusNotFound, "there is no such subscription")
		}
		return h(r, found)
	}
}

func (a *api) coffee(p product) map[string]any {
	coffee := map[string]any{"id": p.ID, "name": p.Name, "notes": p.Notes, "price_cents": p.Price}
	if a.bugs[bugAPIShape] {
		coffee["price_cents"] = p.Price.String()
	}
	return coffee
}

func (a *api) listCoffees(r *http.Request) (int, any) {
	const most = 50
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), strconv.Itoa(most)))
	if err != nil || limit < 1 || limit > most {
		return problem(http.StatusBadRequest, "limit is a whole number from 1 to 50")
	}
	var coffees []any
	for _, p := range products[:min(limit, len(products))] {
		coffees = append(coffees, a.coffee(p))
	}
	return http.StatusOK, coffees
}

func (a *api) showCoffee(r *http.Request) (int, any) {
	if p, ok := findProduct(r.PathValue("id")); ok {
		return http.StatusOK, a.coffee(p)
	}
	return problem(http.StatusNotFound, "there is no such coffee")
}

// read returns old with the request's fields in it, or what is wrong with them.
func (a *api) read(r *http.Request, old subscription) (s subscription, fault string) {
	if json.NewDecoder(r.Body).Decode(&s) != nil {
		return s, "the body is not a subscription in JSON"
	}
	s = subscription{old.ID, cmp.Or(s.Name, old.Name), cmp.Or(s.Coffee, old.Coffee), cmp.Or(s.Bags, old.Bags), cmp.Or(s.Note, old.Note)}
	switch {
	case s.Name == nil || s.Coffee == nil || s.Bags == nil:
		return s, "name, coffee and bags are required"
	case *s.Name == "" || utf8.RuneCountInString(*s.Name) > 40:
		return s, "name has 1 to 40 characters"
	case !slices.ContainsFunc(products, func(p product) bool { return p.ID == *s.Coffee }):
		return s, "there is no such coffee"
	case *s.Bags < 1 || *s.Bags > 12 && !a.bugs[bugAPILimit]:
		return s, "bags is from 1 to 12"
	}
	return s, ""
}

func (a *api) subscribe(r *http.Request) (int, any) {
	blank := subscription{ID: a.lastID + 1}
	if a.bugs[bugAPIRequired] {
		blank.Name = new("Unnamed")
	}
	s, fault := a.read(r, blank)
	if fault != "" {
		return problem(http.StatusUnprocessableEntity, fault)
	}
	a.lastID++
	a.byID.put(strconv.Itoa(s.ID), s)
	return http.StatusCreated, s
}

func (*api) show(_ *http.Request, s subscription) (int, any) { return http.StatusOK, s }

func (a *api) change(r *http.Request, old subscription) (int, any) {
	s, fault := a.read(r, old)
	if fault != "" {
		return problem(http.StatusUnprocessableEntity, fault)
	} else if !a.bugs[bugAPIUpdate] {
		a.byID.put(strconv.Itoa(s.ID), s)
	}
	return http.StatusOK, s
}

func (a *api) remove(_ *http.Request, s subscription) (int, any) {
	if !a.bugs[bugAPIDelete] {
		a.byID.remove(strconv.Itoa(s.ID))
	}
	return http.StatusNoContent, nil
}
