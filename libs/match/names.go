package match

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jinzhu/inflection"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// How well a name fits, before it is weighed by the element's kind. Scores
// less than margin apart are a tie.
const (
	exact = 1.0
	// Equal but for punctuation, spacing or a plural: "E-Mail", "log in".
	equivalent = 0.93
	// Equal but for a count or a filler word: "Issues 3", "Your email".
	decorated = 0.85
	// From a synonym, or from an id, class or test id.
	hinted = 0.76
	// Some of a label's words: "Username" for "Username or Email Address".
	partial = 0.68
	// It is the only one of its kind, on a page about what the author says.
	implied = 0.55
	margin  = 0.04
)

// A word keeps the signs that change its meaning: C++, -1, $5, 1.5.
var wordPattern = regexp.MustCompile(`(?:\B-\b)?(?:\d[.,]\d|[\pL\pN\pM\p{Sm}\p{Sc}#%@])+`)

var spelling = strings.NewReplacer("'", "", "&", " and ")

func words(text string) []string {
	folded := spelling.Replace(Fold(text))
	// Most labels need no pattern, and a large page has thousands.
	if !strings.ContainsFunc(folded, func(r rune) bool { return r != ' ' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		return strings.Fields(folded)
	}
	if all := wordPattern.FindAllString(folded, -1); all != nil {
		return all
	}
	return strings.Fields(folded)
}

var camelHump = regexp.MustCompile(`([a-z])([A-Z])`)

// A name is what an author called an element, prepared for comparing.
type name struct {
	text   string
	words  []string
	folded string
	joined string
	plural string
	quoted bool
	// described is set if the author describes the element ("the delete icon"),
	// so that another word of the same meaning will do.
	described bool
}

func newName(text string, quoted bool) name {
	n := name{text: text, words: words(text), folded: strings.Join(strings.Fields(Fold(text)), " "), quoted: quoted}
	n.joined = strings.Join(n.words, "")
	n.plural = otherNumber(n.joined)
	return n
}

// otherNumbers holds what otherNumber has worked out, since that takes some hundred patterns.
var otherNumbers, _ = lru.New[string, string](1024) // It fails only for a size below 1.

// otherNumber is the plural of a singular, and the singular of a plural.
func otherNumber(word string) string {
	other, known := otherNumbers.Get(word)
	if !known {
		if other = inflection.Plural(word); other == word {
			other = inflection.Singular(word)
		}
		otherNumbers.Add(word, other)
	}
	return other
}

// A leniency says which extra words a label may have.
type leniency int

const (
	// A button's extra word changes what it does: "Save draft" is not "Save".
	strictly leniency = iota
	// Fields and headings are often called by part of their label.
	asLabel
	// But a field's label may go on to name another thing: "Password hint".
	asField
	// A record is called by the start of its name, or by its number.
	asRecord
	// An option may go on to describe itself: "bug – Something is broken".
	asOption
)

// score says how well a label that the page shows fits the name; 0 if it does not.
func (n name) score(label string, lenient leniency) float64 {
	if label == "" || len(label) > 400 {
		return 0
	}
	// A label's closing colon and star are not part of it.
	if folded := strings.Join(strings.Fields(Fold(label)), " "); folded == n.folded || strings.TrimRight(folded, " :*") == n.folded {
		return exact
	}
	have := words(label)
	joined := strings.Join(have, "")
	// In a number, spacing and punctuation matter: "1 2" is not "12".
	if slices.Equal(have, n.words) || !hasDigit(joined) && (joined == n.joined || !n.quoted && joined == n.plural) {
		return equivalent
	}
	if (n.described || !n.quoted && utf8.RuneCountInString(joined) == 1 || utf8.RuneCountInString(joined+n.joined) == 2) && slices.Contains(synonyms[n.joined], joined) {
		return hinted
	}
	// A list's own numbering is not part of a name.
	if number := numbering.FindString(label); number != "" && !numbering.MatchString(n.text) {
		if score := n.score(label[len(number):], lenient); score >= equivalent {
			return decorated
		}
	}
	at := indexOf(have, n.words)
	// The author may add a word that says nothing: "email address" for "Email".
	if extra := len(n.words) - len(have); at < 0 && extra == 1 && (lenient == asLabel || lenient == asField) && !n.quoted && slices.Equal(have, n.words[:len(have)]) && fillers[n.words[len(have)]] {
		return hinted
	}
	if at < 0 {
		return 0
	}
	extra := slices.Concat(have[:at], have[at+len(n.words):])
	switch {
	case !slices.ContainsFunc(extra, func(word string) bool { return !n.decoration(word, label, lenient) }):
		return decorated
	case lenient == asOption && at == 0 && described.MatchString(label[min(len(label), len(n.text)):]),
		(lenient == asLabel || lenient == asField && !n.modifies(label)) && !slices.ContainsFunc(extra, func(word string) bool { return distinguishers[word] }),
		// Three words, and then a dash, are a name and a gloss on it.
		len(n.words) > 2 && at == 0 && glossed.MatchString(label[min(len(label), len(n.text)):]),
		lenient == asRecord && n.standsAlone(label):
		return partial
	}
	return 0
}

// modifies is true if the name only says what kind of other thing a label is for.
func (n name) modifies(label string) bool {
	_, rest, found := strings.Cut(Fold(label), n.folded+" ")
	next, _, _ := strings.Cut(rest, " ")
	next = strings.TrimRight(next, ":*")
	return found && next != "" && !strings.ContainsFunc(next, func(r rune) bool { return !isLetter(r) }) &&
		!sameThing[next] && !smallWords[next] && !fillers[next] && !strings.HasSuffix(next, "ed") && !takesObject[n.words[len(n.words)-1]]
}

var numbering, glossed = regexp.MustCompile(`^\s*(?:\d+\s?[.)]|#\d+:?)\s+`), regexp.MustCompile(`^ [-–—] \p{Lu}`)

// described matches what sets an option's description apart from its name.
var described = regexp.MustCompile(`^\s*[(<:,|·—–]|^ - `)

// decoration is true for a word that adds nothing to what a label means. A
// number is taken for a count ("Issues 3"), except in a record's name or beside
// another number, where it tells one from the next.
func (n name) decoration(word, label string, lenient leniency) bool {
	if hasDigit(word) {
		return !strings.ContainsFunc(word, unicode.IsLetter) &&
			(strings.Contains(label, "("+word+")") || lenient != asRecord && !hasDigit(n.joined))
	}
	return fillers[word] || !strings.ContainsFunc(word, unicode.IsLetter) || strings.Contains(Fold(label), "["+word+"]")
}

// standsAlone accepts "Zoe" in "Zoe Smith" and "#1042" in a sentence, but not
// "Buy milk" in "Buy milk chocolate", "Room" in "Room 2" or "Lee" in "Lee-Smith".
func (n name) standsAlone(label string) bool {
	if strings.ContainsAny(n.text, "0123456789@") {
		return true
	}
	rest, ok := strings.CutPrefix(label, n.text)
	next, _, _ := strings.Cut(strings.TrimPrefix(rest, " "), " ")
	return ok && next != "" && !continuesName.MatchString(rest) && !unicode.IsLower([]rune(next)[0]) && !isDigit(next[0])
}

var continuesName = regexp.MustCompile(`^-\pL`)

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func indexOf(have, want []string) int {
	for at := 0; len(want) > 0 && at+len(want) <= len(have); at++ {
		if slices.Equal(have[at:at+len(want)], want) {
			return at
		}
	}
	return -1
}

// identifiers returns the words of each of an element's ids, names and classes.
func identifiers(node *corev1.Node) [][]string {
	attributes := node.GetAttributes()
	var all [][]string
	for _, id := range append(strings.Fields(attributes["class"]), attributes["testid"], attributes["id"], attributes["name"], attributes["icon"]) {
		if id != "" {
			all = append(all, identifierWords(withoutHash(id)))
		}
	}
	return all
}

// withoutHash takes off what a bundler adds to a class: "card-xqyZlH", "Nav_link__a1B2c".
func withoutHash(id string) string {
	for _, length := range []int{6, 5} {
		at := len(id) - length
		if at < 3 || id[at-1] != '-' && id[at-1] != '_' {
			continue
		}
		var capitals, small, digits int
		for _, r := range id[at:] {
			switch {
			case unicode.IsUpper(r):
				capitals++
			case unicode.IsLower(r):
				small++
			case unicode.IsDigit(r):
				digits++
			}
		}
		if small > 0 && capitals > 1 || capitals > 0 && digits > 0 {
			return id[:at-1]
		}
	}
	return id
}

func identifierWords(id string) []string {
	if strings.ContainsFunc(id, unicode.IsUpper) {
		id = strings.ToLower(camelHump.ReplaceAllString(id, "$1 $2"))
	}
	return strings.FieldsFunc(id, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsSymbol(r) })
}

