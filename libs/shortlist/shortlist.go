// Package shortlist has a model pick one control from a numbered list, or none.
package shortlist

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/model"
)

// A pick names the closest control before it says whether that fits, since a model
// that is asked for "one or none" will nearly always find one.
type pick struct {
	Closest    string           `json:"closest"`
	Control    int              `json:"control"`
	Reason     string           `json:"reason"`
	Fits       bool             `json:"fits"`
	Confidence model.Confidence `json:"confidence" jsonschema:"enum=low,enum=medium,enum=high"`
}

var pickQuestion = &model.Question[pick]{Name: "choice", Instructions: `A browser test wants one control. The page has the numbered controls, and may lack the wanted one.

"closest": the line of the control that is most like the wanted one, copied exactly.
"control": that line's number.
"reason": a few words on what that control does.
"fits": true only if it is the wanted one. False if it does something else.
"confidence": in "fits". It is low if several controls fit equally.`}

type comparison struct {
	Does       string `json:"does"`
	WantedDoes string `json:"wanted_does"`
	Same       bool   `json:"same"`
}

var comparisonQuestion = &model.Question[comparison]{Name: "second_look", Instructions: `A browser test wants one control. You are shown one control of the page, which may be another.

"does": what that control does, in a few words.
"wanted_does": what the wanted one does, or looks like, in a few words.
"same": true if it can be the wanted one. False if it does something else.`}

// An Answer is a model's choice.
type Answer struct {
	// Index counts from 0, and is -1 for none.
	Index int
	// Sure is set if the choice, or that there is none, can be acted on.
	Sure   bool
	Reason string
}

// Ask takes lines from [digest.Controls], and some words of context. A model that has picked one is
// shown that one alone, and must say again that it fits: that catches most of a small model's wrong picks.
func Ask(ctx context.Context, account *model.Account, controls []string, wanted, about string) (Answer, error) {
	first, err := model.Ask(ctx, account, pickQuestion, model.Input[pick]{
		Data: struct {
			Controls []string `json:"controls"`
			About    string   `json:"context"`
			Wanted   string   `json:"wanted"`
		}{controls, about, wanted},
		Check: func(p pick) error {
			switch {
			case !p.Fits:
			case p.Control < 1 || p.Control > len(controls):
				return fmt.Errorf("there is no control %d; the list ends at %d", p.Control, len(controls))
			case !strings.Contains(digest.Letters(controls[p.Control-1]), digest.Letters(p.Closest)):
				return errors.New(`"closest" must be copied from the line whose number is in "control"`)
			}
			return nil
		},
	})
	if err != nil || !first.Fits || !first.Confidence.Sure() {
		return Answer{Index: -1, Sure: err == nil && first.Confidence.Sure(), Reason: first.Reason}, err
	}
	_, control, _ := strings.Cut(controls[first.Control-1], ". ")
	second, err := model.Ask(ctx, account, comparisonQuestion, model.Input[comparison]{Data: map[string]string{"control": control, "wanted": wanted}})
	if err != nil || !second.Same {
		return Answer{Index: -1, Reason: fmt.Sprintf("It picked %s, and then said that this is not it.", control)}, err
	}
	return Answer{Index: first.Control - 1, Sure: true, Reason: first.Reason}, nil
}
