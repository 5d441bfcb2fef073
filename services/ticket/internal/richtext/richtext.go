// Package richtext reads ADF, wiki markup and Markdown into one flat list of blocks, and writes that list in each.
package richtext

import (
	"regexp"
	"strings"

	"github.com/qamesh/qamesh/libs/scenario"
)

// Kind is what a block is.
type Kind int

// A paragraph or a list item gives a block for each of its lines.
const (
	Line Kind = iota
	Heading
	Item
	Code
	Table
)

// A Block is a line of text, some code, or a table.
type Block struct {
	Kind Kind
	// Text has its bold and code-styled names in quotes, and lacks what is struck out.
	Text string
	// Struck is what was struck out.
	Struck string
	// Level is a heading's, from 1. For the rest it counts the lists around them.
	Level   int
	Ordered bool
	// Bold is set if all of it is.
	Bold bool
	// Hashed is set for a heading or an item that may have been typed as a comment, after a "#".
	Hashed bool
	// Follows is set if it is not the first line of its paragraph.
	Follows bool
	// Links are the addresses that it leads to.
	Links []string
	// Rows start with the header.
	Rows [][]Cell
}

// A Cell is what one place in a table holds.
type Cell []Block

// Text returns the cell on one line.
func (c Cell) Text() string {
	var texts []string
	for _, block := range c {
		texts = append(texts, block.Text)
	}
	return scenario.Line(strings.Join(texts, " "))
}

type style struct{ bold, code, struck bool }

type span struct {
	style
	text []byte
}

// A builder gathers styled text into blocks.
type builder struct {
	blocks []Block
	// next is what the line in hand will be.
	next  Block
	spans []span
}

func (b *builder) write(text string, s style) {
	if last := len(b.spans) - 1; last >= 0 && b.spans[last].style == s {
		b.spans[last].text = append(b.spans[last].text, text...)
	} else if text != "" {
		b.spans = append(b.spans, span{s, []byte(text)})
	}
}

func (b *builder) link(address string) {
	if address != "" {
		b.next.Links = append(b.next.Links, address)
	}
}

// endLine keeps an item's mark for the next line if this one is empty.
func (b *builder) endLine() {
	block := b.next
	block.Text, block.Struck, block.Bold = render(b.spans)
	if b.spans = nil; block.Text != "" || block.Struck != "" {
		b.blocks = append(b.blocks, block)
		if b.next = (Block{Level: block.Level, Follows: true}); block.Kind == Heading {
			b.next = Block{}
		}
	}
}

// start ends the paragraph in hand.
func (b *builder) start(next Block) {
	b.endLine()
	b.next = next
}

func (b *builder) add(block Block) {
	b.start(Block{Level: block.Level})
	b.blocks = append(b.blocks, block)
}

func (b *builder) done() []Block {
	b.endLine()
	return b.blocks
}

// stress matches bold text that is no name.
var stress = regexp.MustCompile(`(?i)^((given|when|then|and|but|dado|quando|então|cuando|entonces|wenn|dann|quand|alors|not?|never|must|should|shall|only|all|any|every|each|always|or|is|are|does|cannot|still|before|after|without|disabled|enabled|visible|hidden|empty|at least|at most|exactly)\b[ ,:]*)+$|^(given|when|then|scenario) |^(ac|step)?[ -]?\d+[.):]$|^ac[ -]?\d+|:$|^[^\pL\pN]*$`)

const longestName = 8 // words

func render(spans []span) (text, struck string, bold bool) {
	var kept []span
	var gone, out strings.Builder
	bold = true
	for _, s := range spans {
		if s.struck {
			gone.WriteString(" " + string(s.text))
			continue
		}
		kept = append(kept, s)
		bold = bold && (s.bold || strings.Trim(string(s.text), " :\u00a0") == "")
	}
	quoted := false
	for i, s := range kept {
		words := string(s.text)
		name := strings.TrimSpace(words)
		label := i == 0 && len(kept) > 1 && kept[1].text[0] == ':'
		isName := s.code || s.bold && !bold && !label && !stress.MatchString(name) && len(strings.Fields(name)) <= longestName
		inQuotes := quoted || i > 0 && endsInQuote.Match(kept[i-1].text) || startsInQuote.MatchString(name) && !s.code
		if isName && name != "" && !inQuotes {
			words = strings.Replace(words, name, scenario.QuoteTemplate(name), 1)
		} else if (strings.Count(words, `"`)+strings.Count(words, "“")+strings.Count(words, "”"))%2 == 1 {
			quoted = !quoted
		}
		out.WriteString(words)
	}
	text = scenario.Line(strings.ReplaceAll(out.String(), "\u200b", ""))
	return text, scenario.Line(gone.String()), bold && text != ""
}

var (
	endsInQuote   = regexp.MustCompile(`(^|\s)['‘]$`)
	startsInQuote = regexp.MustCompile(`^["“'‘]`)
)
