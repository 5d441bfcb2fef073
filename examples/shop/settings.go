package shop

import (
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxNameLength = 60

var grinds = []string{"Whole bean", "Espresso", "Filter"}

type settings struct {
	DisplayName, Grind       string
	OrderUpdates, Newsletter bool
}

type settingsForm struct {
	settings
	Grinds []string
}

func defaultSettings(email string) settings {
	name := "Coffee lover"
	if isSeeded(email) {
		name = "Quinn Avery"
	}
	return settings{DisplayName: name, Grind: grinds[0], OrderUpdates: true}
}

func (st settings) problems() []string {
	var problems []string
	if n := utf8.RuneCountInString(st.DisplayName); n == 0 || n > maxNameLength {
		problems = append(problems, "Display name must be 1 to 60 characters")
	}
	if !slices.Contains(grinds, st.Grind) {
		problems = append(problems, "Choose a grind from the list")
	}
	return problems
}

func (s *server) showSettings(r *request) {
	s.render(r, http.StatusOK, "settings", view{Title: "Settings", Data: settingsForm{r.visitor.Settings, grinds}})
}

func (s *server) saveSettings(r *request) {
	next := settings{
		DisplayName:  strings.Clone(r.field("display_name")),
		Grind:        strings.Clone(r.field("grind")),
		OrderUpdates: r.Form.Has("order_updates"),
		Newsletter:   r.Form.Has("newsletter"),
	}
	if problems := next.problems(); len(problems) > 0 {
		s.render(r, http.StatusUnprocessableEntity, "settings", view{Title: "Settings", Problems: problems, Data: settingsForm{next, grinds}})
		return
	}
	s.visitors.update(r.id, func(v *visitor) {
		if !s.bugs[bugSettings] {
			v.Settings = next
		}
		v.Notice = "Settings saved"
	})
	r.redirect("/settings")
}
