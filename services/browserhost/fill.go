package browserhost

import (
	"cmp"
	"errors"
	"regexp"
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/secret"
)

const (
	// longestKeyed is the most characters that are typed a key at a time.
	longestKeyed = 200
	// keyPause, in milliseconds, paces a secret's keys, which must go in one call.
	keyPause = 60
)

// How an element takes input, where the usual way will not do; see entryOf in the script.
const (
	byKeys       = "keys"
	inBoxes      = "boxes"
	inCodeEditor = "code"
	inFrame      = "frame"
	byArrows     = "arrows"
	byToggling   = "toggle"
)

// figures is the kind of text that masks and code boxes take.
var figures = regexp.MustCompile(`^[\d ()+\-./:,]{1,24}$`)

// A typing is one text on its way into one field.
type typing struct {
	*session
	field *element
	text  string
	// appends keeps what the field holds.
	appends bool
	// secret text goes to the browser whole, since a part of it would not be redacted.
	secret bool
}

func (s *session) fill(target *element, text string, appends bool) error {
	kind := target.GetAttributes()["type"]
	_, picked := pickers[kind]
	if appends && (picked || target.GetTag() == "select" || kind == "range" || target.entry == byArrows) {
		return refusal{outcome.Advise(outcome.Error("That field holds no text to add to."), "set its whole value")}
	}
	password := kind == "password" || s.frames.isPassword(target)
	if password {
		s.vault.learnTyped(text, s.currentStep())
	}
	if text != "" && (password || s.vault.holdsSecret(text)) {
		if err := s.guard(target.frame); err != nil {
			return err
		}
	}
	switch {
	case target.GetTag() == "select":
		return s.selectOption(target, text, false)
	case kind == "range" || target.entry == byArrows:
		return s.slide(target, text)
	case picked:
		return s.pickValue(target, kind, text)
	}
	t := typing{session: s, field: target, text: text, appends: appends, secret: password || s.vault.hide(text) != text}
	defer t.noteTyped()
	if err := t.enter(); err != nil {
		return err
	}
	return afterwards(t.confirm)
}

func (t typing) keyboard() playwright.Keyboard { return t.field.frame.Page().Keyboard() }

// keyable is false for text with a line break or a tab, whose keys do more than type.
func (t typing) keyable() bool {
	return t.text != "" && utf8.RuneCountInString(t.text) <= longestKeyed && !strings.ContainsAny(t.text, "\n\r\t")
}

// enter puts most text in at once, as pasting does, and presses only its last
// key, which is enough for a handler that reads the field after each one.
func (t typing) enter() error {
	// In Firefox, a script cannot move the keyboard to another origin's frame.
	if t.platform.GetBrowser() == "firefox" && t.field.frame.ParentFrame() != nil {
		if err := t.field.locator().Click(playwright.LocatorClickOptions{Timeout: new(ms(t.timeout))}); err != nil {
			return err
		}
	}
	switch entry := t.field.entry; {
	case entry == inCodeEditor || entry == inFrame:
		return t.enterInEditor()
	case t.keyable() && entry == inBoxes:
		return t.byKeys(true)
	case t.keyable() && !t.secret && (entry == byKeys || figures.MatchString(t.text)):
		return t.byKeys(false)
	case t.text == "":
		return t.start("")
	}
	head, last := t.text[:len(t.text)-1], t.text[len(t.text)-1]
	if t.secret || last < ' ' || last > '~' || strings.HasSuffix(head, " ") || strings.HasSuffix(head, "\n") {
		// The last character has no key, or the page could trim the space before it.
		if err := t.start(t.text); err != nil {
			return err
		}
		return t.keyboard().Press("Shift")
	}
	if err := t.start(head); err != nil {
		return err
	}
	return t.keyboard().Type(string(last))
}

// start leaves the field focused, with text in place of what it held or after that.
func (t typing) start(text string) error {
	if !t.appends {
		return t.field.locator().Fill(text, playwright.LocatorFillOptions{Timeout: new(ms(t.timeout))})
	}
	if err := t.field.locator().Press(toTheEnd(), playwright.LocatorPressOptions{Timeout: new(ms(t.timeout))}); err != nil || text == "" {
		return err
	}
	return t.keyboard().InsertText(text)
}

func toTheEnd() string {
	if runtime.GOOS == "darwin" {
		return "Meta+ArrowDown"
	}
	return "Control+End"
}

