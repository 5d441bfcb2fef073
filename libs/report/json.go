package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// WriteJSON writes the flows as an indented array. An empty list, at any
// depth, is [] and never null.
func WriteJSON(w io.Writer, flows []Flow) error {
	out := make([]Flow, len(flows))
	for i, f := range flows {
		f.Attempt = f.withLists()
		f.Earlier = slices.Clone(f.Earlier)
		for j, a := range f.Earlier {
			f.Earlier[j] = a.withLists()
		}
		out[i] = f
	}
	if err := Encode(w, out); err != nil {
		return fmt.Errorf("write JSON report: %w", err)
	}
	return nil
}

// Encode writes JSON as every file that people may read has it: indented, and
// with no HTML escapes.
func Encode(w io.Writer, value any) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(value)
}

func (a Attempt) withLists() Attempt {
	a.Steps = append([]Step{}, a.Steps...)
	a.Screenshots = append([]Screenshot{}, a.Screenshots...)
	a.Warnings = append([]string{}, a.Warnings...)
	return a
}
