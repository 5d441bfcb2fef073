package mailstep

import (
	"testing"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

// valueOf gives the status in place of a value that was not found.
func valueOf(use *corev1.MailUse, m *corev1.Mail) string {
	value, verdict := Value(use, m)
	if verdict != nil {
		return verdict.GetStatus().String()
	}
	return value
}

func TestACodeIsToldFromOtherNumbers(t *testing.T) {
	for body, want := range map[string]string{
		"Your verification code is 482913. It expires in 10 minutes.\n© 2026 Acme, 1600 Main St, CA 94043": "482913",
		"482913 is your Acme sign-in code":                                       "482913",
		"Enter this code within 15 minutes:\n482 913\nCall +1 555 0100 for help": "482913",
		"Hi Ann,\nK7Q-2MX\nThanks":                                               "K7Q-2MX",
		"Your PIN: 0042":                                                         "0042",
		"Your PIN is 2019.":                                                      "2019",
		"Order 100234 needs a code. Code: 55123":                                 "55123",
		"Use the code below to sign in as ann123456@example.com.\n771204":        "771204",
		"Your code is 482913. Again: your code is 482913.":                       "482913",
		"Your one-time password (valid until 2026-01-31 12:30) is:\n903311":      "903311",
		"Open https://shop.test/c?code=123456 to go on.":                         "STATUS_FAIL",
		"Your order 100234 of $1500 was sent in 2026 to the postal code 94043.":  "STATUS_FAIL",
		"Your code is on its way. Copyright 2026 Acme":                           "STATUS_FAIL",
		"Your code is 111222. Your backup code is 333444.":                       "STATUS_ERROR",
	} {
		assert.Equal(t, want, valueOf(&corev1.MailUse{Part: corev1.MailPart_MAIL_PART_CODE}, &corev1.Mail{Body: body}), body)
	}
}

func TestALinkIsFollowedOnlyIfItIsTheOneMeant(t *testing.T) {
	const token = "https://shop.test/verify/Zm9vYmFyYmF6cXV4cXV1eHF1dXg?t=s3cret"
	m := &corev1.Mail{Links: []*corev1.MailLink{
		{Text: "Acme", Url: "https://shop.test/"}, {Text: "Activate account", Url: token}, {Url: token}, {Text: "Unsubscribe", Url: "https://shop.test/u"},
	}}
	for _, each := range []struct {
		use  *corev1.MailUse
		want string
	}{
		{&corev1.MailUse{Text: "activate account", Whole: true}, token},
		{&corev1.MailUse{Text: "confirmation"}, token},
		{&corev1.MailUse{Text: "/verify"}, token},
		{&corev1.MailUse{Ordinal: 2}, token},
		{&corev1.MailUse{Ordinal: -1}, "https://shop.test/u"},
		{&corev1.MailUse{Ordinal: 4}, "STATUS_FAIL"},
		{&corev1.MailUse{Text: "Confirm", Whole: true}, "STATUS_FAIL"},
		{&corev1.MailUse{Text: "/reset"}, "STATUS_FAIL"},
		{&corev1.MailUse{Text: "reset"}, "STATUS_ERROR"},
		{&corev1.MailUse{}, "STATUS_ERROR"},
	} {
		each.use.Part = corev1.MailPart_MAIL_PART_LINK
		assert.Equal(t, each.want, valueOf(each.use, m), each.use)
		_, verdict := Value(each.use, m)
		assert.NotRegexp(t, "Zm9v|s3cret", verdict.GetDetail())
	}
}

func TestAMessageFitsOnlyItsOwnAddressSenderAndSubject(t *testing.T) {
	m := &corev1.Mail{To: []string{"Ann+1@example.com"}, From: "Acme <no-reply@shop.test>", Subject: "Verify your address", Body: "Welcome"}
	for want, fits := range map[*corev1.AwaitMail]bool{
		{}: true, {From: "acme"}: true, {From: "@shop.test"}: true, {About: "confirmation"}: true, {Subject: "verify", SubjectContains: true}: true,
		{To: "ann@example.com"}: false, {To: "n+1@example.com"}: false, {From: "reply@shop.test"}: false, {Subject: "Verify"}: false, {Containing: "Bye"}: false,
		{About: "password reset"}: false,
	} {
		if want.GetTo() == "" {
			want.To = "ann+1@example.com"
		}
		got, sure := Fits(want, m)
		assert.Equal(t, fits, got, want)
		assert.Equal(t, want.GetAbout() != "password reset", sure, want)
	}
}

func TestABodyThatWasNotReadProvesNoAbsence(t *testing.T) {
	use := &corev1.MailUse{Part: corev1.MailPart_MAIL_PART_BODY, Text: "Error", Use: &corev1.MailUse_Expected{}}
	assert.Equal(t, corev1.Status_STATUS_PASS, Judge(use, &corev1.Mail{}).GetStatus())
	assert.Equal(t, corev1.Status_STATUS_ERROR, Judge(use, &corev1.Mail{Unread: "it is too long"}).GetStatus())
}

func TestAWordsOppositeIsNotTakenForIt(t *testing.T) {
	m := &corev1.Mail{To: []string{"a@b.test"}, Subject: "Deactivated", Body: "Thanks for joining. Log in to verify.", Links: []*corev1.MailLink{{Text: "Deactivate", Url: "https://b.test/unverify"}}}
	for _, about := range []string{"confirmation", "invitation"} {
		fits, _ := Fits(&corev1.AwaitMail{To: "a@b.test", About: about}, m)
		assert.False(t, fits, about)
		assert.Equal(t, "STATUS_ERROR", valueOf(&corev1.MailUse{Part: corev1.MailPart_MAIL_PART_LINK, Text: about}, m), about)
	}
}

func TestWhatMustBeAbsentIsLookedForEverywhere(t *testing.T) {
	m := &corev1.Mail{Body: "Hello", Unshown: "Hunter2", Links: []*corev1.MailLink{{Text: "Unsubscribe here", Url: "https://b.test/u"}}}
	const body, link = corev1.MailPart_MAIL_PART_BODY, corev1.MailPart_MAIL_PART_LINK
	for _, use := range []*corev1.MailUse{{Part: body, Text: "Hunter2"}, {Part: link}, {Part: link, Text: "Unsubscribe", Whole: true}} {
		use.Use = &corev1.MailUse_Expected{}
		assert.Equal(t, corev1.Status_STATUS_FAIL, Judge(use, m).GetStatus(), use)
	}
}
