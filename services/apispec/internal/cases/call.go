package cases

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

const jsonType, formType, multipartType = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"

// A call is one request to an operation.
type call struct {
	op   *spec.Operation
	path string
	// values holds the body under "body", and parameters under "query", "header" and "cookie".
	values      object
	credentials []*credential
	// open is set if it may go without credentials, and own if its path leads into something that the flow has made.
	open, own bool
	// borrowed is set if it names something that was there before, and that the user did not choose.
	borrowed bool
	// cookieless is set if it must not have the cookies that earlier requests got.
	cookieless bool
	// places is the resource that it puts at its own address, and aimed the one that its body names for an update.
	places, aimed *resource
	// mediaType and body describe what it sends; they are empty if that is nothing.
	mediaType string
	body      *openapi3.SchemaRef
}

// changed returns a copy with another value at path, or with none if that is nil.
func (c *call) changed(path []string, value any) *call {
	other := *c
	other.values = with(c.values, path, value).(object)
	return &other
}

var (
	signIn  = regexp.MustCompile(`(?i)/(log-?_?in|sign-?_?in|auth(enticate)?|sessions?|(access.?)?token)/?$`)
	signOut = regexp.MustCompile(`(?i)/(log|sign)-?_?(out|off)/?$`)
)

// prepare returns a valid call, and adds the steps that make what it needs.
func (s *script) prepare(op *spec.Operation) (c *call, err error) {
	switch {
	case op.Err != nil:
		return nil, op.Err
	case op.Method == http.MethodTrace:
		return nil, errors.New("steps cannot send TRACE")
	case signOut.MatchString(op.Path):
		return nil, errors.New("it would end the session that the other flows use")
	case slices.Contains(s.preparing, op) || len(s.preparing) > 6:
		return nil, errors.New("it needs what only it can make")
	}
	defer func(outer []*spec.Operation) { s.preparing = outer }(s.preparing)
	s.preparing = append(slices.Clip(s.preparing), op)
	c = &call{op: op, values: object{}}
	if c.credentials, c.open, err = s.credentials(op); err != nil {
		return nil, err
	}
	for _, step := range []func(*call) error{s.fillPath, s.fillParameters, s.fillBody, s.fillLogin, s.fillIDs, s.aim, s.fillChange, s.checkHarm} {
		if err := step(c); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (s *script) fillParameters(c *call) error {
	for _, ref := range c.op.Parameters {
		p := ref.Value
		taken := slices.ContainsFunc(c.credentials, func(each *credential) bool { return strings.EqualFold(each.name, p.Name) })
		ignored := p.In == "header" && slices.Contains([]string{"accept", "content-type", "content-length"}, strings.ToLower(p.Name))
		if !p.Required || p.In == "path" || taken || ignored {
			continue
		} else if isCredential(p) {
			c.credentials, c.open = append(c.credentials, &credential{in: p.In, name: p.Name, value: "${" + secretName(p.Name) + "}"}), false
			continue
		}
		value, err := s.value(c, p.Name, schemaOf(p), p.Example, 1)
		if err != nil {
			return err
		} else if len(p.Content) > 0 {
			value = asJSON(value, "")
		}
		c.values = with(c.values, []string{p.In, p.Name}, value).(object)
	}
	return nil
}

// isCredential leaves out a query's tokens, such as pageToken, unless the whole name says so.
func isCredential(p *openapi3.Parameter) bool {
	if p.In == "query" {
		return slices.Contains([]string{"apikey", "accesstoken", "authtoken"}, plainName(p.Name))
	}
	return secret.IsSensitive(p.Name) && !secret.IsPassword(p.Name)
}

func schemaOf(p *openapi3.Parameter) *openapi3.SchemaRef {
	if kinds := sortedKeys(p.Content); len(kinds) > 0 {
		return p.Content[kinds[0]].Schema
	}
	return p.Schema
}

func essence(mediaType string) string {
	kind, _, _ := mime.ParseMediaType(mediaType) // One that cannot be read is of no kind.
	return kind
}

func isJSON(mediaType string) bool {
	kind := essence(mediaType)
	return strings.HasSuffix(kind, "/json") || strings.HasSuffix(kind, "+json") || kind == "*/*"
}

// sendable ranks a media type; 0 is for one that steps cannot send.
func (p *plan) sendable(mediaType string, media *openapi3.MediaType) int {
	switch kind := essence(mediaType); {
	case kind == jsonType:
		return 5
	case isJSON(kind):
		return 4
	case kind == formType && p.shape(media.Schema).kind() == "object":
		return 3
	case kind == multipartType && p.shape(media.Schema).kind() == "object":
		return 2
	case (strings.HasPrefix(kind, "text/") && kind != "text/xml" || kind == "application/octet-stream") && p.shape(media.Schema).kind() == "string":
		return 1
	}
	return 0
}

func (p *plan) bestType(content openapi3.Content) string {
	return slices.MaxFunc(sortedKeys(content), func(a, b string) int { return p.sendable(a, content[a]) - p.sendable(b, content[b]) })
}

// payload is the shape of an operation's body.
func (p *plan) payload(op *spec.Operation) *Shape {
	if op.RequestBody == nil || len(op.RequestBody.Value.Content) == 0 {
		return &Shape{}
	}
	content := op.RequestBody.Value.Content
	return p.shape(content[p.bestType(content)].Schema)
}

func (s *script) fillBody(c *call) error {
	if c.op.RequestBody == nil || len(c.op.RequestBody.Value.Content) == 0 {
		return nil
	}
	body := c.op.RequestBody.Value
	kind := s.bestType(body.Content)
	media := body.Content[kind]
	switch {
	case isRead(c.op) && body.Required:
		return fmt.Errorf("steps cannot send a body with %s", c.op.Method)
	case isRead(c.op):
		return nil
	case s.sendable(kind, media) == 0:
		return fmt.Errorf("steps cannot build a body of the type %s", kind)
	}
	c.mediaType, c.body = strings.Replace(kind, "*/*", jsonType, 1), media.Schema
	value, err := s.value(c, "body", media.Schema, media.Example, 0)
	if shape := s.shape(media.Schema); shape.Type == nil && shape.kind() == "string" && isJSON(kind) {
		value, err = verbatim(media.Example), shape.fault
	}
	c.values["body"] = value
	return err
}

// verbatim is the body of an operation that says nothing of it but, perhaps, an example.
func verbatim(example any) any {
	if example == nil {
		return object{}
	}
	return bare(scenario.Literal(compact(example)))
}

// fillLogin takes a real account from variables, since one that is made up would be refused.
func (s *script) fillLogin(c *call) error {
	if !signIn.MatchString(c.op.Path) || c.own {
		return nil
	}
	all := slices.DeleteFunc(s.slots(c), func(each slot) bool {
		ofAccount := secret.IsSensitive(each.name()) || slices.Contains([]string{"email", "username", "login", "user", "clientid"}, plainName(each.name()))
		return !ofAccount || each.shape.kind() != "string" || at(c.values, each.path) == nil && !secret.IsPassword(each.name())
	})
	if !slices.ContainsFunc(all, func(each slot) bool { return secret.IsSensitive(each.name()) }) {
		return nil
	}
	var missing []string
	for _, each := range all {
		name := variableName("login", each.name())
		if c.values = with(c.values, each.path, "${"+name+"}").(object); !s.isGiven(name) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("it signs in, which takes a real account; to test it, give %s with --var or --secret", series(missing, "and"))
	}
	return nil
}

func isUpdate(op *spec.Operation) bool {
	return op.Method == http.MethodPut || op.Method == http.MethodPatch
}

func isRead(op *spec.Operation) bool {
	return op.Method == http.MethodGet || op.Method == http.MethodHead || op.Method == http.MethodOptions
}
