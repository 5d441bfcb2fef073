package testgen

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/scenario"
)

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

// A rewording is a scenario's steps so far.
type rewording struct {
	steps []*corev1.ScenarioStep
	// acted is set once a step has done more than go to a page, and pressed while the last one was a "+".
	acted, pressed bool
	// restore and doubt are those of the source's step in hand.
	restore func(string) string
	doubt   string
}

// reword returns plain steps, or as near to those as the rules can get.
func reword(steps []*corev1.ScenarioStep) []*corev1.ScenarioStep {
	r := &rewording{}
	for _, step := range withAccount(steps) {
		var text string
		text, r.restore = withoutQuotes(scenario.Line(step.GetText()))
		r.doubt = step.GetDoubt()
		for _, sentence := range split(strings.NewReplacer("I'm ", "I am ", "I’m ", "I am ").Replace(text)) {
			if place := ofPage.FindStringSubmatch(sentence); place != nil && r.steps == nil {
				r.add("Go to "+strings.Replace(place[1], "The ", "the ", 1), given)
				sentence = "The page" + sentence[len(place[1]):]
			}
			r.apply(sentence, step.GetPart(), 0)
		}
	}
	return r.steps
}

func (r *rewording) apply(text string, part corev1.StepPart, depth int) {
	const deepest = 6
	text = keyword.ReplaceAllString(text, "")
	for _, each := range rules() {
		at := each.pattern.FindStringSubmatchIndex(text)
		if at == nil || each.only != 0 && each.only != part || each.atStart && r.acted || depth == deepest {
			continue
		}
		for _, template := range each.steps {
			inner := cmp.Or(map[byte]corev1.StepPart{'>': when, '+': when, '?': then}[template[0]], part)
			r.apply(string(each.pattern.ExpandString(nil, strings.TrimLeft(template, ">+?"), text, at)), inner, depth+1)
			r.pressed = r.pressed || template[0] == '+'
		}
		return
	}
	if verb := gerund.FindString(text); verb != "" && part == when {
		stem := strings.ToLower(verb[:len(verb)-len("ing")])
		r.apply(cmp.Or(stems[stem], stem)+text[len(verb):], part, depth)
	} else {
		r.add(text, part)
	}
}

func (r *rewording) add(text string, part corev1.StepPart) {
	text = capitalised(r.restore(text))
	// Signing up needs its page only if no step has chosen one.
	needless := r.pressed && submits.MatchString(text) || text == toSignUp && r.steps != nil && !r.acted
	if r.pressed = false; !needless {
		r.steps, r.acted = append(r.steps, &corev1.ScenarioStep{Text: text, Part: part, Doubt: r.doubt}), r.acted || !visits.MatchString(text)
	}
}

var visits = regexp.MustCompile(`^(Go to|Navigate to|Open the home page)`)

var submits = regexp.MustCompile(`(?i)^` + shorthand.Replace(`(?:<who> )?(?:submits?(?: the (?:log ?in |sign[- ]?in )?form)?|(?:clicks?|press(?:es)?|taps?) (?:on )?(?:the )?\W?(?:log ?in|sign ?in|submit|enter)\W?(?: button)?)$`))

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

func capitalised(text string) string {
	if first, size := utf8.DecodeRuneInString(text); unicode.IsLower(first) {
		return string(unicode.ToUpper(first)) + text[size:]
	}
	return text
}
