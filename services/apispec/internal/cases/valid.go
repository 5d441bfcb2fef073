package cases

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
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

func (s *script) checkField(path []string, value any) {
	written := asText(value)
	if _, isText := value.(string); isText {
		written = scenario.QuoteTemplate(written)
	}
	s.add("The response field %s is %s", scenario.Quote(fieldPath(path)), written)
}

// fillChange puts a new value in one field of an update, so that one which does nothing is found out.
func (s *script) fillChange(c *call) error {
	if !isUpdate(c.op) || c.places != nil {
		return nil
	}
	// A new name could move a thing that is known by its name.
	last := cmp.Or(c.aimed, s.routes[c.op].last())
	keepsPlace := c.own && (isID(last.params[0].Name) || s.shape(schemaOf(last.params[0])).numeric())
	word, slots := s.unique(), s.slots(c)
	for _, change := range []struct {
		fits  func(name string) bool
		value any
	}{
		{describing.MatchString, word},
		{func(name string) bool { return keepsPlace && naming.MatchString(name) }, word},
		{func(name string) bool { return c.own && amount.MatchString(name) }, 3.0},
		{func(name string) bool { return c.own && flag.MatchString(name) }, true},
	} {
		for _, each := range slots {
			if each.path[0] == "body" && each.shape.Type != nil && formats[each.shape.Format] == "" && change.fits(plainName(each.name())) && each.shape.allows(change.value) {
				*c = *c.changed(each.path, change.value)
				return nil
			}
		}
	}
	return nil
}

// amount and flag match the numbers and the booleans that can change with no effect on other fields.
var (
	amount = regexp.MustCompile(`(price|amount|quantity|count|stock|age|priority|rating)$`)
	flag   = regexp.MustCompile(`^(is)?(done|completed?|read|pinned|starred)$`)
)

// readBack reads what a call has written, and looks for the unique words, the numbers and the booleans that it sent.
func (s *script) readBack(c *call, key string) {
	const mostFields = 4
	read := s.aside("GET", key)
	if read == nil {
		if isUpdate(c.op) {
			s.note("Nothing reads back what %s sends, so this passes even if nothing is stored.", c.op)
		}
		return
	}
	s.add("%s", s.request(read))
	s.add("The response status is %s", statuses(read.op))
	result, checked := s.result(read.op), 0
	for _, each := range s.slots(c) {
		sent := at(c.values, each.path)
		if each.path[0] != "body" || !isKept(sent, each) || checked == mostFields {
			continue
		}
		for _, path := range s.places(each.path[1:], s.shape(c.body), result) {
			if s.has(result, path) && s.within(result, path).kind() == each.shape.kind() {
				s.checkField(path, sent)
				checked++
				break
			}
		}
	}
	if checked == 0 && c.values["body"] != nil {
		s.note("No field that %s sends could be checked in the answer of %s, so this passes even if nothing is stored.", c.op, read.op)
	}
}

// places lists where an answer may have a field of a body, since either may be wrapped in a key that the other lacks.
func (p *plan) places(field []string, body, result *Shape) (all [][]string) {
	fields, envelopes := [][]string{field}, [][]string{nil, {"data"}}
	if len(body.Properties) == 1 && len(field) > 1 {
		fields = append(fields, field[1:])
	}
	if len(result.Properties) == 1 {
		envelopes = append(envelopes, sortedKeys(result.Properties))
	}
	for _, each := range fields {
		for _, envelope := range envelopes {
			all = append(all, slices.Concat(envelope, each))
		}
	}
	return all
}

// isKept is true for a value that an API has no reason to hide or to rewrite.
func isKept(sent any, in slot) bool {
	switch sent := sent.(type) {
	case float64, bool:
		return true
	case string:
		return strings.HasPrefix(sent, "qa{") && !strings.Contains(sent, "@") && !secret.IsSensitive(in.name())
	}
	return false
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
