package extract

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/qamesh/qamesh/services/ticket/internal/richtext"
)

// A role is what a part of a ticket is for.
type role int

const (
	unknown role = iota
	aside
	excluded
	ideas
	criteria
	named // one scenario, under its name
	examples
	background
	preconditions
	reproduction
	procedure
	expected
	actual
)

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

// titles are matched in order, in lower case, with no punctuation.
var titles = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{excluded, whole(`out of scope|not in scope|non goals?|won t (do|fix)|future( work| ideas)?|fora d[eo] escopo`)},
	{ideas, whole(`acceptance (ideas|thoughts)|open questions`)},
	{criteria, whole(`(\w+ )?(acceptance|success|exit) (criteri(as?|on)|tests?|conditions)( \w+){0,2}|acceptance|acs?|a c|criteria|criterion|conditions of satisfaction|definition of done|dod|done when|` +
		`(functional |business )?requirements?|business rules|(test )?scenarios|test cases|crit[eé]rios? de (aceite|aceitação|aceptación)|(akzeptanz|abnahme)kriterien|critères d acceptation|acceptatiecriteria|критерии при[её]мки`)},
	{named, whole(`(test )?(scenario|scénario|cenário|escenario|szenario)( outline| template)?( \d+)*|test case( \d+)*|(ac|tc) ?\d+( \d+)*`)},
	{examples, whole(`examples?( table| data)?|test data|exemplos|ejemplos|beispiele|exemples`)},
	{background, whole(`background`)},
	{preconditions, whole(`pre ?conditions?|pre ?requisites?|pré condições|precondiciones|vor(aussetzungen|bedingungen)|préconditions|prérequis`)},
	{reproduction, whole(`((steps?|how) )?to (reproduce|replicate|repro|recreate)( the \w+)?|repro(duce|duction)?( steps)?|replication steps|str|passos para reproduzir|pasos para reproducir|schritte zu[rm] reprodu\w+|étapes (pour reproduire|de reproduction)`)},
	{procedure, whole(`(test(ing)? |qa )?steps|steps to (test|verify)|how to (test|verify)|(user |main )?flow|happy path|passos|pasos|schritte|étapes`)},
	{expected, whole(`expected( results?| behaviou?rs?| outcomes?| output)?|expectations?|desired (result|behaviou?r)|what (should happen|should have happened|(did )?(i|you) expect(ed)?( to (happen|see))?)|(resultado|comportamento|comportamiento) esperado|erwartetes (ergebnis|verhalten)|(résultat|comportement) attendu`)},
	{actual, whole(`(actual|observed)( results?| behaviou?rs?| outcomes?| output)?|current (result|behaviou?r)|what (actually )?happen(s|ed)( instead)?|(resultado|comportamento|comportamiento) (atual|actual|obtido|obtenido)|tatsächliches (ergebnis|verhalten)|(résultat|comportement) (obtenu|actuel|observé)`)},
	{aside, whole(`((technical|tech|dev|design|implementation|validation|additional|other|qa) )?(notes?|details|info|information|context|comments?)|description|summary|title|feature|rule|(user )?story|problem|goal|impact|environment|browser|version|severity|priority|` +
		`designs?|figma|mockups?|links?|references?|attachments?|screenshots?|logs?|workaround|dependencies|tasks|(implementation|execution) plan|(likely|root) cause|evidence`)},
}

var remark = regexp.MustCompile(`\([^()]*\)`)

