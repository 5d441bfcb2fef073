package grammar

import (
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/httpstep"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	httpVerifiers = "verify that|verify|check that|check|assert that|assert|ensure that|ensure|confirm that|confirm|make sure that|make sure|expect that|expect|expecting"
	httpKeepers   = "remember|save|store|capture|keep|note|extract|read"
	// httpAnswers can only mean an answer to a request; a bare "response" may be on a page.
	httpAnswers = "api response's|api response|http response's|http response|json response's|json response|response json|json|http|api"
	httpBe      = "is|equals|be|equal|is equal to|be equal to|of"
	httpFits    = "matches|match|fits|fit|conforms to|conform to"
)

var httpParts = []struct {
	phrases string
	part    corev1.ResponsePart
}{
	{"status code|status|code", corev1.ResponsePart_RESPONSE_PART_STATUS},
	{"header", corev1.ResponsePart_RESPONSE_PART_HEADER},
	{"body field|json field|json path|field|property|path|key", corev1.ResponsePart_RESPONSE_PART_FIELD},
	{"body", corev1.ResponsePart_RESPONSE_PART_BODY},
}

// httpTests follow "is" or "be" if they are marked so.
var httpTests = []struct {
	phrases string
	afterBe bool
	test    corev1.ResponseTest
	negated bool
}{
	{"present|there", true, corev1.ResponseTest_RESPONSE_TEST_EXISTS, false},
	{"missing|absent", true, corev1.ResponseTest_RESPONSE_TEST_EXISTS, true},
	{"empty", true, corev1.ResponseTest_RESPONSE_TEST_EMPTY, false},
	{"greater than|more than|above", true, corev1.ResponseTest_RESPONSE_TEST_ABOVE, false},
	{"less than|below", true, corev1.ResponseTest_RESPONSE_TEST_BELOW, false},
	{"at least", true, corev1.ResponseTest_RESPONSE_TEST_AT_LEAST, false},
	{"at most", true, corev1.ResponseTest_RESPONSE_TEST_AT_MOST, false},
	{"exists|exist", false, corev1.ResponseTest_RESPONSE_TEST_EXISTS, false},
	{"contains|contain|includes|include", false, corev1.ResponseTest_RESPONSE_TEST_CONTAINS, false},
	{"has|have", false, corev1.ResponseTest_RESPONSE_TEST_LENGTH, false},
}

// capture reads "Remember the response field 'id' as ORDER".
func (c *cursor) capture() bool {
	if c.eat(httpKeepers) == "" {
		return false
	}
	check := c.subject()
	if check == nil || c.eat("as|in|into") == "" {
		return false
	}
	name, _ := c.value()
	if check.Variable = strings.Trim(name.text, "${}"); !flow.IsVariableName(check.GetVariable()) {
		return c.refuse("The step does not end in a variable's name.", "name it like ORDER_ID: "+flow.NameRule)
	}
	c.defines = append(c.defines, check.GetVariable())
	return c.add(check)
}

func (c *cursor) check() bool {
	c.eat(httpVerifiers)
	c.eat(":")
	start := c.at
	if c.eat("the"); c.eat("response body|response|api response|json response") != "" && c.fitsSchema() {
		return c.schema(&corev1.ResponseCheck{Part: corev1.ResponsePart_RESPONSE_PART_FIELD, Name: "$"})
	}
	c.at = start
	check := c.subject()
	if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_FIELD && c.fitsSchema() {
		return c.schema(check)
	}
	return check != nil && c.predicate(check) && c.add(check)
}

// fitsSchema reads "matches the schema", if JSON follows.
func (c *cursor) fitsSchema() (ok bool) {
	defer c.undoUnless(&ok)()
	c.eat("should|must")
	fits := c.eat(httpFits) != "" && c.eat("the schema|the json schema|this schema|schema") != ""
	c.eat(":")
	return fits && c.startsJSON()
}

func (c *cursor) schema(check *corev1.ResponseCheck) bool {
	const example = `write it like: The response matches the schema {"type": "object", "required": ["id"]}`
	schema, _ := c.json()
	if len(flow.Variables(schema.text)) > 0 {
		return c.refuse("A schema cannot hold a variable.", "check that value apart: The response field 'id' is ${ID}")
	} else if err := httpstep.CheckSchema(flow.Expand(schema.text, nil)); err != nil {
		return c.refuse("The schema cannot be used: "+err.Error()+".", example)
	}
	check.Test, check.Value = corev1.ResponseTest_RESPONSE_TEST_MATCHES_SCHEMA, schema.text
	return c.add(check)
}

func (c *cursor) add(check *corev1.ResponseCheck) bool {
	c.advice = httpChecking
	c.found = append(c.found, &corev1.Instruction{Kind: &corev1.Instruction_Response{Response: check}})
	return true
}

