package richtext

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode"
)

var (
	wikiSigns   = regexp.MustCompile(`(?m)^\s*(h[1-6]\. ?\S|\|\|.+\|\|\s*$|\{(code|noformat|panel|quote)[:}])`)
	wikiCode    = regexp.MustCompile(`(?s)\{code(?::[^{}\n]*)?\}(.*?)(?:\{code\}|$)|\{noformat(?::[^{}\n]*)?\}(.*?)(?:\{noformat\}|$)`)
	wikiPanel   = regexp.MustCompile(`\{panel:[^{}\n]*?title=([^|{}\n]*)[^{}\n]*\}`)
	wikiMacro   = regexp.MustCompile(`\{(panel|quote|color|anchor|expand|info|note|tip|warning)(:[^{}\n]*)?\}|![^\s!|][^!|\n]*\.(?i:png|jpe?g|gif|webp|svg|mp4|mov)(\|[^!\n]*)?!|(?m)^\s*(bq\. |-{4,}\s*$)|\((/|x|!|i)\) `)
	wikiBraced  = regexp.MustCompile(`\{([*_+-])\}`)
	wikiHeading = regexp.MustCompile(`^h([1-6])\.\s*(.*)`)
	wikiItem    = regexp.MustCompile(`^([*#]+|-+)\s+(.*)`)
	// wikiAtom matches what no style ends inside: an escape, code, a link or an address.
	wikiAtom = regexp.MustCompile(`\\\\|\\[[:punct:]]|\{\{(?:[^{}]|\{[^{}]*\})+\}\}|\[[^\[\]]*(?:\||://|~)[^\[\]]*\]|https?://[^\s|\]]*[\w/]`)
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadText reads what was pasted: wiki markup if it has signs of that, and otherwise Markdown or plain text.
func ReadText(text string) []Block {
	if text = lineEnds.Replace(text); wikiSigns.MatchString(text) {
		return ReadWiki(text)
	}
	return ReadMarkdown(text)
}

// ReadWiki reads Jira's wiki markup.
func ReadWiki(text string) []Block {
	var b builder
	text, from := lineEnds.Replace(text), 0
	for _, at := range wikiCode.FindAllStringSubmatchIndex(text, -1) {
		b.wikiLines(text[from:at[0]])
		b.add(Block{Kind: Code, Text: text[max(at[2], at[4]):max(at[3], at[5])]})
		from = at[1]
	}
	b.wikiLines(text[from:])
	return b.done()
}

func (b *builder) wikiLines(text string) {
	text = wikiMacro.ReplaceAllString(wikiPanel.ReplaceAllString(text, "\nh4. $1\n"), "")
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" {
			b.start(Block{})
		} else if line[0] == '|' {
			var rows [][]Cell
			for ; i < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[i]), "|"); i++ {
				first := i
				for !strings.HasSuffix(strings.TrimSpace(lines[i]), "|") && i+1 < len(lines) && continuesCell(lines[i+1]) {
					i++
				}
				rows = append(rows, wikiRow(strings.TrimSpace(strings.Join(lines[first:i+1], "\n"))))
			}
			i--
			b.add(Block{Kind: Table, Rows: rows})
		} else {
			b.wikiLine(line)
		}
	}
}

func continuesCell(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '|'
}

func (b *builder) wikiLine(line string) {
	if m := wikiHeading.FindStringSubmatch(line); m != nil {
		b.start(Block{Kind: Heading, Level: int(m[1][0] - '0')})
		line = m[2]
	} else if m := wikiItem.FindStringSubmatch(line); m != nil {
		b.start(Block{Kind: Item, Level: len(m[1]), Ordered: strings.HasSuffix(m[1], "#"), Hashed: m[1] == "#"})
		line = m[2]
	}
	b.wikiSpans(wikiTokens(line), style{})
	b.endLine()
}

var wikiCellEnd = regexp.MustCompile(wikiAtom.String() + `|\|+`)

func wikiRow(row string) (cells []Cell) {
	isHeader := strings.HasPrefix(row, "||")
	row, from := strings.TrimSuffix(strings.TrimLeft(row, "|"), "|")+"|", 0
	for _, at := range wikiCellEnd.FindAllStringIndex(row, -1) {
		if row[at[0]] != '|' {
			continue
		}
		var b builder
		for line := range strings.Lines(row[from:at[0]]) {
			b.wikiLine(strings.TrimSpace(line))
		}
		cells, from = append(cells, b.done()), at[1]
		if !isHeader {
			cells = append(cells, make([]Cell, at[1]-at[0]-1)...)
		}
	}
	return cells
}

