package report

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	consoleEntriesPerStep = 20
	consoleRunesPerEntry  = 1000
)

// consoleExcerpt is the part of one step's console that the page shows.
type consoleExcerpt struct {
	Entries []ConsoleEntry
	// Total and Errors count the entries left out too.
	Total, Errors int
}

// LeftOut counts the entries beyond the cap.
func (c consoleExcerpt) LeftOut() int { return c.Total - len(c.Entries) }

// add keeps the first entries, except that an error takes the place of a lesser
// entry: chatter must not hide the exception that broke the page.
func (c *consoleExcerpt) add(e ConsoleEntry) {
	c.Total++
	if e.IsError() {
		c.Errors++
	}
	if len(c.Entries) == consoleEntriesPerStep {
		i := slices.IndexFunc(c.Entries, func(kept ConsoleEntry) bool { return !kept.IsError() })
		if i < 0 || !e.IsError() {
			return
		}
		c.Entries = slices.Delete(c.Entries, i, i+1)
	}
	e.Text, e.Location = outcome.Clip(e.Text, consoleRunesPerEntry), outcome.Clip(e.Location, consoleRunesPerEntry)
	c.Entries = append(c.Entries, e)
}

// IsError is true for an exception too.
func (e ConsoleEntry) IsError() bool { return e.Level == "error" || e.Level == "exception" }

func readConsole(path string, visit func(ConsoleEntry)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return ReadConsole(file, visit)
}

// ReadConsole visits a console log's entries one at a time, as far as it is readable.
func ReadConsole(log io.Reader, visit func(ConsoleEntry)) error {
	dec := json.NewDecoder(log)
	switch first, err := dec.Token(); {
	case err != nil || first == nil: // null is how Go encodes a nil slice
		return err
	case first != json.Delim('['):
		return errors.New("not a JSON array")
	}
	for dec.More() {
		var e ConsoleEntry
		if err := dec.Decode(&e); err != nil {
			return err
		}
		visit(e)
	}
	_, err := dec.Token()
	return err
}
