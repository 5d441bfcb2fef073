package match

import (
	"regexp"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Who is signed in.

// SignedIn says whether the page is that of a user who has signed in, and what shows it. known is false if nothing does.
func (p *Page) SignedIn() (is, known bool, sign string) {
	for _, duty := range []corev1.Duty{corev1.Duty_DUTY_SIGN_OUT, corev1.Duty_DUTY_SIGN_IN} {
		if offered := p.Find(&corev1.Target{Duty: duty}, ToClick).Matches; len(offered) > 0 {
			return duty == corev1.Duty_DUTY_SIGN_OUT, true, p.Locator(offered[0])
		}
	}
	// The way out is often in a closed menu.
	if hidden, ok := p.hiddenSignOut(); ok {
		return true, true, p.Locator(hidden)
	}
	return false, false, ""
}

func (p *Page) hiddenSignOut() (Region, bool) {
	for i, node := range p.nodes {
		if isControl(node) && !p.shown(i) && p.rank(i, corev1.Duty_DUTY_SIGN_OUT) >= 0 {
			return p.region(i), true
		}
	}
	return Region{}, false
}

// Names is true if the page shows a user's name in its header, menus or sidebar, or says that they are signed in.
func (p *Page) Names(user string) bool {
	for i, node := range p.nodes {
		attributes := node.GetAttributes()
		has := func(text string) bool { return CompareText(text, corev1.Operator_OPERATOR_CONTAINS, user) }
		if !slices.ContainsFunc([]string{node.GetText(), node.GetName(), attributes["title"], attributes["alt"]}, has) {
			continue
		}
		line := Fold(p.Text(p.region(max(0, p.ancestor(i, (*corev1.Node).GetBlock)))))
		if (p.inFurniture(i) || p.inSidebar(i) || p.pageTop(i) < 100 && area(p.boxOf(i)) > 0) && !p.namesOther(i) || greeting.MatchString(line) {
			return true
		}
	}
	return false
}

// namesOther is true where a name is that of someone whom the page is about: its title, or its assignee.
func (p *Page) namesOther(i int) bool {
	before := p.text.letters[max(0, p.text.starts[i]-20):p.text.starts[i]]
	return otherPerson.MatchString(before) || p.ancestor(i, func(n *corev1.Node) bool { return hasTag(n, "h1", "dd") || calledAny(n, "breadcrumb", "breadcrumbs") }) >= 0
}

// otherPerson matches text without its spaces.
var otherPerson = regexp.MustCompile(`(?:assignees?|assignedto|reporter|authors?|owners?|reviewers?|participants|watchers|(?:ed|written)by):?$`)

var greeting = regexp.MustCompile(`\b(?:(?:signed|logged) in as|welcome|hello|hi|howdy)\b`)
