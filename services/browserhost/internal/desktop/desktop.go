// Package desktop gives an application an X display and buses of its own. It reports
// what the application shows as a page, from AT-SPI, and sends it real input.
// A page that could not be read whole says so.
package desktop

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	// startPatience bounds the start of the display, the window manager and the buses.
	startPatience = 30 * time.Second
	poll          = 40 * time.Millisecond

	// A blinking caret and animations would only fill the video.
	gtkSettings = "[Settings]\ngtk-cursor-blink=false\ngtk-enable-animations=false\ngtk-overlay-scrolling=false\n"
	// With these, the window manager takes no keys from the application and has no menu that starts programs.
	openboxSettings = `<openbox_config xmlns="http://openbox.org/3.4/rc"><desktops><number>1</number></desktops><theme><animateIconify>no</animateIconify></theme>
<mouse><context name="Client"><mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind></context></mouse></openbox_config>`
)

//go:embed sweep.sh
var sweep string

// A Desktop is safe for concurrent use, apart from its gestures, which go one at a time.
type Desktop struct {
	dir string
	// env is what a program needs to use it.
	env []string
	// sweeper ends everything once its input closes, as it does when this process dies.
	sweeper *exec.Cmd
	groups  io.WriteCloser
	screen  *screen
	bus     *dbus.Conn
	setup   setup

	mu sync.Mutex
	history
}

// Start takes the environment for the desktop's own programs. ctx bounds only the start.
func Start(ctx context.Context, size image.Point, env []string) (_ *Desktop, err error) {
	d := &Desktop{}
	// A socket's path is short, so the folder cannot be any deeper.
	if d.dir, err = os.MkdirTemp("", "qamesh-desktop-"); err != nil {
		return nil, err
	}
	d.sweeper = exec.CommandContext(context.WithoutCancel(ctx), "/bin/sh", "-c", sweep, "sweep", d.dir)
	detach(d.sweeper)
	if d.groups, err = d.sweeper.StdinPipe(); err == nil {
		err = d.sweeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(d.dir))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startPatience, fmt.Errorf("it was not ready in %s", startPatience))
	defer cancel()
	if err := d.start(ctx, size, env); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Desktop) start(ctx context.Context, size image.Point, env []string) error {
	cookie := []byte(rand.Text()[:16])
	for name, content := range map[string]string{
		"config/gtk-3.0/settings.ini": gtkSettings, "config/gtk-4.0/settings.ini": gtkSettings, "config/openbox/rc.xml": openboxSettings,
		"run/xauthority": "\xff\xff\x00\x00\x00\x00\x00\x12" + cookieKind + "\x00\x10" + string(cookie), // For any host and display.
	} {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(d.path(name)), 0o700), os.WriteFile(d.path(name), []byte(content), 0o600)); err != nil {
			return err
		}
	}
	session := "unix:path=" + d.path("run/bus")
	d.env = []string{
		"QAMESH_DESKTOP=" + d.dir, "XAUTHORITY=" + d.path("run/xauthority"), "DBUS_SESSION_BUS_ADDRESS=" + session, "XDG_RUNTIME_DIR=" + d.path("run"),
		"XDG_CONFIG_HOME=" + d.path("config"), "XDG_CACHE_HOME=" + d.path("cache"), "XDG_DATA_HOME=" + d.path("data"), "XDG_STATE_HOME=" + d.path("state"),
		"XDG_SESSION_TYPE=x11", "GDK_BACKEND=x11", "GDK_SCALE=1", "QT_QPA_PLATFORM=xcb", "GTK_USE_PORTAL=0", "GIO_USE_VFS=local",
		"GTK_IM_MODULE=gtk-im-context-simple", "NO_AT_BRIDGE=0", "GTK_A11Y=atspi", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1",
	}
	display, err := d.serve(ctx, env, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-auth", d.path("run/xauthority"), "-screen", "0", fmt.Sprintf("%dx%dx24", size.X, size.Y))
	if err != nil {
		return err
	}
	d.env = append(d.env, "DISPLAY=:"+display)
	if d.screen, err = openScreen(ctx, display, cookie); err != nil {
		return fmt.Errorf("connect to the display: %w", err)
	}
	if _, err := d.serve(ctx, env, "dbus-daemon", "--session", "--nofork", "--print-address", "--address", session); err != nil {
		return err
	}
	if _, err := d.serve(ctx, env, "openbox", "--sm-disable", "--startup", "echo ready"); err != nil {
		return err
	}
	if d.bus, err = openAccessibility(ctx, session); err != nil {
		return fmt.Errorf("start the accessibility bus: %w", err)
	}
	return nil
}

// environment leaves out what points at the user's own desktop. Even an empty WAYLAND_DISPLAY hides the accessibility bus from Qt.
func (d *Desktop) environment(base []string) []string {
	return slices.DeleteFunc(slices.Concat(base, d.env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "WAYLAND_DISPLAY" || name == "SESSION_MANAGER" || name == "AT_SPI_BUS_ADDRESS"
	})
}

func (d *Desktop) path(name string) string { return filepath.Join(d.dir, name) }

// serve starts a program and returns its first line, which it prints once it is ready.
func (d *Desktop) serve(ctx context.Context, env []string, name string, args ...string) (string, error) {
	said, w, err := os.Pipe()
	if err != nil {
		return "", err
	}
	log, err := os.Create(d.path(name + ".log"))
	if err != nil {
		return "", errors.Join(err, said.Close(), w.Close())
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), name, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = d.environment(env), w, log
	detach(cmd)
	if err = errors.Join(cmd.Start(), w.Close(), log.Close()); err != nil {
		return "", errors.Join(err, said.Close())
	}
	d.adopt(cmd)
	first := make(chan string, 1)
	go func() { _ = cmd.Wait() }() // Its end shows as a display or a bus that does not answer.
	go func() {
		defer said.Close()
		for lines := bufio.NewScanner(said); lines.Scan(); {
			if line := lines.Text(); !strings.Contains(line, " ") && len(first) == 0 {
				first <- line
			}
		}
		close(first)
	}()
	select {
	case line, ready := <-first:
		if ready {
			return line, nil
		}
		complaint, _ := os.ReadFile(log.Name())
		return "", fmt.Errorf("%s ended: %s", name, strings.Join(strings.Fields(string(complaint)), " "))
	case <-ctx.Done():
		return "", fmt.Errorf("start %s: %w", name, context.Cause(ctx))
	}
}

// adopt has a program's process group end with the desktop.
func (d *Desktop) adopt(cmd *exec.Cmd) { fmt.Fprintln(d.groups, cmd.Process.Pid) }

// Close returns once the desktop's programs and files have gone.
func (d *Desktop) Close() {
	_ = d.groups.Close()
	_ = d.sweeper.Wait()
	if d.bus != nil {
		_ = d.bus.Close()
	}
	if d.screen != nil {
		d.screen.close()
	}
	if d.setup.ended != nil {
		<-d.setup.ended
		_ = d.setup.output.SetReadDeadline(time.Now().Add(time.Second)) // What another user runs cannot be ended.
		<-d.setup.drained
	}
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
