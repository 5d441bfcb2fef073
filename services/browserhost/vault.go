package browserhost

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/secret"
)

// shortestFound is the length below which what a password field holds is taken for a part of a password.
const shortestFound = 4

var passwordMark = secret.Reference("password")

// A vault holds a session's secrets, and swaps them with their references.
type vault struct {
	revealer *strings.Replacer
	// unforger spoils a reference that a page or a message wrote itself.
	unforger *strings.Replacer
	declared redact.Redactor

	mu sync.Mutex
	// marks maps each value, declared or learned as a password, to what replaces it.
	marks map[string]string
	// tokens does so for those of a login, which pictures need not be searched for.
	tokens       map[string]string
	secrets, all redact.Redactor
	learned      bool
}

func openVault(key secret.Key, secrets []*corev1.Secret) (*vault, error) {
	v := &vault{marks: map[string]string{}, tokens: map[string]string{}}
	var reveal, unforge []string
	for _, sealed := range secrets {
		value, err := key.Open(sealed)
		if err != nil {
			return nil, err
		}
		reference, spoilt := secret.Reference(sealed.GetName()), "["+sealed.GetName()+"]"
		v.marks[value] = reference
		reveal, unforge = append(reveal, reference, value, url.PathEscape(reference), value), append(unforge, reference, spoilt, url.PathEscape(reference), url.PathEscape(spoilt))
	}
	v.revealer, v.unforger = strings.NewReplacer(reveal...), strings.NewReplacer(unforge...)
	v.secrets = redact.New(v.marks)
	v.declared, v.all = v.secrets.Everywhere(), v.secrets
	return v, nil
}

// reveal puts values in place of references, for the browser.
func (v *vault) reveal(text string) string { return v.revealer.Replace(text) }

// mask puts references in place of values, for agents. A check on a secret thus
// compares two references, and holds exactly when the values are equal.
func (v *vault) mask(text string) string {
	if v.declared.Empty() {
		return text
	}
	return v.declared.String(v.unforger.Replace(text))
}

// learn redacts passwords from now on.
func (v *vault) learn(values ...string) {
	found := map[string]string{}
	for _, value := range values {
		found[value] = passwordMark
	}
	v.add(v.marks, found)
}

// passwords lists the values that were declared or learned.
func (v *vault) passwords() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Collect(maps.Keys(v.marks))
}

// learnTyped is learn for what a step has typed. In that step's text even a
// word such as "admin" is the password, with quotes or without.
func (v *vault) learnTyped(value, step string) {
	v.learn(value)
	if hidden := v.pictured().InProse().String(step); hidden != step && v.hide(step) == step {
		v.add(v.tokens, map[string]string{step: hidden})
	}
}

func (v *vault) add(to, found map[string]string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	known := len(to)
	for value, mark := range found {
		if to[value] == "" && strings.TrimSpace(value) != "" {
			to[value] = mark
		}
	}
	if len(to) > known {
		all := maps.Clone(v.tokens)
		maps.Copy(all, v.marks)
		v.secrets, v.all, v.learned = redact.New(v.marks), redact.New(all), true
	}
}

// hasLearned is true if there is a secret that mask lets through. It must: a
// check names such a value as it is, and would hold or fail wrongly on its mark.
func (v *vault) hasLearned() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.learned
}

// redactor replaces every secret so far, for evidence and messages.
func (v *vault) redactor() redact.Redactor {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.all
}

// pictured finds what is covered in pictures.
func (v *vault) pictured() redact.Redactor {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.secrets
}

func (v *vault) hide(text string) string { return v.redactor().String(text) }

// holdsSecret is true of a text with a secret in it, as a reference or as its value.
func (v *vault) holdsSecret(text string) bool { return v.reveal(text) != text || v.hide(text) != text }

// maskNode masks a node's strings. What a password field holds is never passed on.
func (v *vault) maskNode(node *corev1.Node) {
	if value := node.GetValue(); value != "" {
		node.Value = new(v.mask(value))
		if node.GetAttributes()["type"] == "password" && !secret.IsReference(node.GetValue()) {
			node.Value, node.ValueHidden = nil, true
			// It may have come there a key at a time, or been added to or cut short.
			if len(value) >= shortestFound {
				v.learn(value)
			}
		}
	}
	if v.declared.Empty() {
		return
	}
	node.Text, node.Name = v.mask(node.GetText()), v.mask(node.GetName())
	for key, value := range node.GetAttributes() {
		if key != "type" {
			node.Attributes[key] = v.mask(value)
		}
	}
}
