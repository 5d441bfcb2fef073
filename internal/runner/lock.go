package runner

import (
	"context"
	"maps"
	"slices"
	"time"

	coordinatorv1 "github.com/qamesh/qamesh/libs/gen/qamesh/coordinator/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/lockfile"
	"github.com/qamesh/qamesh/libs/memory"
)

// A Lock is the file that --lock names. With no path, it holds and saves nothing.
type Lock struct {
	Path     string
	Memories []*corev1.Memory
}

// create makes sure now, and not after the run, that a new file can be written.
func (l Lock) create(ctx context.Context) error {
	if l.Path == "" || l.Memories != nil {
		return nil
	}
	return lockfile.Update(ctx, l.Path, func(all []*corev1.Memory) []*corev1.Memory { return all })
}

// Save writes the memories that are wanted, and drops those that are stale. The
// rest of the file stays as it is, since another process may have written it.
func (l Lock) Save(ctx context.Context, known []*corev1.Memory, wanted, stale func(*corev1.Memory) bool) error {
	if l.Path == "" {
		return nil
	}
	return lockfile.Update(context.WithoutCancel(ctx), l.Path, func(all []*corev1.Memory) []*corev1.Memory {
		written := map[memory.ID]*corev1.Memory{}
		for _, m := range all {
			written[memory.IDOf(m.GetKey())] = m
		}
		// A lesson that this run took in, and no longer has, was unlearned.
		unlearned := map[memory.ID]bool{}
		for _, m := range l.Memories {
			unlearned[memory.IDOf(m.GetKey())] = true
		}
		for _, m := range known {
			delete(unlearned, memory.IDOf(m.GetKey()))
			if old := written[memory.IDOf(m.GetKey())]; wanted(m) && old != nil {
				memory.Merge(old, m, time.Now())
			} else if wanted(m) {
				all = append(all, m)
			}
		}
		return slices.DeleteFunc(all, func(m *corev1.Memory) bool { return stale(m) || unlearned[memory.IDOf(m.GetKey())] })
	})
}

// saveRun saves the targets of a run's flows, and drops those of steps that they no longer have.
func (l Lock) saveRun(ctx context.Context, known []*corev1.Memory, requests []*coordinatorv1.SubmitRequest) error {
	if l.Path == "" {
		return nil
	}
	targets, flows, owners := map[memory.ID]bool{}, map[[2]string]bool{}, map[string][]memory.Owner{}
	for _, req := range requests {
		f := req.GetFlow()
		if name := [2]string{memory.FlowName(f), memory.FileName(f)}; !flows[name] {
			flows[name], owners[name[0]] = true, slices.AppendSeq(owners[name[0]], maps.Values(memory.Owners(f)))
		}
		readings := intake.Read(f)
		for _, slot := range memory.Slots(f, func(step *corev1.Step) []*corev1.Instruction { return readings[step].Instructions }) {
			targets[memory.IDOf(slot.Key)] = true
		}
	}
	wanted := func(m *corev1.Memory) bool {
		return targets[memory.IDOf(m.GetKey())] || slices.ContainsFunc(owners[m.GetKey().GetFlow()], func(o memory.Owner) bool { return o.Owns(m.GetKey()) })
	}
	return l.Save(ctx, known, wanted, func(m *corev1.Memory) bool { return !wanted(m) && flows[[2]string{m.GetKey().GetFlow(), m.GetFile()}] })
}
