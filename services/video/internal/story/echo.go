package story

import (
	"slices"

	"github.com/qamesh/qamesh/services/video/internal/pixels"
	"github.com/qamesh/qamesh/services/video/internal/screen"
)

// An echo tells how far a new screen repeats words of the one before, as a page repeats the link that led to it.
type echo struct {
	// news are the stems of each new line, and title those of the largest.
	news  [][]string
	title []string
	// stale are those of the earlier screen's heading, which may linger whatever was clicked.
	stale []string
	// uses counts the lines of the earlier screen that have each stem.
	uses map[string]float64
}

// newEcho takes screens that have been read. A line is new unless it was there at its size.
func newEcho(before, after *screen.Screen) echo {
	e, heights := echo{uses: map[string]float64{}}, map[string][]int{}
	for _, line := range before.Lines {
		text, _ := line.Text()
		heights[fold(text)] = append(heights[fold(text)], line.Dy())
		for _, stem := range stems(text) {
			e.uses[stem]++
		}
	}
	var news []*screen.Line
	for _, line := range after.Lines {
		text, _ := line.Text()
		if text != "" && !slices.ContainsFunc(heights[fold(text)], func(height int) bool { return 4*line.Dy() < 5*height+4 && 4*height < 5*line.Dy()+4 }) {
			news, e.news = append(news, line), append(e.news, stems(text))
		}
	}
	if title := headingOf(news); title != nil && 4*title.Dy() > 5*after.Unit {
		text, _ := title.Text()
		e.title = stems(text)
	}
	if old := headingOf(before.Lines); old != nil {
		text, _ := old.Text()
		e.stale = stems(text)
	}
	return e
}

// of returns from 0 to 1. Rare words count most, and so does the title, the more so for bare text, which is often no control.
func (e echo) of(text string, bare bool) (most float64) {
	own := stems(text)
	if slices.Equal(own, []string{"logout"}) && slices.ContainsFunc(e.news, func(theirs []string) bool { return slices.Contains(theirs, "login") }) {
		return 1
	}
	in := func(theirs []string) float64 {
		var shared, weight, all float64
		for _, stem := range own {
			rarity := 1 / max(1, e.uses[stem])
			if all += rarity; slices.Contains(theirs, stem) {
				if slices.Contains(e.stale, stem) {
					rarity /= 3
				}
				shared, weight = shared+1, weight+rarity
			}
		}
		if shared == 0 {
			return 0
		}
		return weight / all * (0.4 + 0.6*min(1, shared/float64(len(theirs))))
	}
	for _, theirs := range e.news {
		most = max(most, 0.6*in(theirs))
	}
	if bare {
		most *= 0.7
	}
	return max(most, in(e.title))
}

// column picks the part of a line that is echoed most.
func (e echo) column(line *screen.Line) int {
	best := pixels.Middle(line.Rectangle).X
	text, _ := line.TextAt(best)
	most := e.of(text, true)
	for x := line.Min.X; x < line.Max.X; x += 2 * line.Dy() {
		if text, _ := line.TextAt(x); e.of(text, true) > most {
			best, most = x, e.of(text, true)
		}
	}
	return best
}
