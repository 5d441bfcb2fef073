package match

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A gap is what separates a character from the one before it.
type gap byte

const (
	joined gap = iota
	// edge is an element's edge with no space: <a>Cart<b>2</b></a>.
	edge
	space
	// apart is a space between two elements: <a>No</a> <a>Maybe</a>.
	apart
	newBlock
)

// flowText is text with its letter case folded and its spaces taken out, so
// that a phrase can be found however the markup cuts it up.
type flowText struct {
	letters string
	// gaps has an entry for each byte of letters, and one for the end.
	gaps []gap
	// starts has the offset in letters of each node, and one for the end.
	starts []int
}

type textBuilder struct {
	letters strings.Builder
	gaps    []gap
	starts  []int
	last    rune
	// What has been passed since the last character.
	spaced, left, entered, broke bool
	// lower is set if the last run of text ended in a small letter, and hump if a capital starts the one after it.
	lower, hump bool
}

func newTextBuilder(nodes int) *textBuilder {
	return &textBuilder{starts: make([]int, 0, nodes+1), broke: true}
}

func (b *textBuilder) enter(node *corev1.Node) {
	b.starts = append(b.starts, b.letters.Len())
	if node.GetTag() == "" {
		b.write(node.GetText())
		return
	}
	b.entered, b.broke = true, b.broke || node.GetBlock()
}

func (b *textBuilder) leave(node *corev1.Node) {
	if node.GetTag() != "" {
		b.left, b.broke = true, b.broke || node.GetBlock()
	}
}

func (b *textBuilder) write(text string) {
	first, _ := utf8.DecodeRuneInString(text)
	b.hump = b.lower && unicode.IsUpper(first)
	last, _ := utf8.DecodeLastRuneInString(text)
	b.lower = unicode.IsLower(last)
	for _, r := range Fold(text) {
		if r == ' ' {
			b.spaced = true
			continue
		}
		b.gaps = append(b.gaps, b.gapBefore(r))
		for range utf8.RuneLen(r) - 1 {
			b.gaps = append(b.gaps, joined)
		}
		b.letters.WriteRune(r)
		b.last, b.spaced, b.left, b.entered, b.broke = r, false, false, false, false
	}
}

func (b *textBuilder) gapBefore(r rune) gap {
	between := b.left && b.entered
	switch digit, lastDigit := unicode.IsDigit(r), unicode.IsDigit(b.last); {
	case b.broke:
		return newBlock
	case b.spaced && between:
		return apart
	case b.spaced:
		return space
	// Markup inside a word or a number does not end it: <b>1</b>3, <mark>Bread</mark>crumbs.
	case (between || b.hump && b.entered) && unicode.IsLetter(r) && unicode.IsLetter(b.last),
		(b.left || b.entered) && isWordRune(r) && isWordRune(b.last) && digit != lastDigit:
		return edge
	}
	return joined
}

func (b *textBuilder) finish() flowText {
	return flowText{letters: b.letters.String(), gaps: append(b.gaps, newBlock), starts: append(b.starts, b.letters.Len())}
}

func flow(text string) flowText {
	b := newTextBuilder(0)
	b.write(text)
	return b.finish()
}

