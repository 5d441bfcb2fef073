package cases

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// A resource is what a path names with one parameter or a run of them, as /pets/{id} and /repos/{owner}/{repo} do.
type resource struct {
	// key is its path, collection that of its list, and parent the key of the resource that it is in.
	key, collection, parent string
	noun                    string
	params                  []*openapi3.Parameter
	// makers are the ways to get a new one, the best first.
	makers []*maker
}

// A maker is an operation that makes a resource, and where each of that one's parameters is then found.
type maker struct {
	op      *spec.Operation
	of      *resource
	sources []source
}

// A source is a field of the response or, if sent is set, of the request's body.
type source struct {
	path []string
	sent bool
}

// A route is an operation's path. Its texts stand before, between and after its resources.
type route struct {
	key       string
	texts     []string
	resources []*resource
}

// last returns the resource that the route leads into; nil if there is none.
func (r route) last() *resource {
	if len(r.resources) == 0 {
		return nil
	}
	return r.resources[len(r.resources)-1]
}

// target returns the resource that the route ends at; nil if it ends otherwise.
func (r route) target() *resource {
	if last := r.last(); last != nil && last.key == r.key {
		return last
	}
	return nil
}

var (
	pathParam = regexp.MustCompile(`\{[^{}/]+\}`)
	paramRun  = regexp.MustCompile(`\{[^{}/]+\}(/\{[^{}/]+\})*`)
)

func keyOf(path string) string {
	return strings.TrimSuffix(strings.TrimRight(pathParam.ReplaceAllString(path, "{}"), "/"), ".json")
}

// survey finds the resources, and the operations that make each.
func (p *plan) survey() {
	const mostNamesakes = 20
	resources, posts := map[string]*resource{}, map[string][]*spec.Operation{}
	for _, op := range p.api.Operations {
		if op.Err != nil {
			continue
		}
		r := p.routeOf(op, resources)
		p.routes[op], p.byKey[op.Method+" "+r.key] = r, op
		if op.Method == http.MethodPost && r.target() == nil {
			noun := singular(path.Base(r.key))
			posts[noun] = append(posts[noun], op)
		}
	}
	for _, namesakes := range posts {
		slices.SortStableFunc(namesakes, func(a, b *spec.Operation) int { return len(p.routes[a].resources) - len(p.routes[b].resources) })
	}
	all := slices.SortedFunc(maps.Values(resources), func(a, b *resource) int {
		return cmp.Or(strings.Count(a.key, "/")-strings.Count(b.key, "/"), cmp.Compare(a.key, b.key))
	})
	for _, r := range all {
		if own := cmp.Or(p.operation("POST", r.collection), p.operation("POST", r.collection+"/create"), p.operation("POST", r.collection+"/add")); own != nil {
			p.addMaker(own, r)
		}
		for _, noun := range slices.Compact([]string{r.noun, cmp.Or(referent(r.params[0].Name), r.noun)}) {
			if len(r.params) == 1 && len(p.byNoun[noun]) < mostNamesakes {
				p.byNoun[noun] = append(p.byNoun[noun], r)
			}
		}
	}
	for _, r := range all {
		for _, op := range posts[r.noun][:min(len(posts[r.noun]), mostNamesakes)] {
			if p.routes[op].key != r.collection && p.makesElsewhere(op, r) {
				p.addMaker(op, r)
			}
		}
		// What POST /users makes may be found only as /profiles/{username}.
		noun, named := strings.CutSuffix(plainName(r.params[0].Name), "name")
		if named && len(r.makers)+len(p.byNoun[noun]) == 0 && len(posts[noun]) > 0 && r.parent == "" && p.operation("PUT", r.key) == nil {
			p.addMaker(posts[noun][0], r)
		}
	}
}

func (p *plan) operation(method, key string) *spec.Operation { return p.byKey[method+" "+key] }

func (p *plan) routeOf(op *spec.Operation, resources map[string]*resource) (r route) {
	param := func(written string) *openapi3.Parameter {
		name := strings.Trim(written, "{}")
		return cmp.Or(op.Parameters.GetByInAndName("path", name), &openapi3.Parameter{Name: name})
	}
	full, _, _ := strings.Cut(op.Base+"/"+strings.TrimPrefix(op.Path, "/"), "#")
	// A parameter with a list of values is part of the address, and names nothing.
	full = pathParam.ReplaceAllStringFunc(full, func(written string) string {
		if values := p.shape(schemaOf(param(written))).Enum; len(values) > 0 {
			return url.PathEscape(asText(values[0]))
		}
		return written
	})
	done, parent := 0, ""
	for _, span := range paramRun.FindAllStringIndex(full, mostInPath) {
		key, collection := keyOf(full[:span[1]]), keyOf(full[:span[0]])
		if resources[key] == nil {
			resources[key] = &resource{key: key, collection: collection, parent: parent, noun: singular(path.Base(collection))}
			for _, written := range pathParam.FindAllString(full[span[0]:span[1]], -1) {
				resources[key].params = append(resources[key].params, param(written))
			}
		}
		r.texts, r.resources, done, parent = append(r.texts, full[done:span[0]]), append(r.resources, resources[key]), span[1], key
	}
	r.key, r.texts = keyOf(full), append(r.texts, full[done:])
	return r
}

const mostInPath = 20