// byKeys, if paced, lets the page move the focus or the caret after each key.
func (t typing) byKeys(paced bool) error {
	err := t.start("")
	switch {
	case err != nil:
		return err
	case !paced:
		return t.keyboard().Type(t.text)
	}
	// A field may put its old value back when it is emptied.
	if !t.appends && t.field.entry != inBoxes {
		if err := t.field.locator().SelectText(playwright.LocatorSelectTextOptions{Timeout: new(ms(t.timeout))}); err != nil {
			return err
		}
	}
	if t.secret {
		return t.keyboard().Type(t.text, playwright.KeyboardTypeOptions{Delay: new(float64(keyPause))})
	}
	for _, key := range t.text {
		if err := t.keyboard().Type(string(key)); err != nil {
			return err
		}
		// Any other error means that the key led to another page.
		if _, err := t.call(t.alive, t.field.frame, 0, "breathe", nil); errors.Is(err, errUnresponsive) {
			return err
		}
	}
	return nil
}

// enterInEditor pastes code, because an editor closes the brackets and indents the lines of what is typed.
func (t typing) enterInEditor() error {
	focused, err := t.call(t.alive, t.field.frame, 0, "focusEditor", t.field.ref)
	if err != nil {
		return err
	}
	if focused != true {
		return refusal{outcome.Fail("The editor was found, but it would not take the keyboard focus.")}
	}
	key := "ControlOrMeta+a"
	if t.appends {
		key = toTheEnd()
	}
	if err := t.keyboard().Press(key); err != nil {
		return err
	}
	switch {
	case t.text == "" && t.appends:
		return nil
	case t.text == "":
		return t.keyboard().Press("Backspace")
	case t.field.entry == inCodeEditor:
		if taken, err := t.call(t.alive, t.field.frame, 0, "paste", map[string]any{"ref": t.field.ref, "text": t.text}); taken == true || err != nil {
			return err
		}
	}
	if err := t.keyboard().InsertText(t.text); err != nil {
		return err
	}
	return t.keyboard().Press("Shift")
}

// A reading is what a field holds after an action.
type reading struct {
	// Gone is set if it has left the page; Replaced, if another took its place and was read instead.
	Gone, Replaced bool
	Value          string
	// Spread joins the values of the fields that got keys, if there were several.
	Spread string
	// Chips are the texts that have appeared beside it.
	Chips []string
}

func (s *session) readBack(field *element) (reading, error) {
	var read reading
	err := s.ask(s.alive, field.frame, "readBack", field.ref, &read)
	if errors.Is(err, playwright.ErrPlaywright) {
		return reading{Gone: true}, nil // The input led to another page.
	}
	return read, err
}

// confirm reads the field back. If the text is not there it is typed once more,
// slowly, as a mask may need.
func (t typing) confirm() error {
	want := t.text
	if t.appends {
		want = t.vault.reveal(t.field.GetValue()) + want
	}
	took := func(read reading) bool {
		return read.Gone || read.took(want) || t.appends && t.field.GetValueHidden() && strings.HasSuffix(read.Value, t.text)
	}
	read, err := t.readBack(t.field)
	defer func() { t.learnReformatted(read) }()
	if err != nil || took(read) {
		return err
	}
	if entry := t.field.entry; (t.keyable() || t.text == "") && !t.appends && read.Spread == "" && entry != inBoxes && entry != inCodeEditor && entry != inFrame {
		if read.Replaced {
			err = t.start(t.text) // A field that is drawn anew for each key loses the focus.
		} else {
			err = t.byKeys(true)
		}
		if err == nil {
			err = t.settle(settling{document: t.field.GetDocument()})
		}
		if err == nil {
			read, err = t.readBack(t.field)
		}
		if lapsed(err) {
			return refusal{outcome.Error("The field changed while it was being typed in.")}
		}
		if err != nil || took(read) {
			return err
		}
	}
	held := cmp.Or(read.Spread, read.Value)
	switch {
	case want == "":
		return refusal{outcome.Fail("The field could not be emptied.")}
	case held == "":
		return refusal{outcome.Fail("The field did not keep what was typed: it is empty.")}
	case t.secret || t.vault.hide(want) != want:
		return refusal{outcome.Fail("The field did not keep what was typed: it holds something else.")}
	}
	return refusal{outcome.Fail("The field did not keep what was typed: it holds %s, not %s.", outcome.Quote(t.vault.hide(held)), outcome.Quote(want))}
}

// learnReformatted hides a secret as the field has rewritten it: a card number in fours, or a key cut short.
func (t typing) learnReformatted(read reading) {
	if t.secret && !t.appends && len(read.Value) >= shortestFound && t.vault.hide(read.Value) == read.Value &&
		(reformats(read.Value, t.text) || strings.HasPrefix(t.text, read.Value) && secret.Distinctive(read.Value)) {
		t.vault.learn(read.Value)
	}
}
