package video

import (
	"bytes"
	"context"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	videov1 "github.com/qamesh/qamesh/libs/gen/qamesh/video/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/inputs"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/video/internal/footage"
	"github.com/qamesh/qamesh/services/video/internal/story"
)

var h264 = []string{"-c:v", "libx264", "-preset", "ultrafast"}

func analyze(t *testing.T, path string) (*corev1.Analysis, error) {
	lender := &inputs.Lender{}
	file, err := lender.Lend(path)
	require.NoError(t, err)
	answer, err := (&server{store: lender}).Analyze(t.Context(), &videov1.AnalyzeRequest{File: file})
	return answer.GetAnalysis(), err
}

func doubted(s *corev1.Scenario) (texts []string) {
	for _, step := range s.GetSteps() {
		if step.GetDoubt() != "" {
			texts = append(texts, step.GetText())
		}
	}
	return texts
}

func TestASignInIsReadBack(t *testing.T) {
	steps := []string{
		"Type 'margaret' in the 'Nickname' field", "Type '${PASSWORD}' in the 'Door code' field", "Tick the checkbox next to 'Stay here'",
		"Click 'Continue'", "Verify 'Welcome aboard' is shown",
	}
	pointer := image.Pt(400, 300)
	for name, c := range map[string]struct {
		film           *film
		options        []string
		screen         string
		first, doubted []string
	}{
		"no pointer.mp4":        {film: &film{}, options: h264, screen: "Members only", doubted: []string{"Click 'Continue'"}},
		"dark, no length.webm":  {film: &film{pointer: pointer}, options: []string{"-vf", "negate", "-c:v", "libvpx", "-deadline", "realtime", "-b:v", "1M", "-live", "1"}, screen: "Members only"},
		"address, uneven.mov":   {film: &film{pointer: pointer, address: "example.com/members"}, options: append([]string{"-vf", "mpdecimate", "-vsync", "vfr"}, h264...), first: []string{"Navigate to /members"}},
		"twice the density.mp4": {film: &film{pointer: pointer}, options: append([]string{"-vf", "scale=960:720:flags=neighbor,pad=2100:720:color=0xf0f0f0"}, h264...), screen: "Members only"},
	} {
		t.Run(name, func(t *testing.T) {
			analysis, err := analyze(t, c.film.signIn().save(t, name, c.options...))
			require.NoError(t, err)
			require.Len(t, analysis.GetScenarios(), 1)
			flow := analysis.GetScenarios()[0]
			assert.Equal(t, slices.Concat(c.first, steps), scenario.Texts(flow.GetSteps()))
			assert.Equal(t, c.doubted, doubted(flow))
			assert.Equal(t, c.screen, flow.GetScreen())
			assert.Contains(t, flow.GetOrigin(), name+", 0:00 to 0:0")
			assert.Empty(t, analysis.GetOmissions())
		})
	}
}

// These are videos of one flow, on a form in the browser's own styles, where the caret is as tall as its field.
// They differ in the frames that were caught: in the example, the button lights up before its message comes.
func TestARunsOwnVideoIsReadBack(t *testing.T) {
	needPrograms(t)
	for _, path := range []string{"../../examples/generate/note.mp4", "testdata/focus-first.mp4", "testdata/half-typed.mp4"} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			analysis, err := analyze(t, path)
			require.NoError(t, err)
			require.Len(t, analysis.GetScenarios(), 1)
			flow := analysis.GetScenarios()[0]
			assert.Equal(t, []string{"Type 'Buy oat milk' in the 'Note' field", "Click 'Save'", "Verify 'Saved' is shown"}, scenario.Texts(flow.GetSteps()))
			assert.Equal(t, "Notes", flow.GetScreen())
		})
	}
}

func TestAChangeWithNoCauseIsNoStep(t *testing.T) {
	f := &film{pointer: image.Pt(400, 300)}
	f.hold(3)
	f.reach(image.Rect(380, 100, 400, 120))
	f.hold(10)
	f.heading = "Session expired"
	f.hold(3)
	content, err := os.ReadFile(f.save(t, "idle.mp4", h264...))
	require.NoError(t, err)

	scratch := t.TempDir()
	answer, err := (&server{scratch: scratch}).Analyze(t.Context(), &videov1.AnalyzeRequest{File: &corev1.InputFile{Name: "idle.mp4", At: &corev1.InputFile_Content{Content: content}}})
	require.NoError(t, err)
	assert.Empty(t, answer.GetAnalysis().GetScenarios())
	omissions := answer.GetAnalysis().GetOmissions()
	require.Len(t, omissions, 2)
	assert.Equal(t, []string{"idle.mp4, 0:02", "Session expired"}, []string{omissions[0].GetOrigin(), omissions[0].GetText()})
	assert.Contains(t, omissions[1].GetReason(), "No typing, click or navigation")
	left, _ := os.ReadDir(scratch)
	assert.Empty(t, left, "the copy is removed")
}

