package cases

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

var notInAddress = regexp.MustCompile(`[^\w\-./~:@!*+,;=?&%()\[\]]`)

func (s *script) fillPath(c *call) error {
	r := s.routes[c.op]
	for i, text := range r.texts {
		if c.path += notInAddress.ReplaceAllStringFunc(text, escape); i == len(r.resources) {
			break
		}
		found, err := s.obtain(c, r.resources[i])
		if err != nil {
			return err
		}
		c.path, c.own, c.borrowed = c.path+escapeEach(found.values), c.own || found.own, c.borrowed || found.borrowed
	}
	return nil
}

func escapeEach(values []string) string {
	var escaped []string
	for _, value := range values {
		escaped = append(escaped, escape(value))
	}
	return strings.Join(escaped, "/")
}

// errNoWay is from a way of getting a resource that does not apply to it.
var errNoWay = errors.New("no way")

// obtain gets hold of a resource in the first way that works. None makes up an id.
func (s *script) obtain(c *call, r *resource) (binding, error) {
	if found, has := s.bound[r]; has {
		return found, nil
	}
	var cause error
	for _, way := range []func(*call, *resource) error{s.byMaking, s.byVariables, s.byJoining, s.byNaming, s.byListing, s.byExample} {
		if s.spend(); *s.effort <= 0 {
			break
		}
		_, err := attempt(s, func() (any, error) { return nil, way(c, r) })
		if err == nil {
			return s.bound[r], nil
		} else if cause == nil && !errors.Is(err, errNoWay) {
			cause = err
		}
	}
	var names []string
	for _, param := range r.params {
		names = append(names, "{"+param.Name+"}")
	}
	advice := "to test it, give " + series(variablesFor(r), "and") + " with --var"
	if failed, is := errors.AsType[unmade](cause); is {
		return binding{}, fmt.Errorf("%s would come from %s, which cannot be tested; %s", series(names, "and"), failed.op, advice)
	}
	return binding{}, fmt.Errorf("no operation is known to supply %s; %s", series(names, "and"), advice)
}

// unmade is the failure of an operation that another needs. The reason is in that one's own omission.
type unmade struct{ op *spec.Operation }

func (u unmade) Error() string { return u.op.String() + " cannot be tested" }

func variablesFor(r *resource) (names []string) {
	for _, param := range r.params {
		if all := words(param.Name); len(all) == 1 && slices.Contains([]string{"id", "uuid", "key", "name", "index", "number", "slug"}, all[0]) {
			names = append(names, variableName(r.noun, param.Name))
		} else {
			names = append(names, variableName(param.Name))
		}
	}
	return names
}

func (s *script) byMaking(_ *call, r *resource) (err error) {
	err = errNoWay
	for _, m := range r.makers {
		if _, failed := attempt(s, func() (any, error) { return nil, s.setUp(m.op, r) }); failed == nil {
			return nil
		} else if errors.Is(err, errNoWay) {
			err = failed
		}
	}
	return err
}

func (s *script) byVariables(_ *call, r *resource) error {
	var found binding
	for _, name := range variablesFor(r) {
		if !s.isGiven(name) {
			return errNoWay
		}
		found.values = append(found.values, "${"+name+"}")
	}
	s.bound[r] = found
	return nil
}

// byJoining takes a new thing of another path's, as /teams/{id}/members/{username} takes a user, and puts it in place.
func (s *script) byJoining(c *call, r *resource) error {
	name := r.params[0].Name
	other := s.namesake(cmp.Or(referent(name), singular(strings.TrimSuffix(plainName(name), "name"))), isID(name), func(each *resource) bool {
		return each != r && len(each.makers) > 0 && each.parent == ""
	})
	if other == nil || len(r.params) > 1 {
		return errNoWay
	}
	found, err := s.obtain(c, other)
	if err != nil || !found.own {
		return errNoWay
	}
	s.bound[r] = binding{values: found.values, own: true}
	return s.place(c, r, s.operation("PUT", r.key))
}

