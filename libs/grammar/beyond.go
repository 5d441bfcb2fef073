package grammar

import (
	"regexp"
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Clauses about mail (mail.go, mail_checks.go), scripts (scripts.go), stubs (routes.go) and codes (codes.go) hold addresses and
// source text, so they are read with the cursor of requests. They may stand beside clauses about the page.

var (
	beyondWord = regexp.MustCompile(`(?i)mail|inbox|script|\bjs\b|eval|block|stub|mock|code|otp|after|` + "`")
	connector  = regexp.MustCompile(`(?i)^(?:[,;]? +(?:and then|and|then)|[,;.]) +`)
)

// readBeyond reads a step that has such a clause. ok is false for any other.
func readBeyond(step string, past context) (reading Reading, ok bool) {
	if !past.mailLast && !beyondWord.MatchString(step) {
		return reading, false
	}
	for _, join := range joins(step) {
		c := &cursor{step: step, at: join[1], past: past}
		c.past.mailLast = past.mailLast && join[1] == 0
		if !c.beyond() {
			if c.problem != "" {
				return Reading{Problem: c.problem, Advice: c.advice, Passwords: c.secrets}, true
			}
			continue
		}
		if join[0] > 0 {
			// What follows a condition might or might not be under it.
			if reading = readWords(step[:join[0]], past, false); reading.Instructions == nil || flow.Parts[*corev1.Conditional](reading.Instructions...) != nil {
				return Reading{}, false
			}
		}
		if past = past.after(reading.Instructions); !addressMail(c.found, past.address) {
			return Reading{Problem: "The step does not say whom the message is to.", Advice: mailExample, Passwords: reading.Passwords}, c.waits
		}
		reading = reading.then(Reading{Instructions: c.found, Passwords: c.secrets, Defines: c.defines}, 0)
		if c.done() {
			return reading, true
		}
		return reading.then(read(step[c.at:], past.after(c.found), false), c.at), true
	}
	return reading, false
}

// joins returns where each clause may end and the next begin, the start of the step first.
func joins(step string) [][2]int {
	all := [][2]int{{0, 0}}
	tokens, _ := tokenize(step) // With an open quote, there is only the start.
	for _, t := range tokens[:min(len(tokens), maxTokens)] {
		if found := connector.FindString(step[t.to:]); found != "" && t.to >= all[len(all)-1][1] {
			all = append(all, [2]int{t.to, t.to + len(found)})
		}
	}
	return all
}

// then adds the reading of a later part of the step, which starts at from.
func (r Reading) then(later Reading, from int) Reading {
	for _, at := range later.Passwords {
		r.Passwords = append(r.Passwords, [2]int{from + at[0], from + at[1]})
	}
	if later.Instructions == nil {
		return Reading{Problem: later.Problem, Advice: later.Advice, Passwords: r.Passwords}
	}
	r.Instructions, r.Defines = slices.Concat(r.Instructions, later.Instructions), slices.Concat(r.Defines, later.Defines)
	return r
}

// beyond reads one clause, and what joins it to the next.
func (c *cursor) beyond() bool {
	for more := true; more; {
		more = c.eat(httpLeadIns) != ""
	}
	start := c.at
	for _, read := range []func() bool{c.awaitMail, c.followLink, c.keepFromMail, c.checkMail, c.seenInMail, c.script, c.route, c.keepCode, c.keepAfter} {
		if c.at, c.found, c.defines, c.secrets = start, nil, nil, nil; read() && (c.done() || c.eat(httpJoiners) != "") {
			return true
		} else if c.problem != "" {
			break
		}
	}
	return false
}

func (c *cursor) emit(instruction *corev1.Instruction) bool {
	c.found = append(c.found, instruction)
	return true
}

// quoted reads text in quotes, or a variable. It reads nothing else.
func (c *cursor) quoted() (text string, ok bool) {
	defer c.undoUnless(&ok)()
	v, ok := c.value()
	return v.text, ok && v.text != "" && (v.quoted || flow.Variables(v.text) != nil)
}

// naming reads "as NAME".
func (c *cursor) naming() (name string) {
	if c.eat("as|in|into") == "" {
		return ""
	}
	v, _ := c.value()
	if name = variable(span{{text: v.text, quoted: v.quoted && flow.Variables(v.text) == nil}}); name != "" {
		c.defines = append(c.defines, name)
	}
	return name
}
