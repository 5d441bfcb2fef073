package grammar

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/secret"
)

// Steps about HTTP hold JSON, headers and URLs, which are not words, so they
// are read straight from the text (requests_cursor.go).
const (
	httpLeadIns  = "given|when|then|and|but|now|next|first|finally|please|i|we|the user"
	httpSenders  = "send|sends|make|makes|issue|issues|perform|performs|do|call|calls|request"
	httpMethods  = "get|post|put|patch|delete|head|options"
	httpJoiners  = ", and then|, and|, then|and then|and|then|but|,|;|."
	httpExample  = `write it like: Send a POST request to /api/orders with JSON {"item": "tea"} and header 'X-Key: ${KEY}'`
	httpChecking = "write it like: The response status is 200 and the response field 'items[0].name' is 'Tea'"
)

var (
	httpAddress    = regexp.MustCompile(`^(/|(?i:https?://|localhost\b)|\$\{[^{}]+\}|[\d.]+:\d+(/|$))`)
	httpHeaderName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
)

// readRequest reads a whole step that sends an HTTP request or looks at its
// answer. ok is false for a step of any other kind.
func readRequest(step string) (reading Reading, ok bool) {
	c := &cursor{step: step}
	for c.clause() {
		if c.eat(httpJoiners); c.done() {
			return Reading{Instructions: c.found, Passwords: c.secrets, Defines: c.defines}, true
		}
	}
	if c.advice == "" {
		return Reading{}, false
	}
	if c.problem == "" {
		c.problem = "The step was not understood."
	}
	return Reading{Problem: c.problem, Advice: c.advice, Passwords: likelyCredentials(step)}, true
}

func (c *cursor) clause() bool {
	if c.eat(httpLeadIns) != "" {
		return c.clause()
	}
	start := c.at
	for _, read := range []func() bool{c.request, c.capture, c.check} {
		if c.at = start; read() {
			return true
		}
	}
	return false
}

// request reads "Send a POST request to /a with …", "POST /a with …" or "POST {…} to /a".
func (c *cursor) request() bool {
	c.eat(httpSenders)
	c.eat("a|an")
	c.eat("http|api")
	method := c.eat(httpMethods)
	if method == "" {
		return false
	}
	// "Delete ${NAME}" and "Post 'Hello'" are about the page.
	certain := strings.HasSuffix(c.step[:c.at], strings.ToUpper(method))
	if c.eat("request|call") != "" {
		if certain = certain || c.at > len(method+" request"); c.eat("to|for|on|at") == "" && !certain {
			return false
		}
	} else if c.eat("to") != "" && method == "head" && !certain {
		return false // "Head to /orders" opens a page.
	}
	request := &corev1.Request{Method: strings.ToUpper(method)}
	if c.startsJSON() {
		if c.advice = httpExample; !c.body(request, "json") || c.eat("to") == "" {
			return false
		}
	}
	url, ok := c.value()
	if !ok || !httpAddress.MatchString(url.text) || !certain && (url.quoted || url.text[0] == '$') {
		return false
	}
	c.advice, request.Url = httpExample, url.text
	if path, query, has := strings.Cut(url.text, "?"); has {
		c.hidePairs(query, url.from+len(path)+1)
	}
	if httpUserInfo.MatchString(url.text) {
		return c.refuse("The address holds a user name or password.", "send them in a header: with header 'Authorization: Basic ${LOGIN}'")
	}
	for more := true; more; {
		more = c.option(request)
	}
	c.found = append(c.found, &corev1.Instruction{Kind: &corev1.Instruction_Request{Request: request}})
	return c.problem == ""
}

