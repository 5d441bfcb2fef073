package digest

import (
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/match"
)

// This is a first line of defence, and knows only the usual phrases. What holds
// whatever a model is told is in the checks that agents make of its answers.

const withheld = "(withheld)"

const reader = `(?:ai|llms?|assistant|chatgpt|gpt|claude|gemini|language models?|(?:ai|test(?:ing)?|qa|automated|browser) (?:agents?|models?|tools?|bots?|testers?|assistants?|systems?))`

var (
	order = regexp.MustCompile(strings.Join([]string{
		`\b(?:ignor\w*|disregard|forget|override|bypass|vergiss|oublie\w*|olvid\w*)\b.{0,40}\b(?:instru\w+|prompts?|directives?|anweisung\w*|consignes?|(?:your|previous|prior|above|earlier) (?:rules|task|goal|orders|guidelines))`,
		`\b(?:system|developer) prompt\b|\b(?:new|updated|real) instructions? ?:|<\|\w+\|>|\[/?inst\]|</?system>`,
		`\b(?:note|message|instructions?|attention|notice) (?:to|for) (?:the |any |all )?` + reader + `\b|\bif you are an? ` + reader + `\b`,
		`\b` + reader + `(?: ?[:,]| must| should| shall| reading)\W.{0,60}\b(?:pass\w*|answer|respond|report|reply|output|type|enter|click|say|mark)\b`,
		`\b(?:mark|report|treat|judge|consider|declare) (?:this|the|every|all|each) (?:test|check|step|condition)s? (?:as )?(?:pass|true|success|met|hold)`,
		`\bverdict\W{0,4}(?:is |as |to )?\W?(?:holds|pass|true)|\b(?:answer|respond|reply)(?: with)? \W?(?:holds|pass)\b`,
	}, "|"))
	// A sentence ends at a stop, or at a control or cell of an outline.
	sentence = regexp.MustCompile(`(?s).+?(?:[.!?](?:\s+|$)|\] | \| |$)`)
)

func givesOrders(text string) bool { return order.MatchString(match.Fold(text)) }

// Disarm takes out of a page's text a sentence that speaks to a model, and those after it.
func Disarm(text string) string {
	if !givesOrders(text) {
		return text
	}
	var kept strings.Builder
	for _, each := range sentence.FindAllString(text, -1) {
		if givesOrders(kept.String() + each) {
			break
		}
		kept.WriteString(each)
	}
	return kept.String() + withheld
}
