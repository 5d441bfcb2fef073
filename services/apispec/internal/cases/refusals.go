package cases

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
)

// These bound the cases of each kind for one operation.
const mostMissing, mostWrong, mostBounds = 5, 3, 6

// invalid is what a request that breaks the schema must get. A 401, 404 or 500 is no sign of validation.
const invalid = "400 or 422"

// A slot is a parameter or a field of a call's body, which it may or may not send.
type slot struct {
	path     []string
	shape    *Shape
	required bool
	// loose is set if it is in one of several alternatives.
	loose bool
}

func (s slot) name() string { return s.path[len(s.path)-1] }

func (s slot) String() string { return fieldPath(s.path[1:]) }

// slots lists those that are required first.
func (p *plan) slots(c *call) (all []slot) {
	var walk func(path []string, shape *Shape, loose bool)
	walk = func(path []string, shape *Shape, loose bool) {
		switch value := at(c.values, path).(type) {
		case []any:
			if len(value) > 0 {
				walk(append(slices.Clip(path), "0"), p.shape(shape.Items), loose || shape.loose)
			}
		case object:
			for _, name := range sortedKeys(shape.Properties) {
				if inner := p.shape(shape.Properties[name]); !inner.ReadOnly && inner.fault == nil {
					all = append(all, slot{append(slices.Clip(path), name), inner, shape.requires(name), loose || shape.loose})
					walk(all[len(all)-1].path, inner, loose || shape.loose)
				}
			}
		}
	}
	walk([]string{"body"}, p.shape(c.body), false)
	for _, ref := range c.op.Parameters {
		if param := ref.Value; param.In == "query" || param.In == "header" && at(c.values, []string{"header", param.Name}) != nil {
			all = append(all, slot{path: []string{param.In, param.Name}, shape: p.shape(param.Schema), required: param.Required})
		}
	}
	slices.SortStableFunc(all, func(a, b slot) int { return map[bool]int{true: 1}[b.required] - map[bool]int{true: 1}[a.required] })
	return all
}

// A refusal is a case of calls that must be refused. Each differs in one way from the control, which is sent last and must work.
// That shows that they were not refused for some other reason.
type refusal struct {
	tag, title, statuses string
	calls                []*call
	control              *call
}

func (s *script) refuse(r refusal) {
	for _, c := range r.calls {
		s.add("%s", s.request(c))
		s.add("The response status is %s", r.statuses)
	}
	s.succeed(r.control)
}

func (s *script) refusals(c *call) (all []refusal) {
	slots := slices.DeleteFunc(s.slots(c), func(each slot) bool { return each.loose })
	all = append(all, s.missing(c, slots), wrongTypes(c, slots), withoutCredentials(c))
	return slices.DeleteFunc(append(all, s.boundaries(c, slots)...), func(r refusal) bool {
		return len(r.calls) == 0 || slices.ContainsFunc(r.calls, func(each *call) bool { return s.isSame(each, r.control) })
	})
}

// isSame is true if two calls send one request, as they do with and without an empty object in the query.
func (p *plan) isSame(a, b *call) bool { return p.request(a) == p.request(b) }

func (p *plan) missing(c *call, slots []slot) refusal {
	r, names := refusal{tag: "missing-field", statuses: invalid, control: c}, []string{}
	for _, each := range slots {
		if each.required && at(c.values, each.path) != nil && len(names) < mostMissing && !p.isSame(c.changed(each.path, nil), c) {
			r.calls, names = append(r.calls, c.changed(each.path, nil)), append(names, each.String())
		}
	}
	r.title = "refuses a request without " + series(names, "or")
	return r
}

func wrongTypes(c *call, slots []slot) refusal {
	r, names := refusal{tag: "wrong-type", statuses: invalid, control: c}, []string{}
	for _, each := range slots {
		types := each.shape.Type
		var wrong any
		switch {
		case types == nil || each.shape.loose || len(names) == mostWrong:
		case !types.Includes("string") && (each.shape.numeric() || types.Includes("boolean")):
			wrong = "wrong"
		case each.path[0] != "body" || !isJSON(c.mediaType):
		case !types.Includes("object"):
			// Many servers take a number for a text, or a text for a list of one.
			wrong = object{"wrong": true}
		case !types.Includes("string"):
			wrong = "wrong"
		}
		if wrong != nil {
			r.calls, names = append(r.calls, c.changed(each.path, wrong)), append(names, each.String())
		}
	}
	r.title = "refuses the wrong type for " + series(names, "or")
	return r
}

