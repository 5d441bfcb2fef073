// Package httpstep holds the logic of steps that speak HTTP themselves: what
// goes on the wire, and whether an answer is as a step says. A variable's value
// stays inside the JSON string, header or part of a URL where it stands.
package httpstep

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/libs/address"
	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const formType = "application/x-www-form-urlencoded"

// Wire is a request with its variables filled in.
type Wire struct {
	Method, URL string
	// Headers has its names in lower case.
	Headers map[string]string
	// Body is nil if there is none.
	Body []byte

	// form is the body as a query, if it is a form of either kind, and password is that of basic auth.
	form, password string
}

var (
	// inAuthority matches a URL that has not yet come to its path.
	inAuthority = regexp.MustCompile(`^(?i:https?://)?[^/?#]*$`)
	hostPart    = regexp.MustCompile(`^[\w.-]+(:\d+)?$`)
	jsonLiteral = regexp.MustCompile(`^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?)$`)
)

// IsLiteral reports whether text is a JSON number, true, false or null.
func IsLiteral(text string) bool { return jsonLiteral.MatchString(text) }

// Build fills in a request. Its errors name variables, and never quote their values.
func Build(request *corev1.Request, baseURL string, values map[string]string) (*Wire, error) {
	w := &Wire{Method: request.GetMethod(), Headers: map[string]string{}}
	ref, err := fill(request.GetUrl(), values, inURL)
	if err != nil {
		return nil, err
	}
	if w.URL, err = address.Resolve(baseURL, ref); errors.Is(err, address.ErrNoBase) {
		return nil, err
	}
	if parsed, unparsed := url.Parse(w.URL); err != nil || unparsed != nil || parsed.Hostname() == "" || parsed.User != nil {
		return nil, errors.New("the address is not an http or https URL with no user name in it")
	}
	for _, header := range request.GetHeaders() {
		name := strings.ToLower(header.GetName())
		if w.Headers[name], err = fill(header.GetValue(), values, inHeader(name)); err != nil {
			return nil, err
		}
	}
	if template := request.GetBasicAuth(); template != "" {
		login, err := fill(template, values, inLogin)
		if err != nil {
			return nil, err
		}
		_, w.password, _ = strings.Cut(login, ":")
		w.Headers["authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(login))
	}
	return w, w.setBody(request, values)
}

func (w *Wire) setBody(request *corev1.Request, values map[string]string) error {
	if request.GetBody() == nil {
		return nil
	}
	kind, escape := "text/plain; charset=utf-8", escaper(func(_, value string) (string, error) { return value, nil })
	switch declared := strings.ToLower(w.Headers["content-type"]); {
	case request.GetJson() != "", strings.Contains(declared, "json") && !request.GetMultipart():
		kind, escape = "application/json", inJSON()
	case request.GetForm() != "", strings.Contains(declared, formType):
		kind, escape = formType, func(_, value string) (string, error) { return url.QueryEscape(value), nil }
	}
	if w.Headers["content-type"] == "" {
		w.Headers["content-type"] = kind
	}
	body, err := fill(request.GetJson()+request.GetForm()+request.GetText(), values, escape)
	if w.Body = []byte(body); kind == formType {
		w.form = body
	}
	if err == nil && request.GetMultipart() {
		w.Headers["content-type"], w.Body, err = asMultipart(body)
	}
	return err
}

// An escaper returns a value as it must be written after the text so far.
type escaper func(before, value string) (string, error)

func fill(template string, values map[string]string, escape escaper) (string, error) {
	var out strings.Builder
	for _, piece := range flow.Pieces(template) {
		if piece.Variable {
			value, known := values[piece.Name]
			if !known {
				return "", fmt.Errorf("${%s} has no value yet", piece.Name)
			}
			var err error
			if piece.Text, err = escape(out.String(), value); err != nil {
				return "", fmt.Errorf("the value of ${%s} %w", piece.Name, err)
			}
		}
		out.WriteString(piece.Text)
	}
	return out.String(), nil
}

func inURL(before, value string) (string, error) {
	switch {
	case strings.ContainsAny(before, "?#"):
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20"), nil
	case strings.Trim(value, ".") == "":
		return "", errors.New("is empty or only dots, which would make it another address")
	case before == "":
		return value, nil // It is the address, or the start of it.
	case !inAuthority.MatchString(before):
		return url.PathEscape(value), nil
	case !hostPart.MatchString(value):
		return "", errors.New("cannot be part of a host name")
	}
	return value, nil
}

func inLogin(before, value string) (string, error) {
	if !strings.Contains(before, ":") && strings.Contains(value, ":") {
		return "", errors.New("holds a colon, which a user's name cannot in basic auth")
	}
	return value, nil
}

func inHeader(name string) escaper {
	return func(before, value string) (string, error) {
		if strings.ContainsFunc(value, unicode.IsControl) {
			return "", errors.New("holds a line end or a control character, which a header cannot")
		}
		if name == "cookie" && before != "" && strings.Contains(value, ";") {
			return "", errors.New("holds a semicolon, which would start another cookie")
		}
		return value, nil
	}
}

// inJSON escapes a value that is inside a string. Outside one, a value that is
// not a number, true, false or null becomes a string.
func inJSON() escaper {
	var seen int
	var inString, escaped bool
	return func(before, value string) (string, error) {
		for _, b := range []byte(before[seen:]) {
			inString, escaped = inString != (b == '"' && !escaped), inString && b == '\\' && !escaped
		}
		seen = len(before)
		quoted, err := json.Marshal(value)
		switch {
		case escaped:
			return "", errors.New("follows a backslash")
		case inString:
			return string(quoted[1 : len(quoted)-1]), err
		case IsLiteral(value):
			return value, nil
		}
		return string(quoted), err
	}
}

// FillJSON fills in a JSON text as a request's body would be.
func FillJSON(template string, values map[string]string) (string, error) {
	return fill(template, values, inJSON())
}

// CheckJSON returns an error unless a body is JSON whatever its variables hold.
func CheckJSON(template string) error {
	values := map[string]string{}
	for _, name := range flow.Variables(template) {
		values[name] = "x"
	}
	body, err := fill(template, values, inJSON())
	if err != nil {
		return err
	}
	if err = json.Unmarshal([]byte(body), new(json.RawMessage)); err == nil {
		return nil
	} else if strings.ContainsAny(template, "“”") || !strings.Contains(template, `"`) {
		return errors.New("JSON needs straight double quotes around its keys and texts")
	}
	return err
}
