package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

var secretMark = regexp.MustCompile(`⟦([^⟧~]+)~?⟧|\$\{(password_\d+)\}`)

// withoutPasswords puts variables in their place. redacted is the line as the browser host has left it.
func (p *prompt) withoutPasswords(line, redacted string) string {
	safe := p.intake.Prepare(&corev1.Flow{Steps: []*corev1.Step{{Text: line}}}).Flow.GetSteps()[0].GetText()
	if safe == line && strings.Contains(redacted, "⟦") {
		safe = redacted
	}
	between := secretMark.Split(safe, -1)
	for i, text := range between {
		between[i] = regexp.QuoteMeta(text)
	}
	values, n := regexp.MustCompile("^"+strings.Join(between, "(.+?)")+"$").FindStringSubmatch(line), 0
	return secretMark.ReplaceAllStringFunc(safe, func(mark string) string {
		name, value := secretMark.FindStringSubmatch(mark)[1], line+mark
		if n++; values != nil {
			value = values[n]
		}
		if name == "" || name == "password" || name == "credential" {
			name = p.variableFor(value)
			p.say("  It would be saved with ${%[1]s} for the secret, to be run with --secret %[1]s.", name)
		}
		return "${" + name + "}"
	})
}

// variableFor gives each value a name of its own, so that a wrong password is not saved as the right one.
func (p *prompt) variableFor(value string) string {
	if p.passwords == nil {
		p.passwords = map[string]string{}
	}
	for n := 1; p.passwords[value] == ""; n++ {
		name := strings.TrimSuffix(fmt.Sprint("PASSWORD_", n), "_1")
		if given := p.intake.Secrets[name]; (given == "" || given == value) && !slices.Contains(slices.Collect(maps.Values(p.passwords)), name) {
			p.passwords[value] = name
		}
	}
	return p.passwords[value]
}
