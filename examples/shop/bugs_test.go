package shop_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/examples/shop"
)

// symptoms report, for each bug, whether a new visitor meets it.
var symptoms = map[string]func(*browser) bool{
	"signup": func(b *browser) bool {
		p := b.post("/signup", "email", "ada@example.com", "password", "long enough")
		return p.status == http.StatusInternalServerError && strings.Contains(p.text(), "Something went wrong")
	},
	"login": func(b *browser) bool {
		return strings.Contains(b.login().text(), "Wrong email or password")
	},
	"cart-total": func(b *browser) bool {
		b.get("/cart")
		b.post("/cart/add", "product", "morning-ember")
		b.post("/cart/add", "product", "midnight-oil")
		return strings.Contains(b.get("/cart").text(), "Total $14.00")
	},
	"settings": func(b *browser) bool {
		b.login()
		saved := b.post("/settings", "display_name", "Robin", "grind", "Filter")
		return strings.Contains(saved.text(), "Settings saved") && !strings.Contains(b.get("/settings").body, "Robin")
	},
	"checkout": func(b *browser) bool {
		b.login()
		p := b.get("/billing/checkout?plan=pro")
		return p.path == "/billing/checkout" && !strings.Contains(p.text(), "Card number")
	},
	"mobile-menu": func(b *browser) bool {
		// The script finds the drawer through this attribute.
		return !strings.Contains(b.get("/").body, "aria-controls")
	},
	"orders": func(b *browser) bool {
		b.login()
		return b.get("/api/orders").status == http.StatusInternalServerError
	},
	"api-shape": func(b *browser) bool {
		return strings.Contains(b.get("/api/v1/coffees").body, `"price_cents":"$14.00"`)
	},
	"api-required": func(b *browser) bool {
		status, _ := b.call("POST", subscriptions, shop.APIToken, `{"coffee": "quiet-hours", "bags": 1}`)
		return status == http.StatusCreated
	},
	"api-limit": func(b *browser) bool {
		status, _ := b.call("PATCH", b.subscribe(), shop.APIToken, `{"bags": 13}`)
		return status == http.StatusOK
	},
	"api-auth": func(b *browser) bool {
		status, _ := b.call("DELETE", b.subscribe(), "", "")
		return status == http.StatusNoContent
	},
	"api-update": func(b *browser) bool {
		at := b.subscribe()
		b.call("PATCH", at, shop.APIToken, `{"bags": 2}`)
		_, kept := b.call("GET", at, shop.APIToken, "")
		return kept["bags"] != 2.0
	},
	"api-delete": func(b *browser) bool {
		at := b.subscribe()
		b.call("DELETE", at, shop.APIToken, "")
		status, _ := b.call("GET", at, shop.APIToken, "")
		return status == http.StatusOK
	},
}

func TestEachBugShowsOnlyItsOwnSymptom(t *testing.T) {
	require.Len(t, symptoms, len(shop.Bugs()))
	for _, bug := range shop.Bugs() {
		require.Contains(t, symptoms, bug.Name)
		t.Run(bug.Name, func(t *testing.T) {
			inBothDesigns(t, func(t *testing.T, b *browser) {
				for name, shows := range symptoms {
					assert.Equal(t, name == bug.Name, shows(b.another()), "symptom of %s", name)
				}
			}, bug.Name)
		})
	}
}

func TestNoSymptomsWithoutBugs(t *testing.T) {
	inBothDesigns(t, func(t *testing.T, b *browser) {
		for name, shows := range symptoms {
			assert.False(t, shows(b.another()), name)
		}
	})
}

func TestUnknownBugListsTheValidNames(t *testing.T) {
	_, err := shop.New(shop.Options{Bugs: []string{"login", "gremlins"}})
	assert.EqualError(t, err, `unknown bug "gremlins": valid names are signup, login, cart-total, settings, checkout, mobile-menu, orders, `+
		"api-shape, api-required, api-limit, api-auth, api-update, api-delete")
}
