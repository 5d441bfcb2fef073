package cases

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// succeed sends a call that must work. It returns what sent does.
func (s *script) succeed(c *call) *resource {
	s.add("%s", s.request(c))
	s.add("The response status is %s", statuses(c.op))
	return s.sent(c, nil)
}

// exercise sends a call, checks its answer and, where that can be read, that it has had its effect.
func (s *script) exercise(c *call) {
	r := s.routes[c.op]
	if isUpdate(c.op) && c.places == nil {
		c = s.withChange(c)
	}
	made := s.succeed(c)
	s.checkSchema(c.op)
	switch target := r.target(); {
	case slices.Equal(successes(c.op), []string{"202"}): // The effect may come later.
	case made != nil:
		s.readBack(c, made.key)
	case c.aimed != nil:
		s.readBack(c, c.aimed.key)
	case isUpdate(c.op) && c.own:
		s.readBack(c, r.key)
	case target == nil:
	case c.op.Method == http.MethodDelete:
		if read := s.aside("GET", r.key); read != nil {
			s.add("%s", s.request(read))
			s.add("The response status is 404 or 410")
		}
	case c.op.Method == http.MethodGet:
		if found := s.bound[target]; found.field != nil && s.has(s.result(c.op), found.field) {
			s.checkField(found.field, found.values[0])
		}
	}
}

func (p *plan) has(shape *Shape, path []string) bool {
	field := p.within(shape, path[:len(path)-1]).Properties[path[len(path)-1]]
	return field != nil && !p.shape(field).WriteOnly && !slices.ContainsFunc(path, func(key string) bool { return !safeKey.MatchString(key) })
}

func (s *script) checkField(path []string, template string) {
	s.add("The response field %s is %s", scenario.Quote(fieldPath(path)), scenario.QuoteTemplate(template))
}

// withChange puts a new text in one field of an update, so that one which does nothing is found out.
func (s *script) withChange(c *call) *call {
	// A new name could move a thing that is known by its name.
	last := cmp.Or(c.aimed, s.routes[c.op].last())
	keepsPlace := c.own && (isID(last.params[0].Name) || s.shape(schemaOf(last.params[0])).numeric())
	word := s.unique()
	for _, fits := range []func(string) bool{describing.MatchString, func(name string) bool { return keepsPlace && naming.MatchString(name) }} {
		for _, each := range s.slots(c) {
			if each.path[0] == "body" && each.shape.kind() == "string" && each.shape.Format == "" && fits(plainName(each.name())) && each.shape.allows(word) {
				return c.changed(each.path, word)
			}
		}
	}
	return c
}

// readBack reads what a call has written, and looks for the unique words that it sent.
func (s *script) readBack(c *call, key string) {
	const mostFields = 3
	read := s.aside("GET", key)
	if read == nil {
		return
	}
	s.add("%s", s.request(read))
	s.add("The response status is %s", statuses(read.op))
	result, checked := s.result(read.op), 0
	for _, each := range s.slots(c) {
		sent, _ := at(c.values, each.path).(string)
		if each.path[0] != "body" || !strings.HasPrefix(sent, "qa{") || strings.Contains(sent, "@") || checked == mostFields {
			continue
		}
		// The answer may have an envelope that the request has not.
		for _, path := range [][]string{each.path[1:], slices.Concat([]string{"data"}, each.path[1:])} {
			if s.has(result, path) && s.within(result, path).kind() == "string" {
				s.checkField(path, sent)
				checked++
				break
			}
		}
	}
}

// lifecycle takes what a POST makes through its update and its deletion. It returns false if there are not both.
func (s *script) lifecycle(create *call) bool {
	for _, m := range s.made[create.op] {
		update, remove := cmp.Or(s.operation("PATCH", m.of.key), s.operation("PUT", m.of.key), s.operation("PUT", m.of.collection)), s.operation("DELETE", m.of.key)
		if update == nil || remove == nil || s.operation("GET", m.of.key) == nil {
			continue
		}
		s.exercise(create)
		for _, op := range []*spec.Operation{update, remove} {
			c, err := s.prepare(op)
			if err != nil || !c.own {
				return false
			}
			s.exercise(c)
		}
		return true
	}
	return false
}
