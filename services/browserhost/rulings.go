package browserhost

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"github.com/mxschmitt/playwright-go"
)

// jpegBlock is the side of the squares in which JPEG mixes pixels. A cover takes in all that it touches.
const jpegBlock = 16

// A ruling decides on the video's frames from the last ruling's end until its own.
// A frame that none decides on is left out.
type ruling struct {
	until time.Time
	keeps bool
	// Only frames from this time on are kept, and only those of page, unless that is nil.
	from time.Time
	page playwright.Page
	// boxes are painted over, in a window of that width.
	boxes []box
	width float64
}

func (r ruling) spares(f frame) bool {
	return r.keeps && !f.paintedAt.Before(r.from) && (r.page == nil || r.page == f.page)
}

// lastIsClear is false if the newest ruling would leave out or cover the newest frame. A repeat of it must then be judged anew.
func (v *video) lastIsClear() bool {
	if len(v.rulings) == 0 || len(v.frames) == 0 {
		return len(v.frames) > 0
	}
	last := v.rulings[len(v.rulings)-1]
	return last.spares(v.frames[len(v.frames)-1]) && len(last.boxes) == 0
}

// rule reports whether the ruling leaves out any of its time. A nil video takes it too.
func (v *video) rule(r ruling) (cuts bool) {
	if v == nil {
		return false
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	var began time.Time
	if len(v.rulings) > 0 {
		began = v.rulings[len(v.rulings)-1].until
	}
	v.rulings = append(v.rulings, r)
	return !r.keeps || slices.ContainsFunc(v.frames, func(f frame) bool { return !f.paintedAt.Before(began) && !r.spares(f) })
}

// addStill adds a picture of the window as it is now, in place of frames that were left out.
func (v *video) addStill(picture []byte, seen survey) {
	v.mu.Lock()
	defer v.mu.Unlock()
	now := time.Now()
	still := frame{file: fmt.Sprintf("still-%d.jpg", len(v.stills)), shownAt: now, paintedAt: now, boxes: seen.boxes, width: seen.view.Width}
	v.stills = append(v.stills, still)
	v.write(still, picture)
}

// cleared returns the frames that may be shown, in order, having covered their secrets.
func (v *video) cleared() ([]frame, error) {
	kept := slices.Clone(v.stills)
	for _, f := range v.frames {
		if i := sort.Search(len(v.rulings), func(i int) bool { return v.rulings[i].until.After(f.paintedAt) }); i < len(v.rulings) && v.rulings[i].spares(f) {
			f.boxes, f.width = v.rulings[i].boxes, v.rulings[i].width
			kept = append(kept, f)
		}
	}
	slices.SortFunc(kept, func(a, b frame) int { return a.paintedAt.Compare(b.paintedAt) })
	for _, f := range kept {
		if len(f.boxes) == 0 {
			continue
		}
		if err := paintFrame(filepath.Join(v.dir, f.file), f.boxes, f.width); err != nil {
			return nil, fmt.Errorf("cover a secret: %w", err)
		}
	}
	if len(kept) > 0 && len(v.frames) > 0 && v.frames[0].shownAt.Before(kept[0].shownAt) {
		kept[0].shownAt = v.frames[0].shownAt
	}
	return kept, nil
}

func paintFrame(path string, boxes []box, width float64) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	picture, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var out bytes.Buffer
	painted := paint(picture, boxes, image.Point{}, float64(picture.Bounds().Dx())/width, jpegBlock)
	if err := jpeg.Encode(&out, painted, &jpeg.Options{Quality: frameQuality}); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o600)
}
