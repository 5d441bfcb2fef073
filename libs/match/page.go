// Package match finds text and described elements in a page that a browser
// host has reported. It is pure: no browser, clock or network.
//
// It prefers finding nothing to finding a look-alike, and it says whether
// nothing found means that the element is absent or only that the rules cannot
// recognise it (Result.Unsure).
package match

import (
	"fmt"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Page is a reported page, indexed for searching. It is not safe for concurrent use.
type Page struct {
	*corev1.Page
	nodes  []*corev1.Node
	parent []int // -1 for the root
	end    []int // one past each node's last descendant
	text   flowText
	// pin is what the target pinned means, whatever its words.
	pinned *corev1.Target
	pin    Region

	// These are worked out when first needed.
	owns     map[int]bag
	about    bag
	searched bag
	columns  map[int][]int
	headings []int
	captions map[int]string
	accents  map[uint32]bool
}

// Region is a part of a page: an element with all that it holds, or a heading
// with what follows it.
type Region struct {
	// Node stands for the region.
	*corev1.Node
	from, to int
	// skip is how many bytes of its text are a label, and not to be compared.
	skip int
	// item is set if it was found as one of a list.
	item bool
}

// Index prepares a page for searching.
func Index(page *corev1.Page) *Page {
	nodes := page.GetNodes()
	p := &Page{Page: page, nodes: nodes, parent: make([]int, len(nodes)), end: make([]int, len(nodes)), owns: map[int]bag{}, columns: map[int][]int{}}
	text := newTextBuilder(len(nodes))
	var open []int
	closeTo := func(depth uint32, at int) {
		for len(open) > 0 && nodes[open[len(open)-1]].GetDepth() >= depth {
			last := open[len(open)-1]
			open, p.end[last] = open[:len(open)-1], at
			text.leave(nodes[last])
		}
	}
	for i, node := range nodes {
		closeTo(node.GetDepth(), i)
		if p.parent[i] = -1; len(open) > 0 {
			p.parent[i] = open[len(open)-1]
		}
		open = append(open, i)
		text.enter(node)
	}
	closeTo(0, len(nodes))
	p.text = text.finish()
	return p
}

// Only returns a page that has nothing but the region.
func (p *Page) Only(r Region) *Page {
	return Index(&corev1.Page{Url: p.GetUrl(), Title: p.GetTitle(), Nodes: p.nodes[r.from:r.to]})
}

// WithoutCopies returns the page with a mark in place of each part that a glance did not read.
func (p *Page) WithoutCopies() *Page {
	var read []*corev1.Node
	next := 0
	for _, run := range p.GetCopied() {
		if from := int(run.GetFrom()); from >= next && from < len(p.nodes) {
			read = append(append(read, p.nodes[next:from]...), &corev1.Node{Depth: p.nodes[from].GetDepth(), Text: "\ufffc"})
			next = min(len(p.nodes), from+int(run.GetCount()))
		}
	}
	return p.With(append(read, p.nodes[next:]...))
}

// WithoutCovered returns the page without what is behind something that fills the window.
func (p *Page) WithoutCovered() *Page {
	covered := refsOf(p.GetCovered())
	var rest []*corev1.Node
	for i := 0; i < len(p.nodes); i++ {
		if node := p.nodes[i]; node.GetTag() != "" && covered[ref{node.GetDocument(), node.GetId()}] {
			i = p.end[i] - 1
		} else {
			rest = append(rest, node)
		}
	}
	return p.With(rest)
}

func refsOf(elements []*corev1.ElementRef) map[ref]bool {
	refs := map[ref]bool{}
	for _, element := range elements {
		refs[ref{element.GetDocument(), element.GetId()}] = true
	}
	return refs
}

// With returns the page with other nodes, none of which counts as copied.
func (p *Page) With(nodes []*corev1.Node) *Page {
	return Index(&corev1.Page{
		Url: p.GetUrl(), Title: p.GetTitle(), Nodes: nodes, Unsettled: p.GetUnsettled(), Incomplete: p.GetIncomplete(), Journal: p.GetJournal(),
		Version: p.GetVersion(), Reacting: p.GetReacting(), Selections: p.GetSelections(), Covered: p.GetCovered(),
	})
}

// Whole is the region of the entire page.
func (p *Page) Whole() Region { return Region{to: len(p.nodes)} }

func (p *Page) region(i int) Region { return Region{Node: p.nodes[i], from: i, to: p.end[i]} }

func (r Region) holds(i int) bool { return r.from <= i && i < r.to }

// Holds is true if another region starts inside this one.
func (r Region) Holds(other Region) bool { return r.holds(other.from) }

// Ref points the browser host at the region's element.
func (r Region) Ref() *corev1.ElementRef {
	return &corev1.ElementRef{Document: r.GetDocument(), Id: r.GetId(), At: r.GetDrawnAt()}
}

// ancestor returns the nearest element, from i upward, that is; -1 if none is.
func (p *Page) ancestor(i int, is func(*corev1.Node) bool) int {
	for i >= 0 && !is(p.nodes[i]) {
		i = p.parent[i]
	}
	return i
}

// children returns the elements directly below i.
func (p *Page) children(i int) []int {
	var all []int
	for child := i + 1; child < p.end[i]; child = p.end[child] {
		if p.nodes[child].GetTag() != "" {
			all = append(all, child)
		}
	}
	return all
}

// outermost returns the elements in r that are, leaving out those inside another.
func (p *Page) outermost(r Region, is func(int) bool) []int {
	var all []int
	for i := r.from; i < r.to; i++ {
		if is(i) {
			all = append(all, i)
			i = p.end[i] - 1
		}
	}
	return all
}

// shown is true if a person could see the element, or something in it.
func (p *Page) shown(i int) bool {
	node := p.nodes[i]
	if node.GetVisibility() == corev1.Visibility_VISIBILITY_USABLE {
		return node.GetTag() == "input" || node.GetTag() == "select" // Its label or styling stands in for it.
	}
	return node.GetVisibility() == corev1.Visibility_VISIBILITY_VISIBLE &&
		(node.GetBox().GetWidth() > 0 && node.GetBox().GetHeight() > 0 || p.textLength(p.region(i)) > 0)
}

// Locator names an element for a person: its role and its name or text.
func (p *Page) Locator(r Region) string {
	what := r.GetRole()
	if what == "" {
		what = r.GetTag()
	}
	attributes := r.GetAttributes()
	for _, name := range []string{r.GetName(), attributes["placeholder"], p.Text(r)} {
		if name != "" {
			return what + " " + outcome.Quote(outcome.Clip(name, 60))
		}
	}
	if at := p.record(r.from); at >= 0 && p.textLength(p.region(at)) > 0 && isControl(r.Node) {
		return what + " beside " + outcome.Quote(p.Text(p.region(at)))
	}
	if id := attributes["id"]; id != "" {
		return what + " #" + id
	}
	return what
}

// List names up to five regions, each with the row or card that it is in.
func (p *Page) List(regions []Region) string {
	const most = 5
	var lines []string
	for _, r := range regions[:min(most, len(regions))] {
		line := "\n  " + p.Locator(r)
		if at := p.record(r.from); at >= 0 && at != r.from && !strings.Contains(line, " beside ") && p.Text(p.region(at)) != p.Text(r) {
			line += " in " + p.Locator(p.region(at))
		}
		lines = append(lines, line)
	}
	if len(regions) > most {
		lines = append(lines, fmt.Sprintf("\n  and %d more", len(regions)-most))
	}
	return strings.Join(lines, "")
}

func quote(text string) string { return outcome.Quote(text) }

func hasRole(node *corev1.Node, roles ...string) bool { return slices.Contains(roles, node.GetRole()) }

func hasTag(node *corev1.Node, tags ...string) bool { return slices.Contains(tags, node.GetTag()) }
