package testgen

import (
	"regexp"
	"strings"
	"sync"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
)

// A criterion says how an application behaves, where a step says what to do. These rules turn the one into the other, and add no fact.

const (
	given = corev1.StepPart_STEP_PART_GIVEN
	when  = corev1.StepPart_STEP_PART_WHEN
	then  = corev1.StepPart_STEP_PART_THEN
)

// These stand in the rules' patterns, in which each quotation has become one character.
var shorthand = strings.NewReplacer(
	"<who>", `(?:i|we|they|(?:the |an? )?(?:(?:new|logged[- ]out|signed[- ]out|guest|anonymous) )?(?:user|visitor|shopper|customer|guest)s?)`,
	"<doing>", `(?:click|tapp|press|typ|enter|select|choos|tick|untick|open|visit|submitt|search|add|remov|delet|go|navigat|logg|sign|hover|clear|reload|refresh|leav|sort|fill)ing\b`,
	"<does>", `(?:clicks?|taps?|press(?:es)?|types?|enters?|selects?|chooses?|ticks?|opens?|visits?|submits?|search(?:es)?|adds?|removes?|deletes?|go(?:es)?|navigates?|logs?|signs?|leaves?|fills?|reloads?|tr(?:y|ies))\b`,
	"<should>", `(?:(?:should|must|will|shall) )?`,
	"<place>", `(?:/\S*?|the [^,]{1,30}? (?:page|screen))`,
	"<quote>", `[\x{e000}-\x{e0ff}]`,
)

// A rule's steps are reworded in their turn. One that starts with ">" is an action, and one with "?" a check.
// "+" is an action that presses the button as well, which the source may do in its next step.
type rule struct {
	// only limits it to steps of that part; 0 for any.
	only corev1.StepPart
	// atStart limits it to where nothing has been done yet but going to a page.
	atStart bool
	pattern *regexp.Regexp
	steps   []string
}

func rewrite(only corev1.StepPart, pattern string, steps ...string) rule {
	return rule{only, false, regexp.MustCompile(`(?i)^(?:` + shorthand.Replace(pattern) + `)$`), steps}
}

func atStart(r rule) rule {
	r.atStart = true
	return r
}

const (
	signIn      = "Log in as $${USERNAME} with password $${PASSWORD}"
	wrongSignIn = "Try to log in as $${USERNAME} with password Wrong-{random_digits}"
	toSignUp    = "Go to the sign up page"
)

