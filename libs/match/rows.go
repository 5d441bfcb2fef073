package match

import (
	"regexp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func isCollection(node *corev1.Node) bool {
	return hasRole(node, "list", "table", "grid", "treegrid", "listbox", "feed")
}

// holdsCards is true for a list in all but markup: its children are all articles.
func (p *Page) holdsCards(i int) bool {
	children := slices.DeleteFunc(p.children(i), func(child int) bool { return !p.shown(child) })
	return len(children) > 0 && !hasRole(p.nodes[i], "main") && !p.isOnlyArticle(children[0]) &&
		!slices.ContainsFunc(children, func(child int) bool { return !hasRole(p.nodes[child], "article") })
}

// Rows returns the items of the one list or table in a region, without its
// header, totals or "nothing here" row. ok is false if the region has several
// lists, or has content that is not laid out as one.
func (p *Page) Rows(r Region) (rows []Region, ok bool) {
	collections := p.outermost(r, func(i int) bool {
		return (isCollection(p.nodes[i]) || p.holdsCards(i)) && p.nodes[i].GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE
	})
	if content := slices.DeleteFunc(slices.Clone(collections), p.inFurniture); len(content) > 0 || r.Node == nil {
		collections = content
	}
	// In unmarked rows, a list inside one of them is not the list.
	repeated := p.outermost(r, func(i int) bool { return i != r.from && p.nodes[i].GetBlock() && p.repeats(i) })
	unmarked := r.Node != nil && !isCollection(r.Node) && !p.holdsCards(r.from) && len(repeated) > 0 && p.oneSeries(repeated) &&
		!slices.ContainsFunc(collections, func(c int) bool { return c < repeated[0] || c >= p.end[repeated[len(repeated)-1]] })
	var items []int
	switch {
	case unmarked:
		items = repeated
	case len(collections) == 0 && r.Node != nil && p.series(r.from) != nil:
		items, unmarked = p.series(r.from), true
	case len(collections) == 0:
		return nil, r.Node != nil && p.textLength(r) == 0
	default:
		for _, collection := range collections {
			items = append(items, p.items(collection)...)
		}
	}
	for _, i := range items {
		rows = append(rows, p.entry(i))
	}
	return rows, unmarked || len(collections) == 1
}

// entry is the region of a list's item, which may be only its title.
func (p *Page) entry(item int) Region {
	if isHeading(p.nodes[item]) {
		if whole, ok := p.flatEntry(item); ok {
			return whole
		}
	}
	return p.region(item)
}

// oneSeries is true if the elements are alike and are all of their parent's kind of child.
func (p *Page) oneSeries(items []int) bool {
	siblings := slices.DeleteFunc(p.children(p.parent[items[0]]), func(i int) bool { return !alike(p.nodes[i], p.nodes[items[0]]) || !p.shown(i) })
	return slices.Equal(siblings, items)
}

func (p *Page) items(collection int) []int {
	all := p.outermost(p.region(collection), func(i int) bool { return hasRole(p.nodes[i], "listitem", "row", "option", "article") })
	all = slices.DeleteFunc(all, func(i int) bool {
		cells := p.children(i)
		return !p.shown(i) || p.textLength(p.region(i)) == 0 && p.end[i] <= i+2 || hasTag(p.nodes[p.parent[i]], "thead", "tfoot") ||
			hasRole(p.nodes[i], "row") && !slices.ContainsFunc(cells, func(cell int) bool { return !hasRole(p.nodes[cell], "columnheader") })
	})
	// A row of one wide cell among rows of many is a caption, or a button to add one.
	if slices.ContainsFunc(all, func(i int) bool { return isRow(p.nodes[i]) && len(p.children(i)) > 2 }) {
		all = slices.DeleteFunc(all, func(i int) bool { return isRow(p.nodes[i]) && len(p.children(i)) == 1 })
	}
	if len(all) > 1 && isRow(p.nodes[all[0]]) && !p.hasHeader(collection) && p.allBold(all[0]) && !p.allBold(all[1]) {
		all = all[1:] // A header in all but markup.
	}
	if len(all) == 1 && len(p.children(all[0])) <= 1 {
		if emptiness.MatchString(Fold(p.Text(p.region(all[0])))) {
			return nil
		}
	}
	return all
}

var listItem = regexp.MustCompile(`list[-_]*(?:group-)?item(?: |$)`)

var emptiness = regexp.MustCompile(`^(?:there (?:is|are) |you have )?(?:no|nothing|0) |is empty\.?$|^empty$`)

// MeansEmpty is true for words such as "No results".
func MeansEmpty(text string) bool { return emptiness.MatchString(Fold(text)) }

// saysEmpty is true if a region has a line such as "No results".
func (p *Page) saysEmpty(r Region) bool {
	return slices.ContainsFunc(p.Lines(r), MeansEmpty)
}

// series returns the items of a list that is not marked up as one: children
// that are all alike, or are called the items of something called a list.
func (p *Page) series(i int) []int {
	if p.end[i] < i+3 || hasRole(p.nodes[i], "row") || hasTag(p.nodes[i], "html", "body", "form", "tbody", "thead") {
		return nil
	}
	children := slices.DeleteFunc(p.children(i), func(child int) bool { return !p.shown(child) || p.textLength(p.region(child)) == 0 })
	if len(children) == 0 {
		return nil
	}
	if terms := slices.DeleteFunc(slices.Clone(children), func(child int) bool { return !hasTag(p.nodes[child], "dt") }); len(terms) > 0 {
		return terms
	}
	if titles := p.titlesIn(i); len(titles) > 0 {
		return titles
	}
	// A heading or a toolbar may come before the items, and a footer after.
	model := p.nodes[children[len(children)/2]]
	items := slices.DeleteFunc(slices.Clone(children), func(child int) bool { return !alike(p.nodes[child], model) })
	switch {
	case len(items) == 2 && isTitleBar(p.nodes[items[0]]) && !isTitleBar(model), !model.GetBlock() || isHeading(model) || hasTag(model, "p") || len(children)-len(items) > 2 || 2*len(items) < len(children):
		return nil
	case len(items) > 1 && (p.repeats(items[0]) || p.repeats(items[1]) || isControl(model)) && (model.GetAttributes()["class"] != "" || len(items) == len(children)),
		calledAny(model, "item", "row", "card", "result", "entry") && (calledAny(p.nodes[i], "list", "results", "items", "cards", "grid", "entries") || listItem.MatchString(model.GetAttributes()["class"])):
		return items
	}
	return nil
}

// OnlyPlaceholders is true for a table's rows while it waits for its data, or has failed to get it.
func (p *Page) OnlyPlaceholders(rows []Region) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(r Region) bool {
		if !isRow(r.Node) {
			return true
		}
		skeleton := p.textLength(r) == 0 && slices.ContainsFunc(p.nodes[r.from:r.to], func(n *corev1.Node) bool { return calledWith(n, skeletonWords) })
		return !skeleton && (len(rows) > 1 || len(p.children(r.from)) != 1 || len(p.headers([]Region{r})) < 2)
	})
}

var skeletonWords = wordSet("skeleton shimmer placeholder")
