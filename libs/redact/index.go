package redact

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// A needle is one spelling of a value.
type needle struct {
	text string
	// mark is empty if the text is itself a mark.
	mark string
	kind kind
	// decoded is set if the value looks escaped, as "a%20b" does, and this is what unescaping makes of it.
	decoded bool
}

// An index finds any of many needles in one pass over a text.
type index struct {
	// sorted holds the needles of at least headBytes, and tiny the rest.
	sorted, tiny []*needle
	// heads is set at the hash of each sorted needle's first bytes.
	heads    [1 << headBits]bool
	shortest int
}

const (
	headBytes = 4
	headBits  = 16
)

func head(text string) uint32 {
	return binary.LittleEndian.Uint32([]byte(text[:headBytes])) * 2654435761 >> (32 - headBits)
}

func newIndex(marks map[string]string) *index {
	needles := map[string]*needle{}
	add := func(n needle) {
		if old := needles[n.text]; strings.TrimSpace(n.text) != "" && (old == nil || old.decoded && !n.decoded) {
			needles[n.text] = &n
		}
	}
	values := slices.Sorted(maps.Keys(marks))
	for _, value := range values {
		add(needle{text: value, mark: marks[value], kind: kindOf(value)})
	}
	for _, value := range values {
		// A value that was altered has another mark, so that no check takes it for the value.
		altered := strings.Replace(marks[value], "⟧", "~⟧", 1)
		add(needle{text: marks[value]})
		add(needle{text: altered})
		for _, text := range spellings(value) {
			add(needle{text: text, mark: marks[value], kind: kindOf(text)})
			// A last backslash may be read as escaping what follows the value.
			for _, start := range []string{text, strings.TrimRight(text, `\`)} {
				for inner := (unescaped{text: start}); inner.text != ""; inner = unescape(inner.text) {
					add(needle{text: inner.text, mark: marks[value], kind: kindOf(inner.text), decoded: true})
				}
			}
		}
		for _, alteration := range alterations {
			if text := alteration.Replace(value); kindOf(text) == distinctive {
				add(needle{text: text, mark: altered, kind: distinctive})
			}
		}
	}
	x := &index{shortest: len(values[0])}
	for _, text := range slices.Sorted(maps.Keys(needles)) {
		if needles[text].mark != "" {
			x.shortest = min(x.shortest, len(text))
		}
		if len(text) < headBytes {
			x.tiny = append(x.tiny, needles[text])
		} else {
			x.sorted, x.heads[head(text)] = append(x.sorted, needles[text]), true
		}
	}
	return x
}

// spellings are the changes to a value that unescaping does not undo: a page
// folds white space or makes it unbreakable, a form sends "+" and CRLF, and btoa encodes Latin-1.
func spellings(value string) []string {
	all := []string{value, strings.Join(strings.Fields(value), " "), strings.ReplaceAll(strings.ReplaceAll(value, "\r\n", "\n"), "\n", "\r\n")}
	for _, text := range all {
		all = append(all, strings.ReplaceAll(text, " ", "+"), strings.ReplaceAll(text, " ", "\u00a0"))
	}
	if strings.Contains(value, "\n") {
		all = append(all, strings.NewReplacer("\r", "", "\n", "").Replace(value))
	}
	if latin, err := charmap.ISO8859_1.NewEncoder().String(value); err == nil {
		all = append(all, latin)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// alterations are what a query's reader, a CSV file, SQL and a download's file name make of a value.
var alterations = []*strings.Replacer{
	strings.NewReplacer("+", " "), strings.NewReplacer(`"`, `""`), strings.NewReplacer("'", "''"),
	strings.NewReplacer(`"`, "_", "*", "_", "/", "_", ":", "_", "<", "_", ">", "_", "?", "_", `\`, "_", "|", "_"),
}

// each visits every place in text where a needle begins.
func (x *index) each(text string, visit func(at int, n *needle)) {
	for _, n := range x.tiny {
		for at := 0; ; at++ {
			next := strings.Index(text[at:], n.text)
			if next < 0 {
				break
			}
			at += next
			visit(at, n)
		}
	}
	for at := 0; at+headBytes <= len(text); at++ {
		if !x.heads[head(text[at:])] {
			continue
		}
		// The longest needle that starts rest is the last to sort at or before it, or starts what the two share.
		for rest := text[at:]; len(rest) >= headBytes; {
			i, found := x.place(rest)
			if !found {
				i--
			}
			if i < 0 {
				break
			}
			n, shared := x.sorted[i], 0
			for shared < min(len(rest), len(n.text)) && rest[shared] == n.text[shared] {
				shared++
			}
			if shared == len(n.text) {
				visit(at, n)
				shared--
			}
			rest = rest[:shared]
		}
	}
}

func (x *index) place(text string) (int, bool) {
	return slices.BinarySearchFunc(x.sorted, text, func(n *needle, text string) int { return cmp.Compare(n.text, text) })
}

// exactly returns the needle with that text; nil if there is none.
func (x *index) exactly(text string) *needle {
	if i, found := x.place(text); found {
		return x.sorted[i]
	}
	if i := slices.IndexFunc(x.tiny, func(n *needle) bool { return n.text == text }); i >= 0 {
		return x.tiny[i]
	}
	return nil
}
