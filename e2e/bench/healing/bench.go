package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/heal"
)

type decider func(*corev1.Sighting, []*corev1.Signals) heal.Decision

// An outcome is what was decided with the page intact, and with the widget deleted.
type outcome struct {
	intact, gone heal.Decision
	top1, right  bool
}

func try(decide decider, trials []trial) []outcome {
	outcomes := make([]outcome, len(trials))
	for i, t := range trials {
		d := decide(t.lost, t.candidates)
		outcomes[i] = outcome{d, decide(t.lost, t.gone().candidates), len(d.Ranking) > 0 && slices.Contains(t.accept, d.Ranking[0]), slices.Contains(t.accept, d.Best)}
	}
	return outcomes
}

type counts struct {
	Cases       int `json:"cases"`
	Top1        int `json:"top1"`
	HealedRight int `json:"healed_right"`
	WrongIntact int `json:"wrong_intact"`
	WrongGone   int `json:"wrong_gone"`
}

func tally(outcomes []outcome) counts {
	count := func(holds func(outcome) bool) int {
		return len(slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !holds(o) }))
	}
	return counts{
		Cases:       len(outcomes),
		Top1:        count(func(o outcome) bool { return o.top1 }),
		HealedRight: count(func(o outcome) bool { return o.intact.Sure && o.right }),
		WrongIntact: count(func(o outcome) bool { return o.intact.Sure && !o.right }),
		WrongGone:   count(func(o outcome) bool { return o.gone.Sure }),
	}
}

func (c counts) percent(n int) float64 { return 100 * float64(n) / float64(c.Cases) }

func (c counts) String() string {
	share := func(n int) string { return fmt.Sprintf("%d (%.1f%%)", n, c.percent(n)) }
	return fmt.Sprintf("of %d: top-1 %s, healed right %s, wrong on an intact page %s, wrong when gone %s",
		c.Cases, share(c.Top1), share(c.HealedRight), share(c.WrongIntact), share(c.WrongGone))
}

// alone decides with nothing remembered but the element itself.
func alone(decide decider) decider {
	return func(lost *corev1.Sighting, candidates []*corev1.Signals) heal.Decision {
		return decide(&corev1.Sighting{Element: lost.GetElement()}, candidates)
	}
}

func bench(out io.Writer, trials []trial) error {
	fmt.Fprintln(out, "Without look-alikes,", tally(try(alone(heal.Decide), trials)))
	result := tally(try(heal.Decide, trials))
	fmt.Fprintln(out, "With the site's other targets as look-alikes,", result)
	return json.NewEncoder(out).Encode(result)
}
