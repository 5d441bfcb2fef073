package shop

import (
	"net/http"
	"regexp"
	"slices"
)

type plan struct {
	ID, Name string
	Price    cents // a month
	Perks    []string
}

// plans starts with the one that every account begins on.
var plans = []plan{
	{"starter", "Starter", 1200, []string{"1 bag a month", "House blends", "Pause any time"}},
	{"pro", "Pro", 2900, []string{"3 bags a month", "Single-origin lots", "Free shipping"}},
	{"team", "Team", 7900, []string{"10 bags a month", "Office delivery", "Quarterly tasting"}},
}

// Only the shape of a card is checked. Nothing is charged, kept or sent back.
var cardFields = []struct {
	name    string
	shape   *regexp.Regexp
	problem string
}{
	{"card_name", regexp.MustCompile(`\S`), "Enter the name on the card"},
	{"card_number", regexp.MustCompile(`^(\d[ -]?){12,18}\d$`), "Enter a valid card number"},
	{"expiry", regexp.MustCompile(`^(0[1-9]|1[0-2]) ?/ ?(20)?\d\d$`), "Enter the expiry as MM/YY"},
	{"cvc", regexp.MustCompile(`^\d{3,4}$`), "Enter a 3 or 4 digit CVC"},
}

type checkoutForm struct {
	Plan     plan
	CardName string
	Missing  bool
}

func findPlan(id string) (plan, bool) {
	i := slices.IndexFunc(plans, func(p plan) bool { return p.ID == id })
	if i < 0 {
		return plan{}, false
	}
	return plans[i], true
}

func (s *server) showBilling(r *request) {
	s.render(r, http.StatusOK, "billing", view{Title: "Billing"})
}

func (s *server) showPlans(r *request) {
	s.render(r, http.StatusOK, "plans", view{Title: "Pricing", Data: plans})
}

func (s *server) showCheckout(r *request) {
	p, ok := findPlan(r.field("plan"))
	if !ok {
		r.redirect("/billing/plans")
		return
	}
	s.render(r, http.StatusOK, "checkout", view{Title: "Checkout", Data: checkoutForm{Plan: p, Missing: s.bugs[bugCheckout]}})
}

func (s *server) pay(r *request) {
	p, ok := findPlan(r.field("plan"))
	if !ok {
		r.redirect("/billing/plans")
		return
	}
	var problems []string
	for _, f := range cardFields {
		if !f.shape.MatchString(r.field(f.name)) {
			problems = append(problems, f.problem)
		}
	}
	if len(problems) > 0 {
		form := checkoutForm{Plan: p, CardName: r.field("card_name")}
		s.render(r, http.StatusUnprocessableEntity, "checkout", view{Title: "Checkout", Problems: problems, Data: form})
		return
	}
	s.visitors.update(r.id, func(v *visitor) {
		v.Plan, v.Notice = p, "You are now on the "+p.Name+" plan"
	})
	r.redirect("/billing")
}
