package grammar

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A selector, a term of the glossary and the words for a code each become one token before the rules see them.

// Glossary maps a team's own terms, as Term spells them, to descriptions of elements.
type Glossary map[string]string

// Term returns a glossary's key for some words; "" if they cannot be one.
func Term(words string) string {
	s, _ := tokenize(words)
	if s, _ = s.cutPrefix(termOpeners); len(s) > longestName || !s.isPlain() {
		return ""
	}
	return s.phrase()
}

var termOpeners = setOf("the|my|our|your")

// ReadTarget reads the description of one element; nil if it is none.
func ReadTarget(description string) *corev1.Target {
	s, _ := tokenize(description)
	s, _ = s.cutSuffix(fullStops)
	if len(s) > maxTokens {
		return nil
	}
	p := newParser(description, context{}, true)
	return p.target(p.standIns(s).tokens)
}

type standIns struct {
	tokens span
	// selectors counts those, and terms the glossary's.
	selectors, terms int
	// code gets the one that the step types.
	code *cursor
}

var (
	selectorOpener = regexp.MustCompile(`^(?:(?i:(?:element|button|link|field|input|box|row|item|checkbox|dropdown|icon)s? (?:with|matching|having|at|that match(?:es)?) (?:the )?(selector\b)?))?` +
		`((?i:css|xpath)|test[- ]?id|data-test-?id)?( ?(?:selector|expression|locator))? *[:=]? *$`)
	prefixedSelector = regexp.MustCompile(`^(?i)(css|xpath|(?:data-)?test-?id)=(.+)`)
	codeOpeners      = setOf("type|types|enter|enters|paste|input|fill|in|with|to|:")
)

func selectorOf(language, source string) *corev1.Target {
	selector := &corev1.Selector{Language: corev1.SelectorLanguage_SELECTOR_LANGUAGE_TEST_ID, Source: source}
	if language = strings.ToLower(language); language == "xpath" || language == "" && strings.HasPrefix(strings.TrimLeft(source, "(."), "/") {
		selector.Language = corev1.SelectorLanguage_SELECTOR_LANGUAGE_XPATH
	} else if language == "css" || language == "" {
		selector.Language = corev1.SelectorLanguage_SELECTOR_LANGUAGE_CSS
	}
	return &corev1.Target{Selector: selector}
}

// selectorAt returns the target that s starts with, and how many tokens it takes.
func (p *parser) selectorAt(s span) (*corev1.Target, int) {
	if found := prefixedSelector.FindStringSubmatch(s[0].text); found != nil {
		return selectorOf(found[1], found[2]), 1
	}
	n := slices.IndexFunc(s[:min(len(s), 8)], func(t token) bool { return t.quoted })
	if n < 1 || strings.TrimSpace(s[n].text) == "" {
		return nil, 0
	}
	if found := selectorOpener.FindStringSubmatch(p.step[s[0].from:s[n].from]); found != nil && (found[1]+found[2] != "" || found[3] != "" && strings.ContainsAny(s[n].text[:1], ".#[/")) {
		return selectorOf(found[2], s[n].text), n + 1
	}
	return nil, 0
}

func (p *parser) termAt(s span) (*corev1.Target, int) {
	rest, _ := s.cutPrefix(termOpeners)
	for n := min(len(rest), longestName); n > 0 && len(p.glossary) > 0; n-- {
		if description := p.glossary[rest[:n].phrase()]; description != "" && rest[:n].isPlain() {
			return ReadTarget(description), len(s) - len(rest) + n
		}
	}
	return nil, 0
}

func (p *parser) standIns(s span) (all standIns) {
	for i := 0; i < len(s); {
		t, n := s[i], 1
		if target, length := p.selectorAt(s[i:]); target != nil {
			t, n, all.selectors = token{word: "¤", text: "¤", target: target}, length, all.selectors+1
		} else if target, length := p.termAt(s[i:]); target != nil {
			t, n, all.terms = token{word: "¤", text: "¤", target: target}, length, all.terms+1
		} else if c := (&cursor{step: p.step, at: t.from, past: p.context}); i > 0 && all.code == nil && codeOpeners[s[i-1].word] && (s[i-1].word != "in" || i > 1 && s[i-2].word == "type") && c.typedCode() {
			for t = (token{text: "${" + codeVariable + "}", quoted: true, recalled: true}); i+n < len(s) && s[i+n].from < c.at; {
				n++
			}
			all.code = c
		}
		t.from, t.to, t.opens = s[i].from, s[i+n-1].to, s[i].opens
		all.tokens, i = append(all.tokens, t), i+n
	}
	return all
}

func (s span) standsIn() bool {
	return slices.ContainsFunc(s, func(t token) bool { return t.target != nil })
}

var elementNouns = setOf("element|elements")

// given reads a noun phrase that holds a stand-in: it may have an ordinal, and nothing else.
func given(s span) *corev1.Target {
	s, _ = s.cutPrefix(owners)
	s, _ = s.cutSuffix(elementNouns)
	if len(s) == 0 || s[len(s)-1].target == nil || len(s) > 1 && ordinals[s[:len(s)-1].phrase()] == 0 {
		return nil
	}
	target := proto.CloneOf(s[len(s)-1].target)
	if len(s) > 1 {
		target.Ordinal = ordinals[s[:len(s)-1].phrase()]
	}
	return target
}

// readStandIns reads a step that has some. ok is false if it is to be read word for word instead.
func readStandIns(step string, tokens span, past context, checksOnly bool) (reading Reading, ok bool) {
	p := newParser(step, past, checksOnly)
	all := p.standIns(tokens)
	if all.selectors+all.terms == 0 && all.code == nil {
		return reading, false
	}
	found := p.whole(all.tokens)
	// A rule that takes any words may have swallowed one.
	for _, t := range all.tokens {
		if t.target != nil && !slices.ContainsFunc(flow.Parts[*corev1.Target](found...), func(used *corev1.Target) bool {
			return used.GetName() == t.target.GetName() && proto.Equal(used.GetSelector(), t.target.GetSelector())
		}) {
			found = nil
		}
	}
	reading.Passwords = p.passwords(slices.Collect(All(found)), past.previous)
	if all.code != nil {
		found, reading.Defines = withCode(found, all.code.found), []string{codeVariable}
		reading.Passwords = append(reading.Passwords, all.code.secrets...)
		slices.SortFunc(reading.Passwords, func(a, b [2]int) int { return a[0] - b[0] })
	}
	if found != nil && p.effort <= maxEffort {
		reading.Instructions = found
		return reading, true
	}
	// Taken as words, a selector would be looked for as text, and a check for its absence would always pass.
	plain := newParser(step, past, checksOnly).whole(tokens)
	onlyTypes := plain != nil && !slices.ContainsFunc(plain, func(in *corev1.Instruction) bool { return in.GetInteract().GetGesture().GetFill() == "" })
	if all.selectors > 0 && !onlyTypes || all.code != nil && all.code.secrets != nil {
		return Reading{Problem: problem(tokens), Advice: standInAdvice[all.code != nil], Passwords: reading.Passwords}, true
	}
	return Reading{}, false
}

var standInAdvice = map[bool]string{false: "write it like: Click the element with CSS '#save'", true: "write it like: Type the one-time code for ${TOTP_SECRET} in the Code field"}
