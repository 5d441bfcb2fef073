package match

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
)

// What an element can be known by on another day.

const (
	// neighbourPixels is how far from an element its neighbours' words may be.
	neighbourPixels = 50
	longestSignal   = 160
	mostClasses     = 6
)

// Signals describes an element. It is the same on any host, and holds nothing that was typed.
func (p *Page) Signals(r Region) *corev1.Signals {
	i, box := r.from, r.GetBox()
	whole := func(n float32) float32 { return float32(math.Round(float64(n))) }
	s := &corev1.Signals{
		Role: r.GetRole(), Tag: r.GetTag(), Name: p.Name(r), Label: brief(p.labelOf(i)), Attributes: p.lastingAttributes(r.Node),
		Neighbours: p.wordsAround(i), Section: brief(p.sectionOf(i)), Record: brief(p.recordText(i)),
		Box:     &corev1.Box{X: whole(box.GetX() - p.root().GetBox().GetX()), Y: whole(p.pageTop(i)), Width: whole(box.GetWidth()), Height: whole(box.GetHeight())},
		Submits: r.GetAttributes()["type"] == "submit" && p.ancestor(i, isForm) >= 0,
	}
	for at := i; at >= 0; at = p.parent[at] {
		node := p.nodes[at]
		if node.GetDocument() != r.GetDocument() && node.GetTag() != "" {
			if hasTag(node, "iframe", "frame") {
				s.Frames = slices.Insert(s.Frames, 0, p.frameName(at))
			}
			continue
		}
		if id := lastingID(node); id != "" && s.GetIdPath() == "" {
			s.IdPath = "//*[@id='" + id + "']" + s.GetPath()
		}
		s.Path = p.pathStep(at) + s.GetPath()
	}
	s.IdPath = cmp.Or(s.GetIdPath(), s.GetPath())
	return s
}

// Name is what a person would call an element.
func (p *Page) Name(r Region) string {
	attributes := r.GetAttributes()
	if isField(r.Node) || r.Checked != nil {
		return brief(cmp.Or(r.GetName(), p.captionOf(r.from), attributes["placeholder"], attributes["title"]))
	}
	return brief(cmp.Or(r.GetName(), p.Text(r), attributes["title"], attributes["alt"]))
}

// IsCalled is true if a target's name is the element's own, and not a description or a part of it.
func (p *Page) IsCalled(r Region, target *corev1.Target) bool {
	return target.GetName() != "" && p.labelled(r.from, newName(target.GetName(), target.GetQuoted()), strictly) >= decorated*related
}

// brief puts text on one line, and cuts it at a space so that no half of a secret's reference is left.
func brief(text string) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) <= longestSignal {
		return text
	}
	return text[:max(0, strings.LastIndexByte(text[:longestSignal], ' '))]
}

// labelOf is the caption of a field or tick box, or else the text that stands just before it.
func (p *Page) labelOf(i int) string {
	node := p.nodes[i]
	if !isField(node) && node.Checked == nil {
		return ""
	}
	if caption := p.captionOf(i); caption != "" || hasLabel(node) {
		return cmp.Or(caption, node.GetName())
	}
	for at := i - 1; at >= 0 && !isControl(p.nodes[at]); at-- {
		if p.nodes[at].GetTag() == "" && p.textLength(p.region(at)) > 0 {
			if p.ancestor(at, func(n *corev1.Node) bool { return isHeading(n) || isControl(n) }) >= 0 || distance(p.boxOf(at), node.GetBox()) > nextToPixels {
				break
			}
			return p.nodes[at].GetText()
		}
	}
	return ""
}

// generatedID matches what a framework makes up anew for each build or each visit.
var generatedID = regexp.MustCompile(`[:«]|^_r_|\d{3}|\d[a-zA-Z]+\d`)

func lastingID(node *corev1.Node) string {
	if id := node.GetAttributes()["id"]; !generatedID.MatchString(id) {
		return brief(id)
	}
	return ""
}

func (p *Page) lastingAttributes(node *corev1.Node) map[string]string {
	kept := map[string]string{}
	for key, value := range node.GetAttributes() {
		switch key {
		case "lang", "styled":
			continue
		case "id":
			value = lastingID(node)
		case "bound":
			if generatedID.MatchString(value) {
				continue
			}
		case "href":
			value = p.address(value)
		case "class":
			classes := slices.DeleteFunc(strings.Fields(value), passingClass.MatchString)
			value = strings.Join(classes[:min(len(classes), mostClasses)], " ")
		}
		if value = brief(value); value != "" {
			kept[key] = value
		}
	}
	return kept
}

// passingClass matches a class that comes and goes with the pointer, the focus or what was typed.
var passingClass = regexp.MustCompile(`(?i)focus|hover|dirty|pristine|touched|valid$|active$`)

// opaque matches a part of an address that may be a session's token, which has no place in a lock file.
var opaque = regexp.MustCompile(`[\w.~%+=-]{20,}`)

