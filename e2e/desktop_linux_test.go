package e2e

import (
	"bytes"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/testbed"
)

// onDesktop makes the command that runs a YAML file of desktop flows. left lists the processes and desktops that it still has.
func onDesktop(t *testing.T, flows string, flags ...string) (r *run, left func() []string) {
	for _, program := range []string{"Xvfb", "openbox", "dbus-daemon", "mousepad", "xmessage", "gtk-builder-tool"} {
		testbed.Program(t, program)
	}
	// The test's own folder is too deep for sockets.
	temp, err := os.MkdirTemp("", "desk") //nolint:usetesting
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(temp) })
	dir := unpack(t, "-- flows.yaml --\n"+flows, "\n  setup:", "\n  container_type: desktop\n  setup:")
	r = command(t, dir, append([]string{"run", "flows.yaml"}, flags...)...).env("TMPDIR="+temp, "LANG=C.UTF-8", "LC_ALL=", "LANGUAGE=")
	return r, func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "qamesh-desktop-*"))
		processes, _ := filepath.Glob("/proc/[0-9]*/environ")
		for _, each := range processes {
			if env, _ := os.ReadFile(each); bytes.Contains(env, []byte("QAMESH_DESKTOP="+temp+"/")) {
				found = append(found, filepath.Dir(each))
			}
		}
		return found
	}
}

func TestDesktopApplication(t *testing.T) {
	t.Parallel()
	notes := t.TempDir()
	r, left := onDesktop(t, `
- name: "FAIL 10: Goodbye"
  setup: echo starting; mousepad &
  steps:
    - Wait for the application window to appear
    - Type 'Hello, Wörld <€> 日本' in the editor
    - Click 'File' menu, then 'Save As'
    - Verify the 'Save As' dialog is shown
    - Type '`+notes+`/note.txt' in the name field
    - Click 'Save'
    - Verify the window title contains 'note.txt'
    - Verify the 'Save As' dialog is not shown
    - "Screenshot: the saved note"
    - Verify 'Goodbye' is shown within 1 second
- name: "ERROR 3: has quit or crashed"
  setup: mousepad & echo $! >pid; xmessage -geometry +0+0 Bystander
  command: kill -SEGV $(cat pid)
  steps: [Wait until 'Document' is shown, Run the flow's command, Verify 'Document' is not shown within 1 second]
- name: "ERROR 3: only its picture can be read"
  setup: xmessage -buttons Continue:3 '  Backup finished'; xmessage "  The answer was $?"
  steps: [Click 'Continue', Verify 'answer was 3' is shown, Verify 'Failed' is not shown within 1 second]
- name: "ERROR 1: no such package"
  setup: echo no such package; exit 4
  steps: [Click 'File']
- name: "ERROR 1: opened no window"
  setup: "true &"
  steps: [Click 'File']
- name: "ERROR 1: is for a browser"
  setup: mousepad
  steps: [Go to http://127.0.0.1/]
`, "--allow-setup", "--timeout", "30s", "--workers", "3")
	results := r.wait(-1)
	verdicts(t, results)
	assert.Empty(t, left())
	assert.Equal(t, "Hello, Wörld <€> 日本", strings.TrimSpace(string(read(t, filepath.Join(notes, "note.txt")))))

	saved := results[0]
	assert.Contains(t, saved.shotSteps(), 9)
	assert.Contains(t, strings.Join(saved.Warnings, "\n"), "no HAR or trace")
	assert.Contains(t, string(read(t, r.evidence(saved.Evidence["console"]))), "starting")
	assert.Equal(t, "ftyp", string(read(t, r.evidence(saved.Evidence["video"]))[4:8]))
}

func (r *run) evidence(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.dir, path)
}

