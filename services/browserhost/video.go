package browserhost

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

const (
	// frameTime is the shortest that a frame is shown: 25 a second.
	frameTime    = 40 * time.Millisecond
	frameQuality = 75
)

// A video is the frames that the browser painted. They come only when the
// picture changes, so each is shown for as long as it really stood.
type video struct {
	dir string
	// began is when the first frame of the MP4 was shown.
	began time.Time

	mu sync.Mutex
	// frames come from the browser, and rulings say which are kept. stills are always kept.
	frames, stills []frame
	rulings        []ruling
	newest         time.Time
	ended          time.Time
	resumedAt      time.Time
	// picture is the newest frame's.
	picture []byte
	err     error
}

type frame struct {
	file string
	// shownAt is earlier than paintedAt if the frame replaced another.
	shownAt, paintedAt time.Time
	page               playwright.Page
	// boxes and width are as in a ruling.
	boxes []box
	width float64
}

func (v *video) add(page playwright.Page, at time.Time, picture []byte) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.ended.IsZero() || at.Before(v.newest) {
		return
	}
	repeats := bytes.Equal(picture, v.picture) && v.lastIsClear()
	if v.newest, v.picture = at, picture; repeats {
		return
	}
	// A frame that follows too soon replaces the last, so that the final picture of a burst is kept.
	if len(v.frames) == 0 || at.Sub(v.frames[len(v.frames)-1].shownAt) >= frameTime {
		v.frames = append(v.frames, frame{file: fmt.Sprintf("%d.jpg", len(v.frames)), shownAt: at})
	}
	f := &v.frames[len(v.frames)-1]
	f.paintedAt, f.page = at, page
	v.write(*f, picture)
}

func (v *video) write(f frame, picture []byte) {
	if err := os.WriteFile(filepath.Join(v.dir, f.file), picture, 0o600); err != nil {
		v.err = err
	}
}

func (v *video) resume() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.resumedAt = time.Now()
}

// nextFrameIn is how long the frame that has just come should stand. The one after
// a screenshot shows how a step ended, and the next step needs a moment to show anything.
func (v *video) nextFrameIn() time.Duration {
	if v.behind() {
		return 3 * frameTime
	}
	return frameTime
}

// behind is true while the frame that follows a pause is still expected.
func (v *video) behind() bool {
	const patience = time.Second
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.newest.Before(v.resumedAt) && time.Since(v.resumedAt) < patience
}

func (v *video) stop() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.ended, v.picture = time.Now(), nil
}

// encode writes the MP4 to the file of that name in the video's folder. It follows stop.
func (v *video) encode(ctx context.Context, ffmpeg string, size *corev1.Viewport, name string) error {
	if v.err != nil {
		return v.err
	}
	frames, err := v.cleared()
	switch {
	case err != nil:
		return err
	case len(frames) == 0 && len(v.frames) > 0:
		return errors.New("none of its frames is known to be free of secrets")
	case len(frames) == 0:
		return errors.New("the browser painted nothing")
	}
	v.began = frames[0].shownAt
	var list strings.Builder
	for i, f := range frames {
		until := v.ended
		if i+1 < len(frames) {
			until = frames[i+1].shownAt
		}
		fmt.Fprintf(&list, "file %s\nduration %.3f\n", f.file, max(until.Sub(f.shownAt), frameTime).Seconds())
	}
	// The last frame's duration counts only if another frame follows it.
	fmt.Fprintf(&list, "file %s\n", frames[len(frames)-1].file)
	if err := os.WriteFile(filepath.Join(v.dir, "frames.txt"), []byte(list.String()), 0o600); err != nil {
		return err
	}
	// H.264 needs even sides, and a pop-up's frames may be of another size.
	fit := fmt.Sprintf("scale=%[1]d:%[2]d:force_original_aspect_ratio=decrease:out_range=tv,pad=%[1]d:%[2]d:-1:-1:white,format=yuv420p",
		size.GetWidth()+size.GetWidth()%2, size.GetHeight()+size.GetHeight()%2)
	run := func() ([]byte, error) {
		// -vsync, not -fps_mode, which ffmpeg 4 lacks; without B-frames the file's length is its last timestamp.
		cmd := exec.CommandContext(ctx, ffmpeg, "-y", "-nostdin", "-loglevel", "error", "-threads", "1", "-filter_threads", "1", "-f", "concat", "-i", "frames.txt", "-vf", fit,
			"-threads", "1", "-c:v", "libx264", "-preset", "ultrafast", "-crf", "26", "-bf", "0", "-movflags", "+faststart", "-vsync", "vfr", name)
		cmd.Dir = v.dir
		return cmd.CombinedOutput()
	}
	output, err := run()
	if err != nil {
		output, err = run() // Ctrl-C reaches ffmpeg too.
	}
	if err != nil {
		return fmt.Errorf("ffmpeg: %w: %s", err, output)
	}
	return nil
}