func TestBadFilesAreRefusedByCause(t *testing.T) {
	dir := t.TempDir()
	made := func(name, source string, options ...string) []byte {
		ffmpeg(t, &bytes.Buffer{}, slices.Concat([]string{"-f", "lavfi", "-i", source}, options, []string{filepath.Join(dir, name)})...)
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return content
	}
	const pattern = "testsrc=s=160x120:d=2"
	mp4, webm := made("whole.mp4", pattern, h264...), made("whole.webm", pattern, "-c:v", "libvpx", "-deadline", "realtime")
	streamable := made("streamable.mp4", pattern, append([]string{"-movflags", "+faststart"}, h264...)...)
	for name, c := range map[string]struct {
		content []byte
		says    string
	}{
		"empty.mp4":    {nil, "is empty"},
		"text.webm":    {[]byte("These are notes, and no video."), "is not an MP4, MOV or WebM video"},
		"text.mp4":     {[]byte("These are notes, and no video."), "is no video"},
		"playlist.mp4": {[]byte("ffconcat version 1.0\nfile whole.mp4\n"), "is not an MP4, MOV or WebM video"},
		"other.avi":    {made("a.avi", pattern), "is not an MP4, MOV or WebM video"},
		"half.mp4":     {mp4[:len(mp4)/2], "is cut short"},
		"half.mov":     {streamable[:len(streamable)/2], "is cut short"},
		"half.webm":    {webm[:len(webm)/2], "is cut short"},
		"sound.mp4":    {made("a.m4a", "sine=d=0.1"), "has no picture"},
		"long.mp4":     {made("a.mp4", "color=s=16x16:r=1/60:d=720", h264...), "is over 10 minutes long"},
		"wide.mp4":     {made("b.mp4", "color=s=6000x16:d=0.1", h264...), "is 6000 by 16 pixels"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), c.content, 0o600))
		_, err := analyze(t, filepath.Join(dir, name))
		assert.Equal(t, codes.InvalidArgument, status.Code(err), name)
		assert.ErrorContains(t, err, c.says, name)
		assert.ErrorContains(t, err, name)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := (&server{}).Analyze(t.Context(), &videov1.AnalyzeRequest{})
	assert.Equal(t, codes.FailedPrecondition, status.Code(err))
	assert.ErrorContains(t, err, "ffmpeg was not found")
}

func TestEveryStepIsUnderstood(t *testing.T) {
	const awkward = `Bob's "${HOME}" and then not`
	told := story.Story{Path: "/a?b=${C}", Actions: []story.Action{
		{Kind: story.Type, Target: awkward, Value: awkward}, {Kind: story.Type, Value: "x"}, {Kind: story.Type, Masked: true}, {Kind: story.Enter},
		{Kind: story.Select, Target: awkward, Value: awkward}, {Kind: story.Select, Value: "x"}, {Kind: story.Tick, Target: awkward}, {Kind: story.Untick, Target: awkward},
		{Kind: story.Click, Target: awkward, Near: awkward, Button: true, Result: awkward}, {Kind: story.Click, Near: "Oslo"},
		{Kind: story.Unexplained}, {Kind: story.Navigate, Value: "/orders"},
	}}
	flow := write("a.mp4", &footage.Video{}, told, nil).GetScenarios()[0]
	texts := scenario.Texts(flow.GetSteps())
	require.Len(t, texts, 13)
	for i, reading := range grammar.Read(texts) {
		assert.Len(t, reading.Instructions, 1, texts[i])
	}
	assert.Equal(t, []string{"Navigate to /orders"}, doubted(flow), "it follows a gap")
}

type seer struct {
	answer   string
	pictures int
}

func (*seer) Name() string { return "fake/seer" }

func (s *seer) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	if s.pictures += len(req.Pictures); s.answer == "" {
		return model.Reply{}, errors.New("it is down")
	}
	return model.Reply{Text: s.answer}, nil
}

func TestAVisionModelRefinesOnlyWhatIsInDoubt(t *testing.T) {
	const unrefined = "Click the icon next to 'Oslo'"
	for answer, want := range map[string]struct{ step, note string }{
		`{"action":"click","target":"Delete","value":"","confidence":"high"}`:         {step: "Click 'Delete' next to 'Oslo'"},
		`{"action":"type","target":"Password","value":"hunter2","confidence":"high"}`: {step: "Type '${PASSWORD}' in the 'Password' field"},
		`{"action":"click","target":"Delete","value":"","confidence":"low"}`:          {step: unrefined},
		`{"action":"click","target":"","value":"","confidence":"high"}`:               {unrefined, "the target is empty"},
		`{"action":"navigate","target":"a","value":"/a","confidence":"high"}`:         {unrefined, "does not fit the schema"},
		"": {unrefined, "it is down"},
	} {
		picture, fake := image.NewGray(image.Rect(0, 0, 4, 4)), &seer{answer: answer}
		actions := []story.Action{{Kind: story.Click, Target: "Orders"}, {Kind: story.Click, Near: "Oslo", Doubt: "no words", Before: picture, After: picture}}
		notes := refine(t.Context(), model.NewSet(nil, fake).Open(&corev1.ModelGrant{Tokens: 100_000}), actions)
		assert.Equal(t, []string{"Click 'Orders'", want.step}, []string{stepFor(actions[0]), stepFor(actions[1])}, answer)
		assert.NotEmpty(t, actions[1].Doubt)
		if want.note == "" {
			assert.Empty(t, notes)
			assert.Equal(t, 2, fake.pictures)
		} else if assert.Len(t, notes, 1) {
			assert.Contains(t, notes[0], want.note)
		}
	}
}
