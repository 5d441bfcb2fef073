package flowfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// An entry is a heading, a line of prose or a list's item, in Markdown or plain text.
type entry struct {
	line int
	text string
	// level is a heading's, from 1; 0 for anything else.
	level int
	// listed is set for an item, which may have others under it.
	listed bool
	inner  []*entry
	// code is set for a block of code, and for a table.
	code bool
}

const (
	quoteMarks = "'\"‘’“”`"
	// quotation matches quoted text, but not the apostrophe in a word.
	quotation = `"[^"]*"|“[^”]*”|` + "`[^`]*`" + `|\B['‘].*?['’]\B`
)

var (
	// marker takes in the ways of numbering that Markdown does not.
	marker     = regexp.MustCompile(`^(?:(?i:step)[\s\x{a0}]*\d+[\s\x{a0}]*[.):–-]?|\(?\d{1,4}(?:[.)]|[\s\x{a0}]*[:–-][\s\x{a0}])|[a-z][.)]\s|[-*+–][\s\x{a0}]|[•◦▪●])[\s\x{a0}]*`)
	checkbox   = regexp.MustCompile(`^\[[ xX]\] +`)
	underline  = regexp.MustCompile(`^(={3,}|-{3,})$`)
	hashTitle  = regexp.MustCompile(`^(#{1,6}) +(.*)`)
	decoration = regexp.MustCompile(quotation + `|\*\*(.+?)\*\*|\B\*([^\s*][^*]*)\*\B|\b__?([^\s_][^_]*)__?\b|\[([^\]]+)\]\(([^)\s]+)\)|<(https?://[^>\s]+)>|\\([[:punct:]])`)
	leadsToURL = regexp.MustCompile(`(?i)\b((go|navigate|browse|head) to|visit|open)( the)? $`)
)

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
		out.WriteString(kept)
		done = at[1]
	}
	return out.String() + line[done:]
}

// lineEntry reads one line as an item if it has a marker, and else as prose.
func lineEntry(number int, line string) *entry {
	line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
	if found := marker.FindString(line); found != "" {
		return &entry{line: number, text: checkbox.ReplaceAllString(line[len(found):], ""), listed: true}
	}
	return &entry{line: number, text: line, code: strings.HasPrefix(line, "|")}
}

// carryOn adds a further line to an item. One that says what is expected is a step of its own.
func (e *entry) carryOn(next *entry) {
	if label, _ := labelOf(next.text); next.listed || next.code || len(e.inner) > 0 || label != "" {
		e.inner = append(e.inner, next)
	} else {
		e.text = strings.TrimSpace(e.text + " " + next.text)
	}
}

// textOutline reads plain text, where an indent puts a line under the item above it.
func textOutline(content string) []*entry {
	type level struct {
		indent int
		item   *entry
	}
	var entries []*entry
	var open []level
	for i, line := range strings.Split(content, "\n") {
		e := lineEntry(i+1, line)
		if e.text == "" && !e.listed || underline.MatchString(e.text) || strings.HasPrefix(e.text, ">") {
			continue
		}
		margin := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
		indent := len([]rune(margin)) + 3*strings.Count(margin, "\t")
		// A space more or less only lines up 9. and 10.
		open = slices.DeleteFunc(open, func(l level) bool { return l.indent+1 >= indent })
		if title := hashTitle.FindStringSubmatch(e.text); title != nil && !e.listed {
			e.level, e.text, open = len(title[1]), title[2], nil
		}
		if len(open) > 0 {
			open[len(open)-1].item.carryOn(e)
		} else {
			entries = append(entries, e)
		}
		if e.listed {
			open = append(open, level{indent, e})
		}
	}
	return withTitles(entries, strings.Split(content, "\n"))
}

// withTitles makes a heading of the first line of each run of prose that opens
// the file or follows a blank line, and leads to a list.
func withTitles(entries []*entry, lines []string) []*entry {
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.level > 0 }) {
		return entries
	}
	for i, e := range entries {
		apart := i == 0 || entries[i-1].level == 0 && strings.TrimSpace(lines[e.line-2]) == "" && !awaitsList(entries[:i])
		if label, _ := labelOf(e.text); !e.listed && label == "" && apart && startsList(entries[i:], lines) {
			e.level = 1
		}
	}
	return entries
}

// awaitsList is true if there has been a title, and no item since.
func awaitsList(before []*entry) bool {
	for _, e := range slices.Backward(before) {
		if e.listed || e.level > 0 {
			return !e.listed
		}
	}
	return false
}

var laterNumber = regexp.MustCompile(`^\W*(?i:step)?\W*([2-9]|\d\d)`)

// startsList is true if the next item is the first of its list.
func startsList(after []*entry, lines []string) bool {
	at := slices.IndexFunc(after[:min(len(after), 50)], func(e *entry) bool { return e.listed })
	return at >= 0 && !laterNumber.MatchString(lines[after[at].line-1])
}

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
	return m.entries(goldmark.DefaultParser().Parse(text.NewReader(source)))
}

func (m markdown) lineAt(offset int) int {
	before, _ := slices.BinarySearch(m.ends, offset)
	return before + 1
}

// entries leaves out quotations and comments, which are for readers.
func (m markdown) entries(parent ast.Node) []*entry {
	var entries []*entry
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Blockquote, *ast.ThematicBreak:
		case *ast.List:
			for each := node.FirstChild(); each != nil; each = each.NextSibling() {
				entries = append(entries, m.item(each)...)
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

var comment = regexp.MustCompile(`\s*<!--.*?-->\s*$`)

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
		if atMargin := !unicode.IsSpace(rune(m.source[m.ends[part.line-2]+1])); atMargin && (part.listed || label != "") {
			entries = append(entries, part)
		} else {
			entries[len(entries)-1].carryOn(part)
		}
	}
	return entries
}
