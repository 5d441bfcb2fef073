//go:build linux

package faults

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	secretPassword = "kept-Secret-5521"
	typedPassword  = "typed-Secret-7730"
)

// A bug is planted in the shop for one flow. Its value is the step that must fail.
type bug int

const (
	noBug bug = 0
	// renamed has a short flow need healing, and then declines it.
	renamed bug = 2
	// wrongTotal fails only once the check's time is up.
	wrongTotal bug = 10
	declined   bug = 11
)

// testCase is nearly the same for each, so they share a memory. Its addresses have a value that is new in each attempt.
func (b bug) testCase() string {
	const pay = `{"repeat": 1, "until": "'Thank you' is shown", "steps": ["Click the 'Pay now' button"]}`
	if b == renamed {
		return `{"name": "Purchase", "steps": ["Navigate to /${FLOW}/{uuid}/basket", ` + pay + `]}`
	}
	return `{"name": "Purchase", "steps": [
		"Navigate to /${FLOW}/{uuid}/open",
		"Type {uuid} in the Code field",
		"Type ${PASSWORD} in the Password field",
		"Type '` + typedPassword + `' in the Motto field",
		"Click 'Sign in'",
		{"repeat": 2, "steps": ["Click 'Add item'"]},
		"Click Remove",
		"The dialog says 'Remove one?'",
		"Accept the dialog",
		"Verify 'One item is left' is shown` + map[bug]string{wrongTotal: " within 3 seconds"}[b] + `",
		` + pay + `
	], "after": ["DELETE /${FLOW}/{uuid}/tidy"]}`
}

// submits is what an attempt that runs to its end sends, in order.
func (b bug) submits() []string {
	if b == renamed {
		return []string{"basket", "shelf", "pay"}
	}
	return slices.DeleteFunc([]string{"open", "sign-in", "shelf", "add-1", "add-2", "remove", "total", "pay", "tidy"}, func(each string) bool { return each == "pay" && b == wrongTotal })
}

const (
	signInPage = `<!doctype html><title>Shop</title><form method=post action=sign-in>
<label>Code <input name=code></label> <label>Password <input name=password type=password></label>
<label>Motto <input name=motto type=password></label> <button>Sign in</button></form>`
	basketPage = `<!doctype html><title>Basket</title><h1>Basket</h1>
<button id=add hidden onclick="send('add-' + ++added)">Add item</button>
<button onclick="if (confirm('Remove one?')) { send('remove'); fetch('total').then(r => r.text()).then(t => total.textContent = t) }">Remove</button>
<p id=total></p><button id=pay data-testid=pay onclick="receipt.textContent = send('pay')">%s</button><p id=receipt></p>
<script>
let added = 0
function send(what) { const r = new XMLHttpRequest(); r.open('POST', what, false); r.send(); return r.responseText }
fetch('shelf').then(() => add.hidden = false)
</script>`
)

// An order is what the shop does for one flow, and what it has had from it.
type order struct {
	bug bug
	// gate names the submit that is held until through closes; empty for none.
	gate    string
	through chan struct{}

	mu   sync.Mutex
	seen []submit
}

type submit struct {
	// code is the attempt's generated value.
	code, what string
	at         time.Time
}

func (o *order) submitted() []submit {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.seen)
}

func (o *order) reached(what string) bool {
	return slices.ContainsFunc(o.submitted(), func(s submit) bool { return s.what == what })
}

// A shop is the application under test. It notes every request.
type shop struct {
	*httptest.Server
	orders sync.Map
}

func openShop(t *testing.T) *shop {
	s, mux := &shop{}, http.NewServeMux()
	mux.HandleFunc("/{flow}/{code}/{what}", s.serve)
	s.Server = httptest.NewUnstartedServer(mux)
	s.Config.SetKeepAlivesEnabled(false) // A client may send again on a connection that it has used before.
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *shop) serve(w http.ResponseWriter, r *http.Request) {
	found, _ := s.orders.Load(r.PathValue("flow"))
	o, code, what := found.(*order), r.PathValue("code"), r.PathValue("what")
	if typed := []string{r.FormValue("code"), r.FormValue("password"), r.FormValue("motto")}; what == "sign-in" && !slices.Equal(typed, []string{code, secretPassword, typedPassword}) {
		what += " with " + strings.Join(typed, ", ")
	}
	o.mu.Lock()
	o.seen = append(o.seen, submit{code, what, time.Now()})
	o.mu.Unlock()
	if what == o.gate {
		select {
		case <-o.through:
		case <-r.Context().Done():
		}
	}
	w.Header().Set("Content-Type", "text/html")
	switch {
	case what == "open":
		fmt.Fprint(w, signInPage)
	case what == "basket":
		fmt.Fprintf(w, basketPage, "Make payment")
	case what == "sign-in":
		fmt.Fprintf(w, basketPage, "Pay now")
	case what == "total" && o.bug != wrongTotal:
		fmt.Fprint(w, "One item is left")
	case what == "pay" && o.bug == noBug:
		fmt.Fprint(w, "Thank you")
	default:
		fmt.Fprint(w, "Nothing")
	}
}
