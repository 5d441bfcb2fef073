package performance

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qamesh/qamesh/libs/digest"
	performancev1 "github.com/qamesh/qamesh/libs/gen/qamesh/performance/v1"
	"github.com/qamesh/qamesh/libs/loadreport"
	"github.com/qamesh/qamesh/libs/model"
)

type narrative struct {
	Summary string `json:"summary"`
}

var narrativeQuestion = &model.Question[narrative]{Name: "summary", Instructions: `A load test has been measured and judged.
"summary": two to four plain sentences for the team that owns the service: how it held up, and where to look first.
Use only the facts that are given. Write each number exactly as it is given, and work out no new one. Name no cause that the facts do not show.`}

var numeral = regexp.MustCompile(`\d+(?:[.,]\d+)*`)

// narrate has a model put the figures into words. It has no say in the verdict, and may use no number of its own.
func narrate(ctx context.Context, account *model.Account, run *performancev1.Run) (string, error) {
	const mostLines, longest = 60, 1200
	var text strings.Builder
	loadreport.WriteText(&text, &performancev1.Report{Runs: []*performancev1.Run{{
		Tool: run.GetTool(), Verdict: run.GetVerdict(), Reason: run.GetReason(), DurationSeconds: run.DurationSeconds, PercentileMethod: run.GetPercentileMethod(),
		Total: run.GetTotal(), Endpoints: run.GetEndpoints(), Findings: run.GetFindings(), Thresholds: run.GetThresholds(), Comparisons: run.GetComparisons(),
	}}})
	var facts []string
	for line := range strings.Lines(text.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" && len(facts) < mostLines {
			facts = append(facts, digest.Disarm(line))
		}
	}
	given := numeral.FindAllString(strings.Join(facts, " "), -1)
	answer, err := model.Ask(ctx, account, narrativeQuestion, model.Input[narrative]{
		Data: map[string]any{"verdict": loadreport.Word(run.GetVerdict()), "report": facts},
		Check: func(n narrative) error {
			if strings.TrimSpace(n.Summary) == "" {
				return errors.New("the summary is empty")
			}
			for _, used := range numeral.FindAllString(n.Summary, -1) {
				if !slices.Contains(given, used) {
					return fmt.Errorf("%.20s is not one of the numbers that were given", used)
				}
			}
			return nil
		},
	})
	if err != nil {
		return "", err
	}
	return digest.Clip(strings.Join(strings.Fields(answer.Summary), " "), longest), nil
}
