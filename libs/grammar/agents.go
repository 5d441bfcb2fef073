package grammar

import (
	"cmp"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// Statements about who did what to a record. A row may name several people, so it matters in which column.

// agents gives what a page may call the person of a participle or preposition.
var agents = map[string]string{
	"assigned to": "assignee", "created by": "creator|author", "reported by": "reporter", "opened by": "author|reporter", "owned by": "owner",
	"written by": "author", "posted by": "author", "sent by": "sender|from", "sent to": "recipient|to", "addressed to": "recipient|to", "paid by": "payer", "approved by": "approver",
	"reviewed by": "reviewer", "requested by": "requester", "published by": "publisher", "managed by": "manager",
	"from": "sender", "by": "author",
}

var irregularParticiples = setOf("made|written|sent|held|taken|given|paid")

// doneBy reads "the ticket was reported by Ann".
func doneBy(c captures) instructions {
	if !strings.HasSuffix(c.noun, "ed") && !irregularParticiples[c.noun] || judgements[c.noun] && c.noun != "created" && c.noun != "sent" || c.noun == "sorted" || c.noun == "followed" || c.noun == "redirected" {
		return nil
	}
	label := c.noun + " " + c.lastPhrase()
	owner := c.target(0)
	if owner.GetQuoted() || owner.GetOrdinal() != 0 || strings.Contains(owner.GetName(), " ") || owner.GetName() != strings.ToLower(owner.GetName()) {
		return agentIs(c, label)
	}
	// "The ticket" is the page, which says so in a sentence or under a label.
	said := c
	said.values, said.targets = []value{{text: label + " " + c.values[0].text}}, nil
	if agents[label] == "" || c.negated {
		return reports(said)
	}
	who := &corev1.Target{Name: label, Quoted: true, Words: "the label '" + label + "'"}
	for noun := range strings.SplitSeq(agents[label], "|") {
		who.Alternatives = append(who.Alternatives, &corev1.Target{Name: noun, Words: "the " + noun})
	}
	c.targets = []*corev1.Target{who}
	return anyOf(reports(said), compareContent(c))
}

// agentOf returns the record whose person a target is, since that is what "it" then means; nil for any other target.
func agentOf(t *corev1.Target) *corev1.Target {
	if !strings.HasPrefix(t.GetWords(), "the '"+t.GetName()+"' of ") || t.GetQuoted() {
		return nil
	}
	return cmp.Or(t.GetWithin(), t.GetAnchor())
}

// recordSays is for "the message is from Ann".
func recordSays(c captures) instructions { return agentIs(c, c.lastPhrase()) }

// agentIs looks in the column that label names or, in a record with no columns, anywhere.
// Which part of that names the person cannot be told, so "not" is refused.
func agentIs(c captures, label string) instructions {
	owner := c.target(0)
	if c.negated || leaves[owner.GetKind()] || owner.GetOrdinal() == 0 && owner.GetName() == "" && owner.GetKind() != corev1.Kind_KIND_MAIN {
		return nil
	}
	if label != "for" {
		participle, _, _ := strings.Cut(label, " ")
		part := func(name string) *corev1.Target {
			return property(&corev1.Target{Name: name, Words: "the '" + name + "'"}, owner)
		}
		who := part(participle)
		for name := range strings.SplitSeq(agents[label], "|") {
			if name != "" {
				who.Alternatives = append(who.Alternatives, part(name))
			}
		}
		c.targets = []*corev1.Target{who}
	}
	return compareContent(withOperator(c, "contains"))
}
