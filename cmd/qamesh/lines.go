package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

const promptMark = "qamesh> "

// lines reads what a person types: with editing and history on a terminal, and plainly from anything else.
type lines struct {
	in  *os.File
	out io.Writer
	// One of these is set.
	editor *term.Terminal
	plain  *bufio.Scanner
}

func newLines(in, out *os.File) *lines {
	l := &lines{in: in, out: out}
	if term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb" {
		l.editor = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{in, out}, promptMark)
	} else {
		l.plain = bufio.NewScanner(in)
	}
	return l
}

// next is false at the end of the input, for Ctrl-C, and once ctx has ended.
func (l *lines) next(ctx context.Context) (line string, ok bool) {
	if ctx.Err() != nil {
		return "", false
	}
	read := func() (string, bool) {
		fmt.Fprint(l.out, promptMark)
		ok := l.plain.Scan()
		return l.plain.Text(), ok
	}
	if l.editor != nil {
		// Only while a line is typed, so that Ctrl-C still interrupts a step.
		before, err := term.MakeRaw(int(l.in.Fd()))
		if err != nil {
			return "", false
		}
		defer term.Restore(int(l.in.Fd()), before) //nolint:errcheck // If the terminal has gone, it needs no restoring.
		if width, height, err := term.GetSize(int(l.in.Fd())); err == nil && width > 0 {
			_ = l.editor.SetSize(width, height) // It only redraws.
		}
		read = func() (string, bool) {
			line, err := l.editor.ReadLine()
			return line, err == nil
		}
	}
	typed := make(chan string, 1)
	go func() {
		defer close(typed)
		if line, ok := read(); ok {
			typed <- line
		}
	}()
	select {
	case line, ok = <-typed:
	case <-ctx.Done():
	}
	if !ok || !term.IsTerminal(int(l.in.Fd())) {
		fmt.Fprint(l.out, "\r\n")
	}
	return line, ok
}
