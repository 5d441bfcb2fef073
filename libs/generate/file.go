package generate

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

// Cases returns a result's flows. Each one's description says where it came from, and which steps are in doubt.
func Cases(result *corev1.Analysis, baseURL string) (cases []*gatewayv1.TestCase) {
	for _, s := range result.GetScenarios() {
		c := &gatewayv1.TestCase{Name: s.GetName(), BaseUrl: baseURL, Tags: s.GetTags()}
		lines := append([]string{"From " + strings.TrimSuffix(s.GetOrigin(), ".") + "."}, s.GetNotes()...)
		for i, step := range s.GetSteps() {
			if c.Steps = append(c.Steps, &gatewayv1.Step{Text: step.GetText()}); step.GetDoubt() != "" {
				lines = append(lines, fmt.Sprintf("Step %d is uncertain: %s.", i+1, strings.TrimSuffix(step.GetDoubt(), ".")))
			}
		}
		for _, text := range s.GetAfter() {
			c.After = append(c.After, &gatewayv1.Step{Text: text})
		}
		c.Description, cases = strings.Join(lines, "\n"), append(cases, c)
	}
	return cases
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// FileName is for a result that was given none.
func FileName(result *corev1.Analysis) string {
	name := notInName.ReplaceAllString(strings.ToLower(result.GetScenarios()[0].GetName()), "-")
	return "generated/" + cmp.Or(strings.Trim(fmt.Sprintf("%.60s", name), "-"), "flows") + ".yaml"
}
