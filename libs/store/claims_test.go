package store

import (
	"slices"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/outcome"
)

// Nothing ends while a round's claims are made, so all of them are held at once.
func claimersShareNothing(w *world) {
	var want, got []string
	for i := range 60 {
		want = append(want, strconv.Itoa(i))
		w.add(&request{ExecutionId: want[i], Flow: &corev1.Flow{Locks: []string{[]string{"odd", "even", "", ""}[i%4]}}})
	}
	slots, all := map[string]int{"a": 3, "b": 2}, w.processes()
	for len(got) < len(want) {
		claimed := make([][]*Claim, len(all))
		together(all, func(i int, w *world) {
			var err error
			claimed[i], err = w.ClaimNext(w.ctx, Owner{"q", strconv.Itoa(i)}, forAll(slots), 2)
			assert.NoError(w, err)
			assert.LessOrEqual(w, len(claimed[i]), 2)
		})
		held := map[string]int{}
		for _, claim := range slices.Concat(claimed...) {
			got = append(got, idOf(claim))
			held[claim.Host]++
			held[claim.Request.GetFlow().GetLocks()[0]]++
			w.end(claim, outcome.Pass(""))
		}
		require.NotEmpty(w, held)
		for what, most := range map[string]int{"a": 3, "b": 2, "odd": 1, "even": 1} {
			require.LessOrEqual(w, held[what], most, what)
		}
	}
	assert.ElementsMatch(w, want, got)
}

func roomiestIsChosen(w *world) {
	for i := range 10 {
		w.add(&request{ExecutionId: strconv.Itoa(i)})
	}
	hosts := func(most int) []string {
		return each(must(w.ClaimNext(w.ctx, ann, forAll(map[string]int{"large": 6, "small": 2, "none": 0}), most))(w), func(c *Claim) string { return c.Host })
	}
	assert.Empty(w, must(w.ClaimNext(w.ctx, ann, forAll(nil), 10))(w))
	assert.ElementsMatch(w, []string{"large", "large", "large", "small"}, hosts(4))
	assert.ElementsMatch(w, []string{"large", "large", "large", "small"}, hosts(10))

	// One whose host is missing holds up no other.
	w.add(&request{ExecutionId: "script", Flow: &corev1.Flow{Program: &corev1.Program{Command: "true"}}},
		&request{ExecutionId: "fox", Options: &corev1.RunOptions{Platform: &corev1.Platform{Browser: "firefox"}}})
	for _, want := range [][2]string{{"firefox", "fox"}, {"setup", "script"}} {
		claims := must(w.ClaimNext(w.ctx, ann, func(need string) map[string]int { return map[string]map[string]int{want[0]: {want[0]: 9}}[need] }, 10))(w)
		assert.Equal(w, []string{want[0] + want[1]}, each(claims, func(c *Claim) string { return c.Host + idOf(c) }))
	}
}

func oneGoesAheadOfAThousand(w *world) {
	for i := range 1000 {
		w.add(&request{ExecutionId: strconv.Itoa(i), Workspace: "busy"})
	}
	next := func(by *world, want string) *Claim {
		claims := must(by.ClaimNext(w.ctx, ann, forAll(roomy), 1))(w)
		require.Equal(w, []string{want}, each(claims, idOf))
		return claims[0]
	}
	// With none running, the workspace that was served last waits.
	w.end(next(w, "0"), outcome.Pass(""))
	w.add(&request{ExecutionId: "one", Workspace: "quiet"})
	w.end(next(w, "one"), outcome.Pass(""))
	// A process that has served neither goes by what is running.
	next(w, "1")
	w.add(&request{ExecutionId: "two", Workspace: "quiet"})
	next(w.another(), "two")
}

func claimOutOfTurn(w *world) {
	w.add(&request{ExecutionId: "first"}, &request{ExecutionId: "second"})
	assert.ErrorIs(w, errorOf(w.ClaimQueued(w.ctx, Owner{Queue: "theirs"}, "second", "h")), ErrNotFound)
	assert.Equal(w, "second", idOf(must(w.ClaimQueued(w.ctx, ann, "second", "h"))(w)))
	assert.ErrorIs(w, errorOf(w.ClaimQueued(w.ctx, bob, "second", "h")), ErrNotFound)
	assert.Empty(w, must(w.ClaimNext(w.ctx, ann, forAll(map[string]int{"h": 1}), 1))(w), "it takes a slot")
	assert.Equal(w, "h", must(w.ClaimQueued(w.ctx, ann, "first", "h"))(w).Host)
}

func requeueKeepsThePlace(w *world) {
	locked := &corev1.Flow{Locks: []string{"lock"}}
	w.start(&request{ExecutionId: "first", Flow: locked})
	w.add(&request{ExecutionId: "second", Flow: locked})
	claim := must(w.ClaimRunning(w.ctx, bob, Holding{ID: "first", Epoch: 1}))(w)
	must(w.EndAttempt(w.ctx, claim, &corev1.Attempt{Number: 1, Outcome: outcome.Fail("")}, false))(w)
	require.NoError(w, w.RecordEvent(w.ctx, claim, stepPassed()))
	require.NoError(w, w.Requeue(w.ctx, claim))
	assert.Empty(w, must(w.Holdings(w.ctx, bob))(w))

	again := must(w.ClaimNext(w.ctx, ann, forAll(map[string]int{"host": 1}), 2))(w)
	require.Equal(w, []string{"first"}, each(again, idOf))
	assert.Equal(w, &Claim{Request: again[0].Request, Epoch: 3, Host: "host", Attempts: 1, Events: 2}, again[0])
}
