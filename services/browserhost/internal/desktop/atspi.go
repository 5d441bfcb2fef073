package desktop

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/godbus/dbus/v5"
)

const (
	atspi = "org.a11y.atspi."
	// mostWidgets bounds one reading; each widget costs some eight calls.
	mostWidgets = 3000
	// mostCalls are in flight at once.
	mostCalls = 32
)

var (
	registry   = address{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"}
	errTooMany = errors.New("it has too many elements")
)

// A state is a bit of AtspiStateType.
type state uint64

const (
	busy          state = 1 << 3
	checked       state = 1 << 4
	editable      state = 1 << 7
	expandable    state = 1 << 9
	expanded      state = 1 << 10
	focused       state = 1 << 12
	modal         state = 1 << 16
	multiLine     state = 1 << 17
	pressed       state = 1 << 20
	selectable    state = 1 << 22
	selected      state = 1 << 23
	sensitive     state = 1 << 24
	showing       state = 1 << 25
	visible       state = 1 << 30
	indeterminate state = 1 << 32
	required      state = 1 << 33
	invalid       state = 1 << 36
)

// An address names an object on the accessibility bus.
type address struct {
	Owner string
	Path  dbus.ObjectPath
}

// A widget is what AT-SPI says of one object. box is empty unless it is on the screen.
type widget struct {
	address
	state
	role, name, description, text, placeholder string
	// label is the name of what it is labelled by.
	label    string
	box      image.Rectangle
	columns  int
	children []*widget
	// scrolls is set for a scroll bar that can move, and cut if a child was left out that may only be out of view.
	scrolls, cut bool
}

func (s state) is(one state) bool { return s&one != 0 }

func openAccessibility(ctx context.Context, session string) (*dbus.Conn, error) {
	conn, err := dbus.Connect(session)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var at string
	if err := conn.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&at); err != nil {
		return nil, err
	}
	return dbus.Connect(at)
}

// A reading is one walk of the tree. It keeps its first error, and goes on.
type reading struct {
	bus   *dbus.Conn
	calls chan struct{}
	count atomic.Int32
	seen  sync.Map
	err   atomic.Pointer[error]
}

func newReading(bus *dbus.Conn) *reading {
	return &reading{bus: bus, calls: make(chan struct{}, mostCalls)}
}

func (r *reading) fail(err error) {
	if err != nil {
		r.err.CompareAndSwap(nil, &err)
	}
}

func (r *reading) try(ctx context.Context, at address, method string, into any, args ...any) error {
	r.calls <- struct{}{}
	defer func() { <-r.calls }()
	return r.bus.Object(at.Owner, at.Path).CallWithContext(ctx, method, 0, args...).Store(into)
}

func call[T any](ctx context.Context, r *reading, at address, method string, args ...any) (answer T) {
	r.fail(r.try(ctx, at, atspi+method, &answer, args...))
	return answer
}

func property[T any](ctx context.Context, r *reading, at address, of, name string) (value T) {
	r.fail(r.try(ctx, at, "org.freedesktop.DBus.Properties.Get", &value, atspi+of, name))
	return value
}

// readTree returns the windows of all applications, with what they show. With an error it returns what it could read.
func readTree(ctx context.Context, bus *dbus.Conn) (tops []*widget, err error) {
	r := newReading(bus)
	for _, application := range call[[]address](ctx, r, registry, "Accessible.GetChildren") {
		root := &widget{address: application}
		r.readChildren(ctx, root)
		tops = append(tops, root.children...)
	}
	if failed := r.err.Load(); failed != nil {
		err = *failed
	}
	return tops, err
}