// makesElsewhere reports whether a POST to a list of the same name makes the resource, as POST /user/repos does /repos/{owner}/{repo}.
// The name is not enough, since the id of one thing could be that of somebody else's other thing.
func (p *plan) makesElsewhere(op *spec.Operation, r *resource) bool {
	if !strings.HasPrefix(p.routes[op].key, r.parent) {
		return false
	}
	made, read := p.result(op), p.result(p.operation("GET", r.key))
	// A list with a POST of its own, such as /admin/hooks beside /user/hooks, holds other things.
	if len(r.makers) > 0 && p.routes[r.makers[0].op].key == r.collection && len(p.made[op]) > 0 {
		return false
	}
	return len(made.Properties) > 0 && slices.Equal(sortedKeys(made.Properties), sortedKeys(read.Properties))
}

func (p *plan) addMaker(op *spec.Operation, r *resource) {
	m := &maker{op: op, of: r}
	for _, param := range r.params {
		found, ok := p.sourceOf(op, r, param)
		// Two parameters are not one field.
		if !ok || slices.ContainsFunc(m.sources, func(other source) bool { return slices.Equal(other.path, found.path) }) {
			return
		}
		m.sources = append(m.sources, found)
	}
	r.makers, p.made[op] = append(r.makers, m), append(p.made[op], m)
}

// sourceOf finds a parameter's value: where a link says, or else by its name. It may be one that the request chooses.
func (p *plan) sourceOf(op *spec.Operation, r *resource, param *openapi3.Parameter) (source, bool) {
	if linked := linkedField(op, param.Name); linked != nil {
		return source{path: linked}, true
	}
	numeric := p.shape(schemaOf(param)).numeric()
	for _, name := range fieldNames(r, param.Name, numeric) {
		if found := p.findField(p.result(op), r.noun, name, numeric, 0); found != nil {
			return source{path: found}, true
		} else if found = p.findField(p.payload(op), r.noun, name, numeric, 0); found != nil && !p.within(p.payload(op), found).ReadOnly {
			return source{found, true}, true
		}
	}
	return source{}, false
}

func linkedField(op *spec.Operation, param string) []string {
	if response := op.Responses.Value(successes(op)[0]); response != nil {
		for _, name := range sortedKeys(response.Value.Links) {
			given := response.Value.Links[name].Value.Parameters
			for _, key := range []string{param, "path." + param} {
				if pointer, ok := strings.CutPrefix(first[string]([]any{given[key]}), "$response.body#/"); ok {
					return strings.Split(pointer, "/")
				}
			}
		}
	}
	return nil
}

var handles = []string{"slug", "login", "username", "name", "key"}

// fieldNames lists the plain names of the fields that may hold a parameter's value, the likeliest first.
func fieldNames(r *resource, param string, numeric bool) []string {
	plain := plainName(param)
	names := []string{plain, strings.TrimPrefix(plain, r.noun)}
	switch {
	case isID(param) && (len(r.params) == 1 || referent(param) == r.noun):
		return append(names, "id", r.noun+"id", "uuid", "uid")
	case plain == "index" || strings.HasSuffix(plain, "number"):
		return append(names, "number")
	case singular(param) == r.noun && numeric:
		return append(names, "id", "number")
	case singular(param) == r.noun:
		return slices.Concat(names, handles, []string{"id"})
	case strings.HasSuffix(plain, "name") && len(r.params) == 1:
		return append(names, "login", "name")
	}
	return names
}

var safeKey = regexp.MustCompile(`^[\pL_@][\pL\pN_@-]*$`)

// findField looks for a single value, through an envelope such as "data". An owner stands for its own name or id.
func (p *plan) findField(in *Shape, noun, name string, numeric bool, depth int) []string {
	var envelopes []string
	for _, key := range sortedKeys(in.Properties) {
		inner, plain := p.shape(in.Properties[key]), plainName(key)
		switch kind := inner.kind(); {
		case !safeKey.MatchString(key), inner.Format == "uri":
		case plain == name && (kind == "integer" || kind == "number" || kind == "string" && !numeric):
			return []string{key}
		case kind != "object" || depth > 1:
		case plain == name && name != noun:
			for _, handle := range slices.Concat(handles, []string{"id"}) {
				if found := p.findField(inner, "", handle, numeric, 2); found != nil {
					return append([]string{key}, found...)
				}
			}
		case len(in.Properties) == 1 || slices.Contains([]string{noun, "data", "result", "item"}, plain):
			envelopes = append(envelopes, key)
		}
	}
	for _, key := range envelopes {
		if found := p.findField(p.shape(in.Properties[key]), noun, name, numeric, depth+1); found != nil {
			return append([]string{key}, found...)
		}
	}
	return nil
}

// idWords splits a name such as issueIdOrKey into what it is of, and whether it is an id.
func idWords(name string) (of []string, is bool) {
	all := words(name)
	if or := slices.Index(all, "or"); or > 0 {
		all = all[:or]
	}
	if len(all) == 0 || !slices.Contains([]string{"id", "ids", "uuid", "uid", "guid", "pk"}, all[len(all)-1]) {
		return nil, false
	}
	return all[:len(all)-1], true
}

func isID(name string) bool {
	_, is := idWords(name)
	return is
}

// referent returns "pet" for petId; empty for a name that is no id of something else.
func referent(name string) string {
	of, _ := idWords(name)
	return singular(strings.Join(of, ""))
}
