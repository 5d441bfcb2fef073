package grammar

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A rule pairs a pattern with what a clause of that shape means. A pattern is
// a list of parts, separated by spaces, that together must take every token:
//
//	go_back|return   one of these phrases; "_" is a space
//	@click           a phrase of that class (see classes)
//	<target>         whatever that slot accepts (see parser.fill)
//	part?            the part, or nothing
//
// build may return nil to refuse the match.
type rule struct {
	parts []part
	build func(captures) []*corev1.Instruction
}

type part struct {
	phrases set
	// first holds the first word of each phrase.
	first    set
	class    string
	slot     string
	optional bool
}

func on(pattern string, build func(captures) []*corev1.Instruction) rule {
	r := rule{build: build}
	for word := range strings.FieldsSeq(pattern) {
		word, optional := strings.CutSuffix(word, "?")
		p := part{optional: optional}
		switch word[0] {
		case '<':
			p.slot = strings.Trim(word, "<>")
		case '@':
			if p.class, p.phrases = word[1:], classes[word[1:]]; p.phrases == nil {
				panic(fmt.Sprintf("pattern %q names no class", pattern))
			}
		default:
			p.phrases = setOf(strings.ReplaceAll(word, "_", " "))
		}
		p.first = firstWords(p.phrases)
		r.parts = append(r.parts, p)
	}
	return r
}

// captures holds what a pattern's parts took, in the order of the pattern. It
// is copied at each choice, so a slot must append with add.
type captures struct {
	said    []said
	targets []*corev1.Target
	values  []value
	// firstSubjects are those of the first slot, in a pattern that has two.
	subjects, firstSubjects []subject
	difference              *corev1.Comparison
	// topic is the element that the statement before was about; nil after an action.
	topic *corev1.Target
	// clicked is the element that has just been clicked; nil if none has.
	clicked *corev1.Target
	// typedIn is the field that was last typed in; nil if none was.
	typedIn *corev1.Target
	// place is where a statement applies; nil for the whole page.
	place  *corev1.Target
	number float64
	// variable is where a value is to be kept, and noun what kind of thing is added.
	variable, noun string
	// page is the name in "the Billing page".
	page value
	// awaited is set after "wait for", where a verb has "to" before it.
	awaited bool
	// adjoining is set if the verb ends in "just" or "immediately", which may belong to what follows.
	adjoining bool
	// pronoun is set if the last target was "it".
	pronoun bool
	// These come from a statement's verb, which may be neither plural nor singular.
	negated, change, plural, singular bool
}

type said struct{ class, phrase string }

// A value is text to type, choose or compare.
type value struct {
	text   string
	quoted bool
	// from and to are the text's byte offsets in the step.
	from, to int
}

func add[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// phrase is what the part @class matched; empty if it was left out.
func (c captures) phrase(class string) string {
	for _, s := range c.said {
		if s.class == class {
			return s.phrase
		}
	}
	return ""
}

// lastPhrase is the last of the pattern's own words that the step used.
func (c captures) lastPhrase() string { return c.said[len(c.said)-1].phrase }

// target is the i-th target, or nil if an optional one was left out.
func (c captures) target(i int) *corev1.Target {
	if i < len(c.targets) {
		return c.targets[i]
	}
	return nil
}

// firstRule returns the meaning given by the first rule that takes all of s.
func (p *parser) firstRule(rules []rule, s span) []*corev1.Instruction {
	for _, r := range rules {
		if !r.possible(s) {
			continue
		}
		if found := p.match(r, r.parts, s, captures{topic: p.topic, clicked: p.clicked(), typedIn: p.typedIn}); found != nil {
			return found
		}
	}
	return nil
}

// possible is false if s lacks a word that the rule needs, which saves trying its slots.
func (r rule) possible(s span) bool {
	return !slices.ContainsFunc(r.parts, func(p part) bool { return p.slot == "" && !p.optional && !s.has(p.first) })
}

// match gives phrases as many tokens as it can and slots as few, and
// backtracks until the rule's build accepts.
func (p *parser) match(r rule, parts []part, s span, c captures) []*corev1.Instruction {
	if p.effort++; p.effort > maxEffort {
		return nil
	}
	if len(parts) == 0 {
		if len(s) > 0 {
			return nil
		}
		found := r.build(c)
		p.noteValues(found, c.values)
		return found
	}
	head := parts[0]
	if head.slot == "" {
		for n := min(len(s), longestPhrase); n > 0; n-- {
			if !head.first[s[0].word] {
				break
			}
			if s[:n].in(head.phrases) && !isPagesWord(head.class, s[n-1:]) {
				next := c
				next.said = add(c.said, said{head.class, s[:n].phrase()})
				if found := p.match(r, parts[1:], s[n:], next); found != nil {
					return found
				}
			}
		}
	} else {
		for n := 1; n <= len(s); n++ {
			// A slot ends where the next part can start.
			fits := n == len(s) || len(parts) > 1 && (parts[1].slot != "" || parts[1].optional || parts[1].first[s[n].word])
			if next := c; fits && p.fill(head.slot, s[:n], &next) {
				if found := p.match(r, parts[1:], s[n:], next); found != nil {
					return found
				}
			}
		}
	}
	if head.optional {
		return p.match(r, parts[1:], s, c)
	}
	return nil
}

// isPagesWord is true if what s starts with only looks like the end of a verb: "Click In Progress", "its State is running".
func isPagesWord(class string, s span) bool {
	return class == "click" && s[0].text == "In" && s.opensWithStatus() || (class == "say" || class == "operator") && len(s) > 1 && s[1].text == "is"
}
