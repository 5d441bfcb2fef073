package spec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
)

// operation gives the library the parts of one that tests need, with no reference left in them but the schemas' slots.
func (r *reader) operation(item, op node) (*openapi3.Operation, error) {
	parameters, err := r.parameters(append(item.at("parameters").items(), op.at("parameters").items()...))
	if err != nil {
		return nil, err
	}
	responses, err := r.responses(op.at("responses"))
	if err != nil {
		return nil, err
	}
	raw := pick[[]any](pick[[]any](object{"responses": responses}, r.top.object(), "security"), op.object(), "security")
	pick[bool](raw, op.object(), "deprecated")
	read := r.openAPI
	if r.swagger {
		read = r.fromSwagger
	}
	decoded, err := read(raw, op, parameters)
	if err != nil {
		return nil, err
	}
	for _, p := range decoded.Parameters {
		r.link(p.Value.Schema)
		r.linkContent(p.Value.Content)
	}
	if body := decoded.RequestBody; body != nil {
		r.linkContent(body.Value.Content)
	}
	for _, response := range decoded.Responses.Map() {
		r.linkContent(response.Value.Content)
	}
	return decoded, nil
}

func (r *reader) linkContent(content openapi3.Content) {
	for _, media := range content {
		r.link(media.Schema)
	}
}

// parameters lets a later one replace an earlier one of its name and place.
func (r *reader) parameters(listed []node) (all []node, err error) {
	places := map[[2]string]int{}
	for _, each := range listed {
		if each, err = r.follow(each); err != nil {
			return nil, err
		}
		key := [2]string{as[string](each.at("in").value), as[string](each.at("name").value)}
		if key[0] == "" || key[1] == "" && key[0] != "body" {
			return nil, errors.New(`a parameter lacks "name" or "in"`)
		} else if at, seen := places[key]; seen {
			all[at] = each
		} else {
			places[key], all = len(all), append(all, each)
		}
	}
	return all, nil
}

// responses keeps the successes whole, and of the others only that they exist.
func (r *reader) responses(listed node) (object, error) {
	all := object{}
	for _, code := range slices.Sorted(maps.Keys(listed.object())) {
		if strings.HasPrefix(code, "x-") {
			continue
		}
		kept := object{"description": ""}
		if all[code] = kept; !strings.HasPrefix(code, "2") {
			continue
		}
		response, err := r.follow(listed.at(code))
		if err != nil {
			return nil, err
		} else if !r.swagger {
			kept["content"], kept["links"] = r.content(response.at("content")), r.links(response.at("links"))
		} else if schema := response.at("schema"); schema.object() != nil {
			kept["schema"] = r.slot(schema)
		}
	}
	if len(all) == 0 {
		return nil, errors.New("it lists no response")
	}
	return all, nil
}

func (r *reader) links(listed node) object {
	all := object{}
	for _, name := range slices.Sorted(maps.Keys(listed.object())) {
		if link, err := r.follow(listed.at(name)); err == nil {
			all[name] = pick[object](pick[string](object{}, link.object(), "operationId"), link.object(), "parameters")
		}
	}
	return all
}

func (r *reader) content(listed node) object {
	all := object{}
	for _, kind := range slices.Sorted(maps.Keys(listed.object())) {
		media := listed.at(kind)
		all[kind] = object{"schema": r.slot(media.at("schema")), "example": r.example(media)}
	}
	return all
}

// example returns the only one, or the first by name; nil if there is none.
func (r *reader) example(n node) any {
	named := n.at("examples")
	for _, name := range slices.Sorted(maps.Keys(named.object())) {
		if example, err := r.follow(named.at(name)); err == nil && example.at("value").value != nil {
			return example.at("value").value
		}
	}
	return n.at("example").value
}

func (r *reader) openAPI(raw object, op node, parameters []node) (*openapi3.Operation, error) {
	var list []any
	for _, p := range parameters {
		kept := pick[bool](pick[string](object{"example": r.example(p)}, p.object(), "name", "in", "style", "description"), p.object(), "required", "explode")
		if content := p.at("content"); len(content.object()) > 0 {
			kept["content"] = r.content(content)
		} else {
			kept["schema"] = r.slot(p.at("schema"))
		}
		list = append(list, kept)
	}
	raw["parameters"] = list
	if op.at("requestBody").object() != nil {
		body, err := r.follow(op.at("requestBody"))
		if err != nil {
			return nil, err
		}
		raw["requestBody"] = pick[bool](object{"content": r.content(body.at("content"))}, body.object(), "required")
	}
	decoded := &openapi3.Operation{}
	if err := decode(raw, decoded); err != nil {
		return nil, fmt.Errorf("it is not valid OpenAPI: %w", err)
	}
	return decoded, nil
}

// fromSwagger gathers the fields of a form into one body first, since a parameter of Swagger's is its own schema.
func (r *reader) fromSwagger(raw object, op node, parameters []node) (*openapi3.Operation, error) {
	pick[[]any](pick[[]any](raw, r.top.object(), "consumes", "produces"), op.object(), "consumes", "produces")
	var list, required []any
	fields, formType := object{}, "application/x-www-form-urlencoded"
	for _, p := range parameters {
		kept := pick[bool](pick[string](object{}, p.object(), "name", "in", "description"), p.object(), "required")
		switch {
		case kept["in"] == "formData":
			if fields[as[string](kept["name"])] = p.value; kept["required"] == true {
				required = append(required, kept["name"])
			}
			if p.at("type").value == "file" {
				formType = "multipart/form-data"
			}
			continue
		case p.at("schema").object() != nil:
			kept["schema"] = r.slot(p.at("schema"))
		default:
			kept["schema"] = r.slot(p)
		}
		if p.at("type").value == "array" {
			kept["type"], kept["collectionFormat"] = "array", "csv"
			pick[string](kept, p.object(), "collectionFormat")
		}
		list = append(list, kept)
	}
	if len(fields) > 0 {
		form := object{"type": "object", "properties": fields, "required": required}
		list = append(list, object{"in": "body", "required": len(required) > 0, "schema": r.slot(node{form, op.in})})
		if consumes := texts(raw["consumes"]); slices.Contains(consumes, formType) || !slices.Contains(consumes, "multipart/form-data") {
			raw["consumes"] = []any{formType}
		} else {
			raw["consumes"] = []any{"multipart/form-data"}
		}
	}
	raw["parameters"] = list
	var old openapi2.Operation
	if err := decode(raw, &old); err != nil {
		return nil, fmt.Errorf("it is not valid Swagger: %w", err)
	}
	return openapi2conv.ToV3Operation(&openapi3.Components{}, &openapi2.PathItem{}, &old, []string{"application/json"})
}

// scheme returns nil for one that cannot be read.
func (r *reader) scheme(n node) *openapi3.SecurityScheme {
	n, err := r.follow(n)
	scheme := &openapi3.SecurityScheme{}
	if err != nil || decode(pick[string](object{}, n.object(), "type", "scheme", "in", "name", "description"), scheme) != nil {
		return nil
	} else if scheme.Type == "basic" {
		scheme.Type, scheme.Scheme = "http", "basic"
	}
	return scheme
}
