package testgen

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	testgenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/testgen/v1"
	"github.com/qamesh/qamesh/libs/model"
	"github.com/qamesh/qamesh/libs/scenario"
)

func compose(t *testing.T, m model.Model, scenarios ...*corev1.Scenario) *corev1.Analysis {
	answer, err := server{models: model.NewSet(m, nil)}.Compose(t.Context(), &testgenv1.ComposeRequest{
		Source: &testgenv1.ComposeRequest_Analysis{Analysis: &corev1.Analysis{Scenarios: scenarios}}, Grant: &corev1.ModelGrant{Tokens: 100_000},
	})
	require.NoError(t, err)
	return answer.GetResult()
}

func prose(texts ...string) *corev1.Scenario {
	return &corev1.Scenario{Name: texts[0], Origin: "T-1", Prose: true, Steps: scenario.Steps(texts...)}
}

func TestCriteria(t *testing.T) {
	file, err := os.ReadFile("testdata/criteria.txt")
	require.NoError(t, err)
	for paragraph := range strings.SplitSeq(strings.TrimSpace(string(file)), "\n\n") {
		source, want, reason := &corev1.Scenario{Origin: "T-1", Prose: true}, []string(nil), ""
		for line := range strings.SplitSeq(paragraph, "\n") {
			switch mark, rest, _ := strings.Cut(line, " "); mark {
			case "#":
			case ">":
				want = append(want, rest)
			case "!":
				reason = rest
			case "G:", "W:", "T:":
				source.Steps = append(source.Steps, &corev1.ScenarioStep{Text: rest, Part: corev1.StepPart(1 + strings.Index("GWT", mark[:1]))})
			default:
				source.Steps = append(source.Steps, &corev1.ScenarioStep{Text: line})
			}
		}
		if source.Steps == nil {
			continue
		}
		result := compose(t, nil, source)
		assert.Equal(t, want, scenario.Texts(append(result.GetScenarios(), nil)[0].GetSteps()), "%s\n%v", paragraph, result.GetOmissions())
		assert.Contains(t, append(result.GetOmissions(), nil)[0].GetReason(), reason, paragraph)
	}
}

func TestNamesAreUniqueAndHoldNoPasswordOrVariable(t *testing.T) {
	const step = "Log in as ann with password 'Hunter2!x' and verify '${x} {uuid}' is shown"
	first, second := prose("Verify 'A' is shown"), prose("Verify 'B' is shown")
	first.Name, second.Name = "${Same}", "${same}"
	result := compose(t, nil, first, second, prose(step), prose("Somehow use the password Hunter2!x to do things"))
	require.Len(t, result.GetScenarios(), 3)
	assert.Equal(t, "$${Same}", result.GetScenarios()[0].GetName())
	assert.Equal(t, "$${same} (2)", result.GetScenarios()[1].GetName())
	assert.Equal(t, "Log in as ann with password '[password]' and verify '$${x} { uuid}' is shown", result.GetScenarios()[2].GetName())
	assert.Equal(t, "Somehow use the password ⟦password⟧ to do things", result.GetOmissions()[0].GetText())
}

func TestAScreenWithNoAddressIsInDoubt(t *testing.T) {
	result := compose(t, nil, &corev1.Scenario{Name: "a", Screen: "Sign up", Viewport: &corev1.Viewport{Width: 375, Height: 812}, Steps: scenario.Steps("Verify 'Join' is shown")})
	got := result.GetScenarios()[0]
	assert.Equal(t, []string{"Resize the window to 375x812", "Given I am on the 'Sign up' page", "Verify 'Join' is shown"}, scenario.Texts(got.GetSteps()))
	assert.Contains(t, got.GetSteps()[1].GetDoubt(), "no address")
	assert.Equal(t, []string{"uncertain"}, got.GetTags())
}

type scripted struct {
	answer string
	asked  []string
}

func (*scripted) Name() string { return "test/scripted" }

func (s *scripted) Complete(_ context.Context, req model.Request) (model.Reply, error) {
	s.asked = append(s.asked, req.Data)
	return model.Reply{Text: s.answer}, nil
}

func TestAModelWordsWhatTheRulesCannotAndInventsNothing(t *testing.T) {
	const criterion = "Anyone at /login whose password is Hunter2!x gets told 'Locked' once Sign In has been used"
	for steps, reason := range map[string]string{
		`"Navigate to /login", "Type '${password_1}' in the 'Password' field", "Click 'Sign In'", "Verify 'Locked' is shown"`: "",
		`"Navigate to /login", "Click 'Sign In'", "Verify 'Locked' is shown", "Verify 'Call us' is shown"`:                    `"Call us" is in neither`,
		`"Navigate to /signin", "Verify 'Locked' is shown"`:                                                                   `"/signin" is in neither`,
		`"Navigate to /login", "Click 'Sign In'", "Verify an error message is shown"`:                                         `leave out "Locked"`,
		`"Navigate to /login", "Click 'Locked'"`:                                                                              "could not fail",
		`"DELETE /login", "Verify 'Locked' is shown"`:                                                                         "not of the given forms",
		``: "The model says: it is about billing",
	} {
		m := &scripted{answer: `{"cannot": "it is about billing", "steps": [` + steps + `]}`}
		result := compose(t, m, prose(criterion), prose("Verify 'Plain' is shown"))
		assert.NotContains(t, strings.Join(m.asked, ""), "Hunter2")
		assert.NotContains(t, strings.Join(m.asked, ""), "Plain", "the rules come first")
		assert.EqualValues(t, len(m.asked), result.GetModelUse().GetCalls())
		if reason != "" {
			require.Len(t, result.GetOmissions(), 1, steps)
			assert.Contains(t, result.GetOmissions()[0].GetReason(), reason)
			continue
		}
		require.Empty(t, result.GetOmissions())
		assert.Equal(t, "Type 'Hunter2!x' in the 'Password' field", result.GetScenarios()[0].GetSteps()[1].GetText())
		assert.Equal(t, []string{"model-written"}, result.GetScenarios()[0].GetTags())
	}
}
