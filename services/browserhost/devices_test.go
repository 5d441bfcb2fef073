package browserhost

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/blob"
	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/secret"
	"github.com/qamesh/qamesh/libs/toolchain"
)

// phonePage shows what is typed in red, and turns its button green, far from the page's corner.
const phonePage = `<!doctype html>%s<body style="margin: 0; height: 3000px">
	<style>@media (pointer: coarse) { div { padding-top: 100px } }</style>
	<hr style="position: absolute; top: 10px; left: 10px; margin: 0; border: 20px solid blue">
	<div style="position: absolute; top: 2400px; left: %dpx; width: 260px">
	<input aria-label="Code" style="color: red; font: bold 20px sans-serif; width: 200px">
	<button style="display: block; width: 80px; height: 80px; margin: 40px 0; border: 0"
		onclick="style.background = 'lime'; document.querySelector('p').textContent = document.querySelector('input').value" aria-label="Show"></button>
	<p style="color: red; font: bold 30px sans-serif"></p></div>`

func TestDevices(t *testing.T) {
	host := newHost(t)
	var err error
	host.cfg.Tools.FFmpeg, err = toolchain.FindFFmpeg()
	require.NoError(t, err)

	targets, err := host.ListTargets(t.Context(), &browserhostv1.ListTargetsRequest{})
	require.NoError(t, err)
	assert.Equal(t, []string{"chromium"}, targets.GetBrowsers())
	assert.Subset(t, targets.GetDevices(), []string{"Pixel 7", "iPhone 15"})
	assert.True(t, slices.IsSorted(targets.GetDevices()))
	_, err = host.Open(t.Context(), &browserhostv1.OpenRequest{Device: "Pixel 700"})
	assert.Equal(t, codes.InvalidArgument, status.Code(err))
	assert.ErrorContains(t, err, `"Pixel 700"`)
	assert.Empty(t, host.launcher.browsers)

	const fitted = `<meta name="viewport" content="width=device-width, initial-scale=1">`
	t.Run("a page with no viewport tag", func(t *testing.T) { testOnPhone(t, host, fmt.Sprintf(phonePage, "", 650), false) })
	t.Run("a page that fits", func(t *testing.T) { testOnPhone(t, host, fmt.Sprintf(phonePage, fitted, 100), false) })
	t.Run("a page that is too wide", func(t *testing.T) { testOnPhone(t, host, fmt.Sprintf(phonePage, fitted, 650), true) })
}

