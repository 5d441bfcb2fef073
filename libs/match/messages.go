package match

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A Tone is what kind of news a message brings.
type Tone int

// AnyTone also stands for a tone that cannot be told.
const (
	AnyTone Tone = iota
	bad
	good
	caution
	// A standing hint or note.
	neutralTone
)

// takes is true if a message that has that tone will do for one who asks for this.
func (t Tone) takes(has Tone) bool { return t == AnyTone || has == t || t == caution && has == bad }

var (
	// toneWords are as authors and class names have them.
	toneWords = map[Tone]map[string]bool{
		bad:         wordSet("error errors danger negative invalid failure failed validation errorlist errornote problem problems"),
		good:        wordSet("success positive confirmation"),
		caution:     wordSet("warning warn caution"),
		neutralTone: wordSet("info hint tip"),
	}
	messageWords = wordSet("message messages messagelist alert toast notification notice banner flash snackbar msg feedback callout")
	badNews      = regexp.MustCompile(`\b(?:error|failed|failure|invalid|incorrect|wrong|unable|denied|cannot|can't|could not|couldn't|not (?:valid|allowed|found)|is required|must)\b`)
	goodNews     = regexp.MustCompile(`\b(?:success|successful|successfully|saved|created|updated|added|deleted|removed|sent|placed|submitted|published|confirmed|copied|thank|thanks)\b`)
)

// isMessage is true for what is marked as one, for a short line in red, and for a word in red after a field that was refused.
func (p *Page) isMessage(i int) bool {
	node := p.nodes[i]
	length := p.textLength(p.region(i))
	if node.GetTag() == "" || length == 0 || length > 1000 || isField(node) || hasRole(node, pressables...) || hasTag(node, "html", "body", "form", "label") || !p.shown(i) {
		return false
	}
	if hasRole(node, "alert", "status") {
		return true
	}
	red := length > 3 && len(node.GetColours()) > 0 && isColour(node.GetColours()[0], "red") &&
		(length > 8 || p.followsRefusedField(i)) && !p.onlyLeadsOn(i) && !isHeading(node) && !p.isAccent(i)
	if !red && !calledWith(node, messageWords) && (markedTone(node) == AnyTone || markedTone(node) == neutralTone || calledWith(node, badgeWords)) {
		return false
	}
	// A wrapper that is marked for its field's error holds the label too, and a list of mail is not one message.
	controls := p.outermost(p.region(i), func(j int) bool { return isControl(p.nodes[j]) && p.shown(j) })
	return len(controls) <= 4 && !slices.ContainsFunc(controls, func(j int) bool { return isField(p.nodes[j]) || len(p.Lines(p.region(j))) > 1 })
}

// followsRefusedField is true just after a field that is invalid, or if i has just come up there.
func (p *Page) followsRefusedField(i int) bool {
	const near = 8
	before := Region{from: max(0, p.parent[i], i-near), to: i}
	return p.hasInvalidField(before) || p.nodes[i].GetFresh() && len(p.outermost(before, p.isShownField)) > 0
}

func (p *Page) hasInvalidField(r Region) bool {
	return len(p.outermost(r, func(i int) bool { return p.nodes[i].GetInvalid() && p.isShownField(i) })) > 0
}

// isAccent is true for a line that has the colour of the site's own controls or
// headings, and no other sign of being a message: a red brand is not an error.
func (p *Page) isAccent(i int) bool {
	if p.accents == nil {
		// It takes two names, since every Delete button may be in the colour of errors.
		names := map[uint32]string{}
		p.accents = map[uint32]bool{}
		for _, node := range p.nodes {
			if (hasRole(node, "link", "button") || isHeading(node)) && markedTone(node) == AnyTone {
				for _, colour := range node.GetColours() {
					names[colour] = cmp.Or(names[colour], node.GetName())
					p.accents[colour] = p.accents[colour] || names[colour] != node.GetName()
				}
			}
		}
	}
	return p.accents[p.nodes[i].GetColours()[0]] && !badNews.MatchString(Fold(p.Text(p.region(i)))) &&
		p.ancestor(i, func(node *corev1.Node) bool { return node.GetFresh() || hasTag(node, "form") }) < 0
}

