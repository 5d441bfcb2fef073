package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/libs/sight"
	"github.com/qamesh/qamesh/services/video/internal/story"
)

type sighting struct {
	Action     string           `json:"action" jsonschema:"enum=click,enum=type,enum=select,enum=tick,enum=untick,enum=enter,enum=unknown"`
	Target     string           `json:"target"`
	Value      string           `json:"value"`
	Confidence model.Confidence `json:"confidence" jsonschema:"enum=low,enum=medium,enum=high"`
}

var sightingQuestion = &model.Question[sighting]{Name: "action", Instructions: `The two pictures show a screen before and after a person did one thing in a web application.
"guess" is what rules made of it, and may be wrong. "pointer", if given, is where the pointer was in the first picture, in pixels.
"action": what was done; "enter" is a press of the Enter key, and "unknown" is for when the pictures do not show it.
"target": the words on the control, or the label of the field, as in the first picture. For an icon, its usual name.
"value": what was typed or chosen, letter for letter; otherwise empty.`}

func (s sighting) check() error {
	const longestTarget, longestValue = 80, 500
	switch kind := story.Kind(s.Action); {
	case len(s.Target) > longestTarget || len(s.Value) > longestValue:
		return errors.New("the target or the value is too long")
	case s.Action != "unknown" && kind != story.Enter && strings.TrimSpace(s.Target) == "":
		return errors.New("the target is empty")
	case (kind == story.Type || kind == story.Select) && strings.TrimSpace(s.Value) == "":
		return errors.New("the value is empty")
	}
	return nil
}

// refine shows the vision model, if there is one, the frames around each action that is in doubt. It returns notes for the reader.
func refine(ctx context.Context, account *model.Account, actions []story.Action) []string {
	for i, action := range actions {
		if !account.Sees() || action.Before == nil || action.Kind == story.Navigate {
			continue
		}
		seen, err := look(ctx, account, action)
		if err != nil {
			return []string{fmt.Sprintf("From %s on, the vision model was of no help: %s.", clock(action.At), scenario.Line(err.Error()))}
		} else if seen.Action == "unknown" || !seen.Confidence.Sure() {
			continue
		}
		kind, target := story.Kind(seen.Action), scenario.Line(seen.Target)
		if kind == action.Kind && strings.EqualFold(target, action.Target) && seen.Value == action.Value {
			continue
		}
		actions[i] = story.Action{Kind: kind, At: action.At, Target: target, Value: seen.Value, Result: action.Result, Doubt: "only the vision model saw it so"}
		if kind == story.Click && action.Target == "" {
			actions[i].Near = action.Near
		}
		actions[i].Masked = kind == story.Type && story.IsSecret(target)
	}
	return nil
}

func look(ctx context.Context, account *model.Account, action story.Action) (sighting, error) {
	before, errBefore := sight.Encode(action.Before)
	after, errAfter := sight.Encode(action.After)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return sighting{}, err
	}
	data := map[string]any{"guess": map[string]any{"action": action.Kind, "target": action.Target, "value": action.Value}}
	if action.Tip != (image.Point{}) {
		data["pointer"] = action.Tip
	}
	return model.Ask(ctx, account, sightingQuestion, model.Input[sighting]{Data: data, Pictures: [][]byte{before, after}, Check: sighting.check})
}