// Fold removes the differences that a reader does not see, or that a keyboard
// cannot type: letter case, kinds of space, quote and dash, and invisible marks.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r < utf8.RuneSelf:
			return unicode.ToLower(r)
		case strings.ContainsRune("‘’‚", r):
			return '\''
		case strings.ContainsRune("“”„", r):
			return '"'
		case unicode.Is(unicode.Pd, r) || r == '−':
			return '-'
		case unicode.Is(unicode.Cf, r) || unicode.Is(unicode.Variation_Selector, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

// isWordRune leaves out the scripts that are written without spaces.
func isWordRune(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) &&
		(r < 0xe00 || !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

// find returns where want first stands in t.letters[from:to] as whole words; -1 if nowhere.
func (t flowText) find(want flowText, from, to int) int {
	for want.letters != "" && from < to {
		i := strings.Index(t.letters[from:to], want.letters)
		if i < 0 {
			break
		}
		if from += i; t.standsAt(want, from) && !t.deniedAt(from) {
			return from
		}
		from++
	}
	return -1
}

// standsAt checks the spacing in and around a run of equal letters.
func (t flowText) standsAt(want flowText, at int) bool {
	if !t.boundary(at) || !t.boundary(at+len(want.letters)) || t.signedAt(at) || t.continuesAddress(at, at+len(want.letters)) {
		return false
	}
	for i := 1; i < len(want.letters); i++ {
		have := t.gaps[at+i]
		// A phrase may span blocks, as a label and its value do, but may not
		// start in the middle of one.
		if have == newBlock && t.gaps[at] != newBlock {
			return false
		}
		if inWord := t.wordAcross(at + i); inWord && have != edge && (have == joined) != (want.gaps[i] == joined) {
			return false
		}
	}
	return true
}

func (t flowText) around(at int) (before, after rune) {
	before, _ = utf8.DecodeLastRuneInString(t.letters[:at])
	after, _ = utf8.DecodeRuneInString(t.letters[at:])
	return before, after
}

func (t flowText) wordAcross(at int) bool {
	before, after := t.around(at)
	return isWordRune(before) && isWordRune(after)
}

// boundary is false inside a word, and inside a number such as 1,000.50.
func (t flowText) boundary(at int) bool {
	if t.gaps[at] != joined {
		return true
	}
	separator := func(i int) bool {
		return i > 0 && i+1 < len(t.letters) && strings.IndexByte(".,", t.letters[i]) >= 0 &&
			isDigit(t.letters[i-1]) && isDigit(t.letters[i+1]) && t.gaps[i] == joined && t.gaps[i+1] == joined
	}
	return !t.wordAcross(at) && !separator(at) && !separator(at-1)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// signedAt is true at the 5 of "-5" and the $ of "-$5".
func (t flowText) signedAt(at int) bool {
	before, after := t.around(at)
	return before == '-' && t.gaps[at] == joined && t.gaps[at-1] != joined && (unicode.IsDigit(after) || unicode.Is(unicode.Sc, after))
}

// wordBefore returns the word that ends at a plain space before at, and where it starts.
func (t flowText) wordBefore(at int) (word string, start int) {
	if t.gaps[at] != space {
		return "", at
	}
	start = at - 1
	for t.gaps[start] == joined && at-start < 20 { // No word of denial is longer.
		start--
	}
	return t.letters[start:at], start
}

// deniedAt is true at the "saved" of "Not saved" and "could not be saved", and
// the "refundable" of "non-refundable". None of them shows what it denies. "No 12" is a number.
func (t flowText) deniedAt(at int) bool {
	word, start := t.wordBefore(at)
	for word == "be" || word == "been" || word == "yet" || word == "longer" {
		word, start = t.wordBefore(start)
	}
	return word == "not" || word == "no" && !t.numberAt(at) || word == "never" || word == "cannot" || strings.HasSuffix(word, "n't") ||
		t.gaps[at] == joined && slices.ContainsFunc([]string{"non-", "un-"}, func(prefix string) bool {
			return strings.HasSuffix(t.letters[:at], prefix) && t.boundary(at-len(prefix))
		})
}

func (t flowText) numberAt(at int) bool {
	end := at
	for end < len(t.letters) && isDigit(t.letters[end]) && (end == at || t.gaps[end] == joined) {
		end++
	}
	return end > at && (t.gaps[end] != joined || !t.wordAcross(end))
}

// continuesAddress is true if letters[from:to] is only part of a mail address.
func (t flowText) continuesAddress(from, to int) bool {
	links := func(i int) bool {
		return i > 0 && i+1 < len(t.letters) && strings.IndexByte(".-_+", t.letters[i]) >= 0 && t.gaps[i] == joined && t.gaps[i+1] == joined &&
			isWordRune(rune(t.letters[i-1])) && isWordRune(rune(t.letters[i+1]))
	}
	return strings.Index(t.letters[from:to], "@") > 0 && (links(from-1) || links(to))
}

// compare applies an operator to t.letters[from:to].
func (t flowText) compare(operator corev1.Operator, text string, from, to int) bool {
	want := flow(text)
	has := t.letters[from:to]
	switch operator {
	case corev1.Operator_OPERATOR_EQUALS:
		return has == want.letters && (has == "" || t.standsAt(want, from))
	case corev1.Operator_OPERATOR_STARTS_WITH:
		return want.letters != "" && strings.HasPrefix(has, want.letters) && t.standsAt(want, from)
	case corev1.Operator_OPERATOR_ENDS_WITH:
		return t.find(want, max(from, to-len(want.letters)), to) >= 0
	default:
		return t.find(want, from, to) >= 0
	}
}

// CompareText compares any text as Page.Compare does a region's.
func CompareText(have string, operator corev1.Operator, want string) bool {
	t := flow(have)
	return t.compare(operator, want, 0, len(t.letters))
}

// Compare compares a region's visible text with want, by whole words and in any letter case.
func (p *Page) Compare(r Region, operator corev1.Operator, want string) bool {
	return p.text.compare(operator, want, p.text.starts[r.from]+r.skip, p.text.starts[r.to])
}

// Position orders the places where texts first stand in a region; -1 if text is not in it.
func (p *Page) Position(r Region, text string) int {
	return p.text.find(flow(text), p.text.starts[r.from], p.text.starts[r.to])
}

// PositionAmong is where text first stands in the regions: as the whole of some
// element if it does anywhere, so that "Item 1" is not found in "Item 1 copy",
// and in the page's content before its navigation.
func (p *Page) PositionAmong(regions []Region, text string) int {
	want, best, bestRank := flow(text), -1, -1
	for _, r := range regions {
		for at := p.text.find(want, p.text.starts[r.from], p.text.starts[r.to]); at >= 0; at = p.text.find(want, at+1, p.text.starts[r.to]) {
			after, _ := slices.BinarySearch(p.text.starts, at+1)
			_, ends := slices.BinarySearch(p.text.starts, at+len(want.letters))
			rank := 0
			if p.text.starts[after-1] == at && ends {
				rank++
			}
			if !p.inFurniture(after-1) && !p.inSidebar(after-1) {
				rank += 2
			}
			if rank > bestRank {
				best, bestRank = at, rank
			}
			if rank == 3 {
				return at
			}
		}
	}
	return best
}

func (p *Page) textLength(r Region) int { return p.text.starts[r.to] - p.text.starts[r.from] }

// Text is a region's visible text as the page writes it, cut after some 400 bytes.
func (p *Page) Text(r Region) string {
	var text strings.Builder
	for i := r.from; i < r.to && text.Len() < 400; i++ {
		if p.nodes[i].GetTag() == "" {
			if p.text.gaps[p.text.starts[i]] > edge {
				text.WriteByte(' ')
			}
			text.WriteString(p.nodes[i].GetText())
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// Lines is all of a region's visible text, a line for each block.
func (p *Page) Lines(r Region) []string {
	var lines []string
	var line strings.Builder
	flush := func() {
		if text := strings.Join(strings.Fields(line.String()), " "); text != "" {
			lines = append(lines, text)
		}
		line.Reset()
	}
	for i := r.from; i < r.to; i++ {
		if p.nodes[i].GetTag() != "" {
			continue
		}
		if gap := p.text.gaps[p.text.starts[i]]; gap == newBlock && p.textLength(p.region(i)) > 0 {
			flush()
		} else if gap > edge {
			line.WriteByte(' ')
		}
		line.WriteString(p.nodes[i].GetText())
	}
	flush()
	return lines
}

// Value is what a field holds, or else all that a region says, less any label.
func (p *Page) Value(r Region) string {
	if r.Node != nil && r.Value != nil {
		return r.GetValue()
	}
	text := strings.Join(p.Lines(r), " ")
	for skip := r.skip; skip > 0 && text != ""; {
		first, size := utf8.DecodeRuneInString(text)
		text, skip = text[size:], skip-len(strings.TrimSpace(Fold(string(first))))
	}
	return strings.TrimSpace(text)
}

func isLetter(r rune) bool { return unicode.IsLetter(r) }
