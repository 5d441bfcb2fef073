package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// A suite is a folder with a flow file, in which qamesh is run again and again.
type suite struct {
	t   *testing.T
	dir string
}

func newSuite(t *testing.T, flows string) suite {
	p := suite{t, t.TempDir()}
	p.write("flows.yaml", flows)
	return p
}

func (p suite) write(name, text string) {
	require.NoError(p.t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func (p suite) read(name string) string { return string(read(p.t, filepath.Join(p.dir, name))) }

// run has a short timeout, since healing waits until that is out.
func (p suite) run(base string, flags ...string) *run {
	return command(p.t, p.dir, append([]string{"run", "flows.yaml", "--base-url", base, "--timeout", "2s", "--evidence", "none"}, flags...)...)
}

func (p suite) heals(args ...string) string {
	cmd := exec.CommandContext(p.t.Context(), binary, append([]string{"heals"}, args...)...)
	cmd.Dir = p.dir
	output, err := cmd.CombinedOutput()
	require.NoError(p.t, err, string(output))
	return string(output)
}

// history returns the states that the only heal has had.
func (p suite) history(flags ...string) (states []string) {
	p.heals(append([]string{"list", "--json", "heals.json"}, flags...)...)
	var heals []struct{ History []struct{ State string } }
	require.NoError(p.t, json.Unmarshal([]byte(p.read("heals.json")), &heals))
	require.Len(p.t, heals, 1)
	for _, change := range heals[0].History {
		states = append(states, change.State)
	}
	return states
}

const (
	saveFlow = "name: Write\nsteps:\n  - Click 'Save'\n  - Verify 'Stored' is shown\n"
	// In the third version the renamed button does nothing.
	savePage = `<h1>Post</h1><button data-right id=save onclick="out.textContent = '«Stored¦Stored¦»'">«Save¦Save draft»</button> <button>Cancel</button><p id=out></p>`
)

func TestTrap7ARejectedHealNeverReturns(t *testing.T) {
	t.Parallel()
	app := serveChanging(t, map[string]string{"post": savePage})
	p, base := newSuite(t, saveFlow), app.url+"/post"
	p.run(base).wait(0)

	app.deploy(1)
	r := p.run(base, "--junit", "junit.xml", "--html", "report.html")
	step := r.wait(0)[0].Steps[0]
	require.Len(t, step.Heals, 1)
	heal := step.Heals[0]
	assert.True(t, step.Healed)
	assert.Equal(t, []string{"kept", `button "Save"`, `button "Save draft"`}, []string{heal.State, heal.Before, heal.After})
	for _, shown := range []string{r.stdout.String(), p.read("junit.xml"), p.read("report.html"), p.heals("list")} {
		assert.Contains(t, shown, heal.ID)
		assert.Regexp(t, `(?s)button \S+Save(&|").*button \S+Save draft`, shown)
	}

	p.heals("reject", heal.ID)
	app.deploy(1)
	got := p.run(base).wait(1)[0]
	assert.Contains(t, got.Reason, "was rejected")
	assert.Empty(t, got.Steps[0].Heals)
	assert.Empty(t, app.inputs("post"))

	p.heals("undo", heal.ID)
	assert.True(t, p.run(base).wait(0)[0].Steps[0].Healed)
	assert.Equal(t, []string{"kept", "rejected", "undone", "kept"}, p.history())
}

func TestAHealIsKeptOnlyIfTheFlowPassesAndFollowedAsTheModeSays(t *testing.T) {
	t.Parallel()
	app := serveChanging(t, map[string]string{"post": savePage})
	p, base := newSuite(t, saveFlow), app.url+"/post"
	p.run(base).wait(0)

	app.deploy(2)
	got := p.run(base).wait(1)[0]
	assert.Equal(t, 2, got.FailedStep)
	require.Len(t, got.Steps[0].Heals, 1)
	assert.Equal(t, "discarded", got.Steps[0].Heals[0].State)

	app.deploy(1)
	got = p.run(base, "--heal", "suggest").wait(1)[0]
	assert.Equal(t, 1, got.FailedStep)
	assert.Empty(t, app.inputs("post"))

	p.heals("approve", got.Steps[0].Heals[0].ID)
	step := p.run(base, "--heal", "suggest").wait(0)[0].Steps[0]
	assert.Equal(t, `button "Save draft"`, step.Locator)
	assert.False(t, step.Healed)

	assert.Empty(t, p.run(base, "--heal", "off").wait(1)[0].Steps[0].Heals)
	assert.Equal(t, []string{"discarded", "suggested", "approved"}, p.history())

	// A deployment that still has the old name goes on working.
	app.deploy(0)
	assert.Empty(t, p.run(base).wait(0)[0].Steps[0].Heals)
}

func TestALockFileIsStableAndCarriesMemoryToOtherRunnersAndHosts(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"post": savePage + `<a href="/out?token=k3j4h5g6f7d8s9a0q1w2e3r4">Leave</a><script>document.links[0].id = "a" + Date.now()</script>`}
	first, second := serveChanging(t, pages), serveChanging(t, pages)
	p := newSuite(t, saveFlow+"  - Hover over Leave\n")
	runner := func(app *changingSite, code int) result {
		return p.run(app.url+"/post", "--lock", "qamesh.lock", "--data-dir", t.TempDir()).wait(code)[0]
	}
	assert.False(t, runner(first, 0).Steps[0].Remembered)
	learned := p.read("qamesh.lock")
	assert.NotRegexp(t, `127\.0\.0\.1|k3j4h5|`+p.dir, learned)

	require.NoError(t, os.Remove(filepath.Join(p.dir, "qamesh.lock")))
	runner(second, 0)
	assert.Equal(t, learned, p.read("qamesh.lock"))

	second.deploy(1)
	p.write("flows.yaml", saveFlow)
	heal := runner(second, 0).Steps[0].Heals[0]
	assert.Contains(t, p.read("qamesh.lock"), `after: button "Save draft"`)
	assert.NotContains(t, p.read("qamesh.lock"), "point at Leave", "a step that has gone is forgotten")

	healed := p.read("qamesh.lock")
	step := runner(second, 0).Steps[0]
	assert.True(t, step.Remembered && !step.Healed)
	assert.Equal(t, healed, p.read("qamesh.lock"))

	// A reviewer's own data directory remembers the decision when the file goes back.
	p.heals("reject", heal.ID, "--lock", "qamesh.lock")
	assert.Contains(t, runner(second, 1).Reason, "was rejected")
	p.write("qamesh.lock", healed)
	assert.Equal(t, []string{"kept", "rejected"}, p.history("--lock", "qamesh.lock"))
}

type lockFile struct {
	Elements []struct {
		Flow, Step string
		Seen       struct {
			Element struct {
				Name   string
				Frames []string
			}
		}
	}
}

func TestTrap11EachTargetInAFrameIsRememberedWithItsFramePath(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{
		"/{$}":   `<h1>Portal</h1><iframe id=outer src=/outer height=300></iframe>`,
		"/outer": `<iframe title="Sign in" src=/form height=200></iframe>`,
		"/form": `<form onsubmit="document.body.textContent = u.value + ' with ' + p.value.length; return false">
			<label>User <input id=u></label><label>Password <input id=p type=password></label><button>Log in</button></form>`,
	})
	p := newSuite(t, "name: Framed\nsteps:\n  - Type 'ann' in User\n  - Type 'plum-2024' in Password\n  - Click 'Log in'\n  - Verify 'ann with 9' is shown\n")
	p.run(base, "--lock", "qamesh.lock").wait(0)
	for _, step := range p.run(base, "--lock", "qamesh.lock").wait(0)[0].Steps[:3] {
		assert.True(t, step.Remembered, step.Text)
	}
	var lock lockFile
	require.NoError(t, yaml.Unmarshal([]byte(p.read("qamesh.lock")), &lock))
	var names []string
	for _, each := range lock.Elements {
		names = append(names, each.Seen.Element.Name)
		assert.Equal(t, []string{"iframe#outer", `iframe "Sign in"`}, each.Seen.Element.Frames)
	}
	assert.ElementsMatch(t, []string{"User", "Password", "Log in"}, names)
	assert.NotContains(t, p.read("qamesh.lock"), "plum")
}

