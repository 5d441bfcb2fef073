package coordinator

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	browserhostv1 "github.com/qamesh/qamesh/libs/gen/qamesh/browserhost/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/lesson"
	"github.com/qamesh/qamesh/libs/match"
	"github.com/qamesh/qamesh/libs/outcome"
)

// What is kept of a goal that was reached, and how it is reached again with no model.

// replay takes the steps as if they had been written. If one fails, no model is asked for a way round: that could be round a bug.
func (g *goalRun) replay(ctx context.Context, lines []string) (*corev1.Outcome, error) {
	var checks []string
	for _, line := range lines {
		if line == lesson.Judge+g.goal && !g.mayAsk() {
			return outcome.Advise(outcome.Error("The goal's steps ran, but no text shows that it is reached: judging that needs a model."), "give a --model, or write the goal's steps and a check"), nil
		} else if line == lesson.Judge+g.goal {
			judged, err := g.judgeGoal(ctx, g.writtenProhibitions())
			return judged.GetOutcome(), err
		}
		if verdict := g.take(ctx, line, nil, false); !outcome.Passed(verdict) {
			verdict.Advice = cmp.Or(when(verdict.GetStatus() == corev1.Status_STATUS_FAIL, relearnAdvice), verdict.GetAdvice())
			return verdict, nil
		} else if grammar.IsClaim(line) {
			checks = append(checks, line)
		}
	}
	if len(checks) > 0 {
		now, err := g.look(ctx)
		if err != nil {
			return nil, err
		} else if !g.isNews(checks, now) {
			return outcome.Advise(outcome.Error("The goal's steps ran, but this was so before them too, and proves nothing: %s.", strings.Join(checks, "; ")),
				"start from fresh data, or put {random_digits} in what the goal creates"), nil
		}
	}
	g.familiar++
	return outcome.Pass("The steps of an earlier run were taken again."), nil
}

// stirs is true for a step whose effect is yet to be seen. What is typed or chosen is read back.
func stirs(line string) bool {
	return !slices.ContainsFunc([]string{"Type ", "Clear ", "Select ", "Tick ", "Untick ", "Verify "}, func(verb string) bool { return strings.HasPrefix(line, verb) })
}

// isNews is true if the text of one of the checks has just appeared, or stands more often than it did at the start and before the last click or key.
func (g *goalRun) isNews(checks []string, now *match.Page) bool {
	return slices.ContainsFunc(checks, func(line string) bool {
		text := match.Fold(g.checkOf(line).GetText().GetText())
		count := func(page *match.Page) int {
			return strings.Count(match.Fold(strings.Join(page.Lines(page.Whole()), " ")), text)
		}
		before := max(count(g.before[0]), count(g.before[1]))
		return text != "" && (count(now) > before || before == 0)
	})
}

var controlInOutline = regexp.MustCompile(`\[[^\]]*\]`)

// wording is what a page says apart from its controls.
func wording(page *match.Page) string {
	var lines []string
	for _, line := range page.Outline() {
		lines = append(lines, controlInOutline.ReplaceAllString(line.Text, ""))
	}
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

// ending returns the checks that will tell, in later runs, that the goal is reached. Where no text can, a
// model is asked each time. Only a goal that filled in a form, and changed nothing else, needs neither.
func (g *goalRun) ending(ctx context.Context, proof string) []string {
	checks := lesson.Ending(proof, g.values)
	now, err := g.look(ctx)
	switch {
	case err != nil || grammar.HasClaim(g.goal):
	case g.isNews(checks, now) && !slices.ContainsFunc(checks, func(line string) bool { return !g.holdsNow(ctx, line) }):
		return checks
	case !slices.ContainsFunc(g.taken, stirs) && wording(now) == wording(g.before[0]):
		return nil
	}
	return []string{lesson.Judge + g.goal}
}

func (a *attempt) look(ctx context.Context) (*match.Page, error) {
	ctx, cancel := context.WithTimeout(ctx, callMargin)
	defer cancel()
	if a.browser.standing.GetDialog() != nil {
		return match.Index(&corev1.Page{}), nil // Looking would dismiss it.
	}
	seen, err := a.host.Observe(ctx, &browserhostv1.ObserveRequest{Session: a.session})
	return match.Index(seen.GetPage()), err
}
