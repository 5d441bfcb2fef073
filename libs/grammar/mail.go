package grammar

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	mailExample = "write it like: Wait for an email to {unique_email} with the subject 'Welcome'"
	emailNouns  = "email|e-mail|mail|emails|email message"
	mailPasts   = "is|are|was|were|has been|have been|should be|should have been|must be|to be|will be|gets"
)

var (
	describingWord = regexp.MustCompile(`^\pL[\pL\d-]*$`)
	notDescribing  = setOf("in|on|of|to|for|from|with|and|or|the|a|an|is|that|as|link|button|says|about")
	emailNoun      = regexp.MustCompile(`^(?i)e?-?mail\b`)
	mailTime       = regexp.MustCompile(`^(\d{1,3}|an?|one) ?(seconds?|secs?|s|minutes?|mins?)\b`)
)

// describing reads up to three plain words, and then one of the nouns.
func (c *cursor) describing(nouns string) (words string, ok bool) {
	defer c.undoUnless(&ok)()
	var said []string
	for c.eat(nouns) == "" {
		v, _ := c.value()
		if v.quoted || len(said) == 3 || !describingWord.MatchString(v.text) || notDescribing[strings.ToLower(v.text)] && (v.text != "in" || said == nil || !phrasal[said[len(said)-1]+" in"]) {
			return "", false
		}
		said = append(said, v.text)
	}
	return strings.Join(said, " "), true
}

// message reads "a confirmation email". definite is set after "the".
func (c *cursor) message(want *corev1.AwaitMail, nouns string) (definite, ok bool) {
	switch determiner := c.eat("a|an|one|any|the|that|my|no"); determiner {
	case "no":
		want.Negated = true
	case "the", "that", "my":
		definite = true
	}
	want.Another = c.eat("another|new|further|other|more|next") != ""
	if place := c.eat("first|second|third|fourth|fifth|last|latest|newest|most recent"); place != "" {
		want.Ordinal = cmp.Or(ordinals[place], -1)
	}
	want.About, ok = c.describing(nouns)
	return definite, ok
}

// recipient reads an address or a variable. "Me" is left for addressMail.
func (c *cursor) recipient(want *corev1.AwaitMail) (ok bool) {
	defer c.undoUnless(&ok)()
	if c.eat("me|the user|my address|that address|the same address|my inbox|the inbox") != "" {
		return true
	}
	v, _ := c.value()
	if ok = strings.Contains(v.text, "@") || flow.Variables(v.text) != nil; ok {
		want.To = v.text
	}
	return ok
}

// particular reads one thing that is said of a message; arrives is set if that is its arrival.
func (c *cursor) particular(want *corev1.AwaitMail, arrives *bool) (ok bool) {
	defer c.undoUnless(&ok)()
	c.eat(",")
	joined := c.eat("and") != ""
	text := func(into *string) bool {
		said, ok := c.quoted()
		if ok = ok && *into == ""; ok {
			*into = said
		}
		return ok
	}
	switch start := c.at; {
	case c.eat("sent to|addressed to|to|for|at|by|in") != "" && want.GetTo() == "" && c.recipient(want):
		*arrives = *arrives || strings.Contains(strings.ToLower(c.step[start:c.at]), "sent to")
		return true
	case c.back(start) && c.eat("from") != "":
		v, _ := c.value()
		want.From = v.text
		return v.text != "" && (v.quoted || strings.ContainsAny(v.text, "@$") || v.text != strings.ToLower(v.text))
	case c.eat("with the subject|with a subject|with subject|with the subject line|whose subject|subject|titled|entitled") != "":
		want.SubjectContains = c.eat("containing|contains|that contains|including|includes") != ""
		c.eat("is|of|:")
		return text(&want.Subject)
	case c.eat("containing|that contains|which contains|saying|that says|with the text|with text") != "":
		return text(&want.Containing)
	case c.eat("within|for up to|for|in the next") != "":
		found := mailTime.FindStringSubmatch(strings.ToLower(c.rest()))
		if found == nil {
			return false
		}
		n, _ := strconv.Atoi(found[1]) // "A" is one.
		c.at, want.Timeout = c.at+len(found[0]), durationpb.New(time.Duration(max(1, n))*map[byte]time.Duration{'s': time.Second, 'm': time.Minute}[found[2][0]])
		return true
	case joined:
		return false
	}
	c.eat(mailPasts + "|should|has|to")
	denied := c.eat("not|not be|does not") != ""
	if c.eat("sent|received|delivered|arrives|arrive|arrived") == "" || denied && want.GetNegated() {
		return false
	}
	*arrives, want.Negated = true, want.GetNegated() || denied
	return true
}

