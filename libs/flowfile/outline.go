package flowfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// An entry is a heading, a line of prose or a list's item, in Markdown or plain text.
type entry struct {
	line int
	text string
	// level is a heading's, from 1; 0 for anything else.
	level int
	// listed is set for an item, which may have others under it.
	listed, numbered bool
	inner            []*entry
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
	marker    = regexp.MustCompile(`^(?:(?i:step)[\s\x{a0}]*\d+[\s\x{a0}]*[.):–-]?|\(?\d{1,4}(?:[.)]|[\s\x{a0}]*[:–-][\s\x{a0}])|[a-z][.)]\s|[-*+–][\s\x{a0}]|[•◦▪●])[\s\x{a0}]*`)
	checkbox  = regexp.MustCompile(`^\[[ xX]\] +`)
	underline = regexp.MustCompile(`^(={3,}|-{3,})$`)
	hashTitle = regexp.MustCompile(`^(#{1,6}) +(.*)`)
)

// lineEntry reads one line as an item if it has a marker, and else as prose.
func lineEntry(number int, line string) *entry {
	line = strings.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' })
	if found := marker.FindString(line); found != "" {
		return &entry{line: number, text: checkbox.ReplaceAllString(line[len(found):], ""), listed: true, numbered: strings.ContainsAny(found, "0123456789")}
	}
	return &entry{line: number, text: line, code: strings.HasPrefix(line, "|")}
}

// carryOn adds a further line to an item. One that says what is expected is a step of its own.
func (e *entry) carryOn(next *entry) {
	if label, _ := labelOf(next.text); next.listed || next.code || len(e.inner) > 0 || label != "" {
		e.inner = append(e.inner, next)
	} else if len(e.text) <= maxLineBytes { // Any longer, and the step will be refused as it is.
		e.text = strings.TrimSpace(e.text + " " + next.text)
	}
}

func indentOf(line string) int {
	margin := line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
	return len([]rune(margin)) + 3*strings.Count(margin, "\t")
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
		indent := indentOf(line)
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
