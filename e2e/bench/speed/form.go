package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"strconv"
	"sync"
)

//go:embed form.html
var formSource string

var formPage = template.Must(template.New("").Funcs(template.FuncMap{"price": func(i int) int { return 5 + i*37%90 }}).Parse(formSource))

// The form's page has bareElements elements, and rowElements more for each row of its price list.
const bareElements, rowElements = 210, 7

// An order is what one round of a flow enters, by the names of the form's fields.
type order map[string]string

// orderFor gives each round of each flow its own values, so that no work can stand in for other work.
func orderFor(flow, round int) order {
	n := flow*1000 + round
	return order{
		"first": fmt.Sprintf("Ada%d", n), "last": fmt.Sprintf("Byron%d", n), "email": fmt.Sprintf("ada%d@example.com", n),
		"company": fmt.Sprintf("Engines %d Ltd", n), "notes": fmt.Sprintf("Leave parcel %d at the door", n),
		"country": []string{"Canada", "Japan", "Norway"}[n%3], "delivery": "express", "terms": "on",
	}
}

// A formApp serves the order form, and counts the work that is done on it.
type formApp struct {
	mu     sync.Mutex
	loads  int
	orders []order
}

func (a *formApp) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /form", func(w http.ResponseWriter, r *http.Request) {
		elements, _ := strconv.Atoi(r.FormValue("elements"))
		a.mu.Lock()
		a.loads++
		a.mu.Unlock()
		_ = formPage.Execute(w, make([]struct{}, max(0, elements-bareElements)/rowElements)) // An error means that the browser has left.
	})
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		var placed order
		if err := json.NewDecoder(r.Body).Decode(&placed); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		a.mu.Lock()
		a.orders = append(a.orders, placed)
		a.mu.Unlock()
		_ = json.NewEncoder(w).Encode(placed)
	})
	return mux
}

// tally fails unless exactly these orders have come since it was last called, each after a load of the page.
func (a *formApp) tally(want []order) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	loads, got := a.loads, map[string]order{}
	for _, placed := range a.orders {
		maps.DeleteFunc(placed, func(_, value string) bool { return value == "" })
		got[placed["email"]] = placed
	}
	count := len(a.orders)
	a.loads, a.orders = 0, nil
	if loads != len(want) || count != len(want) {
		return fmt.Errorf("the application saw %d loads and %d orders, not %d of each", loads, count, len(want))
	}
	for _, each := range want {
		if !maps.Equal(got[each["email"]], each) {
			return fmt.Errorf("the application got the order %v, not %v", got[each["email"]], each)
		}
	}
	return nil
}
