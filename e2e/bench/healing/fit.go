package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/qamesh/qamesh/libs/heal"
	"github.com/qamesh/qamesh/libs/heal/healtest"
)

const (
	// mostWrongGone is the percentage of wrong heals that a threshold may allow on
	// the sites it is chosen on. It is well under the target of 8, for other sites' sake.
	mostWrongGone = 5
	// leastThreshold holds where those sites happen to be easy: a heal is at least as likely right as wrong.
	leastThreshold = 0.5
)

// A lesson is a trial made ready for training.
type lesson struct {
	trial
	example
}

// fit cross-validates by site, then trains on everything and writes the model into the heal package's folder.
func fit(out io.Writer, trials []trial, dir string) error {
	cases, err := healtest.Load(filepath.Join(dir, "testdata/cases"))
	if err != nil {
		return err
	}
	var lessons []lesson
	var sites []string
	for _, t := range trials {
		lessons, sites = append(lessons, lessonOf(t)), append(sites, t.site)
	}
	if sites = slices.Compact(sites); len(sites) < 2 {
		return errors.New("cross-validation needs two sites or more")
	}
	for _, c := range cases {
		t := trial{lost: c.Lost, candidates: c.Candidates}
		if c.Survives() {
			t.accept, t.widget = []int{c.Starred}, []int{c.Starred}
		}
		// In an ambiguous case the element is neither known nor gone.
		if c.Want != healtest.Ambiguous {
			lessons = append(lessons, lessonOf(t))
		}
	}

	var held, heldAlone []outcome
	for _, site := range sites {
		model, err := train(slices.DeleteFunc(slices.Clone(lessons), func(l lesson) bool { return l.site == site }))
		if err != nil {
			return fmt.Errorf("fit without %s: %w", site, err)
		}
		unseen := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.site != site })
		outcomes := try(model.Decide, unseen)
		held, heldAlone = append(held, outcomes...), append(heldAlone, try(alone(model.Decide), unseen)...)
		fmt.Fprintf(out, "%-12s threshold %.2f, %s\n", site, model.Threshold, tally(outcomes))
	}
	fmt.Fprintf(out, "\nCross-validated, %s\nWithout look-alikes, %s\n\n", tally(held), tally(heldAlone))
	calibration(out, held)

	model, err := train(lessons)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(model, "", "  ")
	if err != nil {
		return err
	}
	path := filepath.Join(dir, "model.json")
	fmt.Fprintf(out, "\nWriting %s:\n%s\n", path, text)
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// lessonOf keeps the 30 candidates with the most evidence for them. The rest would cost time and teach nothing.
func lessonOf(t trial) lesson {
	rows := heal.Evidence(t.lost, t.candidates)
	signs, order := make([]float64, len(heal.Clues)), make([]int, len(rows))
	for i, clue := range heal.Clues {
		if !clue.Against {
			signs[i] = 1
		}
	}
	for i := range order {
		order[i] = i
	}
	order = slices.DeleteFunc(order, func(i int) bool { return rows[i] == nil })
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(floats.Dot(signs, rows[j]), floats.Dot(signs, rows[i])) })
	order = order[:min(30, len(order))]
	var e example
	for i, row := range rows {
		switch {
		case row == nil:
		case slices.Contains(t.accept, i):
			e.right = append(e.right, row)
		case slices.Contains(order, i) && !slices.Contains(t.widget, i):
			e.wrong = append(e.wrong, row)
		}
	}
	return lesson{t.only(func(i int) bool { return slices.Contains(order, i) || slices.Contains(t.accept, i) }), e}
}

// train fits the weights, then picks the lowest threshold that keeps wrong heals rare on the real pages.
func train(lessons []lesson) (heal.Model, error) {
	var examples []example
	var pages []trial
	for _, l := range lessons {
		if examples = append(examples, l.example); l.site != "" {
			pages = append(pages, l.trial)
		}
	}
	weights, err := weigh(examples)
	if err != nil {
		return heal.Model{}, err
	}
	model := heal.Model{Weights: weights, Threshold: leastThreshold}
	var wrong []float64
	for _, t := range pages {
		if d := model.Decide(t.lost, t.gone().candidates); d.Sure {
			wrong = append(wrong, d.Confidence)
		}
	}
	slices.Sort(wrong)
	if excess := len(wrong) - len(pages)*mostWrongGone/100; excess > 0 {
		model.Threshold = math.Ceil(100*wrong[excess-1]) / 100
	}
	return model, nil
}

// calibration compares confidence with how often the best candidate was right. Half of the pages lack the element.
func calibration(out io.Writer, outcomes []outcome) {
	fmt.Fprintln(out, "confidence  decisions  mean  right")
	edges := []float64{0, 0.2, 0.5, 0.7, 0.9, 0.97, 1}
	for i, high := range edges[1:] {
		var n, sum, right float64
		for _, o := range outcomes {
			for j, d := range []heal.Decision{o.intact, o.gone} {
				if d.Best < 0 || d.Confidence <= edges[i] || d.Confidence > high {
					continue
				}
				if n, sum = n+1, sum+d.Confidence; j == 0 && o.right {
					right++
				}
			}
		}
		if n > 0 {
			fmt.Fprintf(out, "%.2f-%.2f  %10.0f  %.2f   %.2f\n", edges[i], high, n, sum/n, right/n)
		}
	}
}
