package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// A workload is the same work, written once in English and once for the peer.
type workload struct {
	name    string
	baseURL string
	// dir holds flows.json for qamesh, and spec, the peer's test file.
	dir, spec    string
	flows, steps int
	// tally fails if the application did not see all of the work since the last call; nil if it cannot count.
	tally func() error
}

func (w workload) flowFile() string { return filepath.Join(w.dir, "flows.json") }

// A shape says how much work there is on the form: each flow places an order in each round.
type shape struct {
	Flows, Rounds, Elements int
	// Short leaves all but five of a round's twelve steps out.
	Short bool
}

func (s shape) steps(o order) []string {
	open := fmt.Sprintf("Navigate to /form?elements=%d", s.Elements)
	first, email := fmt.Sprintf("Type '%s' in First name", o["first"]), fmt.Sprintf("Type '%s' in Email", o["email"])
	place, thanks := "Click the 'Place order' button", fmt.Sprintf("Verify 'Thank you, %s' is shown", o["first"])
	if s.Short {
		return []string{open, first, email, place, thanks}
	}
	return []string{
		open, first,
		fmt.Sprintf("Type '%s' in Last name", o["last"]),
		email,
		fmt.Sprintf("Type '%s' in Company", o["company"]),
		fmt.Sprintf("Select '%s' from Country", o["country"]),
		"Choose the 'Express delivery' radio button",
		fmt.Sprintf("Type '%s' in Notes", o["notes"]),
		"Tick 'I accept the terms'",
		place, thanks,
		fmt.Sprintf("Verify 'Receipt sent to %s' is shown", o["email"]),
	}
}

// onForm writes a workload of that shape into a new folder.
func (b *bench) onForm(name string, s shape) (workload, error) {
	type flow struct {
		Name  string   `json:"name"`
		Steps []string `json:"steps"`
	}
	dir, err := b.newPeerFolder()
	if err != nil {
		return workload{}, err
	}
	w := workload{name: name, baseURL: b.formURL, dir: dir, spec: "form.spec.mjs", flows: s.Flows}
	flows, orders, all := make([]flow, s.Flows), make([][]order, s.Flows), []order{}
	for i := range flows {
		flows[i].Name = fmt.Sprint("Order ", i+1)
		for round := range s.Rounds {
			o := orderFor(i+1, round)
			if s.Short {
				o = order{"first": o["first"], "email": o["email"]}
			}
			flows[i].Steps, orders[i], all = append(flows[i].Steps, s.steps(o)...), append(orders[i], o), append(all, o)
		}
		w.steps += len(flows[i].Steps)
	}
	w.tally = func() error { return b.form.tally(all) }
	if err := writeJSON(w.flowFile(), flows); err != nil {
		return w, err
	}
	return w, writeJSON(filepath.Join(dir, "orders.json"), map[string]any{"elements": s.Elements, "short": s.Short, "flows": orders})
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	return err
}
