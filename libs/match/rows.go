package match

import (
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func isCollection(node *corev1.Node) bool {
	return hasRole(node, "list", "table", "grid", "treegrid", "listbox", "feed")
}

// holdsCards is true for a list in all but markup: its children are all articles.
func (p *Page) holdsCards(i int) bool {
	children := slices.DeleteFunc(p.children(i), func(child int) bool { return !p.shown(child) })
	return len(children) > 0 && !hasRole(p.nodes[i], "main") &&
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
	case len(collections) == 0:
		return nil, r.Node != nil && p.textLength(r) == 0
	default:
		for _, collection := range collections {
			items = append(items, p.items(collection)...)
		}
	}
	for _, i := range items {
		rows = append(rows, p.region(i))
	}
	return rows, unmarked || len(collections) == 1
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
		return !p.shown(i) || hasTag(p.nodes[p.parent[i]], "thead", "tfoot") ||
			hasRole(p.nodes[i], "row") && !slices.ContainsFunc(cells, func(cell int) bool { return !hasRole(p.nodes[cell], "columnheader") })
	})
	if len(all) == 1 && len(p.children(all[0])) <= 1 {
		if text := Fold(p.Text(p.region(all[0]))); strings.HasPrefix(text, "no ") || strings.HasPrefix(text, "nothing ") || strings.HasSuffix(text, " is empty") {
			return nil
		}
	}
	return all
}

// Count returns every element that target describes. With Missing set, the
// count is not known unless Unsure is clear, and then it is zero.
func (p *Page) Count(target *corev1.Target) Result {
	kind := target.GetKind()
	generic := target.GetName() == "" && (kind == corev1.Kind_KIND_ROW || kind == corev1.Kind_KIND_ITEM)
	if !generic && (kind != corev1.Kind_KIND_UNSPECIFIED || target.GetQuoted()) {
		return p.Find(target, ToSee)
	}
	scope := p.Whole()
	if within := target.GetWithin(); within != nil {
		place := p.Find(within, AsPlace)
		if len(place.Matches) == 0 {
			return place
		} else if len(place.Matches) > 1 {
			return Result{Missing: within, Unsure: true}
		}
		scope = place.Matches[0]
	}
	if !generic {
		n := newName(target.GetName(), false)
		if marked := p.markedAs(n, scope); marked != nil {
			return Result{Matches: marked}
		}
		lists := p.outermost(scope, func(i int) bool { return isCollection(p.nodes[i]) && p.listsOf(i, n) })
		if len(lists) != 1 {
			return Result{Missing: target, Unsure: true}
		}
		scope = p.region(lists[0])
	}
	rows, ok := p.Rows(scope)
	if !ok {
		return Result{Missing: target, Unsure: true}
	}
	return Result{Matches: rows}
}

// markedAs returns the elements whose class or test id says that each is one
// such thing: "product", "product-card". They must be alike.
func (p *Page) markedAs(n name, scope Region) []Region {
	one := inflection.Singular(n.joined)
	var marked []Region
	for _, i := range p.outermost(scope, func(i int) bool {
		return slices.ContainsFunc(identifiers(p.nodes[i]), func(id []string) bool {
			noun, ok := strings.CutPrefix(strings.Join(id, ""), one)
			return ok && slices.Contains([]string{"", "item", "card", "row", "tile"}, noun)
		}) && p.shown(i)
	}) {
		if len(marked) > 0 && marked[0].GetTag() != p.nodes[i].GetTag() {
			return nil
		}
		marked = append(marked, p.region(i))
	}
	// A lone element that holds a list is the list's wrapper.
	if len(marked) == 1 {
		if rows, _ := p.Rows(marked[0]); len(rows) > 0 {
			return nil
		}
	}
	return marked
}

// listsOf is true if a list's name, identifier or first column says what it lists.
func (p *Page) listsOf(collection int, n name) bool {
	node := p.nodes[collection]
	names := []name{n, newName(inflection.Singular(n.text), false)}
	headers := p.outermost(p.region(collection), func(i int) bool { return hasRole(p.nodes[i], "columnheader") })
	return node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE && slices.ContainsFunc(names, func(n name) bool {
		return n.score(node.GetName(), asLabel) > 0 || n.identified(node) > 0 || len(headers) > 0 && p.labelled(headers[0], n, strictly) > 0
	})
}