var badgeWords = wordSet("badge label tag chip btn button")

func markedTone(node *corev1.Node) Tone {
	for _, tone := range []Tone{bad, caution, good, neutralTone} {
		if calledWith(node, toneWords[tone]) {
			return tone
		}
	}
	return AnyTone
}

// toneOf goes by a message's marks, then its colour, then its words.
func (p *Page) toneOf(r Region) Tone {
	for _, node := range append(slices.Clone(p.nodes[r.from:min(r.to, r.from+12)]), p.nodes[max(0, p.parent[r.from])]) {
		if tone := markedTone(node); tone != AnyTone {
			return tone
		}
	}
	switch text := Fold(p.Text(r)); {
	case p.hasColour(r.from, "red"), badNews.MatchString(text):
		return bad
	case p.hasColour(r.from, "green"), goodNews.MatchString(text) && !negated(words(text)):
		return good
	case p.hasColour(r.from, "yellow"):
		return caution
	}
	return AnyTone
}

// Messages returns those in a region that have the tone.
func (p *Page) Messages(scope Region, tone Tone) []Region {
	var all []Region
	for _, i := range p.outermost(scope, p.isMessage) {
		// A holder of several messages is not one itself.
		inner := p.outermost(Region{from: i + 1, to: p.end[i]}, p.isMessage)
		if len(inner) < 2 || !alike(p.nodes[inner[0]], p.nodes[inner[1]]) {
			inner = []int{i}
		}
		for _, j := range inner {
			if tone.takes(p.toneOf(p.region(j))) {
				all = append(all, p.region(j))
			}
		}
	}
	return all
}

// toneAsked splits a description of a message into its tone and its other words.
func toneAsked(t *corev1.Target) (tone Tone, rest name) {
	n := newName(t.GetName(), t.GetQuoted())
	kept := slices.Clone(n.words)
	for each, marks := range toneWords {
		isMark := func(word string) bool { return marks[word] }
		if slices.ContainsFunc(words(t.GetKindWord()), isMark) {
			tone = each
		}
		if !n.quoted && slices.ContainsFunc(kept, isMark) && (!n.capitalised() || len(kept) == 1) {
			tone, kept = each, slices.DeleteFunc(kept, isMark)
		}
	}
	if len(kept) == len(n.words) {
		return tone, n
	}
	return tone, newName(strings.Join(kept, " "), false)
}

// messages finds "an error", "the cookie banner" and "the 'Saved' toast".
func (s search) messages() []candidate {
	tone, n := toneAsked(s.target)
	var found []candidate
	for _, scope := range s.scopes {
		for _, r := range s.Messages(scope, tone) {
			switch {
			case n.joined == "", (n.quoted || n.capitalised()) && s.Position(r, n.text) >= 0:
				// Of several in one holder, it is the one that says so.
				for _, item := range s.outermost(Region{from: r.from + 1, to: r.to}, func(i int) bool { return s.record(i) == i && s.Position(s.region(i), n.text) >= 0 }) {
					r = s.region(item)
				}
				found = append(found, candidate{r, related})
			case !n.quoted && (s.mentions(r, n) || s.borneOut(r.from, n, false, false) > 0):
				found = append(found, candidate{r, hinted})
			}
		}
	}
	if len(found) > 0 || n.joined == "" || n.quoted || tone != AnyTone {
		return found
	}
	// One that is not marked as a message may be marked for its subject, or just say it.
	for _, scope := range s.scopes {
		for _, i := range s.outermost(scope, func(i int) bool {
			node := s.nodes[i]
			if !node.GetBlock() || isControl(node) || !s.shown(i) || s.textLength(s.region(i)) == 0 || s.textLength(s.region(i)) > 1000 || s.onlyLeadsOn(i) {
				return false
			}
			if s.borneOut(i, n, false, false) >= hinted*seeming-margin {
				return true
			}
			if s.target.GetKindWord() == "banner" || s.target.GetKindWord() == "notice" {
				return (node.GetFloating() || s.isModal(i)) && s.mentions(s.region(i), n)
			}
			return s.target.GetKindWord() == "message" && len(s.Lines(s.region(i))) == 1 && !s.inFurniture(i) && s.mentions(s.region(i), n) && !negated(words(s.Text(s.region(i))))
		}) {
			found = append(found, candidate{s.region(i), partial + margin})
		}
	}
	return found
}

