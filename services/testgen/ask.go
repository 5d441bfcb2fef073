package testgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
)

type wording struct {
	Cannot string   `json:"cannot"`
	Steps  []string `json:"steps"`
}

var wordingQuestion = &model.Question[wording]{Name: "test_steps", Instructions: `You write one browser test for a requirement. It must fail if the requirement is not met.

"cannot": if a person could not test it by using web pages, or it does not say enough, why; else "".
"steps": sentences of these forms, the last being a check; [] if you cannot.
Navigate to /path
Log in as ${USERNAME} with password ${PASSWORD}
Click 'Name'
Click 'Name' next to 'Other text'
Type 'text' in the 'Name' field
Select 'Option' from the 'Name' dropdown
Tick the 'Name' checkbox
Press Enter
Reload the page
Verify 'text' is shown
Verify 'text' is not shown
Verify the URL contains '/path'
Verify the 'Name' field contains 'text'
Verify the 'Name' button is disabled
Verify an error message is shown

You may make up what is typed. Every other quoted word, and every path, must be copied from the requirement or from the pages. Copy ${variables} exactly.`}

type shownPage struct {
	Path     string   `json:"path"`
	Heading  string   `json:"heading"`
	Controls []string `json:"controls"`
}

// askModel has a model word what the rules could not.
func (d *draft) askModel(ctx context.Context, account *model.Account, app *site) {
	var hide, show []string
	for i, password := range scenario.Passwords(append(slices.Clone(d.source), d.GetContext())) {
		name := fmt.Sprintf("${password_%d}", i+1)
		hide, show = append(hide, password, name), append(show, name, password)
	}
	hidden := strings.NewReplacer(hide...).Replace
	requirement := strings.Join(d.source, "\n")
	var steps []*corev1.ScenarioStep
	answer, err := model.Ask(ctx, account, wordingQuestion, model.Input[wording]{
		Data: struct {
			Requirement string      `json:"requirement"`
			Context     string      `json:"context,omitempty"`
			Pages       []shownPage `json:"pages,omitempty"`
		}{digest.Clip(digest.Disarm(hidden(requirement)), 4000), digest.Clip(digest.Disarm(hidden(d.GetContext())), 2000), app.show(requirement)},
		Check: func(w wording) error {
			if steps = nil; len(w.Steps) == 0 {
				return nil
			}
			for _, text := range w.Steps {
				steps = append(steps, &corev1.ScenarioStep{Text: scenario.Line(strings.NewReplacer(show...).Replace(text))})
			}
			if problem := cmp.Or(review(&corev1.Scenario{Steps: steps, Prose: true}), invention(steps, requirement, d.GetContext(), app)); problem != "" {
				return errors.New(hidden(problem))
			}
			return nil
		},
	})
	switch {
	case err != nil:
		d.problem += fmt.Sprintf(" The model did not help: %v", err)
	case steps == nil:
		d.problem += " The model says: " + digest.Clip(cmp.Or(answer.Cannot, "it cannot be tested."), 300)
	default:
		d.Steps, d.problem, d.Tags = steps, "", append(d.Tags, "model-written")
		d.Notes = append(d.Notes, "A model wrote the steps for: "+strings.Join(d.source, " / "))
	}
}

// invention names a text, name or path in steps that is in neither the source nor the application, or a quotation of the requirement's that they have lost.
func invention(steps []*corev1.ScenarioStep, requirement, context string, app *site) string {
	texts, known := scenario.Texts(steps), requirement+"\n"+context
	for _, quote := range quotations(strings.Split(requirement, "\n")...) {
		if !strings.Contains(match.Fold(strings.Join(texts, "\n")), match.Fold(quote)) {
			return fmt.Sprintf("The steps leave out %q.", quote)
		}
	}
	for i, reading := range grammar.Read(texts) {
		named := quotations(texts[i])
		for in := range grammar.All(reading.Instructions) {
			if in.GetInteract() == nil && in.GetCheck() == nil && in.GetNavigate() == nil && in.GetConditional() == nil {
				return fmt.Sprintf("%q is not of the given forms.", texts[i])
			}
			known += "\n" + in.GetInteract().GetGesture().GetFill()
			named = append(named, in.GetNavigate().GetUrl(), in.GetCheck().GetUrl().GetText(), in.GetCheck().GetText().GetText())
		}
		for _, text := range named {
			if !strings.Contains(match.Fold(known+"/"), match.Fold(text)) && !app.has(text) {
				return fmt.Sprintf("%q is in neither the requirement nor the pages.", text)
			}
		}
	}
	return ""
}

func quotations(texts ...string) (all []string) {
	for _, text := range texts {
		quoted, _ := grammar.Quotes(text)
		all = append(all, quoted...)
	}
	return all
}

func (s *site) has(text string) bool {
	return slices.ContainsFunc(s.pages, func(page *stop) bool {
		return page.landed == text || page.Position(page.Whole(), text) >= 0 ||
			slices.ContainsFunc(page.GetNodes(), func(n *corev1.Node) bool { return match.Fold(n.GetName()) == match.Fold(text) })
	})
}

// show returns the first page and those that a requirement speaks of, or else the nearest.
func (s *site) show(about string) (pages []shownPage) {
	const mostPages, mostShown = 5, 25
	var wanted, others []*stop
	for i, page := range s.pages {
		if i == 0 || page.concerns(about) {
			wanted = append(wanted, page)
		} else {
			others = append(others, page)
		}
	}
	for _, page := range append(wanted, others...)[:min(mostPages, len(s.pages))] {
		controls, _ := page.Shortlist(nil, match.ToClick, about, mostShown)
		path, _, _ := strings.Cut(page.landed, "?")
		pages = append(pages, shownPage{path, digest.Disarm(page.title()), digest.Controls(page.Page, controls)})
	}
	return pages
}
