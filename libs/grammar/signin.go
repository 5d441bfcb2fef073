package grammar

import (
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var (
	userWords     = setOf("username|user|email|e-mail|login|name|account|id|as|address|identifier|project|workspace|team|tenant|organisation|organization")
	passwordWords = setOf("password|pass|pwd|pw|passphrase|passcode|code|pin")
	// credentialFillers are all that may stand around a user and a password.
	credentialFillers = setOf("the|a|an|my|his|her|their|and|with|using|use|is|whose|of|,|:|/|-|credentials|correct|valid|real|wrong|incorrect|invalid|bad|this|time|existing|private|access|secret")
	colon             = setOf(":")
)

// credentials reads a user and perhaps a password, however they are introduced:
// "as alice, password x", "with username bob and password y", ": bob / y".
func (p *parser) credentials(s span, c *captures) bool {
	// "Login Name: ann" is a field and its value.
	if len(s) == 3 && s[1].word == ":" && userWords[s[0].word] && s[0].text != s[0].word {
		return false
	}
	var data []value
	var userTagged, passwordTagged, opened bool
	for i, t := range s {
		last := i == len(s)-1
		// Brackets may hold it all, or the password: "(admin, password x)".
		if !t.quoted && strings.HasPrefix(t.text, "(") && (i == 0 || passwordWords[t.word[1:]] || determiners[t.word[1:]] && s[i:].has(passwordWords)) {
			t.text, t.word, t.from, opened = t.text[1:], t.word[1:], t.from+1, true
		}
		if !t.quoted && last && opened && strings.HasSuffix(t.text, ")") {
			t.text, t.to = t.text[:len(t.text)-1], t.to-1
		}
		switch {
		case t.text == "" && !t.quoted:
		// "To ski-trip" names an account; "to Gitea" the application.
		case i == 0 && towardAccount[t.word] && !last && (s[1].quoted || s[1].text == s[1].word):
		case len(data) == 1 && !passwordTagged && accountNouns[t.word] && s[i-1].to == data[0].to:
		case passwordWords[t.word] && len(data) == 1 && !passwordTagged:
			passwordTagged = true
		// A user may be called "user", and a password be "wrong".
		case last && passwordTagged, len(data) == 0 && userTagged && !t.quoted && userWords[t.word] && (last || pairWords[s[i+1].word]):
			data = append(data, p.value(span{t}))
		case userWords[t.word] && len(data) == 0:
			userTagged = true
		case credentialFillers[t.word]:
		// In "as the editor bea", the noun says who that is.
		case i > 0 && len(data) == 0 && s[i-1].word == "the" && !last && !pairWords[s[i+1].word] && !accountNouns[s[i+1].word] && !t.quoted && !logic[t.word]:
		case logic[t.word] || openData[t.word] || kindPhrases[t.word] && (i == 0 || s[i-1].word != "as") || i > 0 && determiners[s[i-1].word] && !t.quoted && (last || !accountNouns[s[i+1].word]) || bracketed(span{t}):
			return false
		default:
			// Two words with nothing between them are one name, not a user and a password.
			if len(data) == 1 && !passwordTagged && !pairWords[s[i-1].word] {
				return false
			}
			data = append(data, p.value(span{t}))
		}
	}
	if len(data) == 1 && !data[0].quoted {
		if name, password, split := strings.Cut(data[0].text, "/"); split && name != "" && password != "" {
			data = []value{{text: name}, {text: password, from: data[0].to - len(password), to: data[0].to}}
		}
	}
	c.values = data
	// "Sign in with Google" names a button.
	return len(data) == 2 && (passwordTagged || userTagged || data[1].quoted || s.has(slash) || !isWords(data[1].text)) ||
		len(data) == 1 && !passwordTagged && (userTagged || data[0].quoted || strings.Contains(data[0].text, "@"))
}

var (
	pairWords     = setOf("and|with|,|/|using")
	towardAccount = setOf("to|into")
	accountNouns  = setOf("project|workspace|team|tenant|account")
)

// signInWithPassword is for "I am signed in as …", which without a password is a check.
func signInWithPassword(c captures) instructions {
	if len(c.values) < 2 {
		return nil
	}
	return signIn(c)
}

// signIn opens the form if need be, and asks for the password's own page if the form has two.
// Its last instruction checks that it worked; see expectRefusal.
func signIn(c captures) instructions {
	user, password := onDuty(corev1.Duty_DUTY_USER_NAME, "the user name field"), onDuty(corev1.Duty_DUTY_PASSWORD, "the password field")
	send := onDuty(corev1.Duty_DUTY_SUBMIT, "the button that sends the sign-in form")
	secret := fillIn(password, "")
	if len(c.values) > 1 {
		secret = fillIn(password, c.values[1].text)
	} else {
		secret.GetInteract().PasswordOf = &c.values[0].text
	}
	return slices.Concat(
		branch([]*corev1.Check{isShown(user)}, instructions{clickOn(onDuty(corev1.Duty_DUTY_SIGN_IN, "a sign-in form, or a link to one"))}, nil, true),
		instructions{fillIn(user, c.values[0].text)},
		branch([]*corev1.Check{isShown(password)}, instructions{clickOn(send)}, nil, true),
		instructions{secret, clickOn(send)},
		check(captures{negated: true, change: true}, isShown(password)),
	)
}

// unlock signs in to an application that has a password and no users.
func unlock(c captures) instructions {
	password := onDuty(corev1.Duty_DUTY_PASSWORD, "the password field")
	return slices.Concat(
		instructions{fillIn(password, c.values[0].text), clickOn(onDuty(corev1.Duty_DUTY_SUBMIT, "the button that sends the sign-in form"))},
		check(captures{negated: true, change: true}, isShown(password)),
	)
}

// expectRefusal takes the check off the end of a sign-in. An author who says
// "try to", or goes straight on to a check, may be testing a wrong password.
func expectRefusal(found instructions) instructions {
	if n := len(found); n > 0 && found[n-1].GetCheck().GetVisible().GetDuty() == corev1.Duty_DUTY_PASSWORD {
		return found[:n-1]
	}
	return found
}

func signOut(c captures) instructions {
	return instructions{clickOn(inside(onDuty(corev1.Duty_DUTY_SIGN_OUT, "a way to sign out"), c.target(0)))}
}

func lacksPassword(found instructions) bool {
	return slices.ContainsFunc(found, func(in *corev1.Instruction) bool {
		return in.GetInteract().GetTarget() != nil && in.GetInteract().PasswordOf != nil
	})
}
