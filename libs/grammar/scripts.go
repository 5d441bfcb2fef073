package grammar

import (
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const scriptExample = "write it like: The JavaScript `window.cart.length` returns 2"

// source reads "the JavaScript `…`". With no such noun, only backticks mark it as source.
func (c *cursor) source(nounNeeded bool) (script *corev1.Script) {
	c.eat("the|this")
	named := c.eat("javascript|js") != ""
	nounNeeded = c.eat("script|code|expression|snippet") == "" && nounNeeded
	c.eat(":")
	ticked := strings.HasPrefix(c.rest(), "`")
	if v, _ := c.value(); v.quoted && strings.TrimSpace(v.text) != "" && (named || ticked && !nounNeeded) {
		c.eat("in the page|on the page|in the browser")
		return &corev1.Script{Source: v.text}
	}
	return nil
}

// script reads a clause that runs JavaScript, keeps its value or checks that.
func (c *cursor) script() bool {
	check := &corev1.ResponseCheck{Part: corev1.ResponsePart_RESPONSE_PART_FIELD, Name: "$"}
	runs := c.eat("run|execute|evaluate|eval")
	keeps := runs == "" && c.eat(httpKeepers) != ""
	if runs == "" && !keeps {
		c.eat(httpVerifiers + "|wait until")
	}
	ofResult := runs == "" && c.eat("the result of|the value of") == "the result of"
	script := c.source(!strings.HasPrefix(runs, "eval") && !ofResult)
	if script == nil {
		return false
	}
	if start := c.at; runs != "" {
		c.eat(httpJoiners)
		if keeps = c.eat(httpKeepers) != "" && c.eat("the result|its value|the value|it") != ""; !keeps && (c.eat(httpVerifiers) == "" || c.eat("the result|it") == "") {
			c.at = start
			return c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Script{Script: script}})
		}
	}
	if script.Check = check; keeps {
		check.Variable = c.naming()
	} else {
		start := c.at
		c.eat("should|must|does")
		check.Negated = c.eat("not") != ""
		if c.implied = c.eat("returns|return|gives|give|evaluates to|evaluate to") != ""; !c.implied {
			c.at = start
		}
		denied := c.implied && check.GetNegated()
		if keeps = !c.predicate(check); denied {
			keeps, check.Negated = keeps || check.GetNegated(), true
		}
	}
	if keeps && check.GetVariable() == "" {
		// "The JavaScript 'Guide' link" is on the page.
		return strings.Contains(c.step, "`") && c.refuse("The step does not say what the script's value must be, or where to keep it.", scriptExample)
	}
	return c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Script{Script: script}})
}

func describeScript(script *corev1.Script) string {
	source := "script `" + script.GetSource() + "`"
	if script.GetCheck() == nil {
		return "run " + source
	}
	return strings.Replace(describeResponseCheck(script.GetCheck()), `response field "$"`, source, 1)
}
