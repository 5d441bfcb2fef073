package flowfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

var (
	comment    = regexp.MustCompile(`\s*<!--.*?-->\s*$`)
	decoration = regexp.MustCompile(quotation + `|\*\*(.+?)\*\*|\B\*([^\s*][^*]*)\*\B|\b__?([^\s_][^_]*)__?\b|\[([^\]]+)\]\(([^)\s]+)\)|<(https?://[^>\s]+)>|\\([[:punct:]])`)
	boldName   = regexp.MustCompile(`^\p{Lu}\p{Ll}[^:` + quoteMarks + `]*$`)
	leadsToURL = regexp.MustCompile(`(?i)\b((go|navigate|browse|head) to|visit|open)( the)? $`)
)

// A markdown is a document being turned into entries.
type markdown struct {
	source []byte
	// ends holds the offset of each line's end.
	ends []int
}

func markdownOutline(source []byte) []*entry {
	m := markdown{source: source}
	for at, b := range source {
		if b == '\n' {
			m.ends = append(m.ends, at)
		}
	}
	// Only blocks are parsed: quoted text must not be read as emphasis.
	return m.entries(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source)))
}

func (m markdown) lineAt(offset int) int {
	before, _ := slices.BinarySearch(m.ends, offset)
	return before + 1
}

func (m markdown) indent(e *entry) int {
	start := 0
	if e.line > 1 {
		start = m.ends[e.line-2] + 1
	}
	return indentOf(string(m.source[start:min(start+80, len(m.source))]))
}

// entries leaves out quotations and comments, which are for readers.
func (m markdown) entries(parent ast.Node) []*entry {
	var entries []*entry
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Blockquote, *ast.ThematicBreak:
		case *ast.List:
			for each := node.FirstChild(); each != nil; each = each.NextSibling() {
				found := m.item(each)
				found[0].numbered = node.IsOrdered()
				// Two spaces under "1." are too few for Markdown, but not for its authors.
				if n := len(entries); n > 0 && entries[n-1].listed && m.indent(found[0]) > m.indent(entries[n-1])+1 {
					entries[n-1].carryOn(found[0])
					found = found[1:]
				}
				entries = append(entries, found...)
			}
		case *ast.Heading:
			for _, e := range m.lines(node) {
				e.level, e.listed = node.Level, false
				entries = append(entries, e)
			}
		case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.HTMLBlock:
			if html, ok := node.(*ast.HTMLBlock); node.Lines().Len() > 0 && (!ok || html.HTMLBlockType != ast.HTMLBlockType2) {
				entries = append(entries, &entry{line: m.lineAt(node.Lines().At(0).Start), text: string(node.Lines().Value(m.source)), code: true})
			}
		default:
			entries = append(entries, m.lines(node)...)
		}
	}
	return entries
}

func (m markdown) lines(node ast.Node) []*entry {
	var entries []*entry
	for i := range node.Lines().Len() {
		segment := node.Lines().At(i)
		entries = append(entries, lineEntry(m.lineAt(segment.Start), undecorated(comment.ReplaceAllString(string(segment.Value(m.source)), ""))))
	}
	return entries
}

// item returns a list's item, and any lines at the margin that Markdown would run into it.
func (m markdown) item(node ast.Node) []*entry {
	parts := m.entries(node)
	if len(parts) == 0 {
		return []*entry{{line: m.lineAt(max(0, node.Pos())), listed: true}}
	}
	first := parts[0]
	first.listed, first.text = true, checkbox.ReplaceAllString(first.text, "")
	entries := []*entry{first}
	for _, part := range parts[1:] {
		label, _ := labelOf(part.text)
		if m.indent(part) == 0 && (part.listed || label != "") {
			entries = append(entries, part)
		} else {
			entries[len(entries)-1].carryOn(part)
		}
	}
	return entries
}

// undecorated removes emphasis, links and escapes. Quoted text stays as it is written.
func undecorated(line string) string {
	var out strings.Builder
	done := 0
	for _, at := range decoration.FindAllStringSubmatchIndex(line, -1) {
		const linkAddress = 5
		out.WriteString(line[done:at[0]])
		kept := line[at[0]:at[1]]
		for group := 1; group < len(at)/2; group++ {
			if at[2*group] >= 0 && (group != linkAddress || leadsToURL.MatchString(line[max(0, at[0]-20):at[0]])) {
				kept = line[at[2*group]:at[2*group+1]]
			}
		}
		// Bold marks where a name ends, as quotes would.
		if at[2] >= 0 && at[0] > 0 && boldName.MatchString(kept) {
			kept = `"` + kept + `"`
		}
		out.WriteString(kept)
		done = at[1]
	}
	return out.String() + line[done:]
}