// address is a link's target as it would be on any deployment of the site.
func (p *Page) address(href string) string {
	base, err := url.Parse(p.GetUrl())
	if err != nil {
		return ""
	}
	to, err := url.Parse(href)
	if err != nil {
		return ""
	}
	if !strings.HasPrefix(href, "#") {
		to = base.ResolveReference(to)
	}
	if to.User = nil; to.Host == base.Host {
		to.Scheme, to.Host = "", ""
	}
	query := to.Query()
	for key := range query {
		if secret.IsSensitive(key) || strings.Contains(key, "sess") || strings.Contains(key, "nonce") || strings.Contains(key, "csrf") {
			query.Del(key)
		}
	}
	to.RawQuery = query.Encode()
	return opaque.ReplaceAllStringFunc(to.String(), func(part string) string {
		if key, value, isPair := strings.Cut(part, "="); isPair && len(value) < 20 || !generatedID.MatchString(part) {
			return part
		} else if isPair {
			return key + "=*"
		}
		return "*"
	})
}

// Place returns the page's path, and its main heading or else its title.
func (p *Page) Place() (path, heading string) {
	titles := p.titles()
	path, fragment, _ := strings.Cut(p.address(p.GetUrl()), "#")
	path, _, _ = strings.Cut(path, "?")
	if route, _, _ := strings.Cut(fragment, "?"); strings.HasPrefix(route, "/") && route != "/" {
		path += "#" + route
	}
	return brief(path), brief(titles[min(1, len(titles)-1)])
}

func (p *Page) pathStep(i int) string {
	place := 1
	for at := p.parent[i] + 1; at < i; at = p.end[at] {
		if p.nodes[at].GetTag() == p.nodes[i].GetTag() {
			place++
		}
	}
	return fmt.Sprintf("/%s[%d]", p.nodes[i].GetTag(), place)
}

func (p *Page) frameName(i int) string {
	node := p.nodes[i]
	if id := lastingID(node); id != "" {
		return node.GetTag() + "#" + id
	}
	for _, name := range []string{node.GetAttributes()["name"], node.GetAttributes()["title"]} {
		if name != "" && !generatedID.MatchString(name) {
			return node.GetTag() + " " + quote(brief(name))
		}
	}
	return p.pathStep(i)[1:]
}

func (p *Page) wordsAround(i int) string {
	var near []string
	box, length := p.nodes[i].GetBox(), 0
	for at, node := range p.nodes {
		if node.GetTag() != "" || p.textLength(p.region(at)) == 0 || distance(p.boxOf(at), box) > neighbourPixels || p.ancestor(at, isField) >= 0 {
			continue
		}
		if near, length = append(near, node.GetText()), length+len(node.GetText()); length > longestSignal {
			break
		}
	}
	return brief(strings.Join(near, " "))
}

// sectionOf is the title of the nearest part of the page around i that has one.
func (p *Page) sectionOf(i int) string {
	closed := func(n *corev1.Node) bool {
		return hasRole(n, "dialog", "alertdialog", "region", "group", "radiogroup", "form", "search", "navigation", "banner", "contentinfo", "complementary", "article", "listitem", "row") ||
			hasTag(n, "section", "fieldset", "form")
	}
	for at := i - 1; at >= 0; at-- {
		node := p.nodes[at]
		if p.end[at] > i {
			if hasRole(node, "navigation", "banner", "contentinfo") {
				return cmp.Or(node.GetName(), node.GetRole())
			} else if closed(node) && node.GetName() != "" && !hasRole(node, "listitem", "row") {
				return node.GetName()
			}
		} else if isHeading(node) && p.shown(at) {
			// A heading is over i unless it is shut in a part of its own.
			if part := p.ancestor(at, closed); part < 0 || p.end[part] > i {
				return p.Text(p.region(at))
			}
		}
	}
	return ""
}

// recordText tells i's row or card from its fellows: what it says, less its buttons, i itself, and the links that the next one has too.
func (p *Page) recordText(i int) string {
	record := p.record(i)
	if record < 0 || record == i {
		return ""
	}
	shared := map[string]bool{}
	for _, fellow := range p.fellowsOf(record) {
		for _, control := range p.outermost(p.region(fellow), func(j int) bool { return isControl(p.nodes[j]) && j != fellow }) {
			shared[p.Name(p.region(control))] = true
		}
	}
	// The groups of a form repeat too, but each has a field of another name.
	if own := p.Name(p.region(i)); !hasRole(p.nodes[record], "row", "listitem", "article") && !shared[own] {
		return ""
	}
	var says []string
	for at := record + 1; at < p.end[record] && len(says) < longestSignal; at++ {
		switch node := p.nodes[at]; {
		case at == i, isField(node), hasRole(node, "button"), node.GetLabelFor() == p.nodes[i].GetId() && node.GetLabelFor() != 0,
			isControl(node) && p.end[at] <= p.end[record] && !p.region(at).holds(i) && shared[p.Name(p.region(at))]:
			at = p.end[at] - 1
		case node.GetTag() == "":
			says = append(says, node.GetText())
		}
	}
	return strings.Join(says, " ")
}

// fellowsOf returns the elements of the same kind just before and after a record.
func (p *Page) fellowsOf(record int) []int {
	if p.parent[record] < 0 {
		return nil
	}
	siblings := p.children(p.parent[record])
	at := slices.Index(siblings, record)
	return slices.DeleteFunc(siblings[max(0, at-1):min(len(siblings), at+2)], func(j int) bool { return j == record || p.nodes[j].GetTag() != p.nodes[record].GetTag() })
}

// Footprint is where an element is in a screenshot of the whole page.
func (p *Page) Footprint(r Region) *corev1.Box {
	box, root := r.GetBox(), p.root().GetBox()
	return &corev1.Box{X: box.GetX() - root.GetX(), Y: box.GetY() - root.GetY(), Width: box.GetWidth(), Height: box.GetHeight()}
}
