package figma

import (
	"context"
	"fmt"
	"regexp"

	"github.com/qamesh/qamesh/libs/digest"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/services/figma/internal/design"
)

type naming struct {
	Names []struct {
		Number int    `json:"number"`
		Name   string `json:"name"`
	} `json:"names"`
}

var namingQuestion = &model.Question[naming]{Name: "names", Instructions: `These controls in the design of a web application have no label.
"names": for each one whose purpose is plain from what is given, its number, and the label of one to four words that the application would give it, such as "Card number" or "Cart".
Leave out any that you would have to guess.`}

var plainName = regexp.MustCompile(`^[\pL\pN/-]{1,24}( [\pL\pN/-]{1,24}){0,3}$`)

// nameControls has a model label the fields and links that the design does not.
func nameControls(ctx context.Context, account *model.Account, d *design.Design) error {
	const most = 30
	var unnamed []*design.Control
	var listed []map[string]any
	for _, screen := range d.Screens {
		for _, c := range screen.Controls {
			if c.Label == "" && len(unnamed) < most && screen.Wanted {
				unnamed = append(unnamed, c)
				listed = append(listed, map[string]any{
					"number": len(unnamed), "kind": c.Kind, "screen": digest.Disarm(screen.Name), "layer": digest.Disarm(c.Layer), "around_it": digest.Disarm(digest.Clip(c.Around, 200)),
				})
			}
		}
	}
	if unnamed == nil {
		return nil
	}
	answer, err := model.Ask(ctx, account, namingQuestion, model.Input[naming]{Data: listed, Check: func(n naming) error {
		for _, each := range n.Names {
			if each.Number < 1 || each.Number > len(unnamed) || !plainName.MatchString(each.Name) {
				return fmt.Errorf("%d is not listed, or its name is not one to four plain words", each.Number)
			}
		}
		return nil
	}})
	if err != nil {
		return err
	}
	for _, each := range answer.Names {
		c := unnamed[each.Number-1]
		c.Label, c.Doubt = each.Name, "the design gives this control no label, and a model named it"
	}
	return nil
}
