package match

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Reported speech: "a message says the account was created".

var (
	stopWords = wordSet(`a an the is are was were be been being am has have had do does did will would can could should may shall it its this that these those
		of to in on at for with by from as and or my your our their his her i you we they me us there now just please about so some any whether if yet
		youre im ive youve theyre weve currently only also still really already`)
	negators = wordSet("not no never cannot cant couldnt didnt doesnt dont isnt arent wasnt werent wont hasnt havent none nothing nobody without unable failed fail fails failure")
	// senses gives the words that messages use for one meaning. Those after "!" deny it.
	senses = senseTable(
		"valid correct right ! invalid incorrect wrong bad", "match identical same equal ! mismatch differ different", "create add", "confirm confirmation sure", "delete deletion", "delete remove removal",
		"save store", "update change modify", "require mandatory need must ! optional", "allow permit authorize authorise permission ! deny forbid forbidden unauthorized",
		"exist ! missing", "take use", "sign log", "username user", "find found", "available ! unavailable", "success successful successfully succeed ! unsuccessful")
	opposites   = groups("creat delet", "enabl disabl", "open close", "accept reject", "approv reject", "lock unlock", "start stop", "in out")
	hedges      = wordSet("who once until unless when whenever after before partially partly almost nearly")
	numberWords = strings.Fields("one two three four five six seven eight nine ten")
	sentenceEnd = regexp.MustCompile(`[.!?;:]\s+|,\s+but\s+`)
)

type sense struct {
	word   string
	denies bool
}

func senseTable(lists ...string) map[string]sense {
	all := map[string]sense{}
	for _, list := range lists {
		words, denies := strings.Fields(list), false
		for _, word := range words {
			if denies = denies || word == "!"; word != "!" {
				all[stem(word)] = sense{stem(words[0]), denies}
			}
		}
	}
	return all
}

func negated(all []string) bool {
	return slices.ContainsFunc(all, func(word string) bool { return negators[word] || word == "0" || senses[stem(word)].denies })
}

// gistOf returns the meanings of a sentence's content words.
func gistOf(all []string) []string {
	var gist []string
	for i, word := range all {
		// "Signed in" and "signed out" differ in a small word.
		particle := (word == "in" || word == "out") && i > 0 && senses[stem(all[i-1])].word == "sign"
		modal := (word == "need" || word == "needs" || word == "want") && i+1 < len(all) && all[i+1] == "to"
		if stopWords[word] && !particle || negators[word] || modal {
			continue
		}
		if n := slices.Index(numberWords, word); n >= 0 {
			word = strconv.Itoa(n + 1)
		}
		if s, known := senses[stem(word)]; known {
			gist = append(gist, s.word)
		} else {
			gist = append(gist, stem(word))
		}
	}
	return gist
}

// Agreement is how far what a page says bears out a report of it.
type Agreement int

// The agreements, from least to most.
const (
	// Unrelated has less than half of the report's content words.
	Unrelated Agreement = iota
	// Unclear has most of them, and may say the same in other words.
	Unclear
	// Contradicts has them all, with the opposite meaning.
	Contradicts
	Agrees
)

// Agree compares a report with messages, each of one or more lines, and returns
// the best agreement and the sentence that has it. For a topic, negation does not matter.
func Agree(report string, topic bool, messages [][]string) (best Agreement, sentence string) {
	claim := words(report)
	want := gistOf(claim)
	// A message that does not deny a thing need not say "successfully".
	if len(want) > 1 && !negated(claim) {
		want = slices.DeleteFunc(want, func(word string) bool { return word == "success" })
	}
	for _, lines := range messages {
		var sentences []string
		for _, line := range lines {
			sentences = append(sentences, sentenceEnd.Split(line, -1)...)
		}
		contradicted, whole := false, strings.Join(lines, " ")
		for at, text := range append(sentences, whole) {
			// The message as a whole counts only if it is short, and no sentence of it says otherwise.
			if at == len(sentences) && (contradicted || len(text) > longestLabel) {
				break
			}
			agreement := agree(want, claim, topic, words(text))
			if agreement == Agrees && !topic {
				agreement = inTime(claim, words(text), strings.Contains(whole, text+"?") || strings.HasSuffix(text, "?"))
			}
			if contradicted = contradicted || agreement == Contradicts; agreement > best {
				best, sentence = agreement, text
			}
		}
	}
	return best, sentence
}

func agree(want, claim []string, topic bool, said []string) Agreement {
	denied := negated(claim)
	have := gistOf(said)
	lacking := slices.DeleteFunc(slices.Clone(want), func(word string) bool { return slices.Contains(have, word) })
	opposed := func(word string) bool {
		return hasDigit(word) || slices.ContainsFunc(opposites[word], func(other string) bool { return slices.Contains(have, other) })
	}
	switch {
	case len(want) == 0:
		return Unclear
	// "Users who were added get a mail" does not say that one was.
	case len(lacking) == 0 && !topic && slices.ContainsFunc(said, func(word string) bool { return hedges[word] && !slices.Contains(claim, word) }) && negated(said) == denied:
		return Unclear
	// "2 of 5 were sent" does not say that 5 were, nor "from A to B" that it was from B.
	case len(lacking) == 0 && !topic && (hasDigit(wordAfter("of", said)) && !slices.Contains(claim, "of") && slices.Contains(claim, wordAfter("of", said)) ||
		slices.Contains(claim, "to") && wordAfter("from", claim) != "" && wordAfter("from", claim) == wordAfter("to", said)):
		return Unclear
	case len(lacking) == 0 && (topic || negated(said) == denied):
		return Agrees
	case len(lacking) == 0, len(lacking) < len(want) && !slices.ContainsFunc(lacking, func(word string) bool { return !opposed(word) }):
		return Contradicts
	case 2*len(lacking) <= len(want):
		return Unclear
	}
	return Unrelated
}

// wordAfter returns the first content word that follows word; "" if none does.
func wordAfter(word string, all []string) string {
	if at := slices.Index(all, word); at >= 0 {
		if next := slices.IndexFunc(all[at:], func(each string) bool { return !stopWords[each] }); next >= 0 {
			return all[at+next]
		}
	}
	return ""
}

// statuses are the lower-case words that pages do show as a value.
var statuses = wordSet(`open closed paid unpaid pending active inactive draft published live done completed cancelled canceled shipped delivered approved
	rejected failed passed enabled disabled high medium low normal yes no true false on off none new resolved archived public private`)

// IsOpinion is true for lower-case words that may say what a value is like, rather than what it is.
func IsOpinion(text string) bool {
	return text == strings.ToLower(text) && !statuses[text] && !strings.ContainsFunc(text, func(r rune) bool { return !isLetter(r) && r != ' ' })
}
