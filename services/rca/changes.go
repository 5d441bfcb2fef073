package rca

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/footprint"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

func change(step uint32, format string, args ...any) *corev1.Clue {
	return clue(corev1.ClueKind_CLUE_KIND_CHANGE, step, format, args...)
}

// pairs lines up the steps so far with those of the last pass: for each, the
// place of the same step there, or -1.
func (q *inquiry) pairs() []int {
	now, then := q.GetFootprint().GetSteps(), q.lastPass.GetSteps()
	pairs, from := make([]int, len(now)), 0
	for i, step := range now {
		pairs[i] = slices.IndexFunc(then[from:], func(old *rcav1.Stride) bool {
			return footprint.Portless(old.GetText()) == footprint.Portless(step.GetText())
		})
		if pairs[i] >= 0 {
			pairs[i] += from
			from = pairs[i] + 1
		}
	}
	return pairs
}

// edits lists the changes to the flow that could bear on the failing step, the
// nearest first. An earlier step that only checks cannot.
func (q *inquiry) edits() (clues []*corev1.Clue) {
	if q.lastPass == nil {
		return nil
	}
	now, then, pairs := q.GetFootprint().GetSteps(), q.lastPass.GetSteps(), q.pairs()
	next := 0 // The first of the old steps that is not accounted for.
	for i, step := range now {
		if pairs[i] >= 0 {
			for _, old := range then[min(next, pairs[i]):pairs[i]] {
				if old.GetActed() {
					clues = append(clues, change(step.GetIndex(), "The last pass did %s before step %d", quote(old.GetText()), step.GetIndex()))
				}
			}
			next = pairs[i] + 1
			continue
		}
		replaced := next < len(then) && !slices.Contains(pairs, next)
		switch {
		case !step.GetActed() && i < len(now)-1:
			continue
		case replaced:
			clues = append(clues, change(step.GetIndex(), "Step %d was %s in the last pass, and is now %s", step.GetIndex(), quote(then[next].GetText()), quote(step.GetText())))
			next++
		default:
			clues = append(clues, change(step.GetIndex(), "Step %d, %s, was not there in the last pass", step.GetIndex(), quote(step.GetText())))
		}
	}
	slices.Reverse(clues)
	values := q.GetFootprint().GetVariables()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if old, had := q.lastPass.GetVariables()[name]; had && old != values[name] {
			clues = append(clues, change(0, "The variable %s had another value in the last pass", name))
		}
	}
	return clues
}

func (q *inquiry) editedFlow() *finding {
	edits := q.edits()
	if len(edits) == 0 || q.otherWording() != nil {
		return nil
	}
	// A new step that meets a dead control has found a bug.
	if dead := q.deadControl(); dead != nil && !strings.Contains(edits[0].GetText(), "The last pass did") {
		return dead
	}
	return &finding{
		class: test, title: "The flow has changed since it passed: " + inSentence(edits[0].GetText()), clues: edits,
		advice: "check that change; if it is right, the application does not do this yet",
	}
}

// changes lists all that differs from the flow's last pass.
func (q *inquiry) changes() []*corev1.Clue {
	if q.lastPass == nil {
		if q.GetSibling() != nil {
			return []*corev1.Clue{clue(corev1.ClueKind_CLUE_KIND_HISTORY, 0, "Another row of the flow's table has passed")}
		}
		return nil
	}
	clues := q.edits()
	if was, is := q.lastPass.GetBaseUrl(), q.GetFootprint().GetBaseUrl(); footprint.Portless(was) != footprint.Portless(is) {
		clues = append(clues, change(0, "The base URL was %s in the last pass", was))
	}
	now, pairs := q.GetFootprint().GetSteps(), q.pairs()
	reached, strayed := uint32(0), false
	for i, step := range now {
		if pairs[i] < 0 {
			continue
		}
		old, failing := q.lastPass.GetSteps()[pairs[i]], i == len(now)-1
		used, uses := strings.Join(old.GetElements(), "; "), strings.Join(step.GetElements(), "; ")
		if old.GetActed() && used != "" && footprint.Fold(used) != footprint.Fold(uses) && (uses != "" || failing) {
			swap := change(step.GetIndex(), "Step %d used the %s in the last pass", step.GetIndex(), used)
			if clues = append(clues, swap); uses != "" {
				swap.Text += ", and now the " + uses
			}
		}
		if failing && old.GetActed() {
			break // It did not get as far as it did then.
		}
		if reached = old.GetIndex(); !strayed && old.GetPage() != "" && step.GetPage() != "" && old.GetPage() != step.GetPage() {
			clues, strayed = append(clues, change(step.GetIndex(), "Step %d ended on %s in the last pass, and now on %s", step.GetIndex(), old.GetPage(), step.GetPage())), true
		}
	}
	return append(clues, q.unmade(reached)...)
}

// unmade names a request that the last pass had made by one of its steps, and this run has not.
func (q *inquiry) unmade(by uint32) []*corev1.Clue {
	var latest *corev1.Clue
	then := q.lastPass.GetRequests()
	for _, name := range slices.Sorted(maps.Keys(then)) {
		made := slices.ContainsFunc(q.exchanges, func(x *exchange) bool { return q.nameRequest(x) == name })
		if step := then[name]; !made && step <= by && step > latest.GetStep() && !bystander.MatchString(name) && !asset.MatchString(name) {
			latest = change(step, "The last pass sent %s in its step %d, and this run did not", name, step)
		}
	}
	if latest == nil || q.GetFacts() == nil {
		return nil
	}
	return []*corev1.Clue{latest}
}

var asset = regexp.MustCompile(`\.(m?js|css|[jt]sx?|vue)$`)
