package richtext

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

var markdown = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()

// longestLine is where one is wrapped, since the parser's time on unclosed marks grows as the square of a line's length.
const longestLine = 4000

// ReadMarkdown keeps each line a line, and what looks like HTML as text: in a ticket, <name> is a placeholder.
func ReadMarkdown(source string) []Block {
	var r markdownReader
	inTable := false
	for line := range strings.Lines(source) {
		// The parser would take the lines directly under a table for more rows.
		if inTable && !strings.Contains(line, "|") {
			r.source, inTable = append(r.source, '\n'), false
		}
		inTable = inTable || tableRule.MatchString(line)
		for len(line) > longestLine {
			at := longestLine/2 + max(0, strings.LastIndexByte(line[longestLine/2:longestLine], ' '))
			r.source, line = append(append(r.source, line[:at]...), '\n'), line[at:]
		}
		r.source = append(r.source, line...)
	}
	r.children(markdown.Parse(text.NewReader(r.source)), Block{}, style{})
	return r.done()
}

type markdownReader struct {
	builder
	source []byte
	// deleted is set between <del> and </del>.
	deleted bool
	inCell  bool
}

var (
	strikeTag = regexp.MustCompile(`(?i)^</?(s|del|strike)>$`)
	breakTag  = regexp.MustCompile(`(?i)^<br ?/?>$`)
	tableRule = regexp.MustCompile(`^[\s|:-]*(\|[ :]*-|-[ :]*\|)[\s|:-]*$`)
	escaped   = regexp.MustCompile(`\\[[:punct:]]|&#?\w+;`)
)

func (r *markdownReader) children(n ast.Node, list Block, s style) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		r.node(child, list, style{s.bold, s.code, s.struck || r.deleted})
	}
}

func (r *markdownReader) node(node ast.Node, list Block, s style) {
	level := list.Level
	switch n := node.(type) {
	case *ast.Text:
		words := string(n.Value(r.source))
		if !s.code {
			words = r.unescape(words, n.Segment.Start)
		}
		if r.write(words, s); n.SoftLineBreak() || n.HardLineBreak() {
			r.endLine()
		}
	case *ast.AutoLink:
		r.write(string(n.Label(r.source)), s)
	case *ast.RawHTML:
		if tag := string(n.Segments.Value(r.source)); strikeTag.MatchString(tag) {
			r.deleted = tag[1] != '/'
		} else if breakTag.MatchString(tag) {
			r.endLine()
		} else if !strings.HasPrefix(tag, "<!--") {
			r.write(tag, s)
		}
	case *ast.Image:
		return
	case *ast.Link:
		r.link(string(n.Destination))
	case *ast.CodeSpan:
		s.code = true
	case *ast.Emphasis:
		s.bold = s.bold || n.Level > 1
	case *gfm.Strikethrough:
		s.struck = true
	case *ast.FencedCodeBlock:
		r.add(Block{Kind: Code, Text: string(n.Lines().Value(r.source)), Level: list.Level})
	case *ast.CodeBlock, *ast.HTMLBlock:
		// Plain text is indented for the look of it. A template's hints are in comments.
		if raw := string(n.Lines().Value(r.source)); !strings.HasPrefix(strings.TrimSpace(raw), "<!--") {
			r.rawLines(raw, s)
		}
	case *ast.Heading:
		r.start(Block{Kind: Heading, Level: n.Level, Hashed: true})
	case *ast.List:
		list = Block{Kind: Item, Level: list.Level + 1, Ordered: n.IsOrdered()}
	case *ast.ListItem:
		r.start(list)
	case *gfm.Table:
		r.add(Block{Kind: Table, Rows: r.rows(n)})
		return
	}
	if r.children(node, list, s); node.Type() == ast.TypeBlock {
		r.start(Block{Level: level})
	}
}

// unescape leaves a typed row the escapes that say where its cells end.
func (r *markdownReader) unescape(words string, at int) string {
	isRow := !r.inCell && strings.Contains(words, `\`) && bytes.HasPrefix(bytes.TrimLeft(r.source[bytes.LastIndexByte(r.source[:at], '\n')+1:], " \t>"), []byte("|"))
	return escaped.ReplaceAllStringFunc(words, func(found string) string {
		if isRow && (found == `\|` || found == `\\`) {
			return found
		}
		return html.UnescapeString(strings.TrimPrefix(found, `\`))
	})
}

var rawStrike = regexp.MustCompile(`(?i)~~|</?(s|del|strike)>`)

func (r *markdownReader) rawLines(raw string, s style) {
	for line := range strings.Lines(raw) {
		for i, part := range rawStrike.Split(line, -1) {
			s.struck = s.struck != (i > 0)
			r.write(part, s)
		}
		if r.endLine(); strings.TrimSpace(line) == "" {
			r.next.Follows = false
		}
	}
}

func (r *markdownReader) rows(table *gfm.Table) (rows [][]Cell) {
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []Cell
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			inner := markdownReader{source: r.source, inCell: true}
			inner.children(cell, Block{}, style{})
			cells = append(cells, inner.done())
		}
		// The parser drops the cells that the header has no column for.
		if last := row.LastChild(); last != nil && last.Lines().Len() > 0 {
			rest, _, _ := bytes.Cut(r.source[last.Lines().At(0).Stop:], []byte("\n"))
			if _, more, _ := strings.Cut(strings.TrimSpace(string(rest)), "|"); more != "" {
				cells = append(cells, Cell{{Text: strings.Trim(more, " |")}})
			}
		}
		rows = append(rows, cells)
	}
	return rows
}

var markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&!@]|^[-+=]|^\\d+[.)]")

// EscapeMarkdown returns one line so that it is shown as it is.
func EscapeMarkdown(line string) string {
	return markdownSpecial.ReplaceAllStringFunc(line, func(found string) string { return found[:len(found)-1] + `\` + found[len(found)-1:] })
}

// WriteMarkdown takes what WriteADF does.
func WriteMarkdown(blocks []Block) string {
	return writeLines(blocks, func(block Block) string {
		mark := ""
		switch {
		case block.Kind == Heading:
			mark = strings.Repeat("#", block.Level) + " "
		case block.Ordered:
			mark = "1. "
		case block.Kind == Item:
			mark = "- "
		}
		return mark + EscapeMarkdown(block.Text)
	})
}