func TestTrap12RowsAndWorkersShareOneMemoryAndTypeTheirOwnValues(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var sent, emails []string
	base := site(t, map[string]any{
		"/{$}": `<h1>Join</h1><form action=/join><label>Email <input name=email oninput="echo.textContent = 'You are ' + value"></label><p id=echo></p><button>Join</button></form>`,
		"/join": func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			sent = append(sent, r.FormValue("email"))
			page(w, "Welcome")
		},
	})
	for i := range 20 {
		emails = append(emails, fmt.Sprintf("user-%c@example.com", 'a'+i))
	}
	p := newSuite(t, "name: Join as ${email}\ndata: emails.csv\nsteps:\n  - Type ${email} in Email\n  - Click Join\n")
	p.write("emails.csv", "email\n"+strings.Join(emails, "\n"))
	results := p.run(base, "--workers", "2", "--lock", "qamesh.lock", "--timeout", "10s").wait(0)

	assert.ElementsMatch(t, emails, sent)
	cold := slices.DeleteFunc(results, func(r result) bool { return r.Steps[0].Remembered && r.Steps[1].Remembered })
	assert.Contains(t, []int{1, 2}, len(cold), "only each worker's first row has nothing to go by")
	var lock lockFile
	require.NoError(t, yaml.Unmarshal([]byte(p.read("qamesh.lock")), &lock))
	require.Len(t, lock.Elements, 2)
	assert.NotContains(t, p.read("qamesh.lock"), "@example.com")
}

func TestAPasswordThatOnlyItsFieldGivesAwayLeavesTheRecordAndTheMemory(t *testing.T) {
	t.Parallel()
	const pin = "plum&7 4412"
	base := site(t, map[string]any{"/{$}": `<label>Vault key <input type=password oninput="echo.textContent = value"></label><p id=echo></p><button>Open</button>`})
	p := newSuite(t, "name: Vault\nsteps:\n  - Type '"+pin+"' in 'Vault key'\n  - Click Open\n  - Verify 'Opened' is shown\n  - Verify '"+pin+"' is gone\n")
	r := p.run(base, "--lock", "qamesh.lock", "--junit", "junit.xml")
	r.wait(1)
	assert.Contains(t, p.read("qamesh.lock"), "click Open")
	for _, text := range []string{p.read("qamesh.lock"), p.read("junit.xml"), p.read(".qamesh/qamesh.db"), string(read(t, r.json)), r.stdout.String(), r.stderr.String()} {
		assert.NotContains(t, text, "4412")
	}
}
