package report

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// terminal says what a writer can show. The zero value is a pipe or a file.
type terminal struct {
	// size is asked at each redraw, as windows get resized. Nil off a terminal.
	size   func() (width, height int)
	colour bool
}

func terminalOf(w io.Writer) terminal {
	f, ok := w.(interface{ Fd() uintptr })
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return terminal{}
	}
	return interactive(os.Getenv, func() (int, int) {
		width, height, err := term.GetSize(int(f.Fd()))
		if err != nil || width <= 0 || height <= 0 {
			return 80, 24
		}
		return width, height
	})
}

// interactive describes a real terminal, less what the environment rules out.
func interactive(getenv func(string) string, size func() (width, height int)) terminal {
	if getenv("TERM") == "dumb" || getenv("CI") != "" {
		return terminal{}
	}
	return terminal{size: size, colour: getenv("NO_COLOR") == ""}
}

const (
	ansiDim    = "2"
	ansiRed    = "31"
	ansiGreen  = "32"
	ansiYellow = "33"
)

func (t terminal) paint(code, s string) string {
	if !t.colour {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

func (t terminal) status(s Status) string {
	code := ansiYellow
	switch s {
	case Pass:
		code = ansiGreen
	case Fail:
		code = ansiRed
	case Skipped, Simulated:
		code = ansiDim
	}
	return t.paint(code, string(s.verdict()))
}

// Harmless makes s one line that cannot move the cursor, restyle the terminal
// or reorder the text around it. Controls are spelled out rather than dropped,
// since one may be why a check failed.
func Harmless(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029':
			b.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
