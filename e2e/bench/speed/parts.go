package main

import (
	"context"
	"fmt"
	"os"
)

// A part is a race, and what is made of its figures.
type part struct {
	name string
	run  func(context.Context, *bench) error
}

var parts = []part{
	{"form", form("form", 300, bare(1.25))},
	{"form-full", form("form", 300, full(0.7, true))},
	{"large", form("large page", 5000, bare(1.5))},
	{"large-full", form("large page", 5000, full(1, false))},
	{"todomvc", realApp("todomvc")},
	{"dokuwiki", realApp("dokuwiki")},
	{"one", oneFlow},
	{"spans", plumbing},
	{"scale", scale},
}

// versus holds our wall time to a share of the peer's, and our memory to all of it.
func (b *bench) versus(what string, ours, peer *contestant, limit float64) {
	b.compare(fmt.Sprintf("%s, %s: time over the peer's", ours.load.name, what), ours.wall()/peer.wall(), limit)
	b.compare(fmt.Sprintf("%s, %s: memory over the peer's", ours.load.name, what), ours.mebibytes()/peer.mebibytes(), 1)
}

// A contest races some contestants on a workload, and compares them.
type contest func(context.Context, *bench, workload) error

func bare(limit float64) contest {
	return func(ctx context.Context, b *bench, w workload) error {
		peer, warm, cold, failures := b.peer(w, "none"), b.ours(w, "none", false), b.ours(w, "none", true), b.ours(w, "failures", false)
		if err := b.race(ctx, b.rounds, peer, warm, cold, failures); err != nil {
			return err
		}
		b.versus("no evidence", warm, peer, limit)
		b.compare(w.name+": cold over warm", cold.wall()/warm.wall(), 1.25)
		b.compare(w.name+": evidence of failures over none", failures.wall()/warm.wall(), 1.3)
		return nil
	}
}

// full with lean also races a peer that has been tuned to record less.
func full(limit float64, lean bool) contest {
	return func(ctx context.Context, b *bench, w workload) error {
		ours := b.ours(w, "full", false)
		racers := []*contestant{b.peer(w, "full"), ours}
		if lean {
			racers = append(racers, b.peer(w, "lean"))
		}
		if err := b.race(ctx, b.rounds, racers...); err != nil {
			return err
		}
		b.versus("full evidence", ours, racers[0], limit)
		if lean {
			b.compare(w.name+", full evidence: time over the lean peer's", ours.wall()/racers[2].wall(), 1)
		}
		return nil
	}
}

func form(name string, elements int, hold contest) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		w, err := b.onForm(name, shape{Flows: b.flows, Rounds: 1, Elements: elements})
		if err != nil {
			return err
		}
		return hold(ctx, b, w)
	}
}

func realApp(name string) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		if _, err := os.Stat(b.corpus); err != nil {
			fmt.Fprintf(os.Stderr, "Skipping %s: -corpus names no folder of real applications.\n", name)
			return nil //nolint:nilerr // The corpus is no part of this repository.
		}
		w, stop, err := b.onRealApp(ctx, name)
		if err != nil {
			return err
		}
		defer stop()
		if err := bare(1.25)(ctx, b, w); err != nil {
			return err
		}
		return full(0.7, false)(ctx, b, w)
	}
}

func oneFlow(ctx context.Context, b *bench) error {
	w, err := b.onForm("one flow of 5 steps", shape{Flows: 1, Rounds: 1, Elements: 300, Short: true})
	if err != nil {
		return err
	}
	peer, ours, peerFull, oursFull := b.peer(w, "none"), b.ours(w, "none", false), b.peer(w, "full"), b.ours(w, "full", false)
	if err := b.race(ctx, 3*b.rounds, peer, ours, peerFull, oursFull); err != nil {
		return err
	}
	b.versus("no evidence", ours, peer, 1)
	b.versus("full evidence", oursFull, peerFull, 1)
	return nil
}

// scale multiplies by ten each side of a workload in turn.
func scale(ctx context.Context, b *bench) error {
	n := max(1, b.flows/2)
	var racers []*contestant
	for _, s := range []shape{{n, 1, 500, false}, {10 * n, 1, 500, false}, {n, 10, 500, false}, {n, 1, 5000, false}} {
		w, err := b.onForm(fmt.Sprintf("%d flows, %d steps, %d elements", s.Flows, 12*s.Rounds, s.Elements), s)
		if err != nil {
			return err
		}
		racers = append(racers, b.ours(w, "none", false))
	}
	if err := b.race(ctx, b.rounds, racers...); err != nil {
		return err
	}
	base := racers[0]
	for i, side := range []string{"flows", "steps", "elements"} {
		b.compare("10 times the "+side+": time", racers[i+1].wall()/base.wall(), 11)
		if side != "elements" {
			b.compare("10 times the "+side+": memory", racers[i+1].mebibytes()/base.mebibytes(), 1.1)
		}
	}
	return nil
}
