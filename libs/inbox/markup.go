package inbox

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A message's HTML is only ever read as data: no browser opens it, and nothing that it names is fetched.

var (
	unshown     = strings.Fields("head script style template title noscript iframe object")
	inline      = strings.Fields("a abbr b bdi bdo big cite code em font i img kbd label mark s samp small span strike strong sub sup time tt u wbr")
	hidingStyle = regexp.MustCompile(`(?i)(^|[;\s])(display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0\s*(;|!|$))`)
	webLink     = regexp.MustCompile(`^(?i)https?://`)
)

func attribute(n *html.Node, name string) (value string, has bool) {
	if at := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); at >= 0 {
		return n.Attr[at].Val, true
	}
	return "", false
}

// shown returns the text that the markup shows, a line for each block, and its links.
func shown(markup string) (text string, links []*corev1.MailLink, err error) {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	var walk func(n *html.Node, inLink bool)
	walk = func(n *html.Node, inLink bool) {
		style, _ := attribute(n, "style")
		_, hidden := attribute(n, "hidden")
		switch {
		case n.Type == html.TextNode:
			out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
			return
		case n.Type == html.CommentNode, hidden, slices.Contains(unshown, n.Data), hidingStyle.MatchString(style):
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
		start, isLink := out.Len(), n.Data == "a" && !inLink && webLink.MatchString(href)
		for child := range n.ChildNodes() {
			walk(child, inLink || isLink)
		}
		if isLink {
			links = append(links, &corev1.MailLink{Text: strings.Join(strings.Fields(out.String()[start:]), " "), Url: href})
		}
	}
	walk(root, false)
	var lines []string
	for line := range strings.Lines(out.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n"), links, nil
}
