package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/qamesh/qamesh/libs/fleet"
)

// site is never visited.
const site = "http://127.0.0.1:9"

// flowOf opens the page, and then types, clicks and checks that many times.
func flowOf(rounds int) []string {
	steps := []string{"Navigate to /"}
	for n := range rounds {
		steps = append(steps, fmt.Sprintf("Type 'note %d' into the Note field", n), "Click Save", fmt.Sprintf("Verify 'Saved note %d' is shown", n))
	}
	return steps
}

// offer returns once the coordinators have heard of the host's slots.
func (r rig) offer(slots uint32) {
	r.host.slots.Store(slots)
	time.Sleep(2 * fleet.Renewal)
}

// submit makes an execution of each, through the REST API. They are fifty flows, each with a memory and a history.
func (r rig) submit(ctx context.Context, count int, steps []string) ([]string, error) {
	ids := make([]string, count)
	list, _ := json.Marshal(steps) // Any text can be.
	callers, ctx := errgroup.WithContext(ctx)
	callers.SetLimit(16)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		callers.Go(func() error {
			made, err := r.api.Do("POST /api/executions", `{"flow": {"name": "Notes %d", "steps": %s}, "base_url": %q}`, i%50, list, site)
			ids[i] = strings.Clone(made.Get("id").Str) // Or it would keep the whole answer.
			return err
		})
	}
	return ids, callers.Wait()
}

// await returns an error unless each passes.
func (r rig) await(ctx context.Context, ids []string) error {
	for i := 0; i < len(ids); {
		got, err := r.api.Do("GET /api/executions/"+ids[i], "")
		switch status := got.Get("status").Str; {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return ctx.Err()
		case status == "STATUS_PASS":
			i++
		case status == "STATUS_QUEUED" || status == "STATUS_RUNNING":
			time.Sleep(100 * time.Millisecond)
		default:
			return fmt.Errorf("an execution ended as %s: %s", status, got.Get("results.0.reason").Str)
		}
	}
	return nil
}

// pace returns the steps a second, from the first request to the last verdict.
func (r rig) pace(ctx context.Context, count int, steps []string) (float64, error) {
	start := time.Now()
	ids, err := r.submit(ctx, count, steps)
	if err == nil {
		err = r.await(ctx, ids)
	}
	return float64(count*len(steps)) / time.Since(start).Seconds(), err
}
