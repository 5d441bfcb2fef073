package testgen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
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
type rule struct {
	// only limits it to steps of that part; 0 for any.
	only    corev1.StepPart
	pattern *regexp.Regexp
	steps   []string
}

func rewrite(only corev1.StepPart, pattern string, steps ...string) rule {
	return rule{only, regexp.MustCompile(`(?i)^(?:` + shorthand.Replace(pattern) + `)$`), steps}
}

const (
	signIn      = ">Log in as $${USERNAME} with password $${PASSWORD}"
	wrongSignIn = ">Try to log in as $${USERNAME} with password Wrong-{random_digits}"
	toSignUp    = "Go to the sign up page"
	andSubmits  = `(?: and (?:clicks?|submits?|press(?:es)?) .*)?`
)

var rules = sync.OnceValue(func() []rule {
	return []rule{
		// A fresh browser is all of these.
		rewrite(given, `<who> (?:am|is|are) (?:not (?:logged|signed) in|(?:logged|signed) out|an? (?:new |anonymous )?(?:visitor|guest|shopper))|(?:an? )?(?:new |anonymous |logged[- ]out )?(?:visitor|guest|shopper)`),
		rewrite(given, `(?:<who> ha(?:ve|s) )?an empty (?:cart|basket)|(?:my|the) (?:cart|basket) is empty`),
		rewrite(given, `<who> (?:am|is|are) (?:logged|signed) in|an? (?:logged|signed)[- ]in \w+`, signIn),
		rewrite(given, `(?:<who> (?:am |is |are )?)?(?:on|at|viewing) (<place>|<quote>|the home ?page)`, ">Go to $1"),
		rewrite(given, `(?:<who> (?:am |is |are )?)?(?:on|at|viewing) (<place>) with (an empty \w+)`, ">Go to $1", "$2"),
		rewrite(given, `<who> ha(?:ve|s) (<quote>) in (?:my|the|their) (cart|basket)`, ">Add $1 to the $2"),
		rewrite(given, `<who> (?:ha(?:ve|s) )?(add|open|select|click|enter|visit)ed (.+)`, ">$1 $2"),
		rewrite(0, `(?:<who> )?(?:enters?|types?|submits?|(?:logs?|signs?) in with) (?:my |their )?(?:valid|correct) (?:login )?(?:credentials|(?:user ?name|email) and password)`+andSubmits, signIn),
		rewrite(0, `(?:<who> )?(?:enters?|types?|submits?|(?:logs?|signs?) in with) (?:an? |the )?(?:invalid|wrong|incorrect) (?:login )?credentials`+andSubmits, wrongSignIn),
		rewrite(0, `(?:<who> )?(?:logs?|signs?) in with (?:an? |the )?(?:invalid|wrong|incorrect) password`, wrongSignIn),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:invalid|wrong|incorrect) password`, ">Type Wrong-{random_digits} in the Password field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:invalid|malformed) e-?mail(?: address)?`, ">Type 'not-an-email' in the Email field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:new|unique|unused) e-?mail(?: address)?`, ">Type {unique_email} in the Email field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) an? (?:new|strong) password`, ">Type "+scenario.Sample("password")+" in the Password field"),
		rewrite(0, `(?:<who> )?(?:enters?|types?) (an? \w+ (?:e-?mail(?: address)?|password)) and ((?:an?|the|password|e-?mail) .*)`, ">Enter $1", ">Enter $2"),
		rewrite(0, `(?:<who> )?(?:signs? up|registers?) with an? (?:new|unique|valid) e-?mail(?: address)? and (?:an? )?(?:valid |strong )?password`,
			">"+toSignUp, ">Enter a new email", ">Enter a new password", ">Submit the form"),
		rewrite(0, `(?:<who> )?adds? (<quote>) and (<quote>) (to \w+ \w+)`, ">Add $1 $3", ">Add $2 $3"),

		rewrite(0, `(.+?) (?:for|with|after|on) (?:an? )?(?:invalid|wrong|incorrect) (?:login )?(?:credentials|password)`, wrongSignIn, "?$1"),
		rewrite(0, `(?:if|when) (?:the|my) (cart|basket) is empty,? (?:then )?(.+)`, ">Go to the $1 page", "?$2"),
		rewrite(0, `(.+) (?:if|when) (?:(?:the|my) (?:cart|basket) is empty|there are no items(?: in (?:it|(?:the|my) (?:cart|basket)))?)`, "?$1"),
		rewrite(then, `(?:show|display) (.+)`, "?I should see $1"),
		rewrite(0, `(?:on|from|at) (<place>), (.+)`, ">Go to $1", "$2"),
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

var (
	gerund    = regexp.MustCompile(`(?i)^` + shorthand.Replace("<doing>"))
	keyword   = regexp.MustCompile(`(?i)^(?:given|then|and|but)(?: that)?,? `)
	sentences = regexp.MustCompile(`[.;] +\p{Lu}|;`)
	// ofPage is a criterion about a page that no step has gone to.
	ofPage = regexp.MustCompile(`(?i)^` + shorthand.Replace(`(<place>) <should>(?:shows?|has|have|contains?|displays?|lists?)\b`))
	// stems holds the gerunds that are not their verb and "ing".
	stems = map[string]string{"tapp": "tap", "typ": "type", "choos": "choose", "submitt": "submit", "remov": "remove", "delet": "delete", "navigat": "navigate", "logg": "log", "leav": "leave"}
)

const firstQuote = '\ue000'

// reword returns plain steps, or as near to those as the rules can get.
func reword(steps []*corev1.ScenarioStep) (out []*corev1.ScenarioStep) {
	for _, step := range withAccount(steps) {
		text, restore := withoutQuotes(scenario.Line(step.GetText()))
		text = strings.NewReplacer("I'm ", "I am ", "I’m ", "I am ").Replace(text)
		for _, sentence := range split(text) {
			if place := ofPage.FindStringSubmatch(sentence); place != nil && out == nil {
				out = append(out, &corev1.ScenarioStep{Text: restore("Go to " + strings.Replace(place[1], "The ", "the ", 1)), Part: given})
				sentence = "The page" + sentence[len(place[1]):]
			}
			for _, each := range apply(sentence, step.GetPart(), 0) {
				each.Text, each.Doubt = restore(each.GetText()), step.GetDoubt()
				out = append(out, each)
			}
		}
	}
	// Signing in presses the button too, and signing up needs its page only if no step has chosen one.
	for i := 1; i < len(out); i++ {
		if strings.Contains(out[i-1].GetText(), "${USERNAME} with password") && submits.MatchString(out[i].GetText()) || out[i].GetText() == toSignUp && out[i-1].GetPart() == when && goesToPage.MatchString(out[i-1].GetText()) {
			out = slices.Delete(out, i, i+1)
		}
	}
	return out
}

var submits = regexp.MustCompile(`(?i)^` + shorthand.Replace(`(?:<who> )?(?:submits? the (?:\w+ )?form|(?:clicks?|press(?:es)?|taps?) (?:on )?(?:the )?\W?(?:log ?in|sign ?in|submit|enter)\W?(?: button)?)$`))

var (
	account = regexp.MustCompile(`(?i)^an? (?:\w+ )?(?:user|customer|account) with (?:the )?(?:e-?mail|user ?name) (\S+) and (?:the )?password (\S+)$`)
	usesIt  = regexp.MustCompile(`(?i)^` + shorthand.Replace(`<who> (?:logs?|signs?) in(?: with (?:th[eo]se|their|my|valid) credentials)?\.?$`))
)

// withAccount joins "given a user with email E and password P" and "when they log in".
func withAccount(steps []*corev1.ScenarioStep) []*corev1.ScenarioStep {
	from := slices.IndexFunc(steps, func(step *corev1.ScenarioStep) bool { return account.MatchString(step.GetText()) })
	to := slices.IndexFunc(steps, func(step *corev1.ScenarioStep) bool { return usesIt.MatchString(step.GetText()) })
	if from < 0 || to < from {
		return steps
	}
	joined := &corev1.ScenarioStep{Text: account.ReplaceAllString(steps[from].GetText(), "Log in as $1 with password $2"), Part: when}
	return slices.Concat(steps[:from], steps[from+1:to], []*corev1.ScenarioStep{joined}, steps[to+1:])
}

// withoutQuotes keeps the rules from seeing into quotations.
func withoutQuotes(text string) (_ string, restore func(string) string) {
	quotes, _ := grammar.Quotes(text)
	var out strings.Builder
	var pairs []string
	for i, quote := range quotes[:min(len(quotes), 256)] {
		at := regexp.MustCompile(`["'‘’“”„«\x60]` + regexp.QuoteMeta(quote) + `["'‘’“”»\x60]`).FindStringIndex(text)
		if at != nil {
			out.WriteString(text[:at[0]] + string(firstQuote+rune(i)))
			pairs, text = append(pairs, string(firstQuote+rune(i)), text[at[0]:at[1]]), text[at[1]:]
		}
	}
	return out.String() + text, strings.NewReplacer(pairs...).Replace
}