func (c *cursor) back(to int) bool {
	c.at = to
	return true
}

func (c *cursor) particulars(want *corev1.AwaitMail) (arrives bool) {
	for more := true; more; {
		more = c.particular(want, &arrives)
	}
	return arrives
}

const mailReceiving = "receive|receives|received|get|gets|got|should receive|should get|should have received|has received|have received|is sent|am sent"

// awaitMail reads "Wait for an email to …", "No email is sent to …" and "… receives an email".
func (c *cursor) awaitMail() bool {
	want, start := &corev1.AwaitMail{}, c.at
	verb := c.eat("wait for|wait until|waits for|open|read")
	if verb == "" && c.eat("check the inbox of|check the inbox for") != "" && c.recipient(want) && c.eat("for") != "" || c.back(start) && c.eat("check the inbox for|check my inbox for") != "" {
		verb = "wait for"
	} else if c.eat(verb); verb == "" {
		c.eat(httpVerifiers)
		c.eat("i|we")
		from := c.at
		c.recipient(want)
		want.Negated = c.eat("does not|do not|doesn't|don't|should not|did not") != ""
		if verb = c.eat(mailReceiving); verb == "" {
			c.at, want.To, want.Negated = from, "", false
		}
	}
	denied := want.GetNegated()
	want.Negated = false
	bare := emailNoun.MatchString(c.rest())
	definite, ok := c.message(want, emailNouns)
	if !ok || denied && want.GetNegated() {
		return false
	}
	want.Negated = want.GetNegated() || denied
	arrives := c.particulars(want)
	// A page may have an email to open, or say that one was sent.
	ofPage := want.GetTo() == "" && !c.past.mailed && (verb == "open" || verb == "read" || verb == "" && (definite || bare))
	if c.waits = strings.HasPrefix(verb, "wait"); ofPage || verb == "" && !arrives {
		return false
	}
	if want.GetTimeout().AsDuration() > maxPause {
		return c.refuse("A step may wait for at most 5 minutes.", mailExample)
	}
	want.Implied = (verb == "open" || verb == "read") && !want.GetAnother()
	return c.emit(&corev1.Instruction{Kind: &corev1.Instruction_AwaitMail{AwaitMail: want}})
}

// addressMail has the waits that name nobody take the address that the flow last used. It is false if there is none.
func addressMail(found instructions, address string) bool {
	for _, instruction := range found {
		if want := instruction.GetAwaitMail(); want != nil && want.GetTo() == "" {
			if want.To = address; address == "" {
				return false
			}
		}
	}
	return true
}

var mailWord = regexp.MustCompile(`(?i)e-?mail`)

// addressIn returns the address that an instruction types or waits on; "" if it has none.
func addressIn(instruction *corev1.Instruction) string {
	in := instruction.GetInteract()
	switch text := in.GetGesture().GetFill(); {
	case isPassword(in.GetTarget()) || strings.Contains(text, " "):
	case strings.Contains(text, "@"), mailWord.MatchString(text) && flow.Variables(text) != nil,
		mailWord.MatchString(in.GetTarget().GetName()) && flow.Variables(text) != nil && !strings.Contains(strings.ToLower(in.GetTarget().GetName()), "code"):
		return text
	}
	return instruction.GetAwaitMail().GetTo()
}

// inMail reads "in the email". If that is not the one at hand, it adds a wait for it.
func (c *cursor) inMail() bool {
	if c.eat("in|from|of|inside") == "" {
		return false
	}
	if c.past.mailLast && c.eat("it") != "" {
		return true
	}
	want := &corev1.AwaitMail{}
	if definite, ok := c.message(want, emailNouns); !ok || !definite {
		return false
	}
	c.eat("body|i received|that arrives")
	start := c.at
	c.particulars(want)
	c.need(want, c.at != start || !c.past.mailed)
	return !want.GetNegated()
}

// need adds a wait for a message that may not be the one at hand.
func (c *cursor) need(want *corev1.AwaitMail, other bool) {
	if want.Implied = !want.GetAnother(); other || want.GetAnother() || want.GetAbout() != "" || want.GetOrdinal() != 0 {
		c.emit(&corev1.Instruction{Kind: &corev1.Instruction_AwaitMail{AwaitMail: want}})
	}
}

// link reads "the second 'Confirm' link", "the confirmation link" and "the link containing '/reset'".
func (c *cursor) link(use *corev1.MailUse) bool {
	use.Part = corev1.MailPart_MAIL_PART_LINK
	c.eat("the|a|its")
	use.Ordinal = ordinals[c.eat("first|second|third|fourth|fifth|last")]
	if use.Text, use.Whole = c.quoted(); use.GetWhole() {
		c.eat("link|button")
		return true
	}
	var ok bool
	if use.Text, ok = c.describing("link|button|url"); !ok || use.GetText() != "" {
		return ok
	}
	start, partly := c.at, c.eat("containing|that contains|to") != ""
	c.eat("named|called|labelled|labeled|with the text")
	if use.Text, ok = c.quoted(); !ok {
		c.at, use.Text = start, ""
	}
	use.Whole = ok && !partly
	return true
}

