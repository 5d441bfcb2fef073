// Package footage turns a video into the pictures that stood on the screen, with the pointer
// followed and taken out. It holds a few frames at a time.
package footage

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The limits of a recording.
const (
	Longest     = 10 * time.Minute
	LongestSide = 5120
	// mostStills bounds the work on a film, in which every frame is new.
	mostStills = 4000
)

const (
	// Tick is the time between the frames that are looked at.
	Tick = 40 * time.Millisecond
	// A picture with a side over widest is halved: it comes from a screen of double density.
	widest = 2048
)

// Unusable is the error for a file that is at fault. It reads on from the file's name.
type Unusable string

func (u Unusable) Error() string { return string(u) }

// A Video is a file that has been found to be within the limits.
type Video struct {
	Size   image.Point
	Length time.Duration

	ffmpeg, path string
}

// Open goes through the file without decoding it, since a recorder's WebM states no length.
func Open(ctx context.Context, ffmpeg, path string) (*Video, error) {
	v := &Video{ffmpeg: ffmpeg, path: path}
	err := v.run(ctx, []string{"-c", "copy", "-f", "framecrc"}, func(packets *bufio.Reader) error {
		var ticks, seconds, stream, decoded, shown, stands float64
		for lines := bufio.NewScanner(packets); lines.Scan(); {
			// Each line fits one of these at most.
			_, _ = fmt.Sscanf(lines.Text(), "#tb 0: %f/%f", &seconds, &ticks)
			_, _ = fmt.Sscanf(lines.Text(), "#dimensions 0: %dx%d", &v.Size.X, &v.Size.Y)
			_, _ = fmt.Sscanf(lines.Text(), "%f, %f, %f, %f", &stream, &decoded, &shown, &stands)
			end := (shown + stands) * seconds / max(1, ticks)
			if end > Longest.Seconds() {
				return Unusable(fmt.Sprintf("is over %.0f minutes long\n  Try: cut it into one recording for each flow", Longest.Minutes()))
			} else if max(v.Size.X, v.Size.Y) > LongestSide {
				return Unusable(fmt.Sprintf("is %d by %d pixels, and a side may have %d at most", v.Size.X, v.Size.Y, LongestSide))
			}
			v.Length = max(v.Length, time.Duration(end*float64(time.Second)))
		}
		return nil
	})
	return v, err
}

// frames calls see with a frame for each tick. The frame is overwritten afterwards.
func (v *Video) frames(ctx context.Context, see func(*image.Gray, time.Duration) error) error {
	filter := fmt.Sprintf("fps=%d", time.Second/Tick)
	for side := max(v.Size.X, v.Size.Y); side > widest; side /= 2 {
		filter += ",scale=iw/2:ih/2:flags=area"
	}
	return v.run(ctx, []string{"-vf", filter, "-t", fmt.Sprint(Longest.Seconds()), "-c:v", "pgm", "-pix_fmt", "gray", "-f", "image2pipe"}, func(pictures *bufio.Reader) error {
		var frame *image.Gray
		for at := time.Duration(0); ; at += Tick {
			var width, height int
			if _, err := fmt.Fscanf(pictures, "P5\n%d %d\n255\n", &width, &height); err != nil {
				return nil // If this is not the end, ffmpeg says why.
			} else if max(width, height) > widest {
				return Unusable("has larger pictures than its header says")
			} else if frame == nil {
				frame = image.NewGray(image.Rect(0, 0, width, height)) // ffmpeg scales all frames to the first one's size.
			}
			if _, err := io.ReadFull(pictures, frame.Pix); err != nil {
				return nil
			} else if err := see(frame, at); err != nil {
				return err
			}
		}
	})
}

// run holds ffmpeg to two containers and to plain files, so that a playlist cannot lead it to anything else.
func (v *Video) run(ctx context.Context, output []string, read func(*bufio.Reader) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(running, v.ffmpeg, slices.Concat([]string{
		"-nostdin", "-v", "error", "-xerror", "-threads", "1", "-filter_threads", "1", "-max_pixels", fmt.Sprint(2 * LongestSide * LongestSide),
		"-protocol_whitelist", "file", "-format_whitelist", "mov,matroska", "-i", "file:" + v.path, "-map", "0:V:0", "-threads", "1",
	}, output, []string{"-"})...)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start ffmpeg: %w", err)
	}
	if err = read(bufio.NewReader(pipe)); err != nil {
		stop()
	}
	ended := errors.Join(pipe.Close(), cmd.Wait())
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	} else if said := complaints.String(); cutShort.MatchString(said) || ended != nil && said != "" {
		return explain(strings.ReplaceAll(said, "file:"+v.path, "the file"))
	} else if ended != nil {
		return fmt.Errorf("run ffmpeg: %w", ended)
	}
	return nil
}

// ffmpeg has one exit code for every fault, and none for a WebM that ends early.
var (
	cutShort  = regexp.MustCompile(`moov atom not found|ended prematurely|partial file|corrupt input packet|End of file`)
	otherKind = regexp.MustCompile(`not on whitelist|EBML header parsing failed|^the file: Invalid data`)
	speaker   = regexp.MustCompile(`^\[.*?\] `)
)

func explain(said string) Unusable {
	switch {
	case cutShort.MatchString(said):
		return "is cut short, or is no video\n  Try: let the recorder finish, and copy the file again"
	case otherKind.MatchString(said):
		return "is not an MP4, MOV or WebM video"
	case strings.Contains(said, "matches no streams"):
		return "has no picture"
	}
	first, _, _ := strings.Cut(said, "\n")
	return Unusable("cannot be decoded: ffmpeg says " + speaker.ReplaceAllString(first, ""))
}