// mayHaveMessage is true if a message that was not found could be there unrecognised.
func (s search) mayHaveMessage() bool {
	tone, n := toneAsked(s.target)
	for _, scope := range s.scopes {
		// One of no known tone could be of any.
		if slices.ContainsFunc(s.Messages(scope, AnyTone), func(r Region) bool {
			return n.joined == "" && s.toneOf(r) == AnyTone && !s.mentions(r, newName("cookies", false)) && (tone == good || !hasRole(r.Node, "status")) || n.joined != "" && !n.quoted && tone == AnyTone && s.toneOf(r) != bad
		}) {
			return true
		}
		// The browser's own complaint about a field is not in the page.
		if tone == bad && n.joined == "" && s.hasInvalidField(scope) {
			return true
		}
		b, controls := bag{}, map[string]bool{}
		for _, i := range s.outermost(scope, func(i int) bool { return isControl(s.nodes[i]) }) {
			controls[s.Text(s.region(i))] = true
		}
		for _, line := range s.Lines(scope) {
			if text := Fold(line); n.joined == "" && (tone != good && badNews.MatchString(text) || tone != bad && tone != caution && goodNews.MatchString(text) && !negated(words(text)) && !controls[line] && len(words(line)) > 1) {
				return true
			}
			b.addWords(words(line))
		}
		if n.quoted && s.Position(scope, n.text) >= 0 || !n.quoted && slices.ContainsFunc(n.telling(), func(word string) bool { return b.bears(word) > 0 }) {
			return true
		}
	}
	return n.joined == "" && len(s.Messages(s.Whole(), AnyTone)) == 0 && slices.ContainsFunc(s.GetJournal(), func(a *corev1.Appearance) bool {
		return !a.GetNotice() && len(words(a.GetText())) > 1 && s.Position(s.Whole(), a.GetText()) >= 0 && tone != bad
	})
}

// Unmarked returns the lines that could be the message that target describes,
// though nothing marks them as one: those of its place that are not a link, a
// label, or a message of another tone.
func (p *Page) Unmarked(target *corev1.Target) []string {
	scopes := []Region{p.Whole()}
	if target.GetWithin() != nil {
		scopes = p.Find(target.GetWithin(), AsPlace).Matches
	}
	tone, _ := toneAsked(target)
	var lines []string
	for _, scope := range scopes {
		others := map[string]bool{}
		for _, i := range p.outermost(scope, func(i int) bool {
			return hasRole(p.nodes[i], pressables...) || hasTag(p.nodes[i], "label") || hasRole(p.nodes[i], "navigation") ||
				tone != AnyTone && p.isMessage(i) && p.toneOf(p.region(i)) != AnyTone
		}) {
			for _, line := range p.Lines(p.region(i)) {
				others[line] = true
			}
		}
		// A standing hint ("Passwords must match") is no error. One that has just appeared may be.
		lines = append(lines, slices.DeleteFunc(p.Lines(scope), func(line string) bool {
			text := Fold(line)
			return others[line] || (tone == bad || tone == caution) && !p.justAppeared(line) && (tone == bad || !p.dialogSays(line)) && (!badNews.MatchString(text) && !negated(words(text)) || strings.Contains(text, "must"))
		})...)
	}
	return lines
}

func (p *Page) dialogSays(line string) bool {
	return slices.ContainsFunc(p.outermost(p.Whole(), p.isModal), func(i int) bool {
		return len(p.outermost(p.region(i), p.isShownField)) == 0 && p.Position(p.region(i), line) >= 0
	})
}

func (p *Page) justAppeared(line string) bool {
	return slices.ContainsFunc(p.GetJournal(), func(a *corev1.Appearance) bool { return strings.Contains(a.GetText(), line) })
}