// plain returns the words of a title or a header, in lower case.
func plain(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(remark.ReplaceAllString(title, "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}

func roleOf(title string) role {
	const longest = 80
	if len(title) <= longest {
		words := plain(handNumber.ReplaceAllString(title, ""))
		for _, each := range titles {
			if each.pattern.MatchString(words) {
				return each.role
			}
		}
	}
	return unknown
}

var labelled = regexp.MustCompile(`^(?:'([^']{2,40})' |(.{2,60}?)(?: ?[:：]| [–—-] ))\s*(.*)$`)

// label reads a known title, and any words that follow it on its line.
func label(b block) (r role, rest string, ok bool) {
	if m := labelled.FindStringSubmatch(b.Text); m != nil {
		r, rest = roleOf(m[1]+m[2]), m[3]
		// "Title: Hello" in a list is a field and its value, and so is a name in quotes.
		if r == aside && rest != "" && (b.Kind == richtext.Item || m[1] != "") || r == examples && rest != "" && b.Kind == richtext.Item {
			r = unknown
		}
	}
	if r == unknown && (b.Kind != richtext.Item || b.Bold) {
		r, rest = roleOf(b.Text), ""
	}
	return r, rest, r != unknown
}

// Titles that are only styled as such rank below real headings.
const (
	boldRank = 7 + iota
	colonRank
	bareRank
)

func rank(b block) int {
	switch {
	case b.Kind == richtext.Heading:
		return b.Level
	case b.Bold:
		return boldRank
	case strings.Contains(b.Text, ":"):
		return colonRank
	}
	return bareRank
}

// isTitle judges a line that has none of the known titles.
func isTitle(b block, rest []block) bool {
	if b.Kind == richtext.Heading {
		return true
	} else if _, _, isStep := keyword(b.Text); isStep || b.Kind != richtext.Line || b.Level > 0 && b.Follows && !b.Bold || b.Text == "" || len(rest) == 0 {
		return false
	} else if !isName(b.Text) && !opening.MatchString(rest[0].Text) {
		return false
	}
	words := len(strings.Fields(b.Text))
	if strings.HasSuffix(b.Text, ":") {
		return words <= 3 && !leadIn.MatchString(b.Text) || b.Bold
	}
	return !strings.HasSuffix(b.Text, ".") && (b.Bold && words <= 10 || !b.Follows && words <= 6 && rest[0].Kind == richtext.Item && !modal.MatchString(b.Text))
}

var leadIn = regexp.MustCompile(`(?i)\b(shows?|has|have|contains?|displays?|lists?|includes?|sees?|with|in):$`)

// A section is the blocks under one title.
type section struct {
	role role
	// title is a scenario's name, or a heading among criteria.
	title  string
	blocks []block
	// amongCriteria is set for all that is under a title of criteria.
	amongCriteria bool
	// resumes is set for steps that go on after a result.
	resumes bool
	// depth is 1 under "Feature:" and 2 under "Rule:", each of which ends the backgrounds of the last; otherwise 0.
	depth int
	// isPlain is set if its title is a line with a colon, as Gherkin's are.
	isPlain bool
}

var depths = map[string]int{"feature": 1, "rule": 2}

// split starts with a section in the given role, which is that of a field's label.
func split(blocks []block, first role) []section {
	all := []section{{role: first, amongCriteria: first == criteria}}
	// outer is the rank of the title of the criteria or exclusions in hand, and inner that of the first one under it.
	outer, inner := 0, 0
	var c cursor
	for i, b := range blocks {
		last := &all[len(all)-1]
		r, rest, known := label(b)
		next := section{role: r, amongCriteria: last.amongCriteria, isPlain: rank(b) == colonRank}
		if r == aside {
			word, _, _ := strings.Cut(plain(b.Text), " ")
			next.depth = depths[word]
		}
		inScenario := next.depth == 0 && !opening.MatchString(b.Text) && c.goesOn(blocks[i:])
		// "Expected result" between a When and its Then is only a signpost.
		if r == expected && rest == "" && last.role <= named && c.part == when && c.goesOn(blocks[i+1:]) {
			continue
		}
		c.pass(b)
		within := last.amongCriteria || last.role == excluded
		below := within && (rank(b) > outer || rank(b) == inner || inner == 0 && len(last.blocks) == 0 && rank(b) >= boldRank)
		switch {
		case inScenario || !known && !isTitle(b, blocks[i+1:]):
			if last.role == expected && b.Ordered && len(all) > 1 && len(last.blocks) > 0 && !last.blocks[0].Ordered {
				if before := all[len(all)-2]; before.role == procedure || before.role == reproduction {
					all = append(all, section{role: before.role, amongCriteria: last.amongCriteria, resumes: true})
				}
			}
			all[len(all)-1].blocks = append(all[len(all)-1].blocks, b)
			continue
		case last.role == excluded && (below || r == named):
			last.blocks = append(last.blocks, b)
			continue
		case r == aside && rest != "" && last.amongCriteria && b.Kind != richtext.Heading:
			if next.role = criteria; next.depth == 0 {
				continue // a note among criteria does not end them
			}
		case !known && below:
			next.role, next.title, inner = criteria, strings.TrimSuffix(b.Text, ":"), rank(b)
		case !known:
			next = section{title: strings.TrimSuffix(b.Text, ":")}
		case r == named:
			next.title = rest
			if isGherkin([]block{{Text: rest}}) {
				next.title, next.blocks = "", []block{{Text: rest}}
			}
		case r == criteria || r == aside || r == excluded || r == ideas:
			next.amongCriteria, outer, inner = r == criteria, rank(b), 0
			fallthrough
		default:
			if rest != "" {
				next.blocks = []block{{Text: rest}}
			}
		}
		all = append(all, next)
	}
	return all
}
