package grammar

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/libs/address"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const routeExample = `write it like: Stub GET /api/rates with status 200 and JSON {"eur": 1.1}`

// route reads "Block requests to …", "Stub GET … with …" and "Stop stubbing …".
func (c *cursor) route() bool {
	verb := c.eat("block|stub|mock|unblock|stop blocking|stop stubbing|stop mocking")
	c.eat("all|the|any")
	route := &corev1.Route{Method: strings.ToUpper(c.eat(httpMethods)), Lift: verb == "unblock" || strings.HasPrefix(verb, "stop")}
	named := c.eat("requests|request|calls|traffic") != "" && c.eat("to|for|matching") != ""
	pattern, _ := c.value()
	// "Block ads.example.com" may be something to do on the page.
	if route.Pattern = pattern.text; verb == "" || pattern.text == "" || !named && route.GetMethod() == "" && !strings.ContainsAny(pattern.text[:1], "/*") && !strings.Contains(pattern.text, "://") {
		return false
	}
	if _, err := address.Pattern(pattern.text); err != nil {
		return c.refuse("The step's pattern cannot be used: "+err.Error()+".", routeExample)
	}
	if (verb == "stub" || verb == "mock") && !c.answer(route) {
		return c.refuse("The step does not say what the stub answers.", routeExample)
	}
	return c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Route{Route: route}})
}

// answer reads "with status 404 and JSON {…}".
func (c *cursor) answer(route *corev1.Route) bool {
	if c.eat("with|to return|returning|to answer") == "" {
		return false
	}
	start := c.at
	c.eat("a|the")
	c.eat("status|status code|http")
	v, _ := c.value()
	if status, err := strconv.Atoi(v.text); err == nil && status >= http.StatusOK && status < 600 {
		c.statusText(v.text)
		route.Status, start = uint32(status), c.at
		c.eat("and|with|,")
	} else {
		c.at = start
	}
	c.eat("the|a")
	kind, body := c.eat("json body|json|text|body"), &corev1.Request{}
	if kind == "" && !c.startsJSON() {
		return c.back(start) && route.GetStatus() != 0
	} else if !c.body(body, kind) {
		return false
	}
	if route.ContentType = "text/plain; charset=utf-8"; body.GetJson() != "" {
		route.ContentType = "application/json"
	}
	route.Status, route.Body = cmp.Or(route.GetStatus(), http.StatusOK), body.GetJson()+body.GetText()
	return true
}

func describeRoute(route *corev1.Route) string {
	switch requests := phrases(route.GetMethod(), route.GetPattern()); {
	case route.GetLift():
		return "let through " + requests
	case route.GetStatus() == 0:
		return "block " + requests
	default:
		return phrases(fmt.Sprintf("stub %s with %d", requests, route.GetStatus()), route.GetBody())
	}
}
