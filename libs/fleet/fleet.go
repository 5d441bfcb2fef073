// Package fleet is how replicas find one another: each keeps a lease on the board, and reads the others'.
// While the board is lost, each goes by what it last read.
package fleet

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/qamesh/qamesh/libs/board"
	clusterv1 "github.com/qamesh/qamesh/libs/gen/qamesh/cluster/v1"
)

// The services that others call directly.
const (
	BrowserHost = "browser-host"
	Coordinator = "coordinator"
)

const (
	// Renewal is how often a replica is to announce itself.
	Renewal = time.Second
	life    = 4 * Renewal
	// A board that has restarted is empty until each replica has announced itself again.
	absence = 2 * Renewal
)

// Directory is safe for concurrent use.
type Directory struct {
	board board.Board

	mu    sync.Mutex
	known map[string]*entry
	turn  int
}

type entry struct {
	replica *clusterv1.Replica
	// missed is when the board first lacked it; zero if it has it.
	missed time.Time
	// listed ends when it is taken for gone.
	listed context.Context
	strike context.CancelFunc
}

// New returns an empty one.
func New(on board.Board) *Directory { return &Directory{board: on, known: map[string]*entry{}} }

// Announce renews a replica's lease. This directory knows of it even if the board cannot be told.
func (d *Directory) Announce(ctx context.Context, replica *clusterv1.Replica) error {
	d.mu.Lock()
	d.note(replica)
	d.mu.Unlock()
	data, err := proto.Marshal(replica)
	return cmp.Or(err, d.board.Post(ctx, replica.GetId(), data, life))
}

// Withdraw ends a lease.
func (d *Directory) Withdraw(ctx context.Context, id string) error { return d.board.Withdraw(ctx, id) }

func (d *Directory) note(replica *clusterv1.Replica) {
	e := d.known[replica.GetId()]
	if e == nil {
		e = &entry{}
		e.listed, e.strike = context.WithCancel(context.Background())
		d.known[replica.GetId()] = e
	}
	e.replica, e.missed = replica, time.Time{}
}

// Read returns the replicas that hold leases now, by service and age, and brings the directory up to date.
func (d *Directory) Read(ctx context.Context) (all []*clusterv1.Replica, err error) {
	notes, err := d.board.Notes(ctx)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, note := range notes {
		if replica := (&clusterv1.Replica{}); proto.Unmarshal(note, replica) == nil {
			d.note(replica)
			all = append(all, replica)
		}
	}
	for id, e := range d.known {
		if notes[id] != nil {
			continue
		}
		if e.missed = cmp.Or(e.missed, time.Now()); time.Since(e.missed) > absence {
			e.strike()
			delete(d.known, id)
		}
	}
	slices.SortFunc(all, func(a, b *clusterv1.Replica) int {
		return cmp.Or(cmp.Compare(a.GetService(), b.GetService()), a.GetStartTime().AsTime().Compare(b.GetStartTime().AsTime()))
	})
	return all, nil
}

// Follow reads the board until ctx ends.
func (d *Directory) Follow(ctx context.Context) {
	for tick := time.Tick(Renewal / 2); ; {
		_, _ = d.Read(ctx) // Readiness says why not.
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// Of returns the replicas of a service that take new work. They must not be changed.
func (d *Directory) Of(service string) (all []*clusterv1.Replica) {
	for _, e := range d.entries(service) {
		all = append(all, e.replica)
	}
	return all
}

// entries starts with another one each time.
func (d *Directory) entries(service string) (all []entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.known {
		if e.replica.GetService() == service && !e.replica.GetDraining() {
			all = append(all, *e)
		}
	}
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.replica.GetId(), b.replica.GetId()) })
	d.turn++
	first := d.turn % max(1, len(all))
	return slices.Concat(all[first:], all[:first])
}
