package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/document"
	"github.com/qamesh/qamesh/libs/environment"
	"github.com/qamesh/qamesh/libs/flow"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/records"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/vault"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

type environments struct{ vault *vault.Vault }

func mayChange(tx records.Tx, all ...*gatewayv1.Environment) error {
	if slices.ContainsFunc(all, (*gatewayv1.Environment).GetRequireApproval) && !call.Who(tx.Context()).IsAdmin() {
		return status.Error(codes.PermissionDenied, "an environment that requires approval takes an admin to make or change")
	}
	return nil
}

func (s environments) removing(tx records.Tx, e *gatewayv1.Environment) error {
	return cmp.Or(mayChange(tx, e), s.vault.Drop(tx, e.GetId()))
}

// check moves the passwords into the vault, so that no revision has them.
func (s environments) check(tx records.Tx, e, old *gatewayv1.Environment) error {
	kept, err := s.vault.Get(tx, e.GetId())
	if err = cmp.Or(err, mayChange(tx, e, old), s.vault.Drop(tx, e.GetId())); err != nil {
		return err
	}
	if e.BaseUrl = strings.TrimSpace(e.GetBaseUrl()); e.GetBaseUrl() != "" {
		if err := address.CheckBase(e.GetBaseUrl()); err != nil {
			return call.Invalid("environment.base_url", "%v", err)
		}
	}
	passwords, seen := map[string]string{}, map[string]bool{}
	for i, p := range e.GetParameters() {
		field := fmt.Sprintf("environment.parameters[%d]", i)
		if !flow.IsVariableName(p.GetName()) || seen[p.GetName()] {
			return call.Invalid(field+".name", "each parameter needs a name of its own: %s", flow.NameRule)
		}
		if seen[p.GetName()] = true; p.GetType() == gatewayv1.ParameterType_PARAMETER_TYPE_UNSPECIFIED {
			if p.Type = gatewayv1.ParameterType_PARAMETER_TYPE_STRING; secret.IsSensitive(p.GetName()) {
				p.Type = gatewayv1.ParameterType_PARAMETER_TYPE_PASSWORD
			}
		}
		isPassword := p.GetType() == gatewayv1.ParameterType_PARAMETER_TYPE_PASSWORD
		if isPassword {
			p.Value = cmp.Or(strings.TrimRight(p.GetValue(), "\r\n"), kept[p.GetName()])
		}
		if problem := valueProblem(p); problem != "" {
			return call.Invalid(field+".value", "%s", problem)
		}
		if isPassword {
			passwords[p.GetName()], p.Value, err = p.GetValue(), "", cmp.Or(err, s.vault.Put(tx, e.GetId(), p.GetName(), []byte(p.GetValue())))
		}
	}
	return cmp.Or(err, checkAccess(e, passwords))
}

var number = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

// valueProblem never repeats the value.
func valueProblem(p *gatewayv1.Parameter) string {
	switch value, kind := p.GetValue(), p.GetType(); {
	case strings.Contains(value, "⟦"):
		return "it holds ⟦, which marks a secret"
	case kind == gatewayv1.ParameterType_PARAMETER_TYPE_NUMBER && !number.MatchString(value):
		return "it must be a number, such as 3 or -1.5"
	case kind == gatewayv1.ParameterType_PARAMETER_TYPE_BOOLEAN && value != "true" && value != "false":
		return "it must be true or false"
	case kind == gatewayv1.ParameterType_PARAMETER_TYPE_URL && address.CheckBase(value) != nil:
		return "it must be an http or https address, with no password"
	case kind == gatewayv1.ParameterType_PARAMETER_TYPE_PASSWORD && value == "":
		return "a new password needs a value"
	}
	return ""
}

var inboxPassword = regexp.MustCompile(`^[^/]*//[^:@]*:(.*)@`)

// checkAccess refuses a credential that is spelled out, since these fields are returned, and settings that no run could use.
func checkAccess(e *gatewayv1.Environment, passwords map[string]string) error {
	credentials := map[string]string{}
	if _, password, given := strings.Cut(e.GetBasicAuth(), ":"); given {
		credentials["basic_auth"] = password
	}
	if found := inboxPassword.FindStringSubmatch(e.GetInbox()); found != nil {
		credentials["inbox"] = found[1]
	}
	for name, value := range e.GetHeaders() {
		if secret.IsSensitive(name) {
			credentials[fmt.Sprintf("headers[%q]", name)] = value
		}
	}
	for field, text := range credentials {
		if !slices.ContainsFunc(flow.Variables(text), func(name string) bool { return passwords[name] != "" }) {
			return call.Invalid("environment."+field, "put the credential in a parameter of type password, and write ${NAME} here")
		}
	}
	if e.GetBaseUrl() == "" && (e.GetBasicAuth() != "" || len(e.GetHeaders()) > 0) {
		return call.Invalid("environment.base_url", "headers and basic_auth need one, since they go only there")
	}
	key, err := secret.NewKey()
	if err != nil {
		return err
	}
	if _, err := Settings(e, e.GetBaseUrl(), passwords).Build(key.Sealer); err != nil {
		return call.Invalid("environment", "%s", strings.NewReplacer("--", "", "\n  Try: export it, or put it in an --env-file", "", "environment variable", "parameter").Replace(err.Error()))
	}
	return nil
}

// Variables returns the values of the parameters that are not passwords.
func Variables(e *gatewayv1.Environment) map[string]string {
	values := map[string]string{}
	for _, p := range e.GetParameters() {
		if p.GetType() != gatewayv1.ParameterType_PARAMETER_TYPE_PASSWORD {
			values[p.GetName()] = p.GetValue()
		}
	}
	return values
}

// Settings returns what qamesh.yaml would say of an environment, which may be nil. They read no file, and none of the server's own variables.
func Settings(e *gatewayv1.Environment, baseURL string, passwords map[string]string) environment.Settings {
	plain := Variables(e)
	s := environment.Settings{
		File: "access", Block: e.GetBlock(), Inbox: e.GetInbox(), MailAddress: e.GetMailAddress(),
		Value: func(name string) string { return cmp.Or(passwords[name], plain[name]) },
	}
	access, headers := document.Object(0), document.Object(0)
	for _, name := range slices.Sorted(maps.Keys(e.GetHeaders())) {
		document.Set(headers, name, document.String(0, e.GetHeaders()[name]))
	}
	if document.Set(access, "headers", headers); e.GetBasicAuth() != "" {
		document.Set(access, "basic_auth", document.String(0, e.GetBasicAuth()))
	}
	if u, err := url.Parse(baseURL); err == nil && len(e.GetHeaders())+len(e.GetBasicAuth()) > 0 {
		s.Origins = []*document.Node{document.Set(document.Object(0), u.Scheme+"://"+u.Host, access)}
	}
	return s
}
