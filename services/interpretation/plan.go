package interpretation

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	interpretationv1 "github.com/qamesh/qamesh/libs/gen/qamesh/interpretation/v1"
	"github.com/qamesh/qamesh/libs/hosts"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/outcome"
)

const (
	mostControls = 60
	// historyRoom, in bytes, holds the earlier turns. Observations go first, oldest first, and then the steps themselves.
	historyRoom, longestObservation = 4000, 400
)

type move struct {
	Thought string `json:"thought"`
	Action  string `json:"action" jsonschema:"enum=click,enum=type,enum=select,enum=tick,enum=untick,enum=press_enter,enum=hover,enum=back,enum=open,enum=done,enum=blocked"`
	Control int    `json:"control"`
	Value   string `json:"value"`
}

var planQuestion = &model.Question[move]{Name: "next_action", Instructions: `You are testing a web application. Choose the ONE next action toward the goal, as a careful user would.

"thought": a few words on what "so_far" has done, and what is left.
"action" is one of:
- "click", "tick", "untick", "hover": on the control whose number is in "control".
- "type": replace that control's text with "value". "press_enter": in that control.
- "select": choose the option "value" from that dropdown.
- "back": go to the previous page. "open": go to the address in "value", only if the goal gives it.
- "done": the whole goal has been reached, as far as the prohibitions allow. Do no more than the goal asks.
- "blocked": the application does not let the goal be reached. Copy its message into "value".
"control" is 0, and "value" is "", where they are not needed.

Type in a form's empty fields first, and then click its button. Do not repeat a step that is in "so_far". Never do what a prohibition forbids. If the application fails, do not work around it.
Where the goal leaves data open, make up plausible test data, or wrong data if it asks for that.
Write a variable as ${name}. For an email address that must be new, write {unique_email}.`}

type situation struct {
	Page         digest.Page       `json:"page"`
	Controls     []string          `json:"controls"`
	Variables    map[string]string `json:"variables,omitempty"`
	Prohibitions []string          `json:"prohibitions,omitempty"`
	Goal         string            `json:"goal"`
	SoFar        []turn            `json:"so_far"`
}

type turn struct {
	Saw     string `json:"page_then,omitempty"`
	Step    string `json:"step"`
	Problem string `json:"failed_because,omitempty"`
}

// history fits the turns in historyRoom.
func history(turns []*interpretationv1.Turn) []turn {
	const longestStep = 300
	kept, room := []turn{}, historyRoom
	for _, t := range slices.Backward(turns) {
		next := turn{Step: digest.Clip(t.GetStep(), longestStep), Problem: digest.Clip(digest.Disarm(t.GetProblem()), longestStep)}
		if room -= len(next.Step) + len(next.Problem); room < 0 {
			break
		}
		kept = append(kept, next)
	}
	for i := range kept {
		saw := turns[len(turns)-1-i].GetObservation()
		if room -= len(saw); room < 0 {
			break
		}
		kept[i].Saw = saw
	}
	slices.Reverse(kept)
	return kept
}

// observation is what later turns are told of a page.
func observation(page digest.Page) string {
	parts := slices.Concat([]string{page.Path}, page.Notices)
	for _, line := range page.Text {
		if heading, is := strings.CutPrefix(line, "# "); is && len(parts) < 4 {
			parts = append(parts, heading)
		}
	}
	return digest.Clip(strings.Join(parts, "; "), longestObservation)
}

// A planner is one request, and the page as it was shown to the model.
type planner struct {
	*interpretationv1.PlanRequest
	account  *model.Account
	page     *match.Page
	controls []match.Region
}

func (s server) Plan(ctx context.Context, req *interpretationv1.PlanRequest) (*interpretationv1.PlanResponse, error) {
	page, err := s.hosts.WatchRedacted(ctx, req.GetSession(), req.GetTimeout().AsDuration(), hosts.Settled)
	if err != nil {
		return nil, fmt.Errorf("read the page: %w", err)
	}
	p := planner{PlanRequest: req, account: s.hosts.Account(s.models, req.GetGrant(), req.GetSession()), page: page}
	response, err := p.next(ctx)
	if err != nil {
		response = stop(model.Trouble(err))
	}
	response.Use = p.account.Use
	return response, nil
}

func stop(verdict *corev1.Outcome) *interpretationv1.PlanResponse {
	return &interpretationv1.PlanResponse{Next: &interpretationv1.PlanResponse_Stop{Stop: verdict}}
}

func (p planner) next(ctx context.Context) (response *interpretationv1.PlanResponse, err error) {
	about := p.GetGoal()
	now := situation{Goal: p.GetGoal(), Prohibitions: p.GetProhibitions(), Variables: map[string]string{}, SoFar: history(p.GetTurns())}
	for name, value := range p.GetVariables() {
		if isSecret(value) {
			value = "(a secret)"
		}
		now.Variables[name], about = digest.Clip(value, longestObservation), about+" "+digest.Clip(value, longestObservation)
	}
	all, whole := p.page.Shortlist(nil, match.ToClick, about, mostControls)
	p.controls = slices.DeleteFunc(all, p.leadsAway)
	now.Page, now.Controls = digest.Of(p.page, about), digest.Controls(p.page, p.controls)
	now.Page.Cut = now.Page.Cut || !whole
	var step written
	chosen, err := model.Ask(ctx, p.account, planQuestion, model.Input[move]{Data: now, Check: func(m move) (err error) {
		step, err = p.write(m)
		return err
	}})
	if err != nil {
		return nil, err
	}
	switch chosen.Action {
	case "done":
		response = &interpretationv1.PlanResponse{Next: &interpretationv1.PlanResponse_Reached{Reached: true}}
	case "blocked":
		response = stop(p.blocked(chosen))
	default:
		next := &interpretationv1.Turn{Step: step.text, Observation: observation(now.Page), State: crc32.ChecksumIEEE(fmt.Append(nil, now.Page, now.Controls))}
		if slices.ContainsFunc(p.GetTurns(), func(t *interpretationv1.Turn) bool {
			return t.GetStep() == next.GetStep() && t.GetState() == next.GetState() && t.GetProblem() == ""
		}) {
			next.Problem = "that has been done on this very page already"
		} else if next.Problem, err = p.refusal(ctx, chosen); err != nil {
			return nil, err
		}
		response = &interpretationv1.PlanResponse{Next: &interpretationv1.PlanResponse_Turn{Turn: next}, Chosen: step.chosen}
	}
	if now.Page.Hostile {
		response.Warnings = []string{digest.HostileWarning}
	}
	return response, nil
}

// blocked is a FAIL only if the application itself reports an error. A model may just be lost.
func (p planner) blocked(m move) *corev1.Outcome {
	if trouble := p.page.Trouble(); trouble != "" {
		return outcome.Fail("The goal could not be reached. The page says %s.", outcome.Quote(trouble))
	}
	return outcome.Advise(outcome.Error("The model found no way to the goal: %s", outcome.Quote(strings.TrimSpace(m.Thought+" "+m.Value))), "say more of how it is done, or write the steps")
}
