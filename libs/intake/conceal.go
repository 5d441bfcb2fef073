package intake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/secret"
)

// A concealer takes the secrets out of one flow.
type concealer struct {
	flow               *corev1.Flow
	readings           Readings
	variables, secrets map[string]string
	// words is all that the flow says, less its passwords.
	words strings.Builder
	// passwords holds the variables that are used as passwords, or named as such.
	passwords []*binding
}

// conceal rewrites f so that it holds no secret: each named secret's value, and
// each password that a step, a variable or an argument spells out, becomes
// ${name}. It returns the secrets that the flow then needs, and may move a value
// into or out of variables.
//
// A value that is an ordinary word of the flow cannot be hidden: with the
// password "admin", the step "Click Admin" must still find its link. Such a
// value stays plain, with a warning if it was named as a secret.
func conceal(f *corev1.Flow, readings Readings, variables, named map[string]string) (secrets map[string]string, warnings []string) {
	c := &concealer{flow: f, readings: readings, variables: variables, secrets: map[string]string{}}
	maps.Copy(c.secrets, named)
	c.findPasswords()
	for _, b := range c.passwords {
		c.hideVariable(b)
	}
	plain, conditions := flow.Wording(f)
	for _, step := range slices.Concat(plain, conditions) {
		c.hideLiterals(step)
	}

	// Longest first, in case one value holds another.
	secrets = c.secrets
	names := slices.SortedFunc(maps.Keys(secrets), func(a, b string) int { return cmp.Or(len(secrets[b])-len(secrets[a]), cmp.Compare(a, b)) })
	for _, name := range names {
		switch value := secrets[name]; {
		case !c.hideable(value):
			variables[name] = value
			delete(secrets, name)
			warnings = append(warnings, fmt.Sprintf("The secret %s is also an ordinary word of this flow, so it is hidden only once it has been typed into a password field.", name))
		case secret.Distinctive(value):
			c.replaceEverywhere(name, value)
		}
	}
	return secrets, warnings
}

// findPasswords sorts the flow's words and variables into passwords and the rest.
func (c *concealer) findPasswords() {
	f := c.flow
	// A value that the run replaces is never used, but would still be stored.
	f.Variables = slices.DeleteFunc(f.Variables, func(v *corev1.FlowVariable) bool {
		_, given := c.variables[v.GetName()]
		return given || c.secrets[v.GetName()] != ""
	})
	for _, name := range slices.Sorted(maps.Keys(c.variables)) {
		if secret.IsSensitive(name) {
			c.mark(&binding{name: name, given: true})
		}
	}
	// A variable's name is not a word of the flow, but its value is.
	say := func(text string, in scope) {
		for _, piece := range flow.Pieces(text) {
			if !piece.Variable {
				c.words.WriteString(piece.Text)
			} else if b := in[piece.Name]; b != nil && !secret.IsSensitive(b.name) {
				c.words.WriteString(b.value[:min(len(b.value), 4<<10)])
			}
		}
		c.words.WriteString("\n")
	}
	w := &walk{flow: f, readings: c.readings}
	w.bound = func(_ *corev1.Step, b *binding, _ scope) {
		if secret.IsSensitive(b.name) {
			c.mark(b)
		}
	}
	w.visit = func(step *corev1.Step, in scope) {
		text := step.GetText()
		for _, at := range slices.Backward(c.readings[step].Passwords) {
			for _, name := range flow.Variables(text[at[0]:at[1]]) {
				c.mark(in[name])
			}
			text = text[:at[0]] + text[at[1]:]
		}
		say(text, in)
	}
	say(f.GetBaseUrl()+"\n"+f.GetSuccessCriteria(), w.run(w.begin(c.variables, c.secrets, nil)))
}

// mark notes a variable as a password, and any that its whole value comes from.
func (c *concealer) mark(b *binding) {
	if b == nil || slices.Contains(c.passwords, b) {
		return
	}
	c.passwords = append(c.passwords, b)
	if len(b.from) == 1 && b.variable.GetValue() == "${"+b.from[0].name+"}" {
		c.mark(b.from[0])
	}
}

func (c *concealer) hideable(value string) bool {
	return value != "" && (secret.Distinctive(value) || !regexp.MustCompile(`(?i)(^|\W|_)`+regexp.QuoteMeta(value)+`($|\W|_)`).MatchString(c.words.String()))
}

