package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStepThatOnlyLooksHasEvidenceOfItsOwnMoment(t *testing.T) {
	t.Parallel()
	// Each page turns red, out of view, while a check waits.
	turns := map[string]string{
		"dom":    `<div id="part" style="height: 100px"></div><script>const turn = () => part.style.background = "red"</script>`,
		"canvas": `<canvas id="part" style="width: 100%; height: 100px"></canvas><script>const turn = () => { const c = part.getContext("2d"); c.fillStyle = "red"; c.fillRect(0, 0, 999, 999) }</script>`,
	}
	routes := map[string]any{}
	var flows []flow
	for name, part := range turns {
		routes["/"+name] = `<body style="margin: 0"><div style="height: 1000px">Top</div>` + part + `<script>setTimeout(() => { turn(); document.title = "Turned" }, 2500)</script>`
		flows = append(flows, steps("Navigate to /"+name, "Verify 'Top' is shown", "The title is 'Turned'"))
	}
	for _, got := range prepare(t, site(t, routes), flows).wait(0) {
		require.Equal(t, []int{1, 2, 3}, got.shotSteps())
		last, err := png.Decode(bytes.NewReader(read(t, got.Screenshots[2].Path)))
		require.NoError(t, err)
		_, green, _, _ := last.At(50, 1050).RGBA()
		assert.Zero(t, green, got.Steps[0].Text)

		snapshots, step := map[int]bool{}, 0
		for line := range bytes.Lines(unzipped(t, got.Evidence["trace"])["trace.trace"]) {
			var event struct{ Type, Method string }
			require.NoError(t, json.Unmarshal(line, &event))
			if event.Method == "tracingGroup" {
				step++
			}
			snapshots[step] = snapshots[step] || event.Type == "frame-snapshot"
		}
		assert.Subset(t, snapshots, map[int]bool{1: true, 2: true, 3: true})
	}
}

func TestFlowsThatStartInReadyContextsShareNothing(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "yes"})
		page(w, fmt.Sprintf(`<script>document.write("%d cookies, " + localStorage.length + " items, " + innerWidth + " wide"); localStorage.seen = 1</script>`, len(r.Cookies())))
	}})
	var flows []flow
	for _, width := range []int{500, 500, 500, 600, 500, 600, 600} {
		f := steps("Navigate to /", fmt.Sprintf("Verify '0 cookies, 0 items, %d wide' is shown", width))
		f.Viewport = map[string]int{"width": width, "height": 300}
		flows = append(flows, f)
	}
	for _, got := range prepare(t, base, flows, "--workers", "1").wait(0) {
		assert.Equal(t, 1, bytes.Count(read(t, got.Evidence["har"]), []byte(`"request":`)))
		assert.FileExists(t, got.Evidence["video"])
	}
}

func TestAResizeOutlastsAScreenshotAndANewProcess(t *testing.T) {
	t.Parallel()
	sizes := map[string]any{"/": `<body style="height: 3000px"><script>document.write(innerWidth + " wide on " + screen.width)</script>`}
	base := site(t, sizes)
	prepare(t, base, []flow{steps(
		"Navigate to /", "Take a screenshot", "Reload", "Verify '1280 wide on 1280' is shown",
		"Resize the window to 400x600", "Navigate to "+strings.Replace(base, "127.0.0.1", "localhost", 1), "Verify '400 wide on 400' is shown",
	)}, "--evidence", "failures").wait(0)
}

func TestAPasswordFieldThatIsUnmaskedAsThePageLoadsIsStillOne(t *testing.T) {
	t.Parallel()
	base := site(t, map[string]any{"/": `<label>Word <input type="password" id="word"></label><script>word.type = "text"</script>`})
	r := prepare(t, base, []flow{steps("Navigate to /", "Type 'k9-Lantern-77' in Word")}, "--evidence", "none")
	r.wait(0)
	assert.NotContains(t, string(read(t, r.json)), "k9-Lantern-77")
}
