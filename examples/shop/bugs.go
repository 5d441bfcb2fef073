package shop

import (
	"fmt"
	"slices"
	"strings"
)

const (
	bugSignup     = "signup"
	bugLogin      = "login"
	bugCartTotal  = "cart-total"
	bugSettings   = "settings"
	bugCheckout   = "checkout"
	bugMobileMenu = "mobile-menu"
	bugOrders     = "orders"

	bugAPIShape    = "api-shape"
	bugAPIRequired = "api-required"
	bugAPILimit    = "api-limit"
	bugAPIAuth     = "api-auth"
	bugAPIUpdate   = "api-update"
	bugAPIDelete   = "api-delete"
)

// Bug is a defect that can be planted in the shop.
type Bug struct {
	// Name is the value to put in [Options.Bugs].
	Name string
	// Effect is what a visitor meets, as a lower-case phrase.
	Effect string
}

// Bugs lists every defect that can be planted, always in the same order.
func Bugs() []Bug {
	return []Bug{
		{bugSignup, "creating an account ends on a server error page"},
		{bugLogin, "the right password is refused"},
		{bugCartTotal, "the cart's total leaves out the last row"},
		{bugSettings, "settings say they are saved but are not kept"},
		{bugCheckout, "choosing a plan leads to a page with no checkout form"},
		{bugMobileMenu, "the hamburger button does nothing"},
		{bugOrders, "the dashboard's orders fail to load and its script throws an error"},
		{bugAPIShape, "the API gives a coffee's price as text"},
		{bugAPIRequired, "the API takes a subscription with no name"},
		{bugAPILimit, "the API takes a subscription for more than 12 bags"},
		{bugAPIAuth, "the API cancels a subscription without the token"},
		{bugAPIUpdate, "the API says that a subscription has changed but does not keep the change"},
		{bugAPIDelete, "the API says that a subscription is cancelled but keeps it"},
	}
}

func plant(names []string) (map[string]bool, error) {
	var valid []string
	for _, b := range Bugs() {
		valid = append(valid, b.Name)
	}
	planted := make(map[string]bool, len(names))
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return nil, fmt.Errorf("unknown bug %q: valid names are %s", name, strings.Join(valid, ", "))
		}
		planted[name] = true
	}
	return planted, nil
}
