package browserhost

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	"github.com/qamesh/qamesh/libs/outcome"
	"github.com/qamesh/qamesh/libs/redact"
	"github.com/qamesh/qamesh/libs/report"
)

// Past these, messages are counted and not kept. Errors and exceptions have an
// allowance of their own, so that chatter cannot crowd them out.
const (
	mostMessages   = 10_000
	longestMessage = 16 << 10
)

// console collects messages and uncaught exceptions, each with its step.
type console struct {
	mu      sync.Mutex
	entries []report.ConsoleEntry
	// actions holds, for each entry, the last action before it.
	actions []uint32
	// counts is indexed by whether an entry is an error.
	counts  map[bool]int
	dropped int
}

func (s *session) listenToConsole() {
	s.context.OnConsole(func(message playwright.ConsoleMessage) {
		where := message.Location()
		s.noteConsole(message.Type(), message.Text(), where.URL, where.Line)
	})
	s.context.OnWebError(func(thrown playwright.WebError) {
		text := thrown.Error().Error()
		if cause := (*playwright.Error)(nil); errors.As(thrown.Error(), &cause) {
			if text = cause.Stack; !strings.Contains(text, cause.Message) {
				text = cause.Message
			}
		}
		s.noteTrouble(s.step.Load(), "The page threw an uncaught exception: "+outcome.Quote(firstLine(errors.New(s.vault.hide(text)))))
		if where := thrown.Location(); where != nil {
			s.noteConsole("exception", text, where.URL, where.Line)
		} else {
			s.noteConsole("exception", text, "", 0)
		}
	})
}

// noteConsole takes line as the browser counts it, from 0.
func (s *session) noteConsole(level, text, url string, line int) {
	if len(text) > longestMessage {
		// Redact first: the cut could leave half a secret.
		text = s.vault.hide(text)
		text = strings.ToValidUTF8(text[:min(len(text), longestMessage)], "") + "…"
	}
	entry := report.ConsoleEntry{Time: time.Now().UTC(), Step: int(s.step.Load()), Level: level, Text: text}
	if url != "" {
		entry.Location = fmt.Sprintf("%s:%d", url, line+1)
	}
	c := &s.console
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[bool]int{}
	}
	serious := level == "error" || level == "exception"
	if c.counts[serious]++; c.counts[serious] > mostMessages {
		c.dropped++
		return
	}
	c.entries, c.actions = append(c.entries, entry), append(c.actions, s.action.Load())
}

// reportConsole lists the errors, but for the browser's own search for an icon, and what the flow has blocked.
func (s *session) reportConsole(facts *browserhostv1.Facts) {
	const most, longest = 1000, 1000
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	for _, entry := range s.console.entries {
		if entry.Level != "error" && entry.Level != "exception" || strings.Contains(entry.Location, "/favicon.ico:") || strings.HasPrefix(entry.Text, "Failed to load resource: net::"+blocked) {
			continue
		}
		if len(facts.GetConsoleErrors()) == most {
			facts.CompleteFrom = s.action.Load() + 1
			return
		}
		facts.ConsoleErrors = append(facts.ConsoleErrors, &browserhostv1.ConsoleError{Text: s.clip(entry.Text, longest), Exception: entry.Level == "exception"})
	}
}

// accountForConsole lists the first lines of the latest errors and exceptions.
// Chromium's own notes of failed requests are left to the list of requests.
func (s *session) accountForConsole(facts *browserhostv1.Facts) {
	const most, longest = 50, 500
	counts, listed := map[string]int{}, map[string]bool{}
	s.console.mu.Lock()
	defer s.console.mu.Unlock()
	for i, entry := range slices.Backward(s.console.entries) {
		key := fmt.Sprint(s.console.actions[i], entry.Text)
		if entry.Level != "error" && entry.Level != "exception" || counts[entry.Level] == most || listed[key] || strings.HasPrefix(entry.Text, "Failed to load resource:") {
			continue
		}
		listed[key] = true
		counts[entry.Level]++
		text, _, _ := strings.Cut(s.vault.hide(entry.Text), "\n")
		logged := &browserhostv1.ConsoleError{Text: s.clip(text, longest), Exception: entry.Level == "exception", Step: uint32(entry.Step), Action: s.console.actions[i]}
		if line := strings.LastIndex(entry.Location, ":"); line >= 0 {
			logged.Source = s.bare(entry.Location[:line]) + entry.Location[line:]
		}
		facts.ConsoleErrors = append(facts.ConsoleErrors, logged)
	}
	slices.Reverse(facts.GetConsoleErrors())
}

// write writes the entries as a JSON array. It returns how many were not kept.
func (c *console) write(w io.Writer, r redact.Redactor) (dropped int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := make([]report.ConsoleEntry, len(c.entries))
	for i, entry := range c.entries {
		entry.Text, entry.Location = r.String(entry.Text), r.String(entry.Location)
		entries[i] = entry
	}
	return c.dropped, report.Encode(w, entries)
}

func (c *console) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries, c.actions = nil, nil
}