func testOnPhone(t *testing.T, host *server, html string, pans bool) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, html) }))
	defer site.Close()
	code, err := host.cfg.Key.Seal("CODE", "WM8-HB3-Q5X")
	require.NoError(t, err)
	v := openVisit(t, host, &browserhostv1.OpenRequest{
		Device: "pixel 7", Viewport: &corev1.Viewport{Width: 900, Height: 500}, Secrets: []*corev1.Secret{code}, Evidence: corev1.EvidenceMode_EVIDENCE_MODE_FULL,
	})
	v.load(site.URL)
	const emulation = `[devicePixelRatio, screen.width, screen.height, navigator.maxTouchPoints, matchMedia("(pointer: coarse)").matches, /Pixel 7/.test(navigator.userAgent)]`
	const phone, place = "[2.625,412,915,1,true,true]", `[visualViewport.scale, visualViewport.pageLeft, visualViewport.pageTop]`
	assert.Equal(t, phone, v.value(emulation))
	v.do("Code", &corev1.Gesture{Kind: &corev1.Gesture_Fill{Fill: secret.Reference("CODE")}})
	v.do("Show", &corev1.Gesture{Kind: &corev1.Gesture_Click{Click: &corev1.Click{}}})
	if pans {
		seen, err := host.Inspect(t.Context(), &browserhostv1.InspectRequest{Session: v.session, Topic: browserhostv1.Topic_TOPIC_LAYOUT})
		require.NoError(t, err)
		assert.EqualValues(t, 412, seen.GetFacts().GetLayout().GetViewportWidth())
		assert.InDelta(t, 910, seen.GetFacts().GetLayout().GetPageWidth(), 1)
		// A gesture zooms out, but a page that has had none may be like this.
		ses := host.sessions[v.session.GetId()]
		_, err = ses.tabs.devtoolsOf(ses.current()).send("Emulation.setPageScaleFactor", map[string]any{"pageScaleFactor": 1})
		require.NoError(t, err)
		assert.Equal(t, "true", v.value(`document.querySelector("p").scrollIntoView({block: "center"}); return visualViewport.offsetLeft > 0`))
	}
	var button struct{ X, Y float64 }
	require.NoError(t, json.Unmarshal([]byte(v.value(`document.querySelector("button").getBoundingClientRect()`)), &button))
	assert.Equal(t, "11", v.value(`document.querySelector("p").textContent.length`))
	before := v.value(place)

	taken, err := host.Photograph(t.Context(), &browserhostv1.PhotographRequest{Session: v.session})
	require.NoError(t, err)
	picture, err := png.Decode(bytes.NewReader(taken.GetPng()))
	require.NoError(t, err)
	assert.Equal(t, 3000, picture.Bounds().Dy())
	assert.Empty(t, areaOf(picture, isRed), "the secret shows")
	assert.InDelta(t, 40, areaOf(picture, isBlue).Dy(), 1.5, "what is out of the window")
	green := areaOf(picture, isGreen)
	assert.InDelta(t, button.X+float64(taken.GetViewport().GetX()), green.Min.X, 1.5)
	assert.InDelta(t, button.Y+float64(taken.GetViewport().GetY()), green.Min.Y, 1.5)
	assert.InDelta(t, 80, green.Dx(), 1.5)
	assert.Equal(t, phone, v.value(emulation), "after a screenshot")
	assert.Equal(t, before, v.value(place), "after a screenshot")

	// The browser's own frames, and not only stills, show the covered page.
	require.Eventually(t, func() bool {
		v.value(`document.querySelector("button").style.width = 80 + Math.random() * 40 + "px"`)
		_, err := host.Screenshot(t.Context(), &browserhostv1.ScreenshotRequest{Session: v.session, Step: 1})
		return assert.NoError(t, err) && host.sessions[v.session.GetId()].video.keepsACoveredFrame()
	}, patience, tick)
	closed := v.end()
	assert.Equal(t, "Pixel 7", closed.GetBrowser().GetDevice())
	assert.Equal(t, []uint32{412, 839}, []uint32{closed.GetBrowser().GetViewport().GetWidth(), closed.GetBrowser().GetViewport().GetHeight()})
	require.NotEmpty(t, closed.GetEvidence().GetVideo(), closed.GetWarnings())
	frames := framesOf(t, host.cfg.Tools.FFmpeg, host.cfg.Evidence.(*blob.Files).Path(closed.GetEvidence().GetVideo()))
	for i, frame := range frames {
		assert.Empty(t, areaOf(frame, isRed), "the secret shows in frame %d", i)
	}
	last := frames[len(frames)-1]
	assert.Equal(t, image.Pt(412, 840), last.Bounds().Size())
	assert.NotEmpty(t, areaOf(last, isGreen))
}

func (v *visit) do(name string, gesture *corev1.Gesture) {
	acted, err := v.host.Act(v.Context(), &browserhostv1.ActRequest{Session: v.session, ActionId: v.next(), Element: v.find(name), Gesture: gesture})
	require.NoError(v, err)
	require.Equal(v, corev1.Status_STATUS_PASS, acted.GetOutcome().GetStatus(), acted)
}

func (v *video) keepsACoveredFrame() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, f := range v.frames {
		if i := slices.IndexFunc(v.rulings, func(r ruling) bool { return r.until.After(f.paintedAt) }); i >= 0 && v.rulings[i].spares(f) && len(v.rulings[i].boxes) > 0 {
			return true
		}
	}
	return false
}

func framesOf(t *testing.T, ffmpeg, file string) (frames []image.Image) {
	output, err := exec.Command(ffmpeg, "-loglevel", "error", "-i", file, "-vsync", "passthrough", "-f", "image2pipe", "-c:v", "png", "-").Output()
	require.NoError(t, err)
	for all := bytes.NewReader(output); all.Len() > 0; {
		frame, err := png.Decode(all)
		require.NoError(t, err)
		frames = append(frames, frame)
	}
	require.NotEmpty(t, frames)
	return frames
}

func isRed(c color.RGBA) bool   { return int(c.R) > int(max(c.G, c.B))+90 }
func isBlue(c color.RGBA) bool  { return int(c.B) > int(max(c.R, c.G))+90 }
func isGreen(c color.RGBA) bool { return int(c.G) > int(max(c.R, c.B))+90 }

// areaOf bounds the pixels of some colour.
func areaOf(picture image.Image, fits func(color.RGBA) bool) (area image.Rectangle) {
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if fits(color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)) {
				area = area.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area
}