// A token is an atom or one character. A mark that opens a style knows how far on its partner is.
type token struct {
	text   string
	braced bool
	reach  int
}

var wikiToken = regexp.MustCompile(wikiAtom.String() + `|` + wikiBraced.String() + `|[\pL\pN]+|(?s:.)`)

func wikiTokens(line string) (tokens []token) {
	for _, text := range wikiToken.FindAllString(line, -1) {
		if len(text) == 3 && wikiBraced.MatchString(text) {
			tokens = append(tokens, token{text: text[1:2], braced: true})
		} else {
			tokens = append(tokens, token{text: text})
		}
	}
	is := func(i int, class func(rune) bool) bool {
		return i >= 0 && i < len(tokens) && strings.IndexFunc(tokens[i].text, class) == 0
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	open := map[string]int{}
	for i, t := range tokens {
		if len(t.text) != 1 || !strings.Contains("*_+-", t.text) {
			continue
		}
		doubled := i > 0 && tokens[i-1].text == t.text || i+1 < len(tokens) && tokens[i+1].text == t.text
		if from, isOpen := open[t.text]; isOpen && (t.braced || !doubled && !is(i-1, unicode.IsSpace) && !is(i+1, inWord)) {
			tokens[from].reach = i - from
			delete(open, t.text)
		} else if t.braced || !doubled && !is(i-1, inWord) && !is(i+1, unicode.IsSpace) {
			open[t.text] = i
		}
	}
	return tokens
}

func (b *builder) wikiSpans(tokens []token, s style) {
	for i := 0; i < len(tokens); i++ {
		switch text, reach := tokens[i].text, tokens[i].reach; {
		case reach > 0 && i+reach < len(tokens):
			b.wikiSpans(tokens[i+1:i+reach], style{bold: s.bold || text == "*", struck: s.struck || text == "-"})
			i += reach
		case text == `\\`:
			b.endLine()
		case len(text) == 2 && text[0] == '\\':
			b.write(text[1:], s)
		case strings.HasPrefix(text, "{{"):
			b.write(wikiEscaped.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(text[2:len(text)-2], "{}"), "{}"), "$1"), style{s.bold, true, s.struck})
		case len(text) > 1 && text[0] == '[':
			label, address, _ := strings.Cut(text[1:len(text)-1], "|")
			address, _, _ = strings.Cut(address, "|")
			b.link(address)
			b.write(cmp.Or(label, address), s)
		case text == "&":
			var ahead strings.Builder
			for _, t := range tokens[i:min(i+4, len(tokens))] {
				ahead.WriteString(t.text)
			}
			if entity := wikiEntity.FindString(ahead.String()); entity != "" {
				text, i = html.UnescapeString(entity), i+2+strings.Count(entity, "#")
			}
			b.write(text, s)
		default:
			b.write(text, s)
		}
	}
}

var (
	wikiEscaped = regexp.MustCompile(`\\([[:punct:]])`)
	wikiEntity  = regexp.MustCompile(`^&#?[[:alnum:]]+;`)
	// wikiSpecial includes what starts a heading, a quotation or an emoticon.
	wikiSpecial = regexp.MustCompile(`[*_+\-^~?{}\[\]|!#(\\&]|^(h\d|bq)\.|[:;][)PD]`)
)

// WriteWiki takes what WriteADF does.
func WriteWiki(blocks []Block) string {
	return writeLines(blocks, func(block Block) string {
		text := wikiSpecial.ReplaceAllStringFunc(block.Text, func(found string) string {
			// Two backslashes are a line break, so that one has no escape but its number.
			if last := len(found) - 1; last > 0 || found == `\` || found == "&" {
				return fmt.Sprintf("%s&#%d;", found[:last], found[last])
			}
			return `\` + found
		})
		switch {
		case block.Kind == Heading:
			return fmt.Sprintf("h%d. %s", block.Level, text)
		case block.Ordered:
			return "# " + text
		case block.Kind == Item:
			return "* " + text
		}
		return text
	})
}

func writeLines(blocks []Block, line func(Block) string) string {
	var out strings.Builder
	for i, block := range blocks {
		if i > 0 && (block.Kind != Item || blocks[i-1].Kind != Item) {
			out.WriteString("\n")
		}
		out.WriteString(line(block) + "\n")
	}
	return out.String()
}
