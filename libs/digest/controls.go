package digest

import (
	"fmt"
	"strings"

	"github.com/qamesh/qamesh/libs/match"
)

// Controls describes elements, a line each, numbered from 1.
func Controls(page *match.Page, elements []match.Region) []string {
	const mostOptions, longestPlace, longestControl = 20, 100, 500
	lines := make([]string, len(elements))
	for i, r := range elements {
		signals, parts := page.Signals(r), []string{page.Caption(r)}
		add := func(label, text string) {
			if text != "" {
				parts = append(parts, label+": "+Clip(Disarm(text), longestPlace))
			}
		}
		add("markup", page.Hints(r))
		if path, _, _ := strings.Cut(signals.GetAttributes()["href"], "?"); path != "#" {
			add("to", path)
		}
		if add("beside", signals.GetRecord()); signals.GetRecord() == "" {
			add("in", signals.GetSection())
		}
		if signals.GetName() == "" && signals.GetRecord() == "" {
			add("near", signals.GetNeighbours())
			add("at", fmt.Sprintf("x %.0f, y %.0f", signals.GetBox().GetX(), signals.GetBox().GetY()))
		}
		if options := page.Options(r); len(options) > 0 {
			parts = append(parts, "options: "+strings.Join(options[:min(mostOptions, len(options))], " / "))
		}
		lines[i] = fmt.Sprintf("%d. %s", i+1, Clip(Disarm(strings.Join(parts, "; ")), longestControl))
	}
	return lines
}
