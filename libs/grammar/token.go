package grammar

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// A token is a word, a punctuation mark or a quoted string.
type token struct {
	// word is in lower case, and empty for a quoted string, so that quoted
	// text never matches vocabulary.
	word string
	// text is as written, without quotes.
	text   string
	quoted bool
	// opens is set where a capital means nothing: at the start, or after a label or full stop.
	opens bool
	// from and to are byte offsets in the step, quotes included.
	from, to int
	// aside is the remark that followed it, once that has been taken out of the step.
	aside aside
	// recalled is set if it stands for words that point at a remembered value.
	recalled bool
	// target is set if it stands in for a selector, or for a term of the glossary.
	target *corev1.Target
}

var errUnclosedQuote = errors.New("a quote is opened and never closed")

// closers gives, for each opening quote, the marks that may close it. Editors
// often curl only one of a pair.
var closers = map[rune]string{
	'\'': `'’`, '‘': `’'‘`, '’': `’'`, '"': `"”`, '“': `”"“`, '”': `”"`, '„': `“”"`, '«': `»`, '`': "`",
}

const (
	trailingMarks = ".,;:"
	afterQuote    = ".,;:!?)"
)

var contractions = map[string][2]string{
	"isn't": {"is", "not"}, "aren't": {"are", "not"}, "wasn't": {"was", "not"}, "doesn't": {"does", "not"},
	"don't": {"do", "not"}, "shouldn't": {"should", "not"}, "mustn't": {"must", "not"}, "can't": {"can", "not"},
	"cannot": {"can", "not"}, "hasn't": {"has", "not"}, "won't": {"will", "not"}, "i'm": {"i", "am"},
	"you'll":  {"you", "will"},
	"there's": {"there", "is"}, "it's": {"it", "is"}, "that's": {"that", "is"}, "i've": {"i", "have"}, "we're": {"we", "are"},
	"you're": {"you", "are"}, "didn't": {"did", "not"}, "weren't": {"were", "not"}, "haven't": {"have", "not"},
}

func tokenize(step string) (span, error) { return tokenizeFrom(step, 0) }

func tokenizeFrom(step string, start int) (span, error) {
	var tokens span
	for at := start; at < len(step); {
		first, size := utf8.DecodeRuneInString(step[at:])
		switch {
		case isSpace(first):
			at += size
		// A lone « is an arrow.
		case closers[first] != "" && (first != '«' || strings.Contains(step[at:], "»")):
			end, endSize := closingQuote(step, at+size, closers[first])
			if end < 0 {
				return nil, errUnclosedQuote
			}
			tokens = append(tokens, token{text: step[at+size : end], quoted: true, from: at, to: end + endSize})
			at = end + endSize
		default:
			end := wordEnd(step, at)
			tokens = appendWord(tokens, step, at, end)
			at = end
		}
	}
	for i := range tokens {
		tokens[i].opens = i == 0 || tokens[i-1].word == "." || (tokens[i-1].word == ":" || dashes[tokens[i-1].word]) && i <= 3 && (labels[tokens[0].word] || tokens[0].word == "result")
	}
	return tokens, nil
}

// isSpace includes the zero-width characters that come with pasted text.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// closingQuote finds the first closer that ends a word, so that the apostrophe
// in 'Don't save' is passed over.
func closingQuote(step string, from int, marks string) (at, size int) {
	for i, r := range step[from:] {
		if !strings.ContainsRune(marks, r) {
			continue
		}
		rest := strings.TrimLeft(step[from+i+utf8.RuneLen(r):], afterQuote)
		if next, _ := utf8.DecodeRuneInString(rest); rest == "" || isSpace(next) {
			return from + i, utf8.RuneLen(r)
		}
	}
	return -1, 0
}

// wordEnd stops at a space, or after the colon of a label such as "Verify:the".
func wordEnd(step string, from int) int {
	end := len(step)
	if i := strings.IndexFunc(step[from:], isSpace); i >= 0 {
		end = from + i
	}
	if label, _, ok := strings.Cut(step[from:end], ":"); ok && strings.TrimFunc(step[:from], isSpace) == "" && labels[strings.ToLower(label)] {
		return from + len(label) + 1
	}
	return end
}

// titles have a full stop that ends no sentence.
var titles = setOf("Dr|Mr|Mrs|Ms|Prof|St")

func appendWord(tokens []token, step string, from, to int) []token {
	core := from + len(strings.TrimRight(step[from:to], trailingMarks))
	if strings.HasSuffix(step[from:to], "...") {
		core = to // "Loading..." is one word.
	}
	if core < to && step[core] == '.' && titles[step[from:core]] && to < len(step) {
		core++
	}
	if text := step[from:core]; text != "" {
		word := strings.ToLower(strings.ReplaceAll(text, "’", "'"))
		if pair, ok := contractions[word]; ok {
			tokens = append(tokens, token{word: pair[0], text: text, from: from, to: core})
			word = pair[1]
		}
		tokens = append(tokens, token{word: word, text: text, from: from, to: core})
	}
	for at := core; at < to; at++ {
		tokens = append(tokens, token{word: step[at : at+1], text: step[at : at+1], from: at, to: at + 1})
	}
	return tokens
}

// A span is a run of tokens.
type span []token

// phrase is the span's words in lower case; quoted text leaves a gap.
func (s span) phrase() string {
	if len(s) == 1 {
		return s[0].word
	}
	words := make([]string, len(s))
	for i, t := range s {
		words[i] = t.word
	}
	return strings.Join(words, " ")
}

func (s span) has(words set) bool {
	for i := range s {
		if words[s[i].word] {
			return true
		}
	}
	return false
}

func (s span) isQuote() bool { return len(s) == 1 && s[0].quoted }

// isPlain is true for one or more words with no quoted string among them.
func (s span) isPlain() bool {
	for _, t := range s {
		if t.quoted || strings.ContainsAny(t.text, `"“”`) {
			return false
		}
	}
	return len(s) > 0
}

// cutPrefix removes the longest phrase of the set from the span's start.
func (s span) cutPrefix(phrases set) (rest span, found bool) {
	for n := min(len(s), longestPhrase); n > 0; n-- {
		if s[:n].in(phrases) {
			return s[n:], true
		}
	}
	return s, false
}

// in is phrases[s.phrase()] without the allocation, which would be most of the cost of reading.
func (s span) in(phrases set) bool {
	phrase := make([]byte, 0, 64)
	for i := range s {
		if i > 0 {
			phrase = append(phrase, ' ')
		}
		phrase = append(phrase, s[i].word...)
	}
	return phrases[string(phrase)]
}

// cutSuffix removes the longest phrase of the set from the span's end.
func (s span) cutSuffix(phrases set) (rest span, found bool) {
	for n := min(len(s), longestPhrase); n > 0; n-- {
		if s[len(s)-n:].in(phrases) {
			return s[:len(s)-n], true
		}
	}
	return s, false
}

// split cuts the span at each phrase of the set. A part may be empty.
func (s span) split(separators set) []span {
	var parts []span
	start := 0
	for at := 0; at < len(s); {
		if rest, ok := s[at:].cutPrefix(separators); ok {
			parts = append(parts, s[start:at])
			at = len(s) - len(rest)
			start = at
		} else {
			at++
		}
	}
	return append(parts, s[start:])
}
