package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

const cookieKind = "MIT-MAGIC-COOKIE-1"

var (
	errNoDisplay = errors.New("the display has closed")
	// xgb keeps its logger and its tables of extensions in globals.
	quieten    = sync.OnceFunc(func() { xgb.Logger.SetOutput(io.Discard) })
	connecting sync.Mutex
)

// A screen is a connection to the X display.
type screen struct {
	conn   *xgb.Conn
	socket net.Conn
	root   xproto.Window
	bounds image.Rectangle
	atoms  map[string]xproto.Atom
	// pointer is where a gesture last moved it.
	pointer image.Point
	keyboard
}

// A window is one that the window manager shows.
type window struct {
	id    xproto.Window
	title string
	// pid is 0 if the window does not say.
	pid int
	// inner is the application's part, and outer takes in the title bar.
	inner, outer image.Rectangle
	active       bool
}

// A greeter replaces xgb's first message, whose cookie could come only from this process's environment.
type greeter struct {
	net.Conn
	cookie []byte
}

func (g *greeter) Write(message []byte) (int, error) {
	if g.cookie == nil {
		return g.Conn.Write(message)
	}
	// Little-endian, version 11.0, and the lengths of the cookie's kind and of the cookie.
	_, err := g.Conn.Write(append([]byte("l\x00\x0b\x00\x00\x00\x12\x00\x10\x00\x00\x00"+cookieKind+"\x00\x00"), g.cookie...))
	g.cookie = nil
	return len(message), err
}

func openScreen(ctx context.Context, display string, cookie []byte) (s *screen, err error) {
	quieten()
	connecting.Lock()
	defer connecting.Unlock()
	s = &screen{atoms: map[string]xproto.Atom{}}
	if s.socket, err = (&net.Dialer{}).DialContext(ctx, "unix", "@/tmp/.X11-unix/X"+display); err != nil {
		return nil, err
	}
	if s.conn, err = xgb.NewConnNet(&greeter{s.socket, cookie}); err != nil {
		return nil, errors.Join(err, s.socket.Close())
	}
	// Every client is told of a change to the keymap, and xgb stops once its queue of events is full.
	go func() {
		for event, err := s.conn.WaitForEvent(); event != nil || err != nil; event, err = s.conn.WaitForEvent() {
			continue
		}
	}()
	first := xproto.Setup(s.conn).Roots[0]
	s.root, s.bounds = first.Root, image.Rect(0, 0, int(first.WidthInPixels), int(first.HeightInPixels))
	for _, name := range strings.Fields("WM_NAME _NET_WM_NAME _NET_WM_PID _NET_ACTIVE_WINDOW _NET_CLIENT_LIST_STACKING _NET_FRAME_EXTENTS") {
		atom, err := reply(xproto.InternAtom(s.conn, false, uint16(len(name)), name).Reply())
		if err != nil {
			return s, err
		}
		s.atoms[name] = atom.Atom
	}
	return s, errors.Join(xtest.Init(s.conn), s.readKeymap())
}

func (s *screen) close() { _ = s.socket.Close() }

// reply makes an error of the empty answer that xgb gives once the connection has closed.
func reply[T any](answer *T, err error) (*T, error) {
	if answer == nil && err == nil || errors.Is(err, io.EOF) {
		return nil, errNoDisplay
	}
	return answer, err
}

func (s *screen) property(of xproto.Window, name string) ([]byte, error) {
	got, err := reply(xproto.GetProperty(s.conn, false, of, s.atoms[name], xproto.GetPropertyTypeAny, 0, 1<<16).Reply())
	if err != nil {
		return nil, err
	}
	return got.Value, nil
}

// numbers returns at least that many, with zeros for those that the property lacks.
func (s *screen) numbers(of xproto.Window, name string, least int) (all []int, err error) {
	value, err := s.property(of, name)
	for ; len(value) >= 4; value = value[4:] {
		all = append(all, int(xgb.Get32(value)))
	}
	return append(all, make([]int, max(0, least-len(all)))...), err
}

// windows lists them from the bottom up.
func (s *screen) windows() (all []window, err error) {
	ids, err := s.numbers(s.root, "_NET_CLIENT_LIST_STACKING", 0)
	active, _ := s.numbers(s.root, "_NET_ACTIVE_WINDOW", 1)
	for _, id := range ids {
		w := window{id: xproto.Window(id), active: id == active[0]}
		state, err1 := reply(xproto.GetWindowAttributes(s.conn, w.id).Reply())
		size, err2 := reply(xproto.GetGeometry(s.conn, xproto.Drawable(w.id)).Reply())
		at, err3 := reply(xproto.TranslateCoordinates(s.conn, w.id, s.root, 0, 0).Reply())
		if err := errors.Join(err1, err2, err3); errors.Is(err, errNoDisplay) {
			return nil, errNoDisplay
		} else if err != nil || state.MapState != xproto.MapStateViewable {
			continue // It has just closed, or is minimised.
		}
		title, _ := s.property(w.id, "_NET_WM_NAME")
		if len(title) == 0 {
			title, _ = s.property(w.id, "WM_NAME")
		}
		pid, _ := s.numbers(w.id, "_NET_WM_PID", 1)
		edge, _ := s.numbers(w.id, "_NET_FRAME_EXTENTS", 4)
		w.title, w.pid = strings.ToValidUTF8(string(title), "\ufffd"), pid[0]
		w.inner = image.Rect(0, 0, int(size.Width), int(size.Height)).Add(image.Pt(int(at.DstX), int(at.DstY)))
		w.outer = image.Rect(w.inner.Min.X-edge[0], w.inner.Min.Y-edge[2], w.inner.Max.X+edge[1], w.inner.Max.Y+edge[3])
		all = append(all, w)
	}
	return all, err
}

// activate asks the window manager to raise and focus a window.
func (s *screen) activate(w xproto.Window) error {
	const fromPager = 2
	message := xproto.ClientMessageEvent{Format: 32, Window: w, Type: s.atoms["_NET_ACTIVE_WINDOW"], Data: xproto.ClientMessageDataUnionData32New([]uint32{fromPager, 0, 0, 0, 0})}
	return xproto.SendEventChecked(s.conn, false, s.root, xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify, string(message.Bytes())).Check()
}

// Picture returns the whole display, with nothing covered.
func (d *Desktop) Picture() (*image.RGBA, error) {
	s := d.screen
	got, err := reply(xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(s.root), 0, 0, uint16(s.bounds.Dx()), uint16(s.bounds.Dy()), 1<<32-1).Reply())
	if err != nil {
		return nil, fmt.Errorf("read the display: %w", err)
	}
	pix := got.Data
	for i := 0; i+3 < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
	return &image.RGBA{Pix: pix, Stride: 4 * s.bounds.Dx(), Rect: s.bounds}, nil
}