func (c *concealer) hideVariable(b *binding) {
	if plain := c.variables[b.name]; b.given && c.hideable(plain) {
		c.secrets[b.name] = plain
		delete(c.variables, b.name)
	} else if b.variable != nil {
		written := b.variable.GetValue()
		// A step of the glossary spells out its arguments.
		if b.variable.Value = c.hidden(written, func(text string) string { return text }); b.step != nil && b.variable.GetValue() != written {
			b.step.Text = strings.ReplaceAll(b.step.GetText(), written, b.variable.GetValue())
		}
	}
}

func (c *concealer) hideLiterals(step *corev1.Step) {
	reading := c.readings[step]
	for _, at := range slices.Backward(reading.Passwords) {
		text := step.GetText()
		step.Text = text[:at[0]] + c.hidden(text[at[0]:at[1]], func(value string) string { return unescaped(value, reading) }) + text[at[1]:]
	}
}

// hidden returns a password's template with a secret for its literal text. In
// one that also has variables, only a distinctive part can be one.
func (c *concealer) hidden(template string, meaning func(string) string) string {
	if len(flow.Variables(template)) == 0 {
		if value := meaning(flow.Expand(template, nil)); c.hideable(value) {
			return "${" + c.nameFor(value) + "}"
		}
		return template
	}
	var out strings.Builder
	for _, piece := range flow.Pieces(template) {
		if !piece.Variable && secret.Distinctive(piece.Text) {
			piece.Text = "${" + c.nameFor(meaning(piece.Text)) + "}"
		} else if !piece.Variable && piece.Text == "${" {
			piece.Text = "$${"
		}
		out.WriteString(piece.Text)
	}
	return out.String()
}

// unescaped returns what a password in a request stands for, since as a
// variable it will be escaped anew.
func unescaped(written string, reading grammar.Reading) string {
	for _, instruction := range reading.Instructions {
		request, value := instruction.GetRequest(), ""
		if strings.Contains(request.GetJson(), written) && json.Unmarshal([]byte(`"`+written+`"`), &value) == nil {
			return value
		}
		if value, err := url.QueryUnescape(written); err == nil && strings.Contains(request.GetUrl()+" "+request.GetForm(), "="+written) {
			return value
		}
	}
	return written
}

// nameFor returns the name of the secret with that value, adding one if need be.
func (c *concealer) nameFor(value string) string {
	for _, name := range slices.Sorted(maps.Keys(c.secrets)) {
		if c.secrets[name] == value && !c.isRebound(name) {
			return name
		}
	}
	for n := 1; ; n++ {
		name := fmt.Sprintf("password_%d", n)
		_, isVariable := c.variables[name]
		if _, isSecret := c.secrets[name]; !isSecret && !isVariable && !c.isRebound(name) {
			c.secrets[name] = value
			return name
		}
	}
}

// isRebound is true if the flow gives that name a value of its own somewhere.
func (c *concealer) isRebound(name string) bool {
	has := func(v *corev1.FlowVariable) bool { return v.GetName() == name }
	for step := range flow.All(flow.Whole(c.flow)) {
		if slices.ContainsFunc(step.GetGroup().GetArguments(), has) || slices.Contains(c.readings[step].Defines, name) {
			return true
		}
	}
	return slices.ContainsFunc(c.flow.GetVariables(), has)
}

// replaceEverywhere puts ${name} for value or, where name may mean something else, the secret's reference.
func (c *concealer) replaceEverywhere(name, value string) {
	mark := "${" + name + "}"
	if c.isRebound(name) {
		mark = secret.Reference(name)
	}
	// Placeholders match first and stay, so that no value is found inside one.
	pattern := regexp.MustCompile(regexp.QuoteMeta(value) + `|\$\{[^{}]+\}`)
	for _, text := range append(flow.Templates(c.flow), &c.flow.Name, &c.flow.TemplateName) {
		*text = pattern.ReplaceAllStringFunc(*text, func(found string) string {
			if found == value {
				return mark
			}
			return found
		})
	}
	c.flow.BaseUrl = strings.ReplaceAll(c.flow.GetBaseUrl(), value, secret.Reference(name))
	for key, text := range c.variables {
		c.variables[key] = strings.ReplaceAll(text, value, secret.Reference(name))
	}
}
