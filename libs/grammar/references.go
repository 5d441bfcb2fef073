package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Words that point back at an earlier target.

// reference reads "it" and "the same field". "That card" with no card before it is "the card".
func (p *parser) reference(s span) (target *corev1.Target, is bool) {
	if s.phrase() == "it" {
		return p.previous, true
	}
	if s.phrase() == "them" || s.phrase() == "one of them" {
		return p.list, true
	}
	rest, same := s.cutPrefix(sameThing)
	if same && len(rest) == 0 {
		if s[0].text == s[0].word && s[0].word != "the" || len(s) == 2 && s[1].word == "one" {
			return p.previous, true
		}
		return nil, false
	}
	// "That one search result" is the only one.
	if same && s[1].word == "one" {
		return p.head(slices.Concat(span{{word: "the", text: "the", from: s[0].from, to: s[0].from}}, rest)), true
	}
	if !same || len(rest) == 0 || len(rest) > 2 || !kindPhrases[rest.phrase()] && (len(rest) > 1 || s[0].word == "this" || s[0].text != s[0].word && !s[0].opens) {
		return nil, false
	}
	kind := kinds[rest.phrase()]
	if rest.phrase() == "text" && p.checked.GetText() != nil {
		return p.previous, true
	}
	for _, last := range append([]*corev1.Target{p.previous}, p.acted...) {
		for was := last; was != nil && kind != corev1.Kind_KIND_MENU; was = was.GetWithin() {
			if was.GetKind() == kind && kind != corev1.Kind_KIND_UNSPECIFIED || strings.HasSuffix(" "+was.GetKindWord(), " "+rest.phrase()) || strings.HasSuffix(was.GetName(), " "+rest.phrase()) {
				return was, true
			}
		}
	}
	if rest.phrase() == "line" {
		kind = corev1.Kind_KIND_ROW
	}
	switch was := p.previous.GetKind(); {
	case p.previous != nil && records[kind]:
		anchor := p.previous
		if text := p.checked.GetContent().GetComparison().GetText(); text != "" && !leaves[anchor.GetKind()] && anchor.GetKind() != corev1.Kind_KIND_UNSPECIFIED {
			anchor = &corev1.Target{Name: text, Quoted: true, Words: text}
		} else if anchor.GetAnchor() != nil {
			anchor = anchor.GetAnchor()
		} else if owner := anchor.GetWithin(); owner != nil && owner.GetKind() == corev1.Kind_KIND_UNSPECIFIED {
			anchor = owner
		}
		return &corev1.Target{Kind: kind, KindWord: rest.phrase(), Relation: corev1.Relation_RELATION_BESIDE, Anchor: anchor}, true
	case kind == corev1.Kind_KIND_UNSPECIFIED || leaves[kind] || kind == corev1.Kind_KIND_BOX || kind == corev1.Kind_KIND_DROPDOWN:
		if was == corev1.Kind_KIND_UNSPECIFIED || was == corev1.Kind_KIND_BOX || kind == corev1.Kind_KIND_BOX && leaves[was] {
			return p.previous, true
		}
		return nil, true
	}
	return &corev1.Target{Kind: kind, KindWord: rest.phrase()}, true
}