func TestDesktopControlsAndSecrets(t *testing.T) {
	t.Parallel()
	r, _ := onDesktop(t, `
- name: PASS
  setup: echo "$TOKEN"; mousepad
  steps:
    - Type ${TOKEN} in the editor
    - Choose 'Find and Replace' from the 'Search' menu
    - Type 'a' in the 'Search for' field
    - Check 'Match case'
    - Select 'Up' from the 'Search direction' dropdown
    - Verify 'Match case' is checked
`, "--allow-setup", "--timeout", "30s", "--secret", "TOKEN")
	results := r.env("TOKEN=hunter2-swordfish").wait(0)
	assert.Empty(t, results[0].Evidence["video"])
	assert.Contains(t, strings.Join(results[0].Warnings, "\n"), "The video was withheld")
	assert.NotContains(t, string(read(t, r.json))+string(read(t, r.evidence(results[0].Evidence["console"]))), "swordfish")
	require.Equal(t, 1, results[0].Screenshots[0].Step)
	shot, err := png.Decode(bytes.NewReader(read(t, r.evidence(results[0].Screenshots[0].Path))))
	require.NoError(t, err)
	assert.Equal(t, color.Gray{Y: 0x60}, color.GrayModel.Convert(shot.At(640, 400)), "the editor is covered")
}

func TestDesktopWidgetsThatShowMoreThanTheyList(t *testing.T) {
	t.Parallel()
	widget := func(class, inside string) string {
		return `<child><object class="Gtk` + class + `"><property name="visible">1</property>` + inside + `</object></child>`
	}
	set := func(name, value string) string { return `<property name="` + name + `">` + value + `</property>` }
	column, lines := set("orientation", "vertical"), strings.Repeat(widget("Label", set("label", "A line")), 20)
	window := widget("Box", column+widget("Entry", set("text", "Disk full")+set("editable", "0"))+
		widget("Button", set("label", "Delete forever")+`<child internal-child="accessible"><object class="AtkObject">`+set("AtkObject::accessible-name", "remove")+`</object></child>`)+
		widget("Label", set("height-request", "300"))+
		widget("ScrolledWindow", set("height-request", "80")+widget("Viewport", widget("Box", column+lines+widget("CheckButton", set("label", "Accept terms"))))))
	r, _ := onDesktop(t, `
- name: PASS
  setup: gtk-builder-tool preview app.ui
  viewport: {width: 700, height: 520}
  steps:
    - Wait for the application window to appear
    - Scroll to the bottom
    - Check 'Accept terms'
    - Verify 'Accept terms' is checked
- name: "FAIL 2: Disk full"
  setup: gtk-builder-tool preview app.ui
  steps: [Wait for the application window to appear, Verify 'Disk full' is not shown within 1 second]
- name: "ERROR 2: may be drawn"
  setup: sed 's/>80</>500</' app.ui >tall.ui; gtk-builder-tool preview tall.ui
  viewport: {width: 900, height: 1000}
  steps: [Verify 'Crashed' is not shown, Verify there is no 'Delete forever' button within 1 second]
-- app.ui --
<interface><object class="GtkWindow" id="w">`+set("default-width", "800")+window+`</object></interface>
`, "--allow-setup", "--timeout", "30s", "--evidence", "none")
	verdicts(t, r.wait(-1))
}

func TestDesktopNeedsPermission(t *testing.T) {
	t.Parallel()
	r, _ := onDesktop(t, "- name: refused\n  setup: touch ran\n  steps: [Click 'File']\n")
	require.Error(t, r.cmd.Run())
	assert.Contains(t, r.stderr.String()+r.stdout.String(), "--allow-setup")
	assert.NoFileExists(t, filepath.Join(r.dir, "ran"))
}

func TestDesktopEndsWithQamesh(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		r, left := onDesktop(t, "- name: stopped\n  setup: setsid sleep 600 & mousepad & touch ran\n  steps: [Wait 60 seconds]\n", "--allow-setup")
		r.start()
		require.Eventually(t, func() bool { _, err := os.Stat(filepath.Join(r.dir, "ran")); return err == nil }, patience, 50*time.Millisecond)
		require.NotEmpty(t, left())
		require.NoError(t, r.cmd.Process.Signal(signal))
		require.Error(t, r.cmd.Wait())
		require.Eventually(t, func() bool { return len(left()) == 0 }, patience, 50*time.Millisecond, "after %s", signal)
	}
}
