package browserhost

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/qamesh/qamesh/libs/outcome"
)

func (s *session) choose(target *element, remove bool) error {
	switch {
	case target.GetTag() == "option":
		return s.selectOption(target, target.GetName(), remove)
	case target.Checked != nil && (remove || !strings.HasPrefix(target.GetRole(), "menuitem")):
		return s.setChecked(target, !remove)
	case target.entry == byToggling && target.GetSelected() != remove:
		return nil
	case remove && target.Selected == nil:
		return refusal{outcome.Advise(outcome.Error("The page does not say whether that option is selected."), "click what removes it")}
	case remove && !target.GetSelected():
		return nil
	}
	if err := s.click(target); err != nil || !remove && target.entry != byToggling {
		return err
	}
	return s.awaitState(target, "selected", !remove, s.timeout)
}

// selectOption picks target if it is an option, or else its option with that
// text. A select that takes several keeps the others that it has.
func (s *session) selectOption(target *element, text string, remove bool) error {
	var list struct {
		// Index is -1 if there is no such option that can be chosen.
		Index    int
		Label    string
		Multiple bool
		Selected []int
	}
	if err := s.ask(s.alive, target.frame, "optionIn", map[string]any{"ref": target.ref, "text": text}, &list); err != nil {
		return err
	}
	quoted := outcome.Quote(s.vault.hide(text))
	indexes := []int{}
	switch {
	case list.Index < 0:
		return refusal{outcome.Fail("The dropdown has no option %s that can be chosen.", quoted)}
	case list.Multiple:
		indexes = append(indexes, slices.DeleteFunc(list.Selected, func(i int) bool { return i == list.Index })...)
	case remove:
		return refusal{outcome.Advise(outcome.Error("That dropdown holds one option, which cannot be taken out."), "select another")}
	}
	if !remove {
		indexes = append(indexes, list.Index)
	}
	if _, err := target.locator().SelectOption(playwright.SelectOptionValues{Indexes: &indexes}, playwright.LocatorSelectOptionOptions{Timeout: new(ms(s.timeout))}); err != nil {
		return err
	}
	return afterwards(func() error {
		read, err := s.readBack(target)
		chosen := slices.Contains(strings.Split(read.Value, "\n"), list.Label)
		if err != nil || read.Gone || chosen != remove || !remove && (reading{Chips: read.Chips}).took(list.Label) {
			return err
		}
		return refusal{outcome.Fail("The dropdown did not keep the change to %s: it holds %s.", quoted, outcome.Quote(s.vault.hide(read.Value)))}
	})
}

// setChecked does not use Playwright's, which wants the state to change at once:
// many applications change it only when their server has answered.
func (s *session) setChecked(target *element, checked bool) error {
	if target.GetChecked() == checked && !target.GetMixed() {
		return nil
	}
	if !checked && target.GetRole() == "radio" {
		return refusal{outcome.Advise(outcome.Error("A radio button cannot be unticked."), "select another option of its group")}
	}
	if err := s.click(target); err != nil {
		return err
	}
	return s.awaitState(target, "checked", checked, s.timeout)
}

// setExpanded clicks unless the page says that there is no need.
func (s *session) setExpanded(target *element, expanded bool) error {
	var declared struct {
		// Ref is empty if no element declares the state.
		Ref            string
		Expanded, Tree bool
	}
	if err := s.ask(s.alive, target.frame, "expander", target.ref, &declared); err != nil {
		return err
	}
	if declared.Ref == "" {
		return s.click(target)
	}
	if declared.Expanded == expanded {
		return nil
	}
	toggle := &element{frame: target.frame, ref: declared.Ref}
	options := playwright.LocatorClickOptions{Timeout: new(ms(s.timeout))}
	if declared.Tree {
		// A click on a tree's node often only selects it, and an open one's middle is among its children.
		key := map[bool]string{true: "ArrowRight", false: "ArrowLeft"}[expanded]
		if err := toggle.locator().Press(key, playwright.LocatorPressOptions{Timeout: options.Timeout}); err != nil {
			return err
		}
		if err := s.awaitState(toggle, "expanded", expanded, promptWrite); !errors.As(err, &refusal{}) {
			return err
		}
		options.Position = &playwright.Position{X: 8, Y: 8}
	}
	if err := toggle.locator().Click(options); err != nil {
		return err
	}
	return s.awaitState(toggle, "expanded", expanded, s.timeout)
}

func (s *session) awaitState(target *element, state string, want bool, wait time.Duration) error {
	if s.objected.Load() {
		return nil
	}
	reached, err := s.call(s.alive, target.frame, wait, "reaches", map[string]any{"ref": target.ref, "state": state, "want": want, "waitMs": ms(wait)})
	if errors.Is(err, errUnresponsive) {
		return err
	}
	// Any other error means that the click led to another page.
	if reached == false && !s.objected.Load() {
		return refusal{outcome.Fail("It was clicked, but its state did not change within %s.", wait)}
	}
	return nil
}