// byNaming chooses a new name, for a resource that is made by a request to its own address.
func (s *script) byNaming(c *call, r *resource) error {
	namer, shape := s.namer(r), s.shape(schemaOf(r.params[0]))
	if namer == nil {
		return errNoWay
	}
	options := []any{s.unique(), fromPattern(shape.Pattern, 8)}
	if shape.Format == "uuid" {
		options = []any{"{uuid}"}
	}
	i := slices.IndexFunc(options, func(name any) bool { return name != sample(name) && shape.allows(name) })
	if i < 0 {
		return errNoWay
	}
	s.bound[r] = binding{values: []string{options[i].(string)}, own: true}
	return s.place(c, r, namer)
}

// chosen matches the parameters whose value may be the client's to choose, which that of {sha} is not.
var chosen = regexp.MustCompile(`(name|slug|key|path|id)$`)

func (p *plan) namer(r *resource) *spec.Operation {
	if name := r.params[0].Name; !chosen.MatchString(plainName(name)) && singular(name) != r.noun {
		return nil
	}
	for _, method := range []string{http.MethodPost, http.MethodPut} {
		if op := p.operation(method, r.key); op != nil && len(r.params) == 1 && op.Responses.Value("201") != nil && p.shape(schemaOf(r.params[0])).kind() == "string" {
			return op
		}
	}
	return nil
}

// place has op put a resource at its address, unless c is to do that.
func (s *script) place(c *call, r *resource, op *spec.Operation) error {
	if op == c.op {
		c.places = r
	} else if op != nil {
		if err := s.setUp(op, nil); err != nil {
			return err
		}
		s.tidy(r)
	}
	return nil
}

// byListing takes the first of a list. In something that is new, the list would be empty.
func (s *script) byListing(c *call, r *resource) error {
	op := s.operation("GET", r.collection)
	list, prefix := s.result(op), []string{"0"}
	for _, key := range sortedKeys(list.Properties) {
		if inner := s.shape(list.Properties[key]); inner.kind() == "array" && safeKey.MatchString(key) && (singular(key) == r.noun || slices.Contains(listNames, key)) {
			list, prefix = inner, []string{key, "0"}
			break
		}
	}
	if c.own || len(r.params) > 1 || list.kind() != "array" {
		return errNoWay
	}
	numeric := s.shape(schemaOf(r.params[0])).numeric()
	for _, name := range fieldNames(r, r.params[0].Name, numeric) {
		if field := s.findField(s.shape(list.Items), r.noun, name, numeric, 0); field != nil {
			if err := s.setUp(op, nil); err != nil {
				return err
			}
			s.bound[r] = binding{values: []string{s.remember(slices.Concat(prefix, field), variablesFor(r)[0])}, borrowed: true, field: field}
			s.tag("needs-data")
			s.note("It takes the first that %s lists, and fails if there is none.", op)
			return nil
		}
	}
	return errNoWay
}

var listNames = []string{"data", "items", "results", "values", "content", "records", "value"}

func (s *script) byExample(c *call, r *resource) error {
	found := binding{borrowed: true}
	for _, param := range r.params {
		shape := s.shape(schemaOf(param))
		examples := literals(append([]any{param.Example}, shape.Examples...))
		i := slices.IndexFunc(examples, shape.allows)
		if i < 0 || c.own {
			return errNoWay
		}
		found.values = append(found.values, asText(examples[i]))
		s.borrowExample(param.Name)
	}
	s.bound[r] = found
	return nil
}

func (s *script) borrowExample(name string) {
	s.tag("needs-data")
	s.note("The value of %q is the document's example, and must exist where this runs.", name)
}

// namesake returns a resource of that noun, and one that the script has if it can; nil if there is none.
func (s *script) namesake(noun string, byID bool, fits func(*resource) bool) (found *resource) {
	for _, each := range s.byNoun[noun] {
		if isID(each.params[0].Name) != byID || !fits(each) {
			continue
		} else if _, has := s.bound[each]; has {
			return each
		} else if found == nil || len(found.makers) == 0 && len(each.makers) > 0 {
			found = each
		}
	}
	return found
}
