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
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(out); err != nil {
		return fmt.Errorf("write JSON report: %w", err)
	}
	return nil
}

func (a Attempt) withLists() Attempt {
	a.Steps = append([]Step{}, a.Steps...)
	a.Screenshots = append([]Screenshot{}, a.Screenshots...)
	a.Warnings = append([]string{}, a.Warnings...)
	return a
}
