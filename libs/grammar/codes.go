package grammar

import (
	"slices"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// usualSecret is that of an authenticator's code that names none.
	usualSecret = "${TOTP_SECRET}"
	// codeVariable holds a code on its way into a field.
	codeVariable = "one_time_code"
)

// oneTimeCode reads "the one-time code for ${SECRET}", and returns the secret. Only an authenticator's code need name none.
func (c *cursor) oneTimeCode() (secret string) {
	c.eat("the|a")
	c.eat("current|new|fresh|next|generated|valid")
	c.eat("6-digit|six-digit")
	kind := c.eat("totp|authenticator|authenticator app|2fa|mfa|two-factor|two factor|one-time|one time|otp|verification|authentication")
	if c.eat("code|passcode|password|token") == "" && kind != "totp" && kind != "otp" {
		return ""
	}
	start := c.at
	if c.eat("for|from|of|using|generated from|generated with|generated for") != "" {
		c.eat("the")
		named := c.eat("secret|totp secret|key") != ""
		if v, _ := c.value(); (v.quoted || flow.Variables(v.text) != nil) && (kind != "" || named) {
			c.hide(v)
			return v.text
		}
	}
	c.at = start
	if c.eat("from the authenticator|from the authenticator app|from my authenticator|from my authenticator app") != "" || kind == "totp" || kind == "authenticator" || kind == "authenticator app" {
		return usualSecret
	}
	return ""
}

func (c *cursor) keepCode() bool {
	if c.eat(httpKeepers+"|generate") == "" {
		return false
	}
	secret := c.oneTimeCode()
	return secret != "" && c.keep(&corev1.Capture{Of: &corev1.Capture_OneTimeCode{OneTimeCode: secret}})
}

func (c *cursor) keep(capture *corev1.Capture) bool {
	capture.Variable = c.naming()
	return capture.GetVariable() != "" && c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Capture{Capture: capture}})
}

func (c *cursor) afterText() (label string, ok bool) {
	if c.eat("the text after|the word after|the value after|the code after|the key after|the secret after|the number after|what follows") == "" {
		return "", false
	}
	return c.quoted()
}

// keepAfter reads "Remember the text after 'Your key:' as KEY".
func (c *cursor) keepAfter() bool {
	if c.eat(httpKeepers) == "" {
		return false
	}
	label, ok := c.afterText()
	return ok && c.keep(&corev1.Capture{Of: &corev1.Capture_After{After: label}})
}

// typedCode reads the words for a code where a value could stand, as the instructions that get it.
func (c *cursor) typedCode() bool {
	start := c.at
	use := &corev1.MailUse{Use: &corev1.MailUse_Variable{Variable: codeVariable}}
	if c.mailValue(use) && use.GetPart() != corev1.MailPart_MAIL_PART_LINK && c.inMail() && addressMail(c.found, c.past.address) {
		return c.use(use)
	}
	c.at, c.found = start, nil
	secret := c.oneTimeCode()
	return secret != "" && c.emit(&corev1.Instruction{Kind: &corev1.Instruction_Capture{Capture: &corev1.Capture{Variable: codeVariable, Of: &corev1.Capture_OneTimeCode{OneTimeCode: secret}}}})
}

// withCode puts the instructions that get the code before the one that types it; nil if none does.
func withCode(found, getting instructions) instructions {
	for i, instruction := range found {
		if instruction.GetInteract().GetGesture().GetFill() == "${"+codeVariable+"}" {
			return slices.Insert(slices.Clone(found), i, getting...)
		}
		if branch := instruction.GetConditional(); branch != nil {
			if then := withCode(branch.GetThen(), getting); then != nil {
				branch.Then = then
				return found
			}
		}
	}
	return nil
}
