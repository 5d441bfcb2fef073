package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/memory"
	"github.com/qamesh/qamesh/libs/report"
)

// A storedHeal is a heal, with the target that it is of.
type storedHeal struct {
	*corev1.Heal
	key *corev1.MemoryKey
}

// healsOf puts those that await review last, where a terminal leaves them in view.
func healsOf(memories []*corev1.Memory) []storedHeal {
	var settled, open []storedHeal
	for _, m := range memories {
		for _, h := range m.GetHeals() {
			if memory.IsOpen(h) {
				open = append(open, storedHeal{h, m.GetKey()})
			} else {
				settled = append(settled, storedHeal{h, m.GetKey()})
			}
		}
	}
	return slices.Concat(settled, open)
}

// A listedHeal is one item of the array that "heals list --json" writes.
type listedHeal struct {
	ID         string         `json:"id"`
	State      string         `json:"state"`
	Flow       string         `json:"flow"`
	Step       string         `json:"step"`
	Before     string         `json:"before"`
	After      string         `json:"after"`
	Confidence float32        `json:"confidence"`
	Doubt      string         `json:"doubt,omitempty"`
	History    []listedChange `json:"history"`
}

type listedChange struct {
	State string    `json:"state"`
	Time  time.Time `json:"time"`
}

func listingOf(heals []storedHeal) []listedHeal {
	all := []listedHeal{}
	for _, h := range heals {
		listed := listedHeal{
			ID: h.GetId(), State: memory.StateName(h.GetState()), Flow: h.key.GetFlow(), Step: h.key.GetStep(),
			Before: h.GetBefore(), After: h.GetAfter(), Confidence: h.GetConfidence(), Doubt: h.GetDoubt(),
		}
		for _, change := range h.GetHistory() {
			listed.History = append(listed.History, listedChange{memory.StateName(change.GetState()), change.GetTime().AsTime()})
		}
		all = append(all, listed)
	}
	return all
}

func printHeals(w io.Writer, heals []storedHeal) {
	open := 0
	for i, h := range listingOf(heals) {
		var history []string
		for _, change := range h.History {
			history = append(history, change.State+" "+change.Time.Local().Format("2006-01-02 15:04"))
		}
		lines := []string{
			fmt.Sprintf("%s  %s  %s: %s", h.ID, h.State, cmp.Or(h.Flow, "(no name)"), h.Step),
			fmt.Sprintf("  %s → %s (confidence %.2f)", h.Before, h.After, h.Confidence),
			"  History: " + strings.Join(history, ", "),
		}
		if heals[i].GetState() == corev1.HealState_HEAL_STATE_SUGGESTED {
			lines = slices.Insert(lines, 2, "  Not applied: "+h.Doubt+".")
		}
		for _, line := range append(lines, "") {
			fmt.Fprintln(w, report.Harmless(line))
		}
		if memory.IsOpen(heals[i].Heal) {
			open++
		}
	}
	switch {
	case len(heals) == 0:
		fmt.Fprintln(w, "There are no heals.")
	case open == 0:
		fmt.Fprintln(w, "None awaits review.")
	default:
		fmt.Fprintf(w, "To review: %d of %d. Run: qamesh heals approve|reject ID\n", open, len(heals))
	}
}
