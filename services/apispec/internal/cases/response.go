package cases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// successes returns the statuses that mean success: those of 2xx that are listed, or else of 3xx, or else any of 2xx.
func successes(op *spec.Operation) []string {
	for _, class := range []string{"2", "3"} {
		codes := slices.DeleteFunc(sortedKeys(op.Responses.Map()), func(code string) bool {
			return !strings.HasPrefix(code, class) || len(code) != 3 || !httpstep.IsStatus(code) || code == "304"
		})
		if len(codes) > 0 {
			return codes
		}
	}
	return []string{"2xx"}
}

func statuses(op *spec.Operation) string { return strings.ToLower(series(successes(op), "or")) }

// answer returns a response's JSON, if it has any, and whether it may come in another form too.
func answer(op *spec.Operation, code string) (mediaType string, schema *openapi3.SchemaRef, others bool) {
	response := op.Responses.Value(code)
	if response == nil || code == "204" || op.Method == "HEAD" {
		return "", nil, false
	}
	kinds := sortedKeys(response.Value.Content)
	for _, kind := range slices.Concat([]string{jsonType}, kinds) {
		media := response.Value.Content[kind]
		if media == nil || !isJSON(kind) || media.Schema == nil {
			continue
		}
		// A text of any media type need not be JSON, and a file is not.
		if s := media.Schema.Value; s.Format != "binary" && (kind != "*/*" && len(kinds) == 1 || !s.Type.Is("string")) {
			return kind, media.Schema, len(kinds) > 1
		}
	}
	return "", nil, false
}

// accepted is the media type to ask for; empty if there is no choice.
func accepted(op *spec.Operation) string {
	if kind, _, others := answer(op, successes(op)[0]); others && kind != "*/*" {
		return kind
	}
	return ""
}

// result is the shape of an operation's first kind of success.
func (p *plan) result(op *spec.Operation) *Shape {
	if op == nil || op.Err != nil {
		return &Shape{}
	}
	_, schema, _ := answer(op, successes(op)[0])
	return p.shape(schema)
}

// checkSchema adds a check with as many levels of the response's schema as there is room for.
func (s *script) checkSchema(op *spec.Operation) {
	whole := &openapi3.Schema{}
	codes := successes(op)
	for _, code := range codes {
		if _, schema, _ := answer(op, code); schema != nil {
			whole.AnyOf = append(whole.AnyOf, schema)
		}
	}
	if len(whole.AnyOf) == 0 {
		return
	} else if len(whole.AnyOf) < len(codes) {
		s.note("The body is not checked, because only some of the statuses %s have one.", series(codes, "and"))
		return
	}
	if !slices.ContainsFunc(whole.AnyOf, func(each *openapi3.SchemaRef) bool { return each.Value != whole.AnyOf[0].Value }) {
		whole = whole.AnyOf[0].Value
	}
	written, known := s.schemas[whole]
	if !known {
		written = writeSchema(whole, s.api.Swagger, s.room)
		s.schemas[whole] = written
	}
	if written.text != "" {
		s.add("The response matches the schema %s", written.text)
	}
	if written.fault != nil {
		s.note("Part of the response is not checked: %v.", written.fault)
	}
	if written.pruned && written.text == "" {
		s.note("The body is not checked, because its schema is too large for a step.")
	} else if written.pruned {
		s.note("The schema is pruned to fit a step: %s.", cmp.Or(map[int]string{0: "the types of its fields are not checked"}[written.levels], "fields are checked to "+scenario.Count(written.levels, "level")))
	}
}
