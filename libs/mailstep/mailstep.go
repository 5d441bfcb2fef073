// Package mailstep judges messages and reads values from them. It is pure, and never guesses between two values.
package mailstep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// has compares as a check on a page does: in any letter case, and by whole words.
func has(text, want string, whole bool) bool {
	if whole {
		return match.CompareText(text, corev1.Operator_OPERATOR_EQUALS, want)
	}
	return match.CompareText(text, corev1.Operator_OPERATOR_CONTAINS, want)
}

// searched is what every reader sees or, for a text that must be absent, what any could.
func searched(m *corev1.Mail, absent bool) string {
	if absent {
		return m.GetBody() + "\n" + m.GetUnshown()
	}
	return m.GetBody()
}

func isFrom(m *corev1.Mail, sender string) bool {
	if !strings.Contains(sender, "@") {
		return has(m.GetFrom(), sender, false)
	}
	from := strings.TrimSuffix(strings.TrimSpace(m.GetFrom()), ">")
	from, sender = strings.ToLower(from[strings.LastIndex(from, "<")+1:]), strings.ToLower(sender)
	return from == sender || sender[0] == '@' && strings.HasSuffix(from, sender) || has(m.GetFrom(), sender, true)
}

// Fits reports whether a message is the kind that is waited for. sure is false if that cannot be told.
func Fits(want *corev1.AwaitMail, m *corev1.Mail) (fits, sure bool) {
	fits = slices.ContainsFunc(m.GetTo(), func(to string) bool { return strings.EqualFold(to, strings.TrimSpace(want.GetTo())) }) &&
		(want.GetFrom() == "" || isFrom(m, want.GetFrom())) && (want.GetSubject() == "" || has(m.GetSubject(), want.GetSubject(), !want.GetSubjectContains()))
	switch {
	case !fits:
		return false, true
	case want.GetContaining() != "" && !has(searched(m, want.GetNegated()), want.GetContaining(), false):
		return false, m.GetUnread() == ""
	case want.GetAbout() == "" || want.GetSubject() != "":
		return true, true
	}
	// A body speaks of many things, so there only the author's own words count.
	stems, headings := match.Stems(m.GetSubject()+" "+m.GetBody()), m.GetSubject()
	for _, link := range m.GetLinks() {
		headings += " " + link.GetText()
	}
	fits = !slices.ContainsFunc(strings.Fields(want.GetAbout()), func(word string) bool {
		return !serves(headings, word) && slices.ContainsFunc(match.Stems(word), func(stem string) bool { return !slices.Contains(stems, stem) })
	})
	return fits, fits
}

// purposes holds the starts of words that applications use for one another.
var purposes = [][]string{{"confirm", "verif", "activat", "validat"}, {"reset", "recover"}, {"magic", "sign in", "signin", "log in", "login"}, {"invit"}}

var notLetters = regexp.MustCompile(`[^\pL\pN]+`)

// serves is true if text has the author's words, or others for the same purpose. "Deactivate" does not start with "activat".
func serves(text, words string) bool {
	plain := func(text string) string {
		return " " + strings.TrimSpace(notLetters.ReplaceAllString(strings.ToLower(text), " "))
	}
	text, words = plain(text), plain(words)
	in := func(text string) func(string) bool {
		return func(start string) bool { return strings.Contains(text, " "+start) }
	}
	return strings.Contains(text, words) || slices.ContainsFunc(purposes, func(alike []string) bool {
		return slices.ContainsFunc(alike, in(words)) && slices.ContainsFunc(alike, in(text))
	})
}

// Wanted words what is waited for, to follow "no message".
func Wanted(want *corev1.AwaitMail) string {
	text, subject := "to "+want.GetTo(), " with the subject "
	if want.GetSubjectContains() {
		subject = " with a subject that contains "
	}
	for _, part := range [][2]string{{" about ", want.GetAbout()}, {" from ", want.GetFrom()}, {subject, want.GetSubject()}, {" containing ", want.GetContaining()}} {
		if part[1] != "" {
			text += part[0] + outcome.Quote(part[1])
		}
	}
	if want.GetOrdinal() > 1 {
		text += fmt.Sprintf(", as number %d or later,", want.GetOrdinal())
	}
	return text
}

// Line names a message.
func Line(m *corev1.Mail) string {
	return fmt.Sprintf("%s, from %s, to %s", outcome.Quote(m.GetSubject()), outcome.Quote(m.GetFrom()), outcome.Quote(strings.Join(m.GetTo(), ", ")))
}

func unread(use *corev1.MailUse, m *corev1.Mail) *corev1.Outcome {
	if part := use.GetPart(); m.GetUnread() == "" || part == corev1.MailPart_MAIL_PART_SUBJECT || part == corev1.MailPart_MAIL_PART_SENDER {
		return nil
	}
	return outcome.Error("The message's body was not read, because %s.", m.GetUnread())
}

// Judge gives the verdict of a check on a message.
func Judge(use *corev1.MailUse, m *corev1.Mail) *corev1.Outcome {
	if verdict := unread(use, m); verdict != nil {
		return verdict
	}
	var holds bool
	var seen string
	switch want := use.GetText(); use.GetPart() {
	case corev1.MailPart_MAIL_PART_SUBJECT:
		holds, seen = has(m.GetSubject(), want, use.GetWhole()), "The message's subject is "+outcome.Quote(m.GetSubject())+"."
	case corev1.MailPart_MAIL_PART_SENDER:
		holds, seen = isFrom(m, want), "The message is from "+outcome.Quote(m.GetFrom())+"."
	case corev1.MailPart_MAIL_PART_ATTACHMENT:
		holds = slices.ContainsFunc(m.GetAttachments(), func(name string) bool { return want == "" || strings.EqualFold(name, want) })
		if seen = "The message has no attachment."; m.GetAttachments() != nil {
			seen = "The message has the attachments " + outcome.Quote(strings.Join(m.GetAttachments(), ", ")) + "."
		}
	case corev1.MailPart_MAIL_PART_LINK:
		holds, seen = len(linksFor(use, m)) > 0, listLinks("The message's links are:", m.GetLinks())
	default:
		if holds, seen = has(searched(m, !use.GetExpected()), want, false), "The message contains "+outcome.Quote(want)+"."; !holds {
			seen = fmt.Sprintf("The message does not contain %s. %s", outcome.Quote(want), opening(m))
		}
	}
	verdict := outcome.Fail("%s", seen)
	if holds == use.GetExpected() {
		verdict = outcome.Pass("%s", seen)
	}
	verdict.Confidence = 1
	return verdict
}

// opening leaves out addresses, which may hold a token.
func opening(m *corev1.Mail) string { return "It says: " + outcome.Quote(withoutLinks(m)) }