func (r *reading) readChildren(ctx context.Context, w *widget) {
	count := property[int32](ctx, r, w.address, "Accessible", "ChildCount")
	if count <= 0 {
		return
	} else if count > mostWidgets || r.count.Add(count) > mostWidgets {
		r.count.Add(-min(count, mostWidgets))
		r.fail(errTooMany)
		return
	}
	all := call[[]address](ctx, r, w.address, "Accessible.GetChildren")
	w.children = make([]*widget, len(all))
	var each sync.WaitGroup
	for i, at := range all {
		if _, again := r.seen.LoadOrStore(at, true); !again && at.Path != "/org/a11y/atspi/null" {
			each.Go(func() { w.children[i] = r.read(ctx, at, w) })
		}
	}
	each.Wait()
	w.children = slices.DeleteFunc(w.children, func(child *widget) bool {
		w.cut = w.cut || child != nil && child.role == "" && child.is(visible)
		return child == nil || child.role == ""
	})
}

// boxOf is empty for what is off the screen.
func (r *reading) boxOf(ctx context.Context, at address) image.Rectangle {
	const ofScreen, farthest = uint32(0), -1 << 20
	box := call[struct{ X, Y, Width, Height int32 }](ctx, r, at, "Component.GetExtents", ofScreen)
	if min(box.X, box.Y) < farthest || min(box.Width, box.Height) <= 0 {
		return image.Rectangle{}
	}
	return image.Rect(0, 0, int(box.Width), int(box.Height)).Add(image.Pt(int(box.X), int(box.Y)))
}

// read gives only the state of what is not showing, unless that is a table's cell.
func (r *reading) read(ctx context.Context, at address, parent *widget) *widget {
	w, inTable := &widget{address: at}, parent.columns > 0 || parent.role == "table cell"
	for i, half := range call[[]uint32](ctx, r, at, "Accessible.GetState") {
		w.state |= state(half) << (32 * i)
	}
	// GTK 3 takes a viewport to be inside itself, and so to be scrolled out of view.
	if !w.is(showing) && w.is(visible) && parent.role == "scroll pane" && call[string](ctx, r, at, "Accessible.GetRoleName") == "viewport" {
		w.state |= showing
	}
	if !w.is(showing) && !inTable {
		return w
	}
	w.role, w.name = call[string](ctx, r, at, "Accessible.GetRoleName"), strings.TrimSpace(property[string](ctx, r, at, "Accessible", "Name"))
	interfaces := call[[]string](ctx, r, at, "Accessible.GetInterfaces")
	has := func(name string) bool { return slices.Contains(interfaces, atspi+name) }
	if has("Component") && w.is(showing) {
		w.box = r.boxOf(ctx, at)
	}
	switch {
	case has("Text"):
		w.text = call[string](ctx, r, at, "Text.GetText", int32(0), int32(-1))
	case w.role == "scroll bar" && has("Value"):
		w.scrolls = property[float64](ctx, r, at, "Value", "MaximumValue") > property[float64](ctx, r, at, "Value", "MinimumValue")
	case has("Value") && roles[w.role].role != "":
		w.text = strconv.FormatFloat(property[float64](ctx, r, at, "Value", "CurrentValue"), 'f', -1, 32)
	case has("Table"):
		w.columns = int(property[int32](ctx, r, at, "Table", "NColumns"))
	}
	if !inTable && !strings.Contains(w.role, "menu") && roles[w.role].role != "" {
		r.readLabels(ctx, w)
	}
	r.readChildren(ctx, w)
	return w
}

func (r *reading) readLabels(ctx context.Context, w *widget) {
	const labelledBy = 2
	type relation struct {
		Kind    uint32
		Targets []address
	}
	for _, related := range call[[]relation](ctx, r, w.address, "Accessible.GetRelationSet") {
		if related.Kind == labelledBy && len(related.Targets) > 0 {
			w.label = strings.TrimSpace(property[string](ctx, r, related.Targets[0], "Accessible", "Name"))
		}
	}
	w.description = strings.TrimSpace(property[string](ctx, r, w.address, "Accessible", "Description"))
	if w.is(editable) {
		attributes := call[map[string]string](ctx, r, w.address, "Accessible.GetAttributes")
		w.placeholder = cmp.Or(attributes["placeholder-text"], attributes["placeholder"])
	}
}
