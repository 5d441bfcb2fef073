package verification

import (
	"context"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/sight"
)

type review struct {
	Findings []struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Where       string `json:"where"`
		Category    string `json:"category" jsonschema:"enum=ux,enum=ui,enum=accessibility"`
		Severity    string `json:"severity" jsonschema:"enum=low,enum=medium,enum=high,enum=critical"`
	} `json:"findings"`
}

var critiqueQuestion = &model.Question[review]{Name: "critique", Verdict: true, Instructions: `You are a product designer. Review the screenshot of a web page for faults of usability ("ux") and of visual design ("ui").
Attend to the "focus" if there is one. List at most 8 findings that you can see, gravest first, or none. Leave out those in "known". Grey boxes hide secrets, and are no fault.

"title": the fault, in a few words. "description": why it matters, and what would mend it. "where": the part of the page to look at.
"severity": "critical" blocks the page's main purpose; "high" gets in many users' way; "medium" is noticeable; "low" is cosmetic.`}

// critique asks a vision model for what measuring cannot find.
func critique(ctx context.Context, account *model.Account, shot *sight.Shot, focus string, known []flaw) (flaws []flaw, err error) {
	const most = 12
	picture, _, err := digest.Picture(shot)
	if err != nil {
		return nil, err
	}
	titles := []string{}
	for _, f := range known[:min(most, len(known))] {
		titles = append(titles, digest.Disarm(f.GetTitle()))
	}
	answer, err := model.Ask(ctx, account, critiqueQuestion, model.Input[review]{
		Data: map[string]any{"page_title": digest.Of(shot.Page, "").Title, "known": titles, "focus": focus}, Pictures: [][]byte{picture},
	})
	if err != nil {
		return nil, err
	}
	for _, said := range answer.Findings[:min(most, len(answer.Findings))] {
		if strings.TrimSpace(said.Title) == "" {
			continue
		}
		flaws = append(flaws, flaw{Finding: &corev1.Finding{
			Severity: corev1.Severity(corev1.Severity_value["SEVERITY_"+strings.ToUpper(said.Severity)]),
			Category: corev1.Category(corev1.Category_value["CATEGORY_"+strings.ToUpper(said.Category)]),
			Title:    digest.Clip(said.Title, 200), Description: digest.Clip(said.Description, 1000), Rule: "model",
			ReproSteps: []string{"Look at " + digest.Clip(said.Where, 200)},
		}})
	}
	return flaws, nil
}
