package browserhost

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// tabs holds a session's tabs. The current one is the last to have opened or been switched to.
type tabs struct {
	mu sync.Mutex
	// all is in the order of opening, closed ones included; recent holds the open ones, the current last.
	all, recent []tab
	crashed     bool
	// size is that of the last resize; nil if there was none.
	size *playwright.Size
}

type tab struct {
	playwright.Page
	// action is the one that opened it; 0 for the session's first.
	action   uint32
	devtools *devtools
}

// adopt makes a new tab the current one.
func (s *session) adopt(page playwright.Page) {
	t := &s.tabs
	page.OnClose(func(playwright.Page) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.recent = slices.DeleteFunc(t.recent, func(open tab) bool { return open.Page == page })
	})
	page.OnCrash(func(playwright.Page) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.crashed = true
	})
	s.cover.watchFrames(page)
	page.OnDownload(s.noteDownload)
	page.OnFileChooser(s.noteChooser)
	t.mu.Lock()
	defer t.mu.Unlock()
	opened := tab{Page: page, devtools: newDevtools(page, s.device, flavour{browser: s.platform.GetBrowser()}.isChromium())}
	if len(t.all) > 0 {
		opened.action = s.action.Load()
		s.stirred.Store(true)
		go s.film(page)
	}
	t.all, t.recent = append(t.all, opened), append(t.recent, opened)
}

// page returns the current tab, opening the browser context if need be.
func (s *session) page() (playwright.Page, error) {
	if err := do(s.alive, s.open); err != nil {
		return nil, err
	}
	s.tabs.mu.Lock()
	crashed := s.tabs.crashed
	s.tabs.mu.Unlock()
	switch page := s.current(); {
	case crashed:
		return nil, errors.New("the page crashed")
	case page == nil:
		return nil, errors.New("the browser, or its last tab, has closed")
	default:
		return page, s.fit(page)
	}
}

// current is nil if no tab is open.
func (s *session) current() playwright.Page {
	if _, recent := s.tabs.list(); len(recent) > 0 {
		return recent[len(recent)-1].Page
	}
	return nil
}

func (t *tabs) list() (all, recent []tab) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.all), slices.Clone(t.recent)
}

// devtoolsOf is nil for a page that is not one of the session's tabs.
func (t *tabs) devtoolsOf(page playwright.Page) *devtools {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, each := range slices.Backward(t.all) {
		if each.Page == page {
			return each.devtools
		}
	}
	return nil
}

// opened counts the tabs that there have been.
func (t *tabs) opened() int {
	all, _ := t.list()
	return len(all)
}

func (t *tabs) resized() *playwright.Size {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.size
}

// fit gives a tab the size of the last resize, which the context cannot do for all of them.
func (s *session) fit(page playwright.Page) error {
	size := s.tabs.resized()
	if now := page.ViewportSize(); size == nil || now != nil && *now == *size {
		return nil
	}
	ctx, done := s.dialogs.unblocked(s.alive)
	defer done()
	err := do(ctx, func() error {
		if err := page.SetViewportSize(size.Width, size.Height); err != nil {
			return err
		}
		return s.tabs.devtoolsOf(page).emulate()
	})
	if !errors.Is(err, errDialog) && !page.IsClosed() {
		return err
	}
	return nil
}

// operate does something to the browser itself.
func (s *session) operate(page playwright.Page, action *corev1.BrowserAction) error {
	switch kind := action.GetKind().(type) {
	case *corev1.BrowserAction_OpenTab:
		_, err := page.Context().NewPage()
		return err
	case *corev1.BrowserAction_Resize:
		return s.resize(page, kind.Resize)
	case *corev1.BrowserAction_SwitchTab:
		chosen, err := s.awaitTab(kind.SwitchTab)
		if err != nil {
			return err
		}
		s.tabs.mu.Lock()
		if at := slices.Index(s.tabs.recent, chosen); at >= 0 {
			s.tabs.recent = append(slices.Delete(s.tabs.recent, at, at+1), chosen)
		}
		s.tabs.mu.Unlock()
		return chosen.BringToFront()
	case *corev1.BrowserAction_CloseTab:
		chosen, err := s.awaitTab(kind.CloseTab)
		if err != nil {
			return err
		}
		if _, open := s.tabs.list(); len(open) == 1 {
			return refusal{outcome.Advise(outcome.Error("That is the only tab, and a flow needs one."), "open a new tab first")}
		}
		return chosen.Close()
	}
	return refusal{outcome.Error("This version of qamesh does not know that kind of instruction.")}
}

