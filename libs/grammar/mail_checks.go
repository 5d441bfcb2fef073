package grammar

import (
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// checkMail reads "The email's subject is 'Welcome'". Until a step has waited for one, "the email" is something on the page.
func (c *cursor) checkMail() bool {
	c.eat(httpVerifiers)
	use, start := &corev1.MailUse{Part: corev1.MailPart_MAIL_PART_BODY}, c.at
	part := func() bool {
		said := c.eat("subject|subject line|body|text|sender")
		if strings.HasPrefix(said, "subject") {
			use.Part = corev1.MailPart_MAIL_PART_SUBJECT
		} else if said == "sender" {
			use.Part = corev1.MailPart_MAIL_PART_SENDER
		}
		return said != ""
	}
	c.eat("the|its")
	if !c.past.mailed {
		return false
	} else if part() {
		if end := c.at; !c.inMail() && (!c.back(end) || !c.past.mailLast || use.GetPart() == corev1.MailPart_MAIL_PART_BODY) {
			return false
		}
	} else if c.at = start; !c.past.mailLast || c.eat("it") == "" {
		want := &corev1.AwaitMail{}
		if definite, ok := c.message(want, "email|e-mail|mail|email's|e-mail's"); !ok || !definite {
			return false
		}
		c.need(want, false)
		part()
	}
	if !c.mailPredicate(use) {
		return false
	}
	c.use(use)
	c.moreTexts(use)
	return true
}

func (c *cursor) mailPredicate(use *corev1.MailUse) (ok bool) {
	c.eat("should|must|does")
	verb := c.eat("is|be|equals|equal")
	denied := c.eat("not|never|doesn't|isn't|shouldn't") != ""
	verb += c.eat("be")
	isBody := use.GetPart() == corev1.MailPart_MAIL_PART_BODY
	switch {
	case isBody && c.eat("from|comes from|come from|sent from|was sent from") != "", verb != "" && use.GetPart() == corev1.MailPart_MAIL_PART_SENDER:
		v, _ := c.value()
		use.Part, use.Text, ok = corev1.MailPart_MAIL_PART_SENDER, v.text, v.text != "" && (v.quoted || strings.ContainsAny(v.text, "@$"))
	case verb != "":
		use.Text, ok = c.quoted()
		use.Whole, ok = true, ok && !isBody
	case c.eat("contains|contain|includes|include|says|say|mentions|mention|shows|show|has|have") == "":
	case isBody && c.eat("the subject|subject") != "":
		use.Part, use.Whole = corev1.MailPart_MAIL_PART_SUBJECT, true
		use.Text, ok = c.quoted()
	default:
		if c.eat("no") != "" {
			if denied = !denied; !denied {
				return false
			}
		}
		ok = c.mailContent(use, isBody)
	}
	use.Use = &corev1.MailUse_Expected{Expected: !denied}
	return ok
}

func (c *cursor) mailContent(use *corev1.MailUse, isBody bool) (ok bool) {
	start := c.at
	if c.eat("an|the|a|any"); isBody && c.eat("attachment|attachments") != "" {
		c.eat("named|called")
		name, named := c.quoted()
		use.Part, use.Text = corev1.MailPart_MAIL_PART_ATTACHMENT, when(named, name)
		return true
	}
	c.at = start
	c.eat("the text")
	if use.Text, ok = c.quoted(); ok && c.eat("link|button") == "" {
		return true
	}
	return isBody && c.back(start) && c.link(use) && use.GetOrdinal() == 0
}

// seenInMail reads "'Oops' is not in the email", "I see 'Hello' in the email" and "There is no 'Pay' link in the email".
func (c *cursor) seenInMail() bool {
	c.eat(httpVerifiers)
	c.eat("i|we")
	c.eat("should|must|can|do")
	denied := c.eat("not|cannot|can't|don't|shouldn't") != ""
	verb := c.eat("see|there is|there should be|there are")
	if c.eat("no") != "" {
		if denied = !denied; !denied || verb == "" {
			return false
		}
	}
	use := &corev1.MailUse{Part: corev1.MailPart_MAIL_PART_BODY}
	if !c.past.mailed || denied && verb == "" || !c.mailContent(use, true) {
		return false
	}
	if verb == "" {
		verb = c.eat("is|should|must|does|appears")
		denied = c.eat("not") != ""
		if verb += c.eat("isn't"); verb == "isn't" {
			denied = true
		}
		c.eat("be")
		c.eat("shown|visible|present|mentioned|included|appear")
	}
	use.Use = &corev1.MailUse_Expected{Expected: !denied}
	return verb != "" && c.inMail() && c.use(use)
}

// moreTexts reads the rest of "contains 'A' and 'B'" or "does not contain 'A' or 'B'".
func (c *cursor) moreTexts(first *corev1.MailUse) {
	joiners := map[bool]string{true: ", and|and|,", false: ", or|or|nor|,"}[first.GetExpected()]
	for !first.GetWhole() && (first.GetPart() == corev1.MailPart_MAIL_PART_BODY || first.GetPart() == corev1.MailPart_MAIL_PART_SUBJECT) {
		start, use := c.at, proto.CloneOf(first)
		ok := c.eat(joiners) != ""
		if ok {
			use.Text, ok = c.quoted()
		}
		// In "…, and 'B' is shown", the text starts a clause of its own.
		if end := c.at; !ok || !c.done() && c.eat(joiners) == "" || !c.back(end) {
			c.at = start
			return
		}
		c.use(use)
	}
}

var messageWords = regexp.MustCompile(`^(?i)(?:(?:the|that|my) +(?:\w+ +){0,2})?e-?mail(?:'s)?(?: +(?:body|subject|text|message))?$`)

// mistakesMail is true if a check on the page could pass only because it looks there for what is said of a message.
func mistakesMail(found instructions, deciding bool) bool {
	deciding = deciding || flow.Parts[*corev1.Conditional](found...) != nil
	return slices.ContainsFunc(flow.Parts[*corev1.Check](found...), func(check *corev1.Check) bool {
		return (deciding || check.GetNegated() || check.GetCount() != nil) && slices.ContainsFunc(flow.Parts[*corev1.Target](check), func(t *corev1.Target) bool {
			return !t.GetQuoted() && messageWords.MatchString(t.GetWords())
		})
	})
}