func withoutCredentials(c *call) refusal {
	r := refusal{tag: "no-auth", title: "refuses a request without credentials", statuses: "401 or 403", control: c}
	if !c.open && len(c.credentials) > 0 {
		stranger := *c
		stranger.credentials, stranger.cookieless = nil, true
		r.calls = []*call{&stranger}
	}
	return r
}

// A limit has the nearest values on its two sides. inside is nil if that is not worth sending.
type limit struct {
	words           string
	outside, inside any
}

// boundaries sends the value at a limit as the control for the one just past it.
func (s *script) boundaries(c *call, slots []slot) (all []refusal) {
	listed := false
	for _, each := range slots {
		if each.shape.loose || isID(each.name()) {
			continue
		}
		limits := s.limits(each.shape, at(c.values, each.path))
		if each.shape.Enum != nil && each.shape.kind() == "string" && !listed && !each.shape.allows("unlisted") {
			limits, listed = []limit{{words: "outside its list", outside: "unlisted"}}, true
		}
		for _, l := range limits[:min(len(limits), mostBounds-len(all))] {
			r := refusal{"boundary", fmt.Sprintf("refuses %s %s", each, l.words), invalid, []*call{c.changed(each.path, l.outside)}, c}
			if _, isList := l.inside.([]any); (isList || each.shape.allows(l.inside)) && s.mayVary(c, each) {
				r.control, r.title = c.changed(each.path, l.inside), r.title+", and takes it at the limit"
			}
			all = append(all, r)
		}
	}
	return all
}

// mayVary is false where any value that the schema allows will not do: it has a form or a meaning of its own, or would stay in what is not the flow's.
func (s *script) mayVary(c *call, each slot) bool {
	old := at(c.values, each.path)
	text, _ := old.(string)
	identifies := slices.ContainsFunc(s.made[c.op], func(m *maker) bool {
		return slices.ContainsFunc(m.sources, func(from source) bool { return from.sent && slices.Equal(from.path, each.path[1:]) })
	})
	plain := plainName(each.name())
	free := each.shape.kind() != "string" || each.shape.Format == "" && !secret.IsSensitive(plain) && (naming.MatchString(plain) || describing.MatchString(plain))
	return free && !identifies && !strings.HasPrefix(text, "${") && (c.own || !isUpdate(c.op))
}

func (s *script) limits(shape *Shape, sent any) (all []limit) {
	const mostItems = 20
	switch list, _ := sent.([]any); {
	case shape.numeric():
		return slices.Concat(numberLimit(shape, shape.Min, shape.ExclusiveMin.IsTrue(), -1), numberLimit(shape, shape.Max, shape.ExclusiveMax.IsTrue(), 1))
	case shape.kind() == "string" && shape.Format != "binary":
		if n := shape.MinLength; 0 < n && n < longestText {
			all = append(all, limit{"shorter than " + scenario.Count(int(n), "character"), s.ofLength(n - 1), s.ofLength(n)})
		}
		if n := shape.MaxLength; n != nil && *n < longestText {
			all = append(all, limit{"longer than " + scenario.Count(int(*n), "character"), s.ofLength(*n + 1), s.ofLength(*n)})
		}
	case len(list) > 0:
		if n := int(shape.MinItems); 0 < n && n <= len(list) {
			all = append(all, limit{words: "with fewer than " + scenario.Count(n, "item"), outside: list[:n-1]})
		}
		// Copies of one item would be refused for that, if items must differ.
		if n := shape.MaxItems; n != nil && *n < mostItems && !shape.UniqueItems && len(asJSON(list[0], " ")) < 100 {
			all = append(all, limit{"with more than " + scenario.Count(int(*n), "item"), slices.Repeat(list[:1], int(*n)+1), slices.Repeat(list[:1], int(*n))})
		}
	}
	return all
}

// numberLimit takes an outward of -1 for a minimum, and 1 for a maximum.
func numberLimit(shape *Shape, bound *float64, open bool, outward float64) []limit {
	if bound == nil || math.Abs(*bound) >= 1<<53 {
		return nil
	}
	step := outward
	if shape.MultipleOf != nil && *shape.MultipleOf > 1 {
		step *= *shape.MultipleOf
	}
	side := map[float64]string{-1: "below ", 1: "above "}[outward] + asText(*bound)
	if open {
		return []limit{{words: "at its open limit of " + asText(*bound), outside: *bound}}
	}
	return []limit{{side, *bound + step, *bound}}
}