func (c *cursor) use(use *corev1.MailUse) bool {
	return c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Mail{Mail: use}})
}

func (c *cursor) followLink() bool {
	use := &corev1.MailUse{Use: &corev1.MailUse_Follow{Follow: true}}
	return c.eat("click|click on|clicks|tap|follow|follows|open|opens|visit|go to|use") != "" && c.link(use) && c.inMail() && c.use(use)
}

var (
	codeLength  = regexp.MustCompile(`^(?i)(\d{1,2}|four|five|six|eight)[ -](?:digit|character|letter)\b`)
	slashedText = regexp.MustCompile(`^/((?:[^/\\]|\\.)+)/`)
)

// code reads "the 6-digit verification code".
func (c *cursor) code(use *corev1.MailUse) bool {
	use.Part = corev1.MailPart_MAIL_PART_CODE
	c.eat("the")
	if found := codeLength.FindStringSubmatch(c.rest()); found != nil {
		n, _ := number(span{{word: strings.ToLower(found[1])}})
		c.at, use.Length = c.at+len(found[0]), uint32(n)
	}
	_, ok := c.describing("code|passcode|otp|otp code|pin|pin code|one-time password")
	return ok
}

// keepFromMail reads "Remember the code in the email as CODE".
func (c *cursor) keepFromMail() bool {
	if c.eat(httpKeepers+"|copy|get") == "" {
		return false
	}
	start, use := c.at, &corev1.MailUse{}
	if c.eat("the email's subject|the email subject") != "" && c.past.mailed {
		use.Part = corev1.MailPart_MAIL_PART_SUBJECT
	} else if c.at = start; !c.mailValue(use) || !c.inMail() {
		return false
	}
	name := c.naming()
	use.Use = &corev1.MailUse_Variable{Variable: name}
	return name != "" && c.use(use)
}

func (c *cursor) mailValue(use *corev1.MailUse) (ok bool) {
	start := c.at
	if c.eat("the subject") != "" {
		use.Part = corev1.MailPart_MAIL_PART_SUBJECT
		return true
	}
	if use.Text, ok = c.afterText(); ok {
		use.Part = corev1.MailPart_MAIL_PART_AFTER
		return true
	}
	c.at = start
	c.eat("the text matching|the match of|the match for|what matches")
	if found := slashedText.FindStringSubmatch(c.rest()); found != nil {
		c.at, use.Part, use.Text = c.at+len(found[0]), corev1.MailPart_MAIL_PART_MATCH, found[1]
		if _, err := regexp.Compile(found[1]); err != nil {
			return c.refuse("The pattern is not valid: "+err.Error()+".", `write it like: Remember /Order (\d+)/ in the email as ORDER`)
		}
		return true
	}
	return c.back(start) && c.code(use) || c.back(start) && c.link(use)
}

func describeMail(instruction *corev1.Instruction) string {
	quote := func(label, text string) string {
		return when(text != "", strings.TrimSpace(label+" "+strconv.Quote(text)))
	}
	if want := instruction.GetAwaitMail(); want != nil {
		return phrases("await", when(want.GetNegated(), "no"), when(want.GetAnother(), "other"), "mail", when(want.GetOrdinal() != 0, "#"+strconv.Itoa(int(want.GetOrdinal()))),
			quote("about", want.GetAbout()), quote("to", want.GetTo()), quote("from", want.GetFrom()),
			quote("subject"+when(want.GetSubjectContains(), " contains"), want.GetSubject()), quote("containing", want.GetContaining()),
			when(want.GetTimeout() != nil, "within "+want.GetTimeout().AsDuration().String()))
	}
	use := instruction.GetMail()
	part := phrases("mail", strings.TrimPrefix(enumWord(use.GetPart()), "part "), when(use.GetOrdinal() != 0, "#"+strconv.Itoa(int(use.GetOrdinal()))),
		when(use.GetLength() > 0, "of "+strconv.Itoa(int(use.GetLength()))), quote(when(use.GetWhole(), "is"), use.GetText()))
	switch {
	case use.GetFollow():
		return "follow " + part
	case use.GetVariable() != "":
		return "read " + part + " into ${" + use.GetVariable() + "}"
	}
	return phrases("check", when(!use.GetExpected(), "not"), part)
}