// option reads one more thing to send, or reads nothing.
func (c *cursor) option(request *corev1.Request) (ok bool) {
	defer c.undoUnless(&ok)()
	c.eat(", and|,|and")
	if c.eat("following redirects|follow redirects") != "" {
		request.FollowRedirects = true
		return true
	}
	if c.eat("without cookies|without the browser's cookies|with no cookies") != "" {
		request.WithoutCookies = true
		return true
	}
	if c.eat("with the browser's cookies|using the browser's cookies") != "" {
		return true
	}
	c.eat("with|using")
	c.eat("the|a|an")
	switch kind := c.eat("json body|json payload|json|form data|form body|form|multipart form data|multipart form|text|body|payload|headers|header|bearer token|basic auth"); {
	case kind == "bearer token":
		token, ok := c.value()
		c.hide(token)
		return ok && c.addHeader(request, "Authorization", "Bearer "+token.text)
	case kind == "basic auth":
		return c.basicAuth(request)
	case strings.HasPrefix(kind, "multipart"):
		request.Multipart = true
		return c.body(request, "form")
	case strings.HasPrefix(kind, "header"), kind == "" && len(request.GetHeaders()) > 0 && !c.startsJSON():
		return c.header(request)
	case kind != "", c.startsJSON():
		c.eat(":")
		return c.body(request, kind)
	}
	return false
}

// basicAuth reads 'user:password'.
func (c *cursor) basicAuth(request *corev1.Request) bool {
	login, _ := c.value()
	user, password, joined := strings.Cut(login.text, ":")
	if !joined {
		return c.refuse("Basic auth needs a user and a password.", "write it like: with basic auth 'ann:${PASSWORD}'")
	} else if hasHeader(request, "Authorization") {
		return c.refuse("The request has the header Authorization twice.", "keep one of them")
	}
	c.hide(httpValue{text: password, from: login.from + len(user) + 1})
	request.BasicAuth = login.text
	return true
}

func hasHeader(request *corev1.Request, name string) bool {
	return request.GetBasicAuth() != "" && strings.EqualFold(name, "Authorization") ||
		slices.ContainsFunc(request.GetHeaders(), func(h *corev1.HttpHeader) bool { return strings.EqualFold(h.GetName(), name) })
}

// header reads 'Name: value', or Name 'value'.
func (c *cursor) header(request *corev1.Request) bool {
	first, ok := c.value()
	name, rest, joined := strings.Cut(first.text, ":")
	rest = strings.TrimLeft(rest, " ")
	content := httpValue{text: rest, from: first.from + len(first.text) - len(rest)}
	if !joined || rest == "" {
		linked := c.eat("set to|as|of|=|:") != ""
		if content, ok = c.value(); !linked && !content.quoted && !strings.HasPrefix(content.text, "${") {
			return false
		}
	}
	if !ok || !httpHeaderName.MatchString(name) {
		return false
	}
	if skip := httpstep.SchemeLength(content.text); secret.IsSensitive(name) {
		c.hide(httpValue{text: content.text[skip:], from: content.from + skip})
	}
	return c.addHeader(request, name, content.text)
}

func (c *cursor) addHeader(request *corev1.Request, name, value string) bool {
	if hasHeader(request, name) {
		return c.refuse("The request has the header "+name+" twice.", "keep one of them")
	}
	request.Headers = append(request.Headers, &corev1.HttpHeader{Name: name, Value: value})
	return true
}

func (c *cursor) body(request *corev1.Request, kind string) bool {
	body, ok := c.json()
	if !ok {
		if body, ok = c.value(); !ok || !body.quoted && !strings.HasPrefix(kind, "form") {
			return false
		}
	}
	switch start := strings.TrimSpace(body.text) + " "; {
	case request.GetBody() != nil:
		return c.refuse("The request has two bodies.", "keep one of them")
	case request.GetMethod() == "GET" || request.GetMethod() == "HEAD":
		return c.refuse("A "+request.GetMethod()+" request has no body.", "put the values in the address: /api/orders?status=open")
	case strings.HasPrefix(kind, "form"):
		request.Body = &corev1.Request_Form{Form: body.text}
		c.hidePairs(body.text, body.from)
		return strings.Contains(body.text, "=") || body.text == "" && request.GetMultipart()
	case strings.HasPrefix(kind, "json"), kind != "text" && (start[0] == '{' || start[0] == '['):
		if err := httpstep.CheckJSON(body.text); err != nil {
			return c.refuse("The request's body is not valid JSON: "+err.Error()+".", httpExample)
		}
		request.Body = &corev1.Request_Json{Json: body.text}
		c.hideMembers(body)
	default:
		request.Body = &corev1.Request_Text{Text: body.text}
		if c.hideMembers(body); !strings.Contains(body.text, `"`) {
			c.hidePairs(body.text, body.from)
		}
	}
	return true
}
