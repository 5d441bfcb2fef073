// Package spec reads Swagger 2.0 and OpenAPI 3 into one model. A fault in a part of a document costs only that part.
package spec

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/inputs"
)

// An API is what a document describes.
type API struct {
	// Format is such as "OpenAPI 3.1.0".
	Title, Format string
	// Swagger is set for version 2.0, which has no word for null.
	Swagger      bool
	Paths, Files int
	Operations   []*Operation
	Webhooks     []string
	// Schemes has nil for one that could not be read.
	Schemes map[string]*openapi3.SecurityScheme
	Faults  []Fault
}

// An Operation has its path's parameters, and the document's security unless it has its own.
type Operation struct {
	// Operation is nil if Err is set.
	*openapi3.Operation
	Err error
	// Base is the path of its first server.
	Method, Base, Path, ID string
}

// String is such as "POST /pets (addPet)".
func (op *Operation) String() string {
	if op.ID == "" {
		return op.Method + " " + op.Path
	}
	return fmt.Sprintf("%s %s (%s)", op.Method, op.Path, op.ID)
}

// A Fault is a path or a reference that could not be read.
type Fault struct {
	Where string
	Err   error
}

var methods = []string{"post", "get", "head", "put", "patch", "delete", "options", "trace"}

type reader struct {
	references
	top node
	// modern is set from 3.1 on.
	swagger, modern bool
	// schemas is by the address of the map that each was read from, which unfilled keeps in use.
	schemas  map[uintptr]*openapi3.Schema
	unfilled []unfilled
	slots    []*openapi3.SchemaRef
}

// Read reads the document at root. name is for messages.
func Read(ctx context.Context, name string, root *url.URL, source Source) (*API, error) {
	text, err := source(ctx, root)
	if err != nil {
		return nil, err
	}
	value, err := parse(text)
	if err != nil {
		return nil, inputs.Refuse("%s cannot be read: %v", name, err)
	}
	r := &reader{top: node{value, root}, schemas: map[uintptr]*openapi3.Schema{}}
	r.references = references{
		load: func(at *url.URL) ([]byte, error) { return source(ctx, at) }, files: map[string]found{root.String(): {node: r.top}}, targets: map[string]found{},
	}
	api := &API{Title: as[string](r.top.at("info").at("title").value), Schemes: map[string]*openapi3.SecurityScheme{}}
	if api.Format, err = r.format(name); err != nil {
		return nil, err
	}
	r.readPaths(api)
	schemes := r.top.at("securityDefinitions")
	if !r.swagger {
		components, _ := r.follow(r.top.at("components")) // A failure is among the faults.
		schemes, _ = r.follow(components.at("securitySchemes"))
	}
	for _, name := range slices.Sorted(maps.Keys(schemes.object())) {
		api.Schemes[name] = r.scheme(schemes.at(name))
	}
	api.Webhooks = slices.Concat(slices.Sorted(maps.Keys(r.top.at("webhooks").object())), slices.Sorted(maps.Keys(r.top.at("x-webhooks").object())))
	r.fillAll()
	// YAML that is cut short is still YAML, and what it loses first is the schemas at its end.
	if r.dangling > 2 && 2*r.dangling > len(r.targets) {
		return nil, inputs.Refuse("%s may have been cut short: %d of its %d references lead nowhere, such as %s", name, r.dangling, len(r.targets), r.faults[0].Where)
	} else if api.Paths+len(api.Webhooks) == 0 && r.top.at("paths").value == nil && r.top.at("components").value == nil {
		return nil, inputs.Refuse(`%s has no "paths", so it may have been cut short`, name)
	}
	api.Swagger, api.Faults = r.swagger, append(api.Faults, r.faults...)
	for _, file := range r.files {
		if file.err == nil {
			api.Files++
		}
	}
	return api, nil
}

var versionKeys = []string{"openapi", "swagger", "swaggerVersion"}

func (r *reader) format(name string) (string, error) {
	version := slices.IndexFunc(versionKeys, func(key string) bool { return r.top.at(key).value != nil })
	switch written := fmt.Sprint(r.top.at(versionKeys[max(0, version)]).value); {
	case r.top.value == nil:
		return "", inputs.Refuse("%s is empty", name)
	case version < 0:
		return "", inputs.Refuse("%s is not a Swagger or OpenAPI document: it has no \"swagger\" or \"openapi\" key at its top\n  Try: the JSON or YAML file that lists the API's paths", name)
	case written == "2" || written == "2.0":
		r.swagger = true
		return "Swagger 2.0", nil
	case written == "3" || strings.HasPrefix(written, "3."):
		r.modern = written != "3" && !strings.HasPrefix(written, "3.0")
		return fmt.Sprintf("OpenAPI %.20s", written), nil
	default:
		return "", inputs.Refuse("%s is of version %.20q, and only Swagger 2.0 and OpenAPI 3 can be read", name, written)
	}
}

func (r *reader) readPaths(api *API) {
	paths, _ := r.follow(r.top.at("paths")) // A failure is among the faults.
	for _, path := range slices.Sorted(maps.Keys(paths.object())) {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		api.Paths++
		item, err := r.follow(paths.at(path))
		if err != nil {
			api.Faults = append(api.Faults, Fault{path, err})
		}
		for _, method := range methods {
			if item.at(method).value == nil {
				continue
			}
			op := &Operation{Method: strings.ToUpper(method), Path: path}
			var written node
			if written, op.Err = r.follow(item.at(method)); op.Err == nil {
				op.ID, op.Base = as[string](written.at("operationId").value), r.base(written, item)
				op.Operation, op.Err = r.operation(item, written)
			}
			api.Operations = append(api.Operations, op)
		}
	}
}

var (
	serverVariable = regexp.MustCompile(`\{[^{}]*\}`)
	serverOrigin   = regexp.MustCompile(`^([^/]*//[^/]*|[^/]*[.:{][^/]*)`)
)

// base leaves out the server's host, which is the real one.
func (r *reader) base(op, item node) string {
	written := as[string](r.top.at("basePath").value)
	if servers := slices.Concat(op.at("servers").items(), item.at("servers").items(), r.top.at("servers").items()); len(servers) > 0 {
		written = serverOrigin.ReplaceAllString(serverVariable.ReplaceAllStringFunc(as[string](servers[0].at("url").value), func(name string) string {
			if value := servers[0].at("variables").at(strings.Trim(name, "{}")).at("default").value; value != nil {
				return fmt.Sprint(value)
			}
			return name
		}), "")
	}
	return strings.TrimSuffix("/"+strings.Trim(written, "/"), "/")
}