// identified scores the name against what developers call the element. A whole
// identifier beats a part of one, so "todo" is #todo before it is #new-todo.
func (n name) identified(node *corev1.Node) float64 {
	best := 0.0
	for _, id := range identifiers(node) {
		for from := range id {
			for to := from + 1; to <= len(id); to++ {
				run := strings.Join(id[from:to], "")
				if run != n.joined && (n.quoted || run != n.plural && !slices.Contains(synonyms[n.joined], run) || len(run) < 3) {
					continue
				}
				if to-from == len(id) {
					return hinted
				}
				if !n.quoted && !slices.Contains(id, "no") && !slices.Contains(id, "not") {
					best = partial
				}
			}
		}
	}
	return best
}

// calledAny is true if one of the element's identifiers ends in one of the words.
func calledAny(node *corev1.Node, last ...string) bool {
	return slices.ContainsFunc(identifiers(node), func(id []string) bool {
		if n := len(id); n > 1 && wrappers[id[n-1]] && !slices.Contains(last, id[n-1]) {
			id = id[:n-1]
		}
		return len(id) > 0 && slices.Contains(last, id[len(id)-1]) && !modifies(id)
	})
}

// wrappers end an identifier without changing what it names: "sidebar-container".
var wrappers = wordSet("container wrapper root frame")

// modifies is true for a class that says what an element has or lacks, not what it is.
func modifies(id []string) bool {
	return slices.ContainsFunc(id, func(word string) bool { return word == "has" || word == "no" || word == "with" || word == "not" })
}

// calledWith is true if any word of the element's identifiers is one of these.
func calledWith(node *corev1.Node, words map[string]bool) bool {
	return slices.ContainsFunc(identifiers(node), func(id []string) bool {
		return !modifies(id) && slices.ContainsFunc(id, func(word string) bool { return words[word] })
	})
}
