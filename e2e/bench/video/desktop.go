package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/mxschmitt/playwright-go"
)

var errNoDesktop = errors.New("it needs Xvfb and xdotool")

// desktop captures a screen of its own, with Chromium's tabs and address bar and the system's pointer, as H.264 at 15 frames a second.
func (b *bench) desktop(ctx context.Context, f flow, base, file string) error {
	const screenHeight = 860
	if _, err := exec.LookPath("xdotool"); err != nil {
		return errNoDesktop
	}
	screen := exec.CommandContext(ctx, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", fmt.Sprintf("%dx%dx24", width, screenHeight))
	announced, err := screen.StdoutPipe()
	if err != nil || screen.Start() != nil {
		return errNoDesktop
	}
	defer end(screen)
	number, err := bufio.NewReader(announced).ReadString('\n')
	if err != nil {
		return fmt.Errorf("start Xvfb: %w", err)
	}
	display := ":" + strings.TrimSpace(number)
	browser, err := b.driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{
		ExecutablePath: &b.headed, Headless: new(false), Env: map[string]string{"DISPLAY": display, "HOME": b.scratch, "PATH": os.Getenv("PATH")},
		Args: []string{"--window-position=0,0", fmt.Sprintf("--window-size=%d,%d", width, screenHeight), "--disable-gpu"},
	})
	if err != nil {
		return err
	}
	defer browser.Close()
	page, err := browser.NewPage(playwright.BrowserNewPageOptions{NoViewport: new(true)})
	if err != nil {
		return err
	} else if _, err := page.Goto(base + f.Start); err != nil {
		return err
	}
	bars, err := page.Evaluate("screenY + outerHeight - innerHeight")
	if err != nil {
		return err
	}
	top, _ := bars.(int)
	xdotool := func(args ...string) error {
		cmd := exec.CommandContext(ctx, "xdotool", args...)
		cmd.Env = append(os.Environ(), "DISPLAY="+display)
		return cmd.Run()
	}
	capture := exec.CommandContext(ctx, b.tools.FFmpeg, "-y", "-v", "error", "-f", "x11grab", "-framerate", "15", "-i", display,
		"-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p", "-progress", "pipe:1", file)
	progress, err := capture.StdoutPipe()
	if err = errors.Join(err, capture.Start()); err != nil {
		return err
	}
	defer end(capture)
	if _, err := progress.Read(make([]byte, 1)); err != nil {
		return fmt.Errorf("start the capture: %w", err)
	}
	p := &person{page: page, x: width / 2, y: float64(screenHeight/2 - top),
		move:  func(x, y float64) error { return xdotool("mousemove", fmt.Sprint(int(x)), fmt.Sprint(int(y)+top)) },
		click: func() error { return xdotool("click", "1") },
	}
	return perform(page, f, base, thought, p.do)
}

// end lets a program finish its files.
func end(cmd *exec.Cmd) {
	_ = cmd.Process.Signal(syscall.SIGTERM) // An error means that it has ended.
	_ = cmd.Wait()
}
