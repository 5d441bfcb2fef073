package intake

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/secret"
)

// Conceal rewrites f so that it holds no secret: each named secret's value, and
// each password that a step spells out, becomes ${name}. It returns the secrets
// that the flow then needs, and may move a value into or out of variables.
//
// A value that is an ordinary word of the flow cannot be hidden: with the
// password "admin", the step "Click Admin" must still find its link. Such a
// value stays plain, with a warning if it was named as a secret.
func Conceal(f *corev1.Flow, variables, named map[string]string) (secrets map[string]string, warnings []string) {
	secrets = map[string]string{}
	maps.Copy(secrets, named)
	readings := grammar.Read(flow.Texts(f))
	rest := wordsBesidePasswords(f, readings, variables)
	hideable := func(value string) bool {
		return secret.Distinctive(value) || !regexp.MustCompile(`(?i)(^|\W|_)`+regexp.QuoteMeta(value)+`($|\W|_)`).MatchString(rest)
	}

	for i, reading := range readings {
		step := f.GetSteps()[i]
		for _, at := range slices.Backward(reading.Passwords) {
			value := step.GetText()[at[0]:at[1]]
			if names := flow.Variables(value); len(names) > 0 {
				if plain := variables[names[0]]; value == "${"+names[0]+"}" && plain != "" && hideable(plain) {
					secrets[names[0]] = plain
					delete(variables, names[0])
				}
			} else if hideable(value) {
				step.Text = step.GetText()[:at[0]] + "${" + nameFor(flow.Expand(value, nil), secrets, variables) + "}" + step.GetText()[at[1]:]
			}
		}
	}

	// Longest first, in case one value holds another.
	names := slices.SortedFunc(maps.Keys(secrets), func(a, b string) int { return cmp.Or(len(secrets[b])-len(secrets[a]), cmp.Compare(a, b)) })
	for _, name := range names {
		switch value := secrets[name]; {
		case !hideable(value):
			variables[name] = value
			delete(secrets, name)
			warnings = append(warnings, fmt.Sprintf("The secret %s is also an ordinary word of this flow, so it could not be hidden.", name))
		case secret.Distinctive(value):
			replaceEverywhere(f, variables, name, value)
		}
	}
	return secrets, warnings
}

// wordsBesidePasswords is all that the flow says, less the passwords themselves.
func wordsBesidePasswords(f *corev1.Flow, readings []grammar.Reading, variables map[string]string) string {
	parts := []string{f.GetBaseUrl(), f.GetSuccessCriteria()}
	for i, reading := range readings {
		text := f.GetSteps()[i].GetText()
		for _, at := range slices.Backward(reading.Passwords) {
			text = text[:at[0]] + text[at[1]:]
		}
		parts = append(parts, text)
	}
	text := strings.Join(parts, "\n")
	values := maps.Clone(variables)
	for _, name := range flow.Variables(text) {
		values[name] += "" // A secret's name is not a word of the flow.
	}
	return flow.Expand(text, values)
}

// nameFor returns the name of the secret with that value, adding one if need be.
func nameFor(value string, secrets, variables map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if secrets[name] == value {
			return name
		}
	}
	for n := 1; ; n++ {
		name := fmt.Sprintf("password_%d", n)
		_, isVariable := variables[name]
		if _, isSecret := secrets[name]; !isSecret && !isVariable {
			secrets[name] = value
			return name
		}
	}
}

func replaceEverywhere(f *corev1.Flow, variables map[string]string, name, value string) {
	// Placeholders match first and stay, so that no value is found inside one.
	pattern := regexp.MustCompile(regexp.QuoteMeta(value) + `|\$\{\w+\}`)
	replace := func(text string) string {
		return pattern.ReplaceAllStringFunc(text, func(found string) string {
			if found == value {
				return "${" + name + "}"
			}
			return found
		})
	}
	f.Name, f.SuccessCriteria = replace(f.GetName()), replace(f.GetSuccessCriteria())
	for _, step := range f.GetSteps() {
		step.Text = replace(step.GetText())
	}
	f.BaseUrl = strings.ReplaceAll(f.GetBaseUrl(), value, secret.Reference(name))
	for key, text := range variables {
		variables[key] = strings.ReplaceAll(text, value, secret.Reference(name))
	}
}
