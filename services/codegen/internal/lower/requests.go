package lower

import (
	"errors"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/services/codegen/internal/program"
)

func (l *lowering) request(r *corev1.Request) ([]program.Statement, error) {
	if r.GetFollowRedirects() {
		return nil, errors.New("the project's requests do not follow redirects")
	} else if r.GetMultipart() || r.GetBasicAuth() != "" {
		return nil, errors.New("the project's requests have neither multipart forms nor basic auth")
	}
	var headers []program.Expr
	declared := ""
	for _, header := range r.GetHeaders() {
		if headers = append(headers, l.text(header.GetName()+": "+header.GetValue())); strings.EqualFold(header.GetName(), "content-type") {
			declared = strings.ToLower(header.GetValue())
		}
	}
	template := r.GetJson() + r.GetForm() + r.GetText()
	body, kind := l.text(template), "text/plain; charset=utf-8"
	if r.GetJson() != "" || strings.Contains(declared, "json") {
		body, kind = l.escaped(template, jsonEscape()), "application/json"
	} else if r.GetForm() != "" || strings.Contains(declared, "urlencoded") {
		body, kind = l.escaped(template, func(string) string { return "inQuery" }), "application/x-www-form-urlencoded"
	}
	if r.GetBody() != nil && declared == "" {
		headers = append(headers, program.Literal("Content-Type: "+kind))
	}
	send := program.Do("send", slices.Concat([]program.Expr{program.Literal(r.GetMethod()), l.escaped(absolute(r.GetUrl()), urlEscape()), body}, headers)...)
	if r.GetWithoutCookies() {
		send.Op = "sendWithoutCookies"
	}
	l.unchecked = program.Do("verify", claim{program.Selector{{Kind: "response status"}}, "is less than", l.text("400")}.args()...)
	return just(send, l.unchecked)
}

// escaped passes each variable through the function that escape names, given the text since the last one.
func (l *lowering) escaped(template string, escape func(since string) string) (text program.Text) {
	since := ""
	for _, piece := range flow.Pieces(template) {
		if !piece.Variable {
			text, since = append(text, l.withSecrets(piece.Text)...), since+piece.Text
			continue
		}
		value := l.value(piece.Name)
		if op := escape(since); op != "" {
			value = program.Do(op, value)
		}
		text, since = append(text, value), ""
	}
	return text
}

func urlEscape() func(string) string {
	op := "" // A variable at the very start is an address.
	return func(since string) string {
		if strings.ContainsAny(since, "?#") {
			op = "inQuery"
		} else if since != "" && op == "" {
			op = "inPath"
		}
		return op
	}
}

func jsonEscape() func(string) string {
	var inString, escaped bool
	return func(since string) string {
		for _, b := range []byte(since) {
			inString, escaped = inString != (b == '"' && !escaped), inString && b == '\\' && !escaped
		}
		if inString {
			return "inJson"
		}
		return "asJson"
	}
}

var responseVerbs = map[corev1.ResponseTest]string{
	corev1.ResponseTest_RESPONSE_TEST_IS: "is", corev1.ResponseTest_RESPONSE_TEST_CONTAINS: "contains", corev1.ResponseTest_RESPONSE_TEST_EXISTS: "exists",
	corev1.ResponseTest_RESPONSE_TEST_EMPTY: "is empty", corev1.ResponseTest_RESPONSE_TEST_LENGTH: "is of length",
	corev1.ResponseTest_RESPONSE_TEST_ABOVE: "is more than", corev1.ResponseTest_RESPONSE_TEST_BELOW: "is less than",
	corev1.ResponseTest_RESPONSE_TEST_AT_LEAST: "is at least", corev1.ResponseTest_RESPONSE_TEST_AT_MOST: "is at most",
}

func (l *lowering) responseClaim(check *corev1.ResponseCheck) claim {
	c := claim{program.Selector{{Kind: "response " + wordFor(check.GetPart(), "RESPONSE_PART_"), Name: l.text(check.GetName())}}, responseVerbs[check.GetTest()], l.text(check.GetValue())}
	if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS && check.GetVariable() == "" && l.unchecked != nil {
		l.unchecked.Op = ""
	} else if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_FIELD && check.GetTyped() && c.verb == "is" {
		c.verb = "is the literal"
	}
	return c.denied(check.GetNegated())
}

func (l *lowering) response(check *corev1.ResponseCheck) ([]program.Statement, error) {
	c := l.responseClaim(check)
	if check.GetVariable() != "" {
		return just(l.assign(check.GetVariable(), program.Do("read", c.of)))
	} else if c.verb == "" || c.verb == "does not" {
		return nil, noCounterpart(&corev1.Instruction{Kind: &corev1.Instruction_Response{Response: check}})
	}
	return just(l.assert(c, 0))
}
