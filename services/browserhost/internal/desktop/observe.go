package desktop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	// quiet is how long nothing must change, after input too, for the desktop to have settled. GTK opens a submenu after 225 ms.
	quiet = 250 * time.Millisecond
	// introduction is how long a new window is given to appear on the accessibility bus.
	introduction = 1500 * time.Millisecond
	// readPatience bounds one reading, which a hung application would not end.
	readPatience = 5 * time.Second
)

// history is what the readings so far have shown.
type history struct {
	ids  map[address]uint32
	last *view
	// digest is that of the last page, which has stood since stirredAt.
	digest    [sha256.Size]byte
	stirredAt time.Time
	openedAt  map[xproto.Window]time.Time
	// owners has the processes that have had a window.
	owners map[int]bool
	// before has the ids and texts from before the last input, and journal the texts that have come since.
	before  map[any]bool
	journal []*corev1.Appearance
}

// Read returns what the desktop shows, with no secret taken out. The page is the caller's.
func (d *Desktop) Read(ctx context.Context) (*corev1.Page, error) {
	v, err := d.look(ctx)
	if err != nil {
		return nil, err
	}
	return proto.CloneOf(v.page), nil
}

// Gone says how the application is known to have ended; "" if it is not.
func (d *Desktop) Gone() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.gone()
}

func (h *history) gone() string {
	for pid := range h.owners {
		if _, alive := groupOf(pid); !alive {
			return "the application has quit or crashed"
		}
	}
	if h.last != nil && len(h.last.windows) == 0 {
		return "the application has no window open, and may have crashed"
	}
	return ""
}

func (d *Desktop) look(ctx context.Context) (*view, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.ids == nil {
		d.ids, d.openedAt, d.owners = map[address]uint32{}, map[xproto.Window]time.Time{}, map[int]bool{}
	}
	began := time.Now()
	reading, cancel := context.WithTimeout(ctx, readPatience)
	defer cancel()
	tops, unread := readTree(reading, d.bus)
	windows, err := d.screen.windows()
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	v := &view{page: &corev1.Page{Url: match.DesktopAddress}, windows: windows, ids: d.ids}
	v.build(d.screen.bounds, tops)
	d.last = v
	d.noteGaps(v, unread)
	d.noteNews(v)
	encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(v.page)
	if digest := sha256.Sum256(encoded); digest != d.digest {
		d.digest, d.stirredAt = digest, time.Now()
	}
	if began.Sub(d.stirredAt) < quiet {
		v.page.Unsettled = cmp.Or(v.page.GetUnsettled(), "its content keeps changing")
	}
	v.page.Version = fmt.Sprintf("%x %t", d.digest[:8], v.page.GetUnsettled() == "")
	return v, err
}

// noteGaps says why the page may lack something.
func (h *history) noteGaps(v *view, unread error) {
	for _, w := range v.windows {
		if _, known := h.openedAt[w.id]; !known {
			h.openedAt[w.id] = time.Now()
			// A sandboxed application gives a number that is not this machine's.
			if _, alive := groupOf(w.pid); alive {
				h.owners[w.pid] = true
			}
		}
	}
	for _, w := range v.blind {
		v.page.Incomplete = fmt.Sprintf("the window %s does not list what it shows, and only its picture can be read", outcome.Quote(w.title))
		if time.Since(h.openedAt[w.id]) < introduction {
			v.page.Unsettled = "a window is still opening"
		}
	}
	switch {
	case errors.Is(unread, errTooMany):
		v.page.Incomplete = "the application shows too many elements to read them all"
	case errors.Is(unread, context.DeadlineExceeded):
		v.page.Incomplete = "the application does not answer"
	case unread != nil:
		v.page.Incomplete = "part of the application could not be read"
	}
	v.page.Incomplete = cmp.Or(h.gone(), v.page.GetIncomplete())
}

// noteNews marks what has come since the last input.
func (h *history) noteNews(v *view) {
	const most = 200
	if h.before == nil {
		return
	}
	var holder *element
	elements := v.elements
	for _, node := range v.page.GetNodes() {
		if node.GetTag() != "" {
			holder, elements, node.Fresh = elements[0], elements[1:], !h.before[node.GetId()]
		} else if text := node.GetText(); !h.before[text] && len(h.journal) < most && !holder.GetEditable() && holder.within("menu", "listbox") == nil {
			h.before[text], h.journal = true, append(h.journal, &corev1.Appearance{Text: text, Notice: holder.within("alert", "status", "alertdialog") != nil})
		}
	}
	v.page.Journal = slices.Clone(h.journal)
}

// stir notes that input is about to go in, or has.
func (d *Desktop) stir(begins bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stirredAt = time.Now(); begins {
		d.before, d.journal = map[any]bool{}, nil
		for _, node := range d.last.page.GetNodes() {
			d.before[node.GetId()], d.before[node.GetText()] = true, true
		}
	}
}

// watch looks until done or the wait has passed, and returns the last view.
func (d *Desktop) watch(ctx context.Context, wait time.Duration, done func(*view) bool) (_ *view, isDone bool, err error) {
	for giveUp := time.Now().Add(wait); ; {
		v, err := d.look(ctx)
		if err != nil {
			return nil, false, err
		} else if isDone = done(v); isDone || time.Now().After(giveUp) {
			return v, isDone, nil
		}
		if err := pause(ctx, 2*poll); err != nil {
			return nil, false, err
		}
	}
}

// Settle waits, no longer than that, until nothing changes.
func (d *Desktop) Settle(ctx context.Context, wait time.Duration) error {
	_, _, err := d.watch(ctx, wait, func(v *view) bool { return v.page.GetUnsettled() == "" })
	return err
}
