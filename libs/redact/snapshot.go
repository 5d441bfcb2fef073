package redact

import (
	"strconv"
	"strings"

	"github.com/qamesh/qamesh/libs/secret"
)

const (
	ownAttribute = "__playwright_"
	fieldValue   = ownAttribute + "value_"
	// longestBox is the most that one box of a code holds, and longestCode all of them.
	longestBox  = 4
	longestCode = 24
)

// naming holds the attributes on which a snapshot's looks depend.
var naming = map[string]bool{
	"type": true, "class": true, "id": true, "name": true, "for": true, "role": true, "rel": true, "style": true, "slot": true, "autocomplete": true,
	"width": true, "height": true, "colspan": true, "rowspan": true, ownAttribute + "style_sheet_": true,
}

// node redacts an element of a trace's snapshot in place: [tag, attributes,
// children...]. One that an earlier snapshot has is a reference, with no tag.
func (r Redactor) node(node any) {
	parts, _ := node.([]any)
	if len(parts) < 2 {
		return
	}
	tag, _ := parts[0].(string)
	if attributes, ok := parts[1].(map[string]any); ok {
		parts[1] = r.attributes(tag, attributes)
	}
	if strings.EqualFold(tag, "style") {
		r = r.within(markup)
	}
	for i := 2; i < len(parts); i++ {
		if text, isText := parts[i].(string); isText {
			parts[i] = r.String(text)
		} else {
			r.node(parts[i])
		}
	}
}

func (r Redactor) attributes(tag string, all object) map[string]any {
	redacted := map[string]any{}
	for name := range all {
		value := all.text(name)
		switch {
		case name == fieldValue || name == "value":
			value = r.fieldValue(all, value)
		case naming[name]:
			value = r.within(markup).String(value)
		case strings.HasPrefix(name, ownAttribute) && name != ownAttribute+"current_src__", name == "src" && strings.HasSuffix(tag, "FRAME"):
		default:
			value = r.String(value)
		}
		redacted[r.within(markup).String(name)] = value
	}
	return redacted
}

// fieldValue also masks what a password field holds, whatever that is, and a secret's part in one box of a code.
func (r Redactor) fieldValue(field object, value string) string {
	redacted := r.String(value)
	if value == "" || secret.IsReference(redacted) {
		return redacted
	}
	if strings.EqualFold(field.text("type"), "password") {
		return secret.Reference("password")
	}
	if most, err := strconv.Atoi(field.text("maxlength")); err == nil && most <= longestBox {
		for whole, mark := range r.marks {
			if mark != cookieMark && mark != credentialMark && len(whole) <= longestCode && strings.Contains(whole, value) {
				return "•"
			}
		}
	}
	return redacted
}
