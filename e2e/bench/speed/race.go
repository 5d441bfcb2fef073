package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

// usage is what one run took, over its whole process tree.
type usage struct {
	Wall, CPU time.Duration
	// Memory is the peak, in bytes; 0 if it was not measured.
	Memory int64
}

// race runs the contestants in turn, round after round. The first round is not timed: it fills
// caches and qamesh's memory, and it weighs the processes, which slows them.
func (b *bench) race(ctx context.Context, rounds int, contestants ...*contestant) error {
	order := slices.Clone(contestants)
	for round := range 1 + rounds {
		for _, c := range order {
			used, err := c.run(ctx, round == 0)
			if err != nil {
				return fmt.Errorf("%s (%s): %w", c.load.name, c.name, err)
			}
			c.runs = append(c.runs, used)
			fmt.Fprintf(os.Stderr, "%s (%s), round %d: %.2f s\n", c.load.name, c.name, round, used.Wall.Seconds())
		}
		slices.Reverse(order)
	}
	b.results = append(b.results, contestants...)
	return nil
}

func (c *contestant) run(ctx context.Context, weigh bool) (used usage, err error) {
	command, env, err := c.prepare()
	if err != nil {
		return used, err
	}
	self, err := os.Executable()
	if err != nil {
		return used, err
	}
	var said bytes.Buffer
	watcher := exec.CommandContext(ctx, self, append([]string{watchCommand, strconv.FormatBool(weigh)}, command...)...)
	watcher.Env, watcher.Stderr = append(os.Environ(), env...), &said
	answer, err := watcher.Output()
	if err != nil {
		return used, fmt.Errorf("%w\n%s", err, said.Bytes())
	}
	if c.load.tally != nil {
		err = c.load.tally()
	}
	return used, errors.Join(err, c.audit(), json.Unmarshal(answer, &used))
}
