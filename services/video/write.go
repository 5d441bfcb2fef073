package video

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/video/internal/footage"
	"github.com/qamesh/qamesh/services/video/internal/story"
)

// write words the story of the file of that name.
func write(name string, video *footage.Video, told story.Story, notes []string) *corev1.Analysis {
	name = scenario.Line(path.Base(name))
	pointer := "no pointer"
	if told.Pointer {
		pointer = "a pointer"
	}
	analysis := &corev1.Analysis{Facts: []string{fmt.Sprintf("%s of video at %d by %d pixels, with %s", clock(video.Length), video.Size.X, video.Size.Y, pointer)}}
	flow := &corev1.Scenario{Name: cmp.Or(strings.TrimSuffix(name, path.Ext(name)), "Recording"), Origin: fmt.Sprintf("%s, 0:00 to %s", name, clock(video.Length))}
	if told.Path == "" {
		flow.Screen = told.Heading
	} else {
		flow.Steps = scenario.Steps("Navigate to " + scenario.Literal(told.Path))
	}
	var moments []string
	afterGap := ""
	for _, action := range told.Actions {
		if action.Kind == story.Unexplained {
			analysis.Omissions = append(analysis.Omissions, &corev1.Omission{
				Origin: name + ", " + clock(action.At), Text: action.Result, Reason: "The screen changed, and what was done to change it could not be seen.",
			})
			afterGap = "a step may be missing before it, at " + clock(action.At)
			continue
		}
		step := stepFor(action)
		flow.Steps = append(flow.Steps, &corev1.ScenarioStep{Text: step, Doubt: cmp.Or(afterGap, action.Doubt)})
		if afterGap = ""; action.Result != "" {
			flow.Steps = append(flow.Steps, scenario.Steps("Verify "+scenario.Quote(action.Result)+" is shown")...)
		}
		moments = append(moments, clock(action.At))
	}
	if len(moments) == 0 {
		analysis.Facts = append(analysis.Facts, notes...)
		analysis.Omissions = append(analysis.Omissions, &corev1.Omission{Origin: flow.GetOrigin(), Reason: "No typing, click or navigation could be seen in it."})
		return analysis
	}
	flow.Notes = append([]string{"Its actions are at " + strings.Join(moments, ", ") + "."}, notes...)
	if slices.ContainsFunc(told.Actions, func(a story.Action) bool { return a.Masked }) {
		flow.Notes = append(flow.Notes, "${PASSWORD} stands for what was typed in secret.")
	}
	analysis.Scenarios = []*corev1.Scenario{flow}
	return analysis
}

func stepFor(a story.Action) string {
	target, value := scenario.Quote(a.Target), scenario.Quote(a.Value)
	if a.Masked {
		value = "'${PASSWORD}'"
	}
	named := func(kind, nameless string) string {
		if a.Target == "" {
			return "the " + nameless
		}
		return "the " + target + " " + kind
	}
	switch a.Kind {
	case story.Navigate:
		return "Navigate to " + scenario.Literal(a.Value)
	case story.Enter:
		return "Press Enter"
	case story.Type:
		if a.Masked {
			return "Type " + value + " in " + named("field", "password field")
		}
		return "Type " + value + " in " + named("field", "text field")
	case story.Select:
		return "Select " + value + " from " + named("dropdown", "dropdown")
	case story.Tick:
		return "Tick the checkbox next to " + target
	case story.Untick:
		return "Untick the checkbox next to " + target
	}
	if a.Button || a.Target == "" {
		target = named("button", "icon")
	}
	if a.Near != "" {
		target += " next to " + scenario.Quote(a.Near)
	}
	return "Click " + target
}

func clock(at time.Duration) string {
	return fmt.Sprintf("%d:%02d", int(at.Minutes()), int(at.Seconds())%60)
}