// subject reads which part of the answer is meant. The words must say that it
// is of a response, unless the step has spoken of one already.
func (c *cursor) subject() *corev1.ResponseCheck {
	c.eat("the|a|its")
	plain := c.eat(httpAnswers) != ""
	named := plain || c.eat("response's|response") != ""
	check, phrase := &corev1.ResponseCheck{}, ""
	for _, each := range httpParts {
		if phrase = c.eat(each.phrases); phrase != "" {
			check.Part = each.part
			break
		}
	}
	switch check.GetPart() {
	case corev1.ResponsePart_RESPONSE_PART_STATUS, corev1.ResponsePart_RESPONSE_PART_BODY:
	case corev1.ResponsePart_RESPONSE_PART_UNSPECIFIED:
		if !named {
			return c.bareName()
		}
		if start := c.at; c.eat("has status code|has status|has the status|returns status|returns") != "" {
			check.Part, c.implied = corev1.ResponsePart_RESPONSE_PART_STATUS, true
		} else if !plain && len(c.found) == 0 {
			return nil
		} else if name, ok := c.value(); ok && name.quoted {
			check.Part, check.Name = corev1.ResponsePart_RESPONSE_PART_FIELD, name.text
		} else {
			c.at, check.Part = start, corev1.ResponsePart_RESPONSE_PART_BODY
		}
	default:
		start := c.at
		if c.eat(httpBe+"|should|has|contains|says|shows|does") != "" {
			return nil // "The response field is empty" is about a page.
		}
		c.at = start
		name, ok := c.value()
		if check.Name = name.text; !ok || name.text == "" {
			return nil
		}
	}
	if !c.ofResponse() && !named && len(c.found) == 0 && phrase != "status code" {
		return nil
	}
	if named && check.GetPart() != corev1.ResponsePart_RESPONSE_PART_STATUS && (plain || phrase != "") {
		c.advice = httpChecking
	}
	return check
}

// bareName reads "'id' from the response", and "the 'ETag' header of the response".
func (c *cursor) bareName() *corev1.ResponseCheck {
	name, ok := c.value()
	check := &corev1.ResponseCheck{Part: corev1.ResponsePart_RESPONSE_PART_FIELD, Name: name.text}
	kind := c.eat("field|property|header")
	if kind == "header" {
		check.Part = corev1.ResponsePart_RESPONSE_PART_HEADER
	}
	if !ok || name.text == "" || !c.ofResponse() && (kind == "" || len(c.found) == 0) {
		return nil
	}
	return check
}

func (c *cursor) ofResponse() (ok bool) {
	defer c.undoUnless(&ok)()
	return c.eat("of|in|from") != "" && c.eat("the") != "" && c.eat("api response|http response|json response|response json|response body|response") != ""
}

func (c *cursor) predicate(check *corev1.ResponseCheck) bool {
	isStatus := check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS
	c.eat("should|must|does|to")
	contracted := c.eat("isn't|shouldn't|doesn't|mustn't")
	check.Negated = contracted != "" || c.eat("not") != ""
	be := contracted == "isn't" || c.eat(httpBe) != "" || c.implied
	if c.implied = false; be && !check.GetNegated() {
		check.Negated = c.eat("not") != ""
	}
	for _, each := range httpTests {
		if each.afterBe == be && c.eat(each.phrases) != "" {
			check.Test, check.Negated = each.test, check.GetNegated() != each.negated
			break
		}
	}
	switch check.GetTest() {
	case corev1.ResponseTest_RESPONSE_TEST_EXISTS:
		return check.GetName() != ""
	case corev1.ResponseTest_RESPONSE_TEST_EMPTY:
		return !isStatus
	case corev1.ResponseTest_RESPONSE_TEST_UNSPECIFIED:
		// "Expect status 201" has no verb of its own.
		if check.Test = corev1.ResponseTest_RESPONSE_TEST_IS; !be && !isStatus {
			return false
		}
		c.eat("equal to")
	}
	return c.expected(check)
}

// anotherStatus reads the "or 422" of "400 or 422", and the ", 409" of a longer list.
func (c *cursor) anotherStatus(check *corev1.ResponseCheck) (ok bool) {
	defer c.undoUnless(&ok)()
	joiner := c.eat(", or|or|,")
	status, _ := c.value()
	if joiner == "" || !httpstep.IsStatus(status.text) {
		return false
	}
	c.statusText(status.text)
	check.Value += " or " + status.text
	return true
}

// expected reads what a test compares with. Outside quotes that is only a
// number, true, false, null or a variable: "is valid" is no value.
func (c *cursor) expected(check *corev1.ResponseCheck) bool {
	isStatus, test := check.GetPart() == corev1.ResponsePart_RESPONSE_PART_STATUS, check.GetTest()
	if isStatus && test == corev1.ResponseTest_RESPONSE_TEST_IS && c.eat("successful|a success") != "" {
		check.Value = "2xx"
		return true
	}
	v, ok := c.value()
	if check.Value = v.text; !ok {
		return false
	}
	varies := len(flow.Variables(v.text)) > 0
	switch test {
	case corev1.ResponseTest_RESPONSE_TEST_IS, corev1.ResponseTest_RESPONSE_TEST_CONTAINS:
		if isStatus {
			c.statusText(v.text)
			for more := true; more; {
				more = c.anotherStatus(check)
			}
			return test == corev1.ResponseTest_RESPONSE_TEST_IS && (varies || httpstep.IsStatus(v.text))
		}
		if secret.IsSensitive(check.GetName()) && v.quoted && secret.Distinctive(v.text) {
			c.hide(v)
		}
		literal := !v.quoted && httpstep.IsLiteral(v.text)
		check.Typed = literal && check.GetPart() == corev1.ResponsePart_RESPONSE_PART_FIELD
		return (v.quoted || varies || literal) && (v.text != "" || test == corev1.ResponseTest_RESPONSE_TEST_IS)
	case corev1.ResponseTest_RESPONSE_TEST_LENGTH:
		if check.GetPart() == corev1.ResponsePart_RESPONSE_PART_BODY {
			check.Part, check.Name = corev1.ResponsePart_RESPONSE_PART_FIELD, "$"
		}
		if c.eat("items|item|entries|entry|elements|element") == "" || check.GetPart() != corev1.ResponsePart_RESPONSE_PART_FIELD {
			return false
		}
	}
	return varies || httpstep.IsLiteral(v.text) && strings.ContainsAny(v.text, "0123456789")
}