func (s *session) resize(page playwright.Page, to *corev1.Resize) error {
	const least, most = 100, 10_000
	size := playwright.Size{Width: int(s.viewport.GetWidth()), Height: int(s.viewport.GetHeight())}
	if now := page.ViewportSize(); now != nil {
		size = *now
	}
	if to.GetWidth() > 0 {
		size.Width = int(to.GetWidth())
	}
	if to.GetHeight() > 0 {
		size.Height = int(to.GetHeight())
	}
	if min(size.Width, size.Height) < least || max(size.Width, size.Height) > most {
		return refusal{outcome.Error("A viewport's sides must be from %d to %d pixels.", least, most)}
	}
	s.tabs.mu.Lock()
	s.tabs.size = &size
	s.tabs.mu.Unlock()
	return s.fit(page)
}

// awaitTab waits for exactly one tab to fit, since the one meant may still be opening.
func (s *session) awaitTab(choice *corev1.TabChoice) (tab, error) {
	for giveUp := time.Now().Add(s.timeout); ; {
		switch found := s.chooseTabs(choice); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return tab{}, refusal{outcome.Advise(outcome.Error("%d tabs fit: %s.", len(found), s.describeTabs(found)), "say which by its order: Switch to the second tab")}
		case time.Now().After(giveUp):
			_, open := s.tabs.list()
			return tab{}, refusal{outcome.Fail("There is no such tab. The browser has: %s.", s.describeTabs(open))}
		}
		if err := pause(s.alive, factsPause); err != nil {
			return tab{}, err
		}
	}
}

func (s *session) chooseTabs(choice *corev1.TabChoice) []tab {
	all, recent := s.tabs.list()
	open := slices.DeleteFunc(all, func(t tab) bool { return !slices.Contains(recent, t) })
	where := func(fits func(tab) bool) []tab {
		return slices.DeleteFunc(slices.Clone(open), func(t tab) bool { return !fits(t) })
	}
	nth := func(list []tab, n int) []tab {
		if n < 0 {
			n += len(list) + 1
		}
		if n < 1 || n > len(list) {
			return nil
		}
		return list[n-1 : n]
	}
	switch by := choice.GetBy().(type) {
	case *corev1.TabChoice_Ordinal:
		return nth(open, int(by.Ordinal))
	case *corev1.TabChoice_Url:
		return where(func(t tab) bool { return strings.Contains(t.URL(), s.vault.reveal(by.Url)) })
	case *corev1.TabChoice_Title:
		want := strings.ToLower(s.vault.reveal(by.Title))
		if exact := where(func(t tab) bool { return strings.ToLower(s.titleOf(t)) == want }); len(exact) > 0 {
			return exact
		}
		return where(func(t tab) bool { return strings.Contains(" "+strings.ToLower(s.titleOf(t))+" ", " "+want+" ") })
	}
	switch choice.GetRole() {
	case corev1.TabRole_TAB_ROLE_NEW:
		return nth(where(func(t tab) bool { return t.action > 0 }), -1)
	case corev1.TabRole_TAB_ROLE_ORIGINAL:
		return where(func(t tab) bool { return t.action == 0 })
	case corev1.TabRole_TAB_ROLE_PREVIOUS:
		return nth(recent, -2)
	case corev1.TabRole_TAB_ROLE_OTHER:
		return recent[:max(0, len(recent)-1)]
	default:
		return nth(recent, -1)
	}
}

// titleOf is empty for a page that is moving on, or blocked.
func (s *session) titleOf(page playwright.Page) string {
	ctx, done := s.dialogs.unblocked(s.alive)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, responsePatience)
	defer cancel()
	title, _ := within(ctx, page.Title)
	return title
}

func (s *session) describeTabs(list []tab) string {
	const most = 10
	var names []string
	for _, t := range list[:min(len(list), most)] {
		names = append(names, fmt.Sprintf("%s at %s", outcome.Quote(s.vault.hide(s.titleOf(t))), t.URL()))
	}
	return strings.Join(names, ", ")
}
