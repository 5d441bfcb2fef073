package interpretation

import (
	"context"
	"errors"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
)

type rewording struct {
	English string   `json:"english"`
	Kind    string   `json:"kind" jsonschema:"enum=actions,enum=check,enum=goal,enum=prohibition,enum=unclear"`
	Steps   []string `json:"steps"`
}

var rewordQuestion = &model.Question[rewording]{Name: "rewording", Instructions: `You rewrite one step of a browser test, in any language or style, as simple English steps.

"english": the step translated word for word, if it is not English; else "".
"kind" is one of:
- "actions": it names what to click, type or open. It may end with a check.
- "check": it only says what should be true.
- "goal": it says what to achieve and not how, or leaves data for the tester to make up.
- "prohibition": it only tells the tester what not to do.
- "unclear": it is not a test step, or makes no sense.
"steps": for actions and checks, sentences of these forms; otherwise [].
Navigate to /path
Click 'Name'
Click 'Name' next to 'Other text'
Double-click 'Name'
Hover over 'Name'
Type 'text' in the 'Name' field
Select 'Option' from the 'Name' dropdown
Tick the 'Name' checkbox
Untick the 'Name' checkbox
Press Enter
Reload the page
Go back
Verify 'text' is shown
Verify 'text' is not shown
Verify the URL contains '/path'
Verify the 'Name' field contains 'text'
Verify the 'Name' button is disabled

Copy names, quoted text, numbers and ${variables} exactly. Never translate them. Add nothing and leave nothing out.

Examples:
{"step":"Drücke auf den Knopf 'Weiter'"} → {"english":"Press the button 'Weiter'","kind":"actions","steps":["Click 'Weiter'"]}
{"step":"Saisir 'Lyon' dans le champ Ville puis valider avec Entrée"} → {"english":"Enter 'Lyon' in the Ville field then confirm with Enter","kind":"actions","steps":["Type 'Lyon' in the 'Ville' field","Press Enter"]}
{"step":"El texto 'Agotado' no debe aparecer"} → {"english":"The text 'Agotado' must not appear","kind":"check","steps":["Verify 'Agotado' is not shown"]}
{"step":"Give 'Archive' a poke"} → {"english":"","kind":"actions","steps":["Click 'Archive'"]}
{"step":"Book a table for two"} → {"english":"","kind":"goal","steps":[]}
{"step":"Niemals das Konto löschen"} → {"english":"Never delete the account","kind":"prohibition","steps":[]}
{"step":"blue banana 7"} → {"english":"","kind":"unclear","steps":[]}`}

func (s server) Reword(ctx context.Context, req *interpretationv1.RewordRequest) (*interpretationv1.RewordResponse, error) {
	const mostSteps = 12
	account, step := s.models.Open(req.GetGrant()), req.GetStep()
	answer, err := model.Ask(ctx, account, rewordQuestion, model.Input[rewording]{
		Data: struct {
			Previous string `json:"the_step_before_was,omitempty"`
			Step     string `json:"step"`
		}{req.GetPrevious(), step},
		Check: func(r rewording) error {
			if len(r.Steps) > mostSteps {
				return errors.New("it has too many steps")
			}
			return nil
		},
	})
	response := &interpretationv1.RewordResponse{Use: account.Use}
	switch {
	case err != nil:
		response.Problem = model.Trouble(err)
	case answer.Kind == "unclear":
		response.Problem = outcome.Because(outcome.Error("The step was not understood, by the rules or by the model."), corev1.Reason_REASON_NOT_UNDERSTOOD, "")
	case answer.Kind == "check" || req.GetChecksOnly():
		response.Steps = lesson.Settle(step, answer.Steps, true)
	case answer.Kind == "actions":
		response.Steps = lesson.WithClaim(lesson.Settle(step, answer.Steps, false), answer.English)
	case answer.Kind == "goal":
		response.Steps = lesson.WithClaim(lesson.AsGoal(step), answer.English)
	// Such a step passes by itself, so a check must never be taken for one.
	case lesson.IsProhibition(answer.English):
		response.Steps = []string{lesson.Never + answer.English}
	default:
		response.Steps = []string{lesson.Judge + step}
	}
	return response, nil
}
