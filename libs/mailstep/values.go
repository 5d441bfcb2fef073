package mailstep

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Value returns the part of a message that a step reads or follows, or a verdict that says why there is not just one.
func Value(use *corev1.MailUse, m *corev1.Mail) (string, *corev1.Outcome) {
	if verdict := unread(use, m); verdict != nil {
		return "", verdict
	}
	var found []string
	what, whole := "code", m.GetSubject()+"\n"+m.GetBody()
	switch use.GetPart() {
	case corev1.MailPart_MAIL_PART_SUBJECT:
		return m.GetSubject(), nil
	case corev1.MailPart_MAIL_PART_LINK:
		return link(use, m)
	case corev1.MailPart_MAIL_PART_AFTER:
		what, found = "text after "+outcome.Quote(use.GetText()), match.After(whole, use.GetText())
	case corev1.MailPart_MAIL_PART_MATCH:
		pattern, err := regexp.Compile(use.GetText())
		if err != nil {
			return "", outcome.Error("The pattern is not valid: %v.", err)
		}
		what = "match for /" + use.GetText() + "/"
		for _, groups := range pattern.FindAllStringSubmatch(whole, -1) {
			found = append(found, groups[min(1, len(groups)-1)])
		}
	default:
		found = codes(m.GetSubject()+"\n"+withoutLinks(m), int(use.GetLength()))
	}
	slices.Sort(found)
	switch found = slices.DeleteFunc(slices.Compact(found), func(value string) bool { return value == "" }); len(found) {
	case 0:
		return "", outcome.Fail("The message has no %s. %s", what, opening(m))
	case 1:
		return found[0], nil
	}
	return "", outcome.Because(outcome.Advise(outcome.Error("The message has %d values that could be the %s.", len(found), what),
		"say which: Remember the text after 'Your code is' in the email as CODE"), corev1.Reason_REASON_AMBIGUOUS, "")
}

var (
	addresses = regexp.MustCompile(`(?i)https?://\S+|[\w.+-]+@[\w.-]+`)
	// A word keeps what would make it a price, a date, a time or a part of something longer.
	codeWord  = regexp.MustCompile(`\b\d{3,4}(?:[ \x{a0}]\d{3,4})+\b|[#+\p{Sc}]?[\pL\pN]+(?:[-./:,_][\pL\pN]+)*%?`)
	grouped   = regexp.MustCompile(`^(?:\d{3}[ \x{a0}-]\d{3}|\d{4}[ \x{a0}]\d{4})$`)
	codeShape = regexp.MustCompile(`^(?:\d{4,10}|[A-Z\d]{5,12}|[A-Z\d]{3,6}(?:-[A-Z\d]{3,6}){1,2})$`)
	year      = regexp.MustCompile(`^(19|20)\d\d$`)
	// codeLabel matches the end of what leads up to a code, and codeSequel the start of what follows one.
	codeLabel  = regexp.MustCompile(`(?is)\b(?:codes?|passcode|otp|pin|token|one.time password)\b(?:[^\d\n]{0,90}|[^\n]{0,90}:)\s*$`)
	otherLabel = regexp.MustCompile(`(?i)\b(?:(?:zip|post|postal|area|country|promo|discount|product|error) code|order|invoice|ticket)\W*(?:is|number|no)?\W*$`)
	codeSequel = regexp.MustCompile(`(?i)^ (?:is|as) (?:your|the)\b[^\n.]{0,40}\b(?:code|passcode|otp|pin)\b`)
)

func withoutLinks(m *corev1.Mail) string { return addresses.ReplaceAllString(m.GetBody(), "…") }

