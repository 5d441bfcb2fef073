package inbox

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A message's HTML is only ever read as data: no browser opens it, and nothing that it names is fetched.

var (
	unshown     = strings.Fields("head script style template title noscript iframe object")
	inline      = strings.Fields("a abbr b bdi bdo big cite code em font i img kbd label mark s samp small span strike strong sub sup time tt u wbr")
	hidingStyle = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(;|!|$))`)
	flattened   = regexp.MustCompile(`(?i)(^|[;\s])(max-)?height\s*:\s*0(px)?\s*(;|!|$)`)
	clipped     = regexp.MustCompile(`(?i)overflow\s*:\s*hidden`)
	// conditional matches comments, and rules that depend on the reader's screen.
	conditional = regexp.MustCompile(`(?s)/\*.*?\*/|@[^{};]*(;|\{([^{}]|\{[^{}]*\})*\})`)
	styleRule   = regexp.MustCompile(`([^{}]+)\{([^{}]*)\}`)
	webLink     = regexp.MustCompile(`^(?i)https?://`)
)

func attribute(n *html.Node, name string) (value string, has bool) {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return n.Attr[at].Val, true
	}
	return "", false
}

// hides leaves out a font size of 0, which mail sets on tables only for their cells to undo it.
func hides(style string) bool {
	return hidingStyle.MatchString(style) || flattened.MatchString(style) && clipped.MatchString(style)
}

const mostHidingRules = 200

// hidingRules returns the selectors of what the style sheets hide on any screen.
func hidingRules(root *html.Node) (all cascadia.SelectorGroup, err error) {
	for n := range root.Descendants() {
		if n.Type != html.TextNode || n.Parent.Data != "style" {
			continue
		}
		for _, rule := range styleRule.FindAllStringSubmatch(conditional.ReplaceAllString(n.Data, ""), -1) {
			if hides(rule[2]) {
				group, _ := cascadia.ParseGroup(strings.TrimSpace(rule[1])) // A mail program drops a rule that it cannot read, too.
				all = append(all, group...)
			}
		}
	}
	if len(all) > mostHidingRules {
		return nil, fmt.Errorf("its style sheets have more than %d rules that hide things", mostHidingRules)
	}
	return all, nil
}

// readMarkup gives a message the text that its markup shows, a line for each block, and its links.
func readMarkup(markup string, m *corev1.Mail) error {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return err
	}
	rules, err := hidingRules(root)
	var out, hidden strings.Builder
	var walk func(n *html.Node, out *strings.Builder, inLink bool)
	walk = func(n *html.Node, out *strings.Builder, inLink bool) {
		style, _ := attribute(n, "style")
		if _, marked := attribute(n, "hidden"); marked || hides(style) || n.Type == html.ElementNode && rules.Match(n) {
			out = &hidden
			defer out.WriteString("\n")
		}
		switch {
		case n.Type == html.TextNode:
			out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
			return
		case n.Type == html.CommentNode, slices.Contains(unshown, n.Data):
			return
		case !slices.Contains(inline, n.Data):
			out.WriteString("\n")
			defer out.WriteString("\n")
		}
		if alt, _ := attribute(n, "alt"); n.Data == "img" && inLink {
			out.WriteString(" " + alt + " ")
		}
		href, _ := attribute(n, "href")
		href = strings.TrimSpace(href)
		start, isLink := out.Len(), n.Data == "a" && !inLink && out != &hidden && webLink.MatchString(href)
		for child := range n.ChildNodes() {
			walk(child, out, inLink || isLink)
		}
		if isLink {
			m.Links = append(m.Links, &corev1.MailLink{Text: strings.Join(strings.Fields(out.String()[start:]), " "), Url: href})
		}
	}
	walk(root, &out, false)
	m.Body, m.Unshown = tidy(out.String()), tidy(m.GetBody()+"\n"+hidden.String())
	return err
}

func tidy(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}
