package desktop

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// The pointer's buttons. A wheel's notch is a click of one.
const (
	leftButton, rightButton                   = 1, 3
	wheelUp, wheelDown, wheelLeft, wheelRight = 4, 5, 6, 7
)

// keysyms has the keys with names, in Playwright's spelling.
var keysyms = map[string]xproto.Keysym{
	"Enter": 0xff0d, "\n": 0xff0d, "Tab": 0xff09, "\t": 0xff09, "Escape": 0xff1b, "Space": ' ', "Backspace": 0xff08, "Delete": 0xffff, "Insert": 0xff63,
	"Home": 0xff50, "ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54, "PageUp": 0xff55, "PageDown": 0xff56, "End": 0xff57,
	"F1": 0xffbe, "F2": 0xffbf, "F3": 0xffc0, "F4": 0xffc1, "F5": 0xffc2, "F6": 0xffc3, "F7": 0xffc4, "F8": 0xffc5, "F9": 0xffc6, "F10": 0xffc7, "F11": 0xffc8, "F12": 0xffc9,
	"Shift": 0xffe1, "Control": 0xffe3, "ControlOrMeta": 0xffe3, "Alt": 0xffe9, "Meta": 0xffeb,
}

type keyboard struct {
	plain, shifted map[xproto.Keysym]xproto.Keycode
	// spare keys stand in, by turns, for characters that the layout lacks.
	spare []xproto.Keycode
}

func (s *screen) readKeymap() error {
	setup := xproto.Setup(s.conn)
	keymap, err := reply(xproto.GetKeyboardMapping(s.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply())
	if err != nil {
		return err
	}
	s.plain, s.shifted = map[xproto.Keysym]xproto.Keycode{}, map[xproto.Keysym]xproto.Keycode{}
	code := setup.MinKeycode
	for symbols := range slices.Chunk(keymap.Keysyms, int(keymap.KeysymsPerKeycode)) {
		if slices.Max(symbols) == 0 && code != setup.MinKeycode {
			s.spare = append(s.spare, code)
		}
		s.plain[symbols[0]], s.shifted[symbols[1]] = cmp.Or(s.plain[symbols[0]], code), cmp.Or(s.shifted[symbols[1]], code)
		code++
	}
	return nil
}

func (s *screen) send(event, detail byte, at image.Point) error {
	return xtest.FakeInputChecked(s.conn, event, detail, 0, s.root, int16(at.X), int16(at.Y), 0).Check()
}

// move gives the application a moment to follow the pointer, which menus need before a click.
func (s *screen) move(ctx context.Context, to image.Point) error {
	s.pointer = to
	return cmp.Or(s.send(xproto.MotionNotify, 0, to.Sub(image.Pt(1, 0))), s.send(xproto.MotionNotify, 0, to), pause(ctx, poll))
}

func (s *screen) click(button byte, times int) (err error) {
	for range times {
		err = cmp.Or(err, s.send(xproto.ButtonPress, button, image.Point{}), s.send(xproto.ButtonRelease, button, image.Point{}))
	}
	return err
}

func (s *screen) drag(ctx context.Context, from, to image.Point) error {
	const steps = 8
	err := cmp.Or(s.move(ctx, from), s.send(xproto.ButtonPress, leftButton, from))
	for i := 1; i <= steps; i++ {
		err = cmp.Or(err, s.move(ctx, from.Add(to.Sub(from).Mul(i).Div(steps))))
	}
	return cmp.Or(err, s.send(xproto.ButtonRelease, leftButton, to))
}

// chord presses keys such as "Control+a".
func (s *screen) chord(ctx context.Context, keys string) error {
	// The last key may itself be a plus.
	held := strings.LastIndex(keys[:max(0, len(keys)-1)], "+") + 1
	return s.press(ctx, append(strings.FieldsFunc(keys[:held], func(r rune) bool { return r == '+' }), keys[held:])...)
}

func (s *screen) write(ctx context.Context, text string) error {
	for _, char := range text {
		if err := cmp.Or(s.press(ctx, string(char)), pause(ctx, 2*time.Millisecond)); err != nil {
			return err
		}
	}
	return nil
}

// press holds keys down in order, and lets them go.
func (s *screen) press(ctx context.Context, keys ...string) (err error) {
	var codes []xproto.Keycode
	for _, key := range keys {
		more, err := s.codesOf(ctx, key)
		if err != nil {
			return err
		}
		codes = append(codes, more...)
	}
	for _, code := range codes {
		err = cmp.Or(err, s.send(xproto.KeyPress, byte(code), image.Point{}))
	}
	for _, code := range slices.Backward(codes) {
		err = cmp.Or(err, s.send(xproto.KeyRelease, byte(code), image.Point{}))
	}
	return err
}

func (s *screen) codesOf(ctx context.Context, key string) ([]xproto.Keycode, error) {
	const unicode = 0x01000000
	symbol, chars := keysyms[key], []rune(key)
	if symbol == 0 && len(chars) == 1 && chars[0] >= ' ' {
		if symbol = xproto.Keysym(chars[0]); symbol > 0xff {
			symbol |= unicode
		}
	}
	switch {
	case symbol == 0:
		return nil, fmt.Errorf("a desktop has no key %q", key)
	case s.shifted[symbol] != 0 && (s.plain[symbol] == 0 || symbol == '<'): // The plain '<' is on a key that few layouts have.
		return []xproto.Keycode{s.plain[keysyms["Shift"]], s.shifted[symbol]}, nil
	case s.plain[symbol] != 0:
		return []xproto.Keycode{s.plain[symbol]}, nil
	case len(s.spare) == 0:
		return nil, fmt.Errorf("the keyboard has no key to spare for %q", key)
	}
	code := s.spare[0]
	s.spare = append(s.spare[1:], code)
	// The application reads the new keymap in its own time.
	return []xproto.Keycode{code}, cmp.Or(xproto.ChangeKeyboardMappingChecked(s.conn, 1, code, 2, []xproto.Keysym{symbol, symbol}).Check(), pause(ctx, poll))
}