// codes returns the words that are called a code or, if none is, those that have the look of one and a line to themselves.
func codes(text string, length int) []string {
	var called, alone, sized []string
	for _, at := range codeWord.FindAllStringIndex(text, -1) {
		word, before, after := text[at[0]:at[1]], text[max(0, at[0]-120):at[0]], text[at[1]:min(len(text), at[1]+80)]
		if grouped.MatchString(word) {
			word = strings.NewReplacer(" ", "", "\u00a0", "", "-", "").Replace(word)
		}
		if !codeShape.MatchString(word) || !strings.ContainsAny(word, "0123456789") || length > 0 && len(word) != length || otherLabel.MatchString(before) {
			continue
		}
		switch near := strings.TrimRight(before, " "); {
		case year.MatchString(word) && !strings.HasSuffix(near, ":") && !strings.HasSuffix(near, " is") && !strings.HasSuffix(near, "\n"):
		case codeLabel.MatchString(before) || codeSequel.MatchString(after):
			called = append(called, word)
		case strings.HasSuffix(near, "\n") && (after == "" || after[0] == '\n'):
			alone = append(alone, word)
		case length > 0:
			sized = append(sized, word)
		}
	}
	for _, found := range [][]string{called, alone} {
		if found != nil {
			return found
		}
	}
	return sized
}

// housekeeping matches the links that any message has.
var housekeeping = regexp.MustCompile(`(?i)unsubscribe|opt.?out|privacy|terms|preferences|view (?:it |this email )?in (?:your |a )?browser`)

// linksFor returns the links that fit, one for each address. Quoted words must be all of a link's or, if it must be absent, some.
func linksFor(use *corev1.MailUse, m *corev1.Mail) (found []*corev1.MailLink) {
	want := use.GetText()
	_, checks := use.GetUse().(*corev1.MailUse_Expected)
	tests := []func(*corev1.MailLink) bool{
		func(l *corev1.MailLink) bool { return has(l.GetText(), want, !checks || use.GetExpected()) },
		func(l *corev1.MailLink) bool { return !use.GetWhole() && strings.Contains(l.GetUrl(), want) },
		func(l *corev1.MailLink) bool {
			u, _ := url.Parse(l.GetUrl()) // One that is no URL has only its words.
			return !use.GetWhole() && !strings.ContainsAny(want, "/=?") && serves(l.GetText()+" "+cmp.Or(u, &url.URL{}).Path, want)
		},
	}
	if want == "" {
		tests = []func(*corev1.MailLink) bool{func(l *corev1.MailLink) bool {
			return checks || use.GetOrdinal() != 0 || !housekeeping.MatchString(l.GetText()+" "+l.GetUrl())
		}}
	}
	seen := map[string]bool{}
	for _, fits := range tests {
		for _, l := range m.GetLinks() {
			if !seen[l.GetUrl()] && fits(l) {
				seen[l.GetUrl()], found = true, append(found, l)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func link(use *corev1.MailUse, m *corev1.Mail) (string, *corev1.Outcome) {
	found := linksFor(use, m)
	if at := int(use.GetOrdinal()); at > len(found) || -at > len(found) {
		found = nil
	} else if at > 0 {
		found = found[at-1 : at]
	} else if at < 0 {
		found = found[len(found)+at:][:1]
	}
	const advice = "say which: Follow the 'Confirm' link in the email, or the link containing '/confirm'"
	switch {
	case len(found) == 1:
		return found[0].GetUrl(), nil
	case len(found) > 1:
		return "", outcome.Because(outcome.Advise(outcome.Error("%s", listLinks(fmt.Sprintf("%d links fit:", len(found)), found)), advice), corev1.Reason_REASON_AMBIGUOUS, "")
	case len(m.GetLinks()) > 0 && !use.GetWhole() && use.GetText() != "" && !strings.ContainsAny(use.GetText(), "/=?"):
		return "", outcome.Advise(outcome.Error("%s", listLinks("Could not tell which link is meant by "+outcome.Quote(use.GetText())+":", m.GetLinks())), advice)
	}
	return "", outcome.Fail("%s", listLinks("The message has no such link. Its links are:", m.GetLinks()))
}

// longPart matches what may be a token in a path.
var longPart = regexp.MustCompile(`[^/]{20,}`)

// listLinks leaves out what may be a token.
func listLinks(heading string, links []*corev1.MailLink) string {
	const most = 10
	if len(links) == 0 {
		return "The message has no links."
	}
	for _, l := range links[:min(most, len(links))] {
		u, _ := url.Parse(l.GetUrl()) // One that is no URL is shown by its words.
		u = cmp.Or(u, &url.URL{})
		heading += "\n  " + outcome.Quote(addresses.ReplaceAllString(l.GetText(), "…")) + " to " + u.Host + longPart.ReplaceAllString(u.EscapedPath(), "…")
	}
	return heading
}
