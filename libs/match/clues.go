package match

import (
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A description in lower case ("the comment box", "the file list") is not the
// page's wording. It fits an element if each of its words is borne out by
// something: the nearer that is to the element, the better the fit.

// A bag holds stems.
type bag map[string]bool

func (b bag) addText(text string) {
	if len(text) <= longestLabel {
		b.addWords(words(text))
	}
}

// addWords also adds each pair as one, for "sign in" and "tool bar".
func (b bag) addWords(all []string) {
	for i, word := range all {
		if glyphs[word] != "" {
			b.addWords(strings.Fields(glyphs[word]))
		}
		if b[stem(word)] = true; i > 0 {
			b[stem(all[i-1]+word)] = true
		}
	}
}

// compound matches two words that an identifier writes as one: "titlebar", "userlist".
var compound = regexp.MustCompile(`^([a-z]{3,})(logo|bar|box|list|form|field|text|name|menu|btn|button|table|results?|panel|note|links?|tools|cell)$`)

func (b bag) addIdentifiers(node *corev1.Node) {
	for _, id := range identifiers(node) {
		if !modifies(id) {
			// A state is not the deed that leads to it: "closed-caption" closes nothing.
			b.addWords(slices.DeleteFunc(id, func(word string) bool { return word == "closed" && len(id) > 1 }))
			for _, word := range id {
				if parts := compound.FindStringSubmatch(word); parts != nil {
					b.addWords(parts[1:])
				}
			}
		}
	}
}

func (b bag) addLabels(node *corev1.Node) {
	attributes := node.GetAttributes()
	for _, text := range []string{node.GetName(), attributes["placeholder"], attributes["title"], attributes["alt"]} {
		b.addText(text)
	}
}

// bears weighs a word against the bag: in full if it is there, less if a word for the same thing is.
func (b bag) bears(word string) float64 {
	if b[stem(word)] {
		return 1
	}
	has := func(s string) bool { return b[s] }
	return when(slices.ContainsFunc(meanings[word], has) || slices.ContainsFunc(synonyms[word], func(s string) bool { return b[stem(s)] }), 0.93)
}

// own is what an element says of itself. For a control, the pictures in it count too.
func (p *Page) own(i int) bag {
	if known, ok := p.owns[i]; ok {
		return known
	}
	node, b := p.nodes[i], bag{}
	b.addLabels(node)
	b.addIdentifiers(node)
	b.addText(glyphs[node.GetAttributes()["icon"]])
	if isControl(node) && !isField(node) || node.GetOpensPopup() {
		for j := i + 1; j < min(p.end[i], i+12); j++ {
			if inner := p.nodes[j]; inner.GetVisibility() == corev1.Visibility_VISIBILITY_HIDDEN && node.GetVisibility() != inner.GetVisibility() {
				j = p.end[j] - 1
			} else if inner.GetTag() != "" {
				b.addIdentifiers(inner)
				b.addLabels(inner)
				b.addText(glyphs[inner.GetAttributes()["icon"]])
			}
		}
		b.addText(p.Text(p.region(i)))
		b.addText(glyphs[p.Text(p.region(i))])
	}
	if node.GetTag() == "textarea" || node.GetEditable() && node.GetTag() != "input" {
		b.addText("text body content editor editing area main")
	}
	if hasTag(node, "time") || hasRole(node, "link") && isoDate.MatchString(node.GetName()) {
		b.addText("date timestamp")
	}
	if node.GetTag() == "iframe" {
		b.addText("body preview frame iframe")
		b.addIdentifiers(p.Main().Node)
	}
	if node.GetTag() == "pre" {
		b.addText("code snippet")
	}
	p.owns[i] = b
	return b
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d\b`)

// surroundings is what the elements around i, and the heading over it, say.
func (p *Page) surroundings(i int) bag {
	b := bag{}
	for at, up := p.parent[i], 0; at >= 0 && up < 5 && !hasTag(p.nodes[at], "body"); at, up = p.parent[at], up+1 {
		b.addIdentifiers(p.nodes[at])
		b.addText(p.nodes[at].GetName())
		bar := at + 1
		for p.nodes[bar].GetTag() == "" && bar < i {
			bar++
		}
		if isTitleBar(p.nodes[bar]) && p.end[bar] <= i && !hasRole(p.nodes[bar], "banner") && p.textLength(p.region(bar)) < 60 {
			b.addText(p.Text(p.region(bar)))
		}
	}
	if heading := p.headingOver(i); heading >= 0 {
		b.addText(p.Text(p.region(heading)))
	}
	return b
}

// headingOver returns the nearest heading before i, if what it heads includes i; else -1.
func (p *Page) headingOver(i int) int {
	if p.headings == nil {
		p.headings = append(p.outermost(p.Whole(), func(j int) bool { return isHeading(p.nodes[j]) && p.shown(j) }), len(p.nodes))
	}
	at, _ := slices.BinarySearch(p.headings, i)
	if at > 0 && p.under(p.headings[at-1]).holds(i) {
		return p.headings[at-1]
	}
	return -1
}

// topic is what the page as a whole is about: its title, address and main headings.
func (p *Page) topic() bag {
	if p.about == nil {
		p.about = bag{}
		for _, text := range append(p.titles(), p.route()...) {
			p.about.addText(text)
		}
	}
	return p.about
}

// telling returns the words of a description that need bearing out.
func (n name) telling() []string {
	return slices.DeleteFunc(slices.Clone(n.words), func(word string) bool { return smallWords[word] || len(n.words) > 1 && iconFillers[word] })
}

// borneOut scores a description by its clues. Some word must be the element's
// own, unless far is set; sole lets the page's topic count.
func (p *Page) borneOut(i int, n name, far, sole bool) float64 {
	all := n.telling()
	if len(all) == 0 {
		return 0
	}
	own := p.own(i)
	if len(all) > 1 && own.bears(n.joined) > 0 {
		return partial
	}
	if !far && !slices.ContainsFunc(all, func(word string) bool { return own.bears(word) > 0 }) {
		return 0
	}
	var around bag
	total := 0.0
	for _, word := range all {
		score := partial * own.bears(word)
		if score == 0 {
			if around == nil {
				around = p.surroundings(i)
			}
			score = (partial - 2*margin) * around.bears(word)
		}
		// In "the send arrow", a button that says what it does need not say what it shows.
		if score == 0 && drawings[word] && !far && len(all) == 2 && word == all[1] && !appearances[all[0]] && !directions[all[0]] && p.hasPicture(i) && !p.showsWords(i) {
			score = implied
		}
		if score == 0 && (sole || !far) {
			score = implied * p.topic().bears(word)
		}
		if score == 0 {
			return 0
		}
		total += score
	}
	return total / float64(len(all))
}

// described finds what a description fits, when no name does.
func (s search) described(n name) []candidate {
	t := s.target
	if n.quoted || !n.described {
		return nil
	}
	var all []candidate
	s.each(func(i int, fit float64) {
		if fit > plain && s.mayBeDescribed(i, n) {
			all = append(all, candidate{s.region(i), fit})
		}
	})
	// A field or list is often known only by where it stands.
	far := s.purpose == ToType || kindRules[t.GetKind()].container || farKinds[t.GetKind()]
	var found []candidate
	for _, c := range all {
		// A field's label says what it is, whatever stands around it.
		labelled := isField(c.Node) && hasLabel(c.Node)
		if score := s.borneOut(c.from, n, far && !labelled, len(all) == 1 || c.GetTag() == "h1"); score > 0 {
			found = append(found, candidate{c.Region, score * c.score})
		}
	}
	return found
}

var farKinds = map[corev1.Kind]bool{
	corev1.Kind_KIND_HEADING: true, corev1.Kind_KIND_FIELD: true, corev1.Kind_KIND_DROPDOWN: true, corev1.Kind_KIND_BADGE: true, corev1.Kind_KIND_IMAGE: true,
}

// mayBeDescribed keeps a description off a look-alike. A button with words of
// its own is not "the save button" if it says "Save draft", nor is "Confirm
// password" the password field.
func (s search) mayBeDescribed(i int, n name) bool {
	node := s.nodes[i]
	extra := slices.DeleteFunc(words(node.GetName()), func(word string) bool { return slices.Contains(n.words, word) })
	switch kind := s.target.GetKind(); {
	case kind == corev1.Kind_KIND_FORM && slices.Contains(synonyms["login"], n.joined):
		return len(s.passwordFields(s.region(i))) == 1
	case kind == corev1.Kind_KIND_FORM:
		return len(s.outermost(s.region(i), s.isShownField)) > 0 && (s.prominence(i) == right || s.borneOut(i, n, false, false) > 0)
	case s.purpose == AsPlace && (isControl(node) || s.ancestor(i, isControl) >= 0 && s.textLength(s.region(i)) == 0) && kind == corev1.Kind_KIND_UNSPECIFIED:
		return false
	case s.target.GetKindWord() == "editor" && !s.fitsNoun(i):
		return false
	case portraits[n.joined] && s.showsWords(i) && !s.hasPicture(i):
		return false
	case isField(node) && titleWords[n.joined] && len(extra) > 1 && len(extra) == len(words(node.GetName())) && hasLabel(node):
		return false // "Sender name" is no title.
	case isField(node):
		return !hasLabel(node) || len(extra) > 3 || (!node.GetEditable() || !n.modifies(node.GetName())) && !slices.ContainsFunc(extra, func(word string) bool { return distinguishers[word] })
	case s.purpose == ToSee && kind == corev1.Kind_KIND_UNSPECIFIED && s.onlyLeadsOn(i):
		return false
	case kind == corev1.Kind_KIND_MENU || kind == corev1.Kind_KIND_DROPDOWN || !isControl(node):
		return s.purpose != ToClick || kind != corev1.Kind_KIND_UNSPECIFIED || s.textLength(s.region(i)) == 0
	case !s.showsWords(i), s.own(i)["timestamp"] && n.joined == "date":
		return true
	case kind == corev1.Kind_KIND_ICON && s.target.GetKindWord() != "button":
		return s.hasPicture(i) && node.GetBox().GetHeight() < tallestIcon
	}
	// "Save changes" and, on a page about issues, "Create issue" are the save and create buttons.
	shown := words(s.Text(s.region(i)))
	// "The products collection" says Products; what is around it must bear out the rest.
	if len(shown) == len(n.words)-1 && indexOf(n.words, shown) == 0 && !hasRole(node, "button") {
		return s.surroundings(i).bears(n.words[len(shown)]) > 0
	}
	return indexOf(shown, n.words) >= 0 && !slices.ContainsFunc(shown, func(word string) bool {
		return !slices.Contains(n.words, word) && !smallWords[word] && !neutral[word] && (s.topic().bears(word) == 0 || drastic[n.words[0]] || word == "draft")
	})
}

// tallestIcon, in pixels, tells a button with a picture and words from a card with both.
const tallestIcon = 60

var (
	directions = wordSet("up down back forward double")
	drawings   = wordSet("arrow cross x triangle chevron")
	neutral    = wordSet("changes new this page form it")
	drastic    = wordSet("delete remove cancel close clear reset")
)

// showsWords is true if a control has words that can be seen, as an icon has not.
func (p *Page) showsWords(i int) bool {
	text := p.Text(p.region(i))
	return len(text) > 2 && strings.ContainsFunc(text, isLetter) && !strings.Contains(text, "_") && !p.isLigature(i)
}

// isLigature is true if a control's only text is the name of a glyph in an icon font.
func (p *Page) isLigature(i int) bool {
	icons := p.outermost(p.region(i), func(j int) bool { return calledWith(p.nodes[j], iconWords) && p.textLength(p.region(j)) > 0 })
	return len(icons) == 1 && icons[0] != i && p.textLength(p.region(icons[0])) == p.textLength(p.region(i))
}

var iconWords = wordSet("icon icons symbols fa glyphicon")

func (p *Page) hasPicture(i int) bool {
	return slices.ContainsFunc(p.nodes[i:min(p.end[i], i+12)], func(n *corev1.Node) bool {
		return hasTag(n, "svg", "img", "i") || n.GetAttributes()["icon"] != "" || calledWith(n, iconWords)
	})
}
