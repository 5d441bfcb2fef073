package cases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// request words a call as a step.
func (p *plan) request(c *call) string {
	var options []string
	values := c.values
	for _, each := range c.credentials {
		if each.in == "basic" {
			options = append(options, "basic auth '"+each.value+"'")
		} else if token, is := strings.CutPrefix(each.value, "Bearer "); is {
			options = append(options, "bearer token "+token)
		} else {
			values = with(values, []string{each.in, each.name}, each.value).(object)
		}
	}
	header := func(name, value string) {
		options = append(options, "header "+scenario.QuoteTemplate(scenario.Literal(name)+": "+value))
	}
	for _, pair := range pairs(c.op, values, "header") {
		header(pair[0], pair[1])
	}
	if cookies := pairs(c.op, values, "cookie"); cookies != nil {
		header("Cookie", encode(cookies, "; "))
	}
	if kind := accepted(c.op); kind != "" {
		header("Accept", scenario.Literal(kind))
	}
	if kind := essence(c.mediaType); !slices.Contains([]string{"", jsonType, formType, multipartType}, kind) {
		header("Content-Type", kind)
	}
	if body := p.bodyOption(c); body != "" {
		options = append(options, body)
	}
	address := c.path
	if query := encode(pairs(c.op, values, "query"), "&"); query != "" && strings.Contains(address, "?") {
		address += "&" + query
	} else if query != "" {
		address += "?" + query
	}
	if strings.TrimRight(address, ".,;:") != address {
		address = "'" + address + "'"
	}
	step := strings.TrimSuffix(c.op.Method+" "+address+" with "+strings.Join(options, " and "), " with ")
	if c.cookieless {
		step += " without cookies"
	}
	return step
}

func (p *plan) bodyOption(c *call) string {
	body, kind := c.values["body"], essence(c.mediaType)
	switch written := asJSON(body, " "); {
	case body == nil:
		return ""
	case isJSON(kind) && strings.ContainsAny(written[:1], "{[") && !strings.HasPrefix(written, "{random"):
		return "JSON " + written
	case isJSON(kind):
		return "JSON " + scenario.QuoteTemplate(written)
	case kind != formType && kind != multipartType:
		return "the text " + scenario.QuoteTemplate(asText(body))
	}
	var fields []string
	for _, pair := range pairs(c.op, c.values, "body") {
		name, shape := escape(scenario.Literal(pair[0])), p.shape(p.shape(c.body).Properties[pair[0]])
		if kind == multipartType && cmp.Or(p.shape(shape.Items).Format, shape.Format) == "binary" {
			name += "@qa.txt"
		}
		fields = append(fields, name+"="+escape(pair[1]))
	}
	if kind == multipartType {
		return "multipart form '" + strings.Join(fields, "&") + "'"
	} else if fields == nil {
		return ""
	}
	return "form '" + strings.Join(fields, "&") + "'"
}

// pairs returns the names and texts for one part of a request, with lists and objects in their parameter's style.
func pairs(op *spec.Operation, values object, in string) (all [][2]string) {
	named, _ := values[in].(object)
	for _, name := range sortedKeys(named) {
		p := cmp.Or(op.Parameters.GetByInAndName(in, name), &openapi3.Parameter{})
		spread := *cmp.Or(p.Explode, new(in != "header" && (p.Style == "" || p.Style == "form")))
		var texts []string
		switch value := named[name].(type) {
		case []any:
			for _, item := range value {
				texts = append(texts, asText(item))
			}
			if !spread {
				texts = []string{strings.Join(texts, cmp.Or(map[string]string{"spaceDelimited": " ", "pipeDelimited": "|"}[p.Style], ","))}
			}
		case object:
			if in != "query" {
				texts = []string{asText(value)}
				break
			}
			for _, key := range sortedKeys(value) {
				if pair := [2]string{key, asText(value[key])}; p.Style == "deepObject" {
					all = append(all, [2]string{name + "[" + key + "]", pair[1]})
				} else {
					all = append(all, pair)
				}
			}
		default:
			texts = []string{asText(value)}
		}
		for _, text := range texts {
			all = append(all, [2]string{name, text})
		}
	}
	return all
}

func encode(pairs [][2]string, between string) string {
	var all []string
	for _, pair := range pairs {
		all = append(all, escape(scenario.Literal(pair[0]))+"="+escape(pair[1]))
	}
	return strings.Join(all, between)
}