func split(text string) (all []string) {
	for at := sentences.FindStringIndex(text); at != nil; at = sentences.FindStringIndex(text) {
		all, text = append(all, text[:at[0]]), strings.TrimSpace(text[at[0]+1:])
	}
	if text = strings.TrimRight(text, ".:"); text != "" {
		all = append(all, text)
	}
	return all
}

func apply(text string, part corev1.StepPart, depth int) (steps []*corev1.ScenarioStep) {
	const deepest = 4
	text = keyword.ReplaceAllString(text, "")
	for _, r := range rules() {
		at := r.pattern.FindStringSubmatchIndex(text)
		if at == nil || r.only != 0 && r.only != part || depth == deepest {
			continue
		}
		for _, template := range r.steps {
			inner := cmp.Or(map[byte]corev1.StepPart{'>': when, '?': then}[template[0]], part)
			steps = append(steps, apply(string(r.pattern.ExpandString(nil, strings.TrimLeft(template, ">?"), text, at)), inner, depth+1)...)
		}
		return steps
	}
	if verb := gerund.FindString(text); verb != "" && part == when {
		stem := strings.ToLower(verb[:len(verb)-len("ing")])
		return apply(cmp.Or(stems[stem], stem)+text[len(verb):], part, depth)
	}
	return []*corev1.ScenarioStep{{Text: capitalised(text), Part: part}}
}

func capitalised(text string) string {
	if first, size := utf8.DecodeRuneInString(text); unicode.IsLower(first) {
		return string(unicode.ToUpper(first)) + text[size:]
	}
	return text
}