var rules = sync.OnceValue(func() []rule {
	return []rule{
		// A fresh browser is all of these.
		atStart(rewrite(given, `<who> (?:am|is|are) (?:not (?:logged|signed) in|(?:logged|signed) out|an? (?:new |anonymous )?(?:visitor|guest|shopper))|(?:an? )?(?:new |anonymous |logged[- ]out )?(?:visitor|guest|shopper)`)),
		atStart(rewrite(given, `(?:<who> ha(?:ve|s) )?an empty (?:cart|basket)|(?:my|the) (?:cart|basket) is empty`)),
		rewrite(given, `<who> (?:am|is|are) (?:logged|signed) in|an? (?:logged|signed)[- ]in \w+`, ">"+signIn),
		rewrite(given, `(?:<who> (?:am |is |are )?)?(?:on|at|viewing) (<place>|<quote>|the home ?page)`, ">Go to $1"),
		rewrite(given, `(?:<who> (?:am |is |are )?)?(?:on|at|viewing) (<place>) with (an empty \w+)`, ">Go to $1", "$2"),
		rewrite(given, `<who> ha(?:ve|s) (<quote>) in (?:my|the|their) (cart|basket)`, ">Add $1 to the $2"),
		rewrite(given, `<who> (?:ha(?:ve|s) )?(add|open|select|click|enter|visit)ed (.+)`, ">$1 $2"),
		rewrite(0, `((?:<who> )?(?:enters?|types?) (?:\w+ ){1,3}credentials),? and (?:then )?(<does>.*)`, ">$1", ">$2"),
		rewrite(0, `(?:<who> )?(?:enters?|types?|submits?|(?:logs?|signs?) in with) (?:my |their )?(?:valid|correct) (?:login )?(?:credentials|(?:user ?name|email) and password)`, "+"+signIn),
		rewrite(0, `(?:<who> )?(?:enters?|types?|submits?|(?:logs?|signs?) in with) (?:an? |the )?(?:invalid|wrong|incorrect) (?:login )?credentials`, "+"+wrongSignIn),
		rewrite(0, `(?:<who> )?(?:logs?|signs?) in with (?:an? |the )?(?:invalid|wrong|incorrect) password`, ">"+wrongSignIn),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:invalid|wrong|incorrect) password`, ">Type Wrong-{random_digits} in the Password field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:invalid|malformed) e-?mail(?: address)?`, ">Type 'not-an-email' in the Email field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:new|unique|unused) e-?mail(?: address)?`, ">Type {unique_email} in the Email field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:new|strong) password`, ">Type "+scenario.Sample("password")+" in the Password field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) (an? \w+ (?:e-?mail(?: address)?|password)) and ((?:an?|the|password|e-?mail) .*)`, ">Enter $1", ">Enter $2"),
		rewrite(0, `(?:<who> )?(?:signs? up|registers?) with an? (?:new|unique|valid) e-?mail(?: address)? and (?:an? )?(?:valid |strong )?password`,
			">"+toSignUp, ">Enter a new email", ">Enter a new password", ">Submit the form"),
		rewrite(0, `(?:<who> )?adds? (<quote>) and (<quote>) (to \w+ \w+)`, ">Add $1 $3", ">Add $2 $3"),

		rewrite(0, `(?:on|from|at) (<place>), (.+)`, ">Go to $1", "$2"),
		atStart(rewrite(0, `(.+?) (?:for|with|after|on) (?:an? )?(?:invalid|wrong|incorrect) (?:login )?(?:credentials|password)`, ">"+wrongSignIn, "?$1")),
		atStart(rewrite(0, `(?:if|when) (?:the|my) (cart|basket) is empty,? (?:then )?(.+)`, ">Go to the $1 page", "?$2")),
		atStart(rewrite(0, `(.+) (?:if|when) (?:(?:the|my) (?:cart|basket) is empty|there are no items(?: in (?:it|(?:the|my) (?:cart|basket)))?)`, "?$1")),
		rewrite(then, `(?:show|display) (.+)`, "?I should see $1"),
		rewrite(0, `(?:when|if|after|once) (<who> <does>.*?|<doing>.*?)(?:, then|,| then) ((?:the|an?|it|there|no|<who>)\b.*|<quote> (?:is|are|appears?|should|must|will|dis).*)`, ">$1", "?$2"),
		rewrite(0, `(.+?) (?:when|after|once|if|on) (<who> <does>.*|<doing>.*)`, ">$2", "?$1"),
		rewrite(0, `<who> who (<does>.+?) <should>sees? (.+)`, ">The user $1", "?I should see $2"),
		rewrite(0, `<who> (?:who |can )(<does>.+?)(?: and)? <should>(?:is|are|be|gets?) (?:sent|taken|redirected) to (.+)`, ">$1", "?I am taken to $2"),
		rewrite(0, `(<doing>.*?) <should>(?:shows?|displays?|reveals?|lists?) (.+?) and (?:hides?|not) (.+)`, ">$1", "?I should see $2", "?I should not see $3"),
		rewrite(0, `(<doing>.*?) <should>(?:shows?|displays?|reveals?|lists?) (.+)`, ">$1", "?I should see $2"),
		rewrite(0, `(<doing>.*?) <should>(?:hides?|removes?|closes?) (.+)`, ">$1", "?Verify $2 is gone"),
		rewrite(0, `(<doing>.*?) <should>(?:opens?|(?:leads?|goes|go|navigates?|redirects?|takes?)(?: me| <who>)? to) (.+)`, ">$1", "?I am taken to $2"),
		rewrite(0, `(<doing>.*?) <should>(en|dis)ables? (.+)`, ">$1", "?Verify $3 is ${2}abled"),
		rewrite(0, `(<doing>.*?) <should>(?:updates?|changes?|sets?|increases?|decreases?) (.+?) to (.+)`, ">$1", "?Verify $2 is $3"),
		rewrite(0, `<who> (?:can|(?:should|must) be able to) (<does>.*)`, "$1"),
		rewrite(when, `((?:<who> )?(?:click|submit|press).*?) (?:(?:with|leaving) (?:an? |the )?(?:empty|blank)|without(?: entering)? (?:an?|the|my)) (.+?)(?: field)?`, ">Clear the $2 field", ">$1"),
		rewrite(when, `((?:<who> )?(?:click|submit|press).*?) with ((?:the )?[\w ]+ <quote>.*)`, ">Enter $2", ">$1"),
		rewrite(when, `(?:<who> )?(?:opens?|visits?) (/\S*)`, ">Go to $1"),
		rewrite(when, `((?:<who> )?(?:<does>|<doing>).*?),? and (?:then )?((?:<does>|<doing>).*)`, ">$1", ">$2"),
	}
})
