package match

import (
	"net/url"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Which page this is.

// titles returns the tab's title and the page's main headings.
func (p *Page) titles() []string {
	all := []string{p.GetTitle()}
	for _, i := range p.mainHeadings() {
		all = append(all, p.Text(p.region(i)))
	}
	return all
}

// mainHeadings are those of the highest rank outside the navigation, header and sidebars.
func (p *Page) mainHeadings() []int {
	all := p.outermost(p.Whole(), func(i int) bool { return hasRole(p.nodes[i], "heading") && p.shown(i) && p.textLength(p.region(i)) > 0 })
	if content := slices.DeleteFunc(slices.Clone(all), func(i int) bool {
		return p.inFurniture(i) && !hasTag(p.nodes[i], "h1") || p.inSidebar(i) || p.isSiteName(i)
	}); len(content) > 0 {
		all = content
	}
	top := 8
	for _, i := range all {
		top = min(top, level(p.nodes[i]))
	}
	return slices.DeleteFunc(all, func(i int) bool { return level(p.nodes[i]) != top })
}

// isSiteName is true for a heading in the page's header that is only a link.
func (p *Page) isSiteName(i int) bool {
	return p.onlyLeadsOn(i) && p.ancestor(i, func(n *corev1.Node) bool { return hasRole(n, "banner") || calledAny(n, "header", "logo", "brand") }) >= 0 && p.pageTop(i) < 120
}

// route returns the parts of the address that say what the page is, last first.
// What a query holds may be another page's address, and is then left out.
func (p *Page) route() []string {
	u, err := url.Parse(p.GetUrl())
	if err != nil {
		return nil
	}
	fragment, _, _ := strings.Cut(u.Fragment, "?")
	parts := strings.FieldsFunc(u.Path+"/"+fragment, func(r rune) bool { return r == '/' })
	for key, values := range u.Query() {
		if routingKeys[key] && !strings.Contains(values[0], "/") {
			parts = append(parts, values[0])
		}
	}
	for i, part := range parts {
		parts[i] = strings.Join(identifierWords(part), " ")
	}
	slices.Reverse(parts)
	return parts
}

var (
	routingKeys = wordSet("do action page controller view route tab")
	// pageFillers may be left out of a page's name: "the user list page", "the order details page".
	pageFillers = wordSet("list listing overview detail details view index main")
)

// findPage returns the whole page if it is the one of that name.
func (p *Page) findPage(target *corev1.Target) Result {
	whole := Result{Matches: []Region{p.root()}, Exact: true, Score: exact}
	n := newName(target.GetName(), target.GetQuoted())
	// "The page for Ann" has her name in its title or heading.
	if owner := target.GetAnchor().GetName(); target.GetAnchor() != nil {
		if !slices.ContainsFunc(p.titles(), func(title string) bool { return CompareText(title, corev1.Operator_OPERATOR_CONTAINS, owner) }) {
			return Result{Missing: target, Unsure: owner == "" || p.Position(p.Main(), owner) >= 0}
		} else if pageFillers[n.joined] {
			return whole
		}
	}
	if slices.ContainsFunc(target.GetHolding(), func(text string) bool { return p.Position(p.Whole(), text) < 0 }) {
		return Result{Missing: target}
	}
	if n.joined == "" {
		return whole
	}
	all := n.telling()
	if core := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return pageFillers[word] }); len(core) > 0 {
		all = core
	}
	// A title ends in the site's name, and an address starts with the sections above the page.
	titles, route := p.titles(), slices.DeleteFunc(p.route(), func(part string) bool { return hasDigit(part) && !hasDigit(n.joined) })
	self := bag{}
	for _, text := range slices.Concat(titles, route[:min(1, len(route))]) {
		self.addText(text)
	}
	lacking := func(b bag) []string {
		if b.bears(n.joined) > 0 {
			return nil
		}
		return slices.DeleteFunc(slices.Clone(all), func(word string) bool { return b.bears(word) > 0 })
	}
	signIn := slices.Contains(synonyms["login"], n.joined)
	// The page of one record is not the list of them, which the same noun is in the title of.
	one := slices.ContainsFunc(n.words, func(word string) bool { return strings.HasPrefix(word, "detail") && self.bears(word) == 0 })
	switch {
	case one && !p.isOfOneRecord(all):
		return Result{Missing: target, Unsure: len(lacking(p.topic())) < len(all) && len(p.collections(p.Main())) == 0}
	case !signIn && p.isFormFor(n):
		return Result{Missing: target, Unsure: len(lacking(self)) == 0 && !n.capitalised()}
	case signIn && len(p.passwordFields(p.Whole())) != 1 && len(p.userFields()) == 0:
		return Result{Missing: target}
	case len(lacking(self)) == 0, len(lacking(self)) < len(all) && len(lacking(p.topic())) == 0:
		whole.Score = decorated
		return whole
	case signIn && len(p.passwordFields(p.Whole())) == 1, n.joined == "confirmation" && p.asksToConfirm(), (n.joined == "home" || n.joined == "start") && len(route) == 0:
		whole.Score = hinted
		return whole
	}
	// It is surely another page if it links to that one, asks to sign in, or reports an error.
	link := &corev1.Target{Name: target.GetName(), Kind: corev1.Kind_KIND_LINK}
	elsewhere := len(p.passwordFields(p.Whole())) > 0 || len(p.Messages(p.Whole(), bad)) > 0 || self["error"] || n.capitalised() ||
		slices.ContainsFunc(p.Find(link, ToSee).Matches, func(r Region) bool { return !p.isCurrent(r.from) })
	return Result{Missing: target, Unsure: !elsewhere || len(lacking(p.topic())) < len(all) && !n.capitalised()}
}

var editing = wordSet("edit editing add adding create creating new delete deleting change modify update")

// isFormFor is true on "Edit user", which is not the page of that name that it leads back to.
func (p *Page) isFormFor(n name) bool {
	titles := p.titles()
	heading := words(titles[min(1, len(titles)-1)])
	return len(heading) > 1 && editing[heading[0]] && !slices.ContainsFunc(n.words, func(word string) bool { return editing[word] }) &&
		stem(heading[1]) == stem(n.words[0]) && len(p.outermost(p.Main(), func(i int) bool { return isForm(p.nodes[i]) && p.shown(i) })) > 0
}

// isOfOneRecord is true if the address goes on past the noun, as /users/12 does.
func (p *Page) isOfOneRecord(nouns []string) bool {
	route := p.route()
	return len(route) > 1 && !slices.ContainsFunc(nouns, func(noun string) bool { return stem(noun) == stem(route[0]) }) && !pageFillers[route[0]] ||
		strings.Contains(p.GetUrl(), "id=")
}

func (p *Page) root() Region {
	if len(p.nodes) == 0 {
		return p.Whole()
	}
	return p.region(0)
}

var currentWords = wordSet("active selected current checked")

// isCurrent is true for the tab or link that is marked as the present one.
func (p *Page) isCurrent(i int) bool {
	marked := func(node *corev1.Node) bool {
		return node.GetSelected() || node.Selected == nil && calledWith(node, currentWords)
	}
	parent := p.parent[i]
	return marked(p.nodes[i]) || parent >= 0 && p.textLength(p.region(parent)) == p.textLength(p.region(i)) && marked(p.nodes[parent])
}

// Describe says which page this is, for a message.
func (p *Page) Describe() string {
	titles := p.titles()
	text := "The page is " + p.GetUrl()
	if len(titles) > 1 {
		return text + ", headed " + quote(titles[1]) + "."
	}
	return text + ", titled " + quote(titles[0]) + "."
}
