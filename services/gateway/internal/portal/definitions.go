package portal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/api"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

type definition = api.Definition

// fetch returns the current one for the revision 0.
func fetch[D definition](v *visit, id string, revision uint32) (D, error) {
	return api.Get[D](v.ctx, v.api, id, revision)
}

// every returns all those of a kind, by name. It notes an error.
func every[D definition](v *visit) []D {
	kind := api.Kind[D]()
	if known, is := v.definitions[kind].([]D); is {
		return known
	}
	all, err := api.All[D](v.ctx, v.api)
	slices.SortStableFunc(all, func(a, b D) int { return cmp.Compare(strings.ToLower(a.GetName()), strings.ToLower(b.GetName())) })
	v.note(err)
	v.definitions[kind] = all
	return all
}

func optionsOf[D definition](v *visit) func() []kit.Option {
	return func() (all []kit.Option) {
		for _, d := range every[D](v) {
			all = append(all, kit.Option{Value: d.GetId(), Label: d.GetName()})
		}
		return all
	}
}

// namesOf leaves out any that have gone.
func namesOf[D definition](v *visit, ids ...string) string {
	var names []string
	for _, id := range slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" }) {
		if at := slices.IndexFunc(every[D](v), func(d D) bool { return d.GetId() == id }); at >= 0 {
			names = append(names, every[D](v)[at].GetName())
		}
	}
	return strings.Join(names, ", ")
}

func filterOf[D definition](v *visit, name, noun string) kit.Filter {
	return kit.Filter{Name: name, Label: kit.Capital(noun), Options: append([]kit.Option{{Label: "Any " + noun}}, optionsOf[D](v)()...)}
}

// choose is a filter whose values are its words.
func choose(name, none string, words ...string) kit.Filter {
	f := kit.Filter{Name: name, Label: kit.Capital(name), Options: []kit.Option{{Label: none}}}
	for _, word := range words {
		f.Options = append(f.Options, kit.Option{Value: word, Label: kit.Capital(word)})
	}
	return f
}

func when(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}
