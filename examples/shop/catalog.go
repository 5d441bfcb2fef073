package shop

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type cents int

func (c cents) String() string {
	return fmt.Sprintf("$%d.%02d", c/100, c%100)
}

type product struct {
	ID, Name, Notes string
	Price           cents
	Color, Tint     string // of the bag and its backdrop
}

// products is in "Featured" order.
var products = []product{
	{"morning-ember", "Morning Ember", "Medium roast with caramel and citrus", 1400, "#c8552b", "#f9e3d3"},
	{"midnight-oil", "Midnight Oil", "Dark roast with molasses and smoke", 1650, "#2c3454", "#dfe2ee"},
	{"highland-bloom", "Highland Bloom", "Light roast with jasmine and peach", 1900, "#b84a72", "#f8e0e7"},
	{"cocoa-canyon", "Cocoa Canyon", "Dark roast with chocolate and hazelnut", 1550, "#6f452d", "#eee1d2"},
	{"quiet-hours", "Quiet Hours", "Decaf with honey and toasted almond", 1300, "#4f7a5b", "#e0ecdf"},
	{"harbor-mist", "Harbor Mist", "Cold brew blend with cherry and malt", 1725, "#26788a", "#d9edf0"},
}

func findProduct(id string) (product, bool) {
	i := slices.IndexFunc(products, func(p product) bool { return p.ID == id })
	if i < 0 {
		return product{}, false
	}
	return products[i], true
}

// listing is a product's card. Cards that miss the search are sent hidden, so
// that the script can bring them back as the visitor types.
type listing struct {
	product
	Rank   int
	Hidden bool
}

type shelf struct {
	Query, Sort string
	Listings    []listing
	Matches     int
}

// arrange searches and sorts by the same rules as static/shop.js.
func arrange(query, sort string) shelf {
	sh := shelf{Query: query, Sort: sort}
	for rank, p := range products {
		match := strings.Contains(strings.ToLower(p.Name+" "+p.Notes), strings.ToLower(query))
		if match {
			sh.Matches++
		}
		sh.Listings = append(sh.Listings, listing{p, rank, !match})
	}
	slices.SortFunc(sh.Listings, func(a, b listing) int {
		switch sort {
		case "price-asc":
			return cmp.Compare(a.Price, b.Price)
		case "price-desc":
			return cmp.Compare(b.Price, a.Price)
		case "name":
			return cmp.Compare(a.Name, b.Name)
		default:
			return cmp.Compare(a.Rank, b.Rank)
		}
	})
	return sh
}

func (s *server) showHome(r *request) {
	s.render(r, http.StatusOK, "home", view{Title: "Shop", Data: arrange(r.field("q"), r.field("sort"))})
}
