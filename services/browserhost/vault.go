package browserhost

import (
	"net/url"
	"strings"
	"sync"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/secret"
)

// A vault holds a session's secrets, and swaps them with their references.
type vault struct {
	revealer *strings.Replacer
	// unforger spoils a reference that a page wrote itself.
	unforger *strings.Replacer
	declared redact.Redactor

	mu sync.Mutex
	// marks maps each value, declared or typed into a password field, to what replaces it.
	marks   map[string]string
	all     redact.Redactor
	learned bool
}

func openVault(key secret.Key, secrets []*corev1.Secret) (*vault, error) {
	v := &vault{marks: map[string]string{}}
	var reveal, unforge []string
	for _, sealed := range secrets {
		value, err := key.Open(sealed)
		if err != nil {
			return nil, err
		}
		reference := secret.Reference(sealed.GetName())
		v.marks[value] = reference
		reveal, unforge = append(reveal, reference, value, url.PathEscape(reference), value), append(unforge, reference, "["+sealed.GetName()+"]")
	}
	v.revealer, v.unforger = strings.NewReplacer(reveal...), strings.NewReplacer(unforge...)
	v.declared = redact.New(v.marks)
	v.all = v.declared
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

// learn redacts, from now on, a value that was typed into a password field.
func (v *vault) learn(value string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if _, known := v.marks[value]; !known && secret.Distinctive(value) {
		v.marks[value] = secret.Reference("password")
		v.all, v.learned = redact.New(v.marks), true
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

func (v *vault) hide(text string) string { return v.redactor().String(text) }

// maskNode masks a node's strings. What a password field holds is never passed on.
func (v *vault) maskNode(node *corev1.Node) {
	if value := node.GetValue(); value != "" {
		node.Value = new(v.mask(value))
		if node.GetAttributes()["type"] == "password" && !secret.IsReference(node.GetValue()) {
			node.Value, node.ValueHidden = nil, true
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
