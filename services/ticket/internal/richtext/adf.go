package richtext

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Node is part of a document in the Atlassian Document Format.
type Node struct {
	Type    string         `json:"type"`
	Version any            `json:"version,omitempty"`
	Text    string         `json:"text,omitempty"`
	Attrs   map[string]any `json:"attrs,omitempty"`
	Marks   []Node         `json:"marks,omitempty"`
	Content []Node         `json:"content,omitempty"`
}

func (n Node) attr(name string) string {
	if n.Attrs[name] == nil {
		return ""
	}
	return fmt.Sprint(n.Attrs[name])
}

// ReadADF looks inside the nodes that it does not know.
func ReadADF(doc Node) []Block {
	var b builder
	b.adf(doc, Block{})
	return b.done()
}

// adf's list has the depth and the kind of the list that n is in.
func (b *builder) adf(n Node, list Block) {
	level := list.Level
	switch n.Type {
	case "text":
		var s style
		for _, mark := range n.Marks {
			s = style{s.bold || mark.Type == "strong", s.code || mark.Type == "code", s.struck || mark.Type == "strike"}
			b.link(mark.attr("href"))
		}
		for i, line := range strings.Split(n.Text, "\n") {
			if i > 0 {
				b.endLine()
			}
			b.write(line, s)
		}
		return
	case "hardBreak":
		b.endLine()
		return
	case "mention", "status", "emoji":
		b.write(cmp.Or(n.attr("text"), n.attr("shortName")), style{})
		return
	case "inlineCard":
		b.write(n.attr("url"), style{})
		return
	case "date":
		if millis, err := strconv.ParseInt(n.attr("timestamp"), 10, 64); err == nil {
			b.write(time.UnixMilli(millis).UTC().Format(time.DateOnly), style{})
		}
		return
	case "mediaInline", "placeholder", "inlineExtension":
		return
	case "blockCard", "embedCard":
		b.add(Block{Links: []string{n.attr("url")}, Level: list.Level})
	case "codeBlock":
		var code strings.Builder
		for _, part := range n.Content {
			code.WriteString(part.Text)
		}
		b.add(Block{Kind: Code, Text: code.String(), Level: list.Level})
		return
	case "table":
		table := Block{Kind: Table}
		for _, row := range n.Content {
			var cells []Cell
			for _, cell := range row.Content {
				cells = append(cells, ReadADF(cell))
			}
			table.Rows = append(table.Rows, cells)
		}
		b.add(table)
		return
	case "heading":
		rank, _ := strconv.Atoi(n.attr("level"))
		b.start(Block{Kind: Heading, Level: max(1, rank), Hashed: true})
	case "expand", "nestedExpand":
		b.add(Block{Text: n.attr("title"), Bold: true})
	case "bulletList", "orderedList", "taskList", "decisionList":
		list = Block{Kind: Item, Level: list.Level + 1, Ordered: n.Type == "orderedList"}
	case "listItem", "taskItem", "blockTaskItem", "decisionItem":
		b.start(list)
	}
	for _, child := range n.Content {
		b.adf(child, list)
	}
	b.start(Block{Level: level})
}

// WriteADF takes headings, lines and flat lists, none of them empty.
func WriteADF(blocks []Block) Node {
	doc := Node{Type: "doc", Version: 1}
	for _, block := range blocks {
		node := Node{Type: "paragraph", Content: []Node{{Type: "text", Text: block.Text}}}
		switch block.Kind {
		case Heading:
			node.Type, node.Attrs = "heading", map[string]any{"level": block.Level}
		case Item:
			node = Node{Type: "bulletList", Content: []Node{{Type: "listItem", Content: []Node{node}}}}
			if block.Ordered {
				node.Type = "orderedList"
			}
			if last := len(doc.Content) - 1; last >= 0 && doc.Content[last].Type == node.Type {
				doc.Content[last].Content = append(doc.Content[last].Content, node.Content...)
				continue
			}
		}
		doc.Content = append(doc.Content, node)
	}
	return doc
}
