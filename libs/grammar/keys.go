package grammar

import "strings"

// keys maps what people call a key to Playwright's name for it.
var keys = meanings(map[string]string{
	"Enter": "enter|return", "Tab": "tab", "Escape": "escape|esc", "Space": "space|spacebar|space bar", "Backspace": "backspace",
	"ArrowUp": "arrowup|arrow up|up arrow|up", "ArrowDown": "arrowdown|arrow down|down arrow|down",
	"ArrowLeft": "arrowleft|arrow left|left arrow|left", "ArrowRight": "arrowright|arrow right|right arrow|right",
	"PageUp": "pageup|page up", "PageDown": "pagedown|page down", "Delete": "delete|del", "Home": "home", "End": "end", "Insert": "insert",
	"F1": "f1", "F2": "f2", "F3": "f3", "F4": "f4", "F5": "f5", "F6": "f6", "F7": "f7", "F8": "f8", "F9": "f9", "F10": "f10", "F11": "f11", "F12": "f12",
})

// alsoButtons are keys whose names are common on buttons. They mean the key
// only when followed by the word "key", or joined to a modifier.
var alsoButtons = setOf("delete|home|end|insert")

var modifiers = meanings(map[string]string{
	"Control": "ctrl|control", "Shift": "shift", "Alt": "alt|option", "Meta": "cmd|command|meta",
})

var keyNouns = setOf("key|keys|on the keyboard|key on the keyboard")

// keyName reads "Enter", "the Delete key" and "Ctrl+A". It returns Playwright's
// name for the key, or "" if s does not name one.
func keyName(s span) string {
	s, _ = s.cutPrefix(determiners)
	s, saidKey := s.cutSuffix(keyNouns)
	phrase := s.phrase()
	if s.isQuote() {
		phrase = strings.ToLower(s[0].text)
	} else if !s.isPlain() {
		return ""
	}
	names := strings.Split(phrase, "+")
	for i, name := range names {
		name = strings.TrimSpace(name)
		sure := saidKey || len(names) > 1
		switch {
		case i < len(names)-1:
			names[i] = modifiers[name]
		case len(name) == 1 && name[0] > ' ' && sure:
			names[i] = name
		case sure || !alsoButtons[name]:
			names[i] = keys[name]
		default:
			return ""
		}
		if names[i] == "" {
			return ""
		}
	}
	return strings.Join(names, "+")
}
