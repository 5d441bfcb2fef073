package cases

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/services/apispec/internal/spec"
)

// A credential is how one security scheme is sent.
type credential struct {
	// in is header, query, cookie, or basic for basic auth.
	in, name, value string
	// rank is lower for the schemes whose secrets people more often have to hand.
	rank int
}

const tokenVariable = "${API_TOKEN}"

// prefixInProse finds the word that a description puts before the token.
var prefixInProse = regexp.MustCompile(`Authorization: *([A-Za-z]+) +\S|\b(Bearer)\b|(?:["'\x60]|\n +)([Tt]oken|JWT)[ "'\x60]`)

// credentialFor returns nil for a scheme that steps cannot send.
func credentialFor(scheme *openapi3.SecurityScheme) *credential {
	switch {
	case scheme == nil:
	case scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "bearer"):
		return &credential{"header", "Authorization", "Bearer " + tokenVariable, 1}
	case scheme.Type == "http" && strings.EqualFold(scheme.Scheme, "basic"):
		return &credential{"basic", "Authorization", "${API_USER}:${API_PASSWORD}", 2}
	case scheme.Type == "oauth2", scheme.Type == "openIdConnect":
		return &credential{"header", "Authorization", "Bearer " + tokenVariable, 4}
	case scheme.Type == "apiKey" && scheme.Name != "" && slices.Contains(places, scheme.In):
		c := &credential{scheme.In, scheme.Name, "${" + secretName(scheme.Name) + "}", 3 + 2*slices.Index(places, scheme.In)}
		if found := prefixInProse.FindStringSubmatch(scheme.Description); found != nil && strings.EqualFold(scheme.Name, "Authorization") {
			c.value = strings.Join(found[1:], "") + " " + tokenVariable
		}
		return c
	}
	return nil
}

var places = []string{"header", "cookie", "query"}

// secretName returns a name that is known for a secret's, even if it is given with --var.
func secretName(name string) string {
	if name = variableName(name); !secret.IsSensitive(name) {
		return name + "_SECRET"
	}
	return name
}

// credentials picks one of the ways into an operation: one whose variables were given, or else the same for as many operations as it can.
// optional is set if the operation also takes none.
func (p *plan) credentials(op *spec.Operation) (chosen []*credential, optional bool, err error) {
	if op.Security == nil || len(*op.Security) == 0 {
		return nil, true, nil
	}
	least := 0
	for _, way := range *op.Security {
		optional = optional || len(way) == 0
		if all, cost := p.way(way); all != nil && (chosen == nil || cost < least) {
			chosen, least = all, cost
		}
	}
	if chosen == nil && !optional {
		return nil, false, errors.New("it needs credentials that the document does not define, or that cannot be sent together")
	}
	return chosen, optional, nil
}

func (p *plan) way(schemes openapi3.SecurityRequirement) (all []*credential, cost int) {
	for _, name := range sortedKeys(schemes) {
		c := credentialFor(p.api.Schemes[name])
		if c == nil {
			return nil, 0
		}
		twin := slices.IndexFunc(all, func(other *credential) bool {
			return strings.EqualFold(other.name, c.name) && (other.in == c.in || c.name == "Authorization")
		})
		if twin >= 0 && all[twin].value != c.value {
			return nil, 0
		} else if twin >= 0 {
			continue
		}
		if all, cost = append(all, c), cost+c.rank; !p.isGiven(flow.Variables(c.value)[0]) {
			cost += 100
		}
	}
	return all, cost
}

func (p *plan) isGiven(variable string) bool { return slices.Contains(p.given.Variables, variable) }
