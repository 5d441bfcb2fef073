package codegen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/qamesh/qamesh/libs/batch"
	"github.com/qamesh/qamesh/libs/export"
	"github.com/qamesh/qamesh/libs/flowfile"
	codegenv1 "github.com/qamesh/qamesh/libs/gen/qamesh/codegen/v1"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/memory"
)

const typeScript = codegenv1.Framework_FRAMEWORK_PLAYWRIGHT_TS

func flowOf(steps ...string) *corev1.Flow {
	f := &corev1.Flow{Name: "F"}
	for _, text := range steps {
		f.Steps = append(f.Steps, &corev1.Step{Text: text})
	}
	return f
}

// exported returns the first file of tests.
func exported(t *testing.T, framework codegenv1.Framework, f *corev1.Flow, memories ...*corev1.Memory) (string, *codegenv1.ExportResponse) {
	t.Helper()
	made, err := server{}.Export(t.Context(), &codegenv1.ExportRequest{Framework: framework, Sources: []*codegenv1.Source{{Flow: f}}, Memories: memories})
	require.NoError(t, err)
	return string(made.GetFiles()[0].GetContent()), made
}

func TestSteps(t *testing.T) {
	for step, want := range map[string]string{
		"Click the second 'Edit' button":                             `page.locator(by('button', 'Edit')).nth(1).click()`,
		"Click Edit in the last row":                                 `page.locator(by('row')).last().locator(by('control', 'Edit')).click()`,
		"Type 'Ann' in the first name field":                         `page.locator(by('field', 'first name')).fill('Ann')`,
		"Type ${CODE} in Code":                                       `const code = secret('CODE');`,
		"Sign in as 'ann'":                                           `const password = secret('PASSWORD');`,
		"Verify 'Saved' appears within 2 seconds":                    `app.verify(by('page'), 'shows', 'Saved', 2000)`,
		"'Saved' is gone":                                            `app.verify(by('page'), 'no longer shows', 'Saved')`,
		"The Name field has the value 'Bo'":                          `expect(page.locator(by('field', 'Name'))).toHaveValue('Bo')`,
		"The Name field has the value ${TOKEN}":                      `app.verify(by('field', 'Name'), 'is', token)`,
		"GET /a":                                                     `app.verify(by('response status'), 'is less than', '400')`,
		"GET /a/${A}?b=${B}":                                         "`/a/${inPath(a)}?b=${inQuery(b)}`",
		`POST /a with JSON {"a": "${A}", "b": ${B}}`:                 "`{\"a\": \"${inJson(a)}\", \"b\": ${asJson(b)}}`, 'Content-Type: application/json'",
		"Click Delete and accept the confirmation dialog":            "app.onDialog(true);\n    await page.locator(by('control', 'Delete')).click();",
		"If the 'Accept' button is shown, click 'Accept'":            `if (await app.holds(by('button', 'Accept'), 'is visible')) {`,
		"Remember the page title as class and type ${class} in Name": `classValue = await app.read(by('title'))`,
	} {
		code, made := exported(t, typeScript, flowOf(step))
		assert.Contains(t, code, want, step)
		assert.Empty(t, made.GetGaps(), step)
	}
	code, _ := exported(t, typeScript, flowOf("GET /a", "The response status is 404"))
	assert.NotContains(t, code, "400", "the step's own check on the status decides")
}

func TestWhatCannotBeExportedFails(t *testing.T) {
	for _, step := range []string{
		"Frobnicate the widget", "Goal: buy a mug", "Judge: the page looks friendly", "Click the red button", "Click the gear to the right of 'Open'",
		"The table is sorted by City ascending", "A message says the order was placed", "'Walk the dog' is crossed out", "Every row has an Edit button",
		"Switch to the new tab", "GET /old, following redirects", "The total matches /(?i)free/",
	} {
		for framework := range codegenv1.Framework_name {
			if framework != 0 {
				code, made := exported(t, codegenv1.Framework(framework), flowOf(step))
				assert.Regexp(t, `app\.not(E|_e)xported\(`, code, step)
				require.Len(t, made.GetGaps(), 1, step)
				assert.Equal(t, step, made.GetGaps()[0].GetText())
			}
		}
	}
	f := flowOf("Click Save")
	f.SuccessCriteria, f.Login = "It all feels right", &corev1.FlowLogin{StateFile: "ann.state"}
	_, made := exported(t, typeScript, f)
	assert.Len(t, made.GetGaps(), 2)
}

func TestRememberedElements(t *testing.T) {
	button := func(name string, attributes map[string]string) *corev1.Signals {
		return &corev1.Signals{Role: "button", Tag: "button", Name: name, Attributes: attributes, IdPath: "//*[@id='a']/button[2]"}
	}
	seen := func(element *corev1.Signals, twins ...*corev1.Signals) *corev1.Sighting {
		return &corev1.Sighting{Element: element, LookAlikes: twins}
	}
	healed := func(state corev1.HealState) *corev1.Memory {
		return &corev1.Memory{Seen: seen(button("Save", nil)), Heals: []*corev1.Heal{{State: state, Seen: seen(button("Store", nil))}}}
	}
	framed := button("Save", nil)
	framed.Frames = []string{"iframe#editor"}
	for _, c := range []struct {
		step   string
		memory *corev1.Memory
		want   string
	}{
		{"Click the red button", &corev1.Memory{Seen: seen(button("Stop", nil))}, `page.getByRole('button', { name: 'Stop', exact: true })`},
		{"Click Save", healed(corev1.HealState_HEAL_STATE_KEPT), `name: 'Store'`},
		{"Click Save", healed(corev1.HealState_HEAL_STATE_REJECTED), `name: 'Save'`},
		{"Click Save", healed(corev1.HealState_HEAL_STATE_SUGGESTED), `name: 'Save'`},
		{"Click Save", &corev1.Memory{Seen: seen(framed)}, `page.frameLocator().getByRole(`},
		{"Click Cart", &corev1.Memory{Seen: seen(button("Cart 2", nil))}, `by('button', 'Cart')`},
		{"Click Issues", &corev1.Memory{Seen: seen(button("IssuesIssues 3", nil))}, `by('button', 'Issues')`},
		{"Type 'a' in Email", &corev1.Memory{Seen: seen(&corev1.Signals{Role: "textbox", Name: "Email*"})}, `by('field', 'Email')`},
		{"Tick 'Tea'", &corev1.Memory{Seen: seen(&corev1.Signals{Role: "checkbox", Tag: "input", Name: "✔", Label: "✔", Record: "Tea", Attributes: map[string]string{"class": "toggle"}})}, `by('css', 'input[class~="toggle"]', by('row', 'Tea'))`},
		{"Click Edit in the row for Oslo", &corev1.Memory{Seen: seen(button("Edit", nil))}, `page.locator(by('row', 'Oslo')).getByRole(`},
		{"Click Save", &corev1.Memory{Seen: seen(button("Save", map[string]string{"id": `a"b`}), button("Save", nil))}, `by('css', 'button[id="a\\"b"]')`},
		{"Click the gear", &corev1.Memory{Seen: seen(button("", nil))}, `by('xpath', "//*[@id='a']/button[2]")`},
		{"Click '${PLAN}'", &corev1.Memory{Seen: seen(button("XL", map[string]string{"id": "xl"}))}, `by('control', plan)`},
	} {
		f := flowOf(c.step)
		readings := intake.Read(f)
		c.memory.Key = memory.Slots(f, func(step *corev1.Step) []*corev1.Instruction { return readings[step].Instructions })[0].Key
		code, made := exported(t, typeScript, f, c.memory)
		assert.Contains(t, code, c.want, c.step)
		assert.Empty(t, made.GetGaps(), c.step)
	}
}

func TestRememberedAnswersOfAModel(t *testing.T) {
	f := flowOf("Get hold of a mug", "Judge: the order went through")
	owners := memory.Owners(f)
	goal, judgement := owners[f.GetSteps()[0]], owners[f.GetSteps()[1]]
	code, made := exported(t, typeScript, f,
		&corev1.Memory{Key: goal.Key(memory.Meaning), Steps: []string{"Goal: Get hold of a mug"}},
		&corev1.Memory{Key: goal.Nth(memory.Goal, 1, f), Steps: []string{"Click 'Buy'"}},
		&corev1.Memory{Key: goal.Key("click 'Buy'"), Seen: &corev1.Sighting{Element: &corev1.Signals{Role: "link", Name: "Buy"}}},
		&corev1.Memory{Key: judgement.Nth(memory.Proof, 1, f), Steps: []string{"Verify 'Thank you' is shown"}})
	assert.Empty(t, made.GetGaps())
	assert.Contains(t, code, `page.getByRole('link', { name: 'Buy', exact: true }).click()`)
	assert.Contains(t, code, `app.verify(by('page'), 'shows', 'Thank you')`)
}

func TestTextStaysText(t *testing.T) {
	f := flowOf("Type ${odd}{timestamp} in Note")
	f.Name = "a\"b'c\\u000a*/"
	f.Variables = []*corev1.FlowVariable{{Name: "odd", Value: "`$${x}\\\"\r\n\u202e"}}
	for framework, wants := range map[codegenv1.Framework][]string{
		typeScript: {`test('a"b\'c\\u000a*/', `, "`\\`\\${x}\\\\\"\\u{d}\\n\\u{202e}${timestamp}`"},
		codegenv1.Framework_FRAMEWORK_SELENIUM_PYTHON: {`"a\"b'c\\u000a*/"`, "f\"`${{x}}\\\\\\\"\\U0000000d\\n\\U0000202e{timestamp}\""},
		codegenv1.Framework_FRAMEWORK_SELENIUM_JAVA:   {`@DisplayName("a\"b'c\\u000a*/")`, "\"`${x}\\\\\\\"\\015\\n\\u202e\" + timestamp"},
	} {
		code, _ := exported(t, framework, f)
		for _, want := range wants {
			assert.Contains(t, code, want)
		}
	}
}

func TestSecretsComeFromTheEnvironment(t *testing.T) {
	file := filepath.Join(t.TempDir(), "auth.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`
- {name: Same, steps: ["Log in as ann with password 'Wr0ng-one!'", "Type 'R1ght-one!' in Password"]}
- {name: Same, steps: ["Log in as ann with password 'R1ght-one!'", "Type ${KEY} in Key", "Click Admin", "Type ${WORD} in Role"]}
`), 0o600))
	suite, err := flowfile.Load([]string{file}, nil, nil)
	require.NoError(t, err)
	run := intake.Run{Secrets: map[string]string{"KEY": "k3y-value!", "WORD": "admin"}}
	req, _, err := export.Request(typeScript, batch.Selection{Suite: suite}, run, nil)
	require.NoError(t, err)
	made, err := server{}.Export(t.Context(), req)
	require.NoError(t, err)
	assert.NotRegexp(t, `Wr0ng|R1ght|k3y-`, req.String()+made.String())
	var names []string
	for _, variable := range made.GetEnvironment() {
		names = append(names, variable.GetName())
	}
	assert.Equal(t, []string{"ANN_PASSWORD", "ANN_PASSWORD_2", "KEY", "WORD"}, names)
	_, second, found := strings.Cut(string(made.GetFiles()[0].GetContent()), "test('Same (2)'")
	require.True(t, found)
	assert.Contains(t, second, "secret('ANN_PASSWORD_2')")
}

func TestBadRequests(t *testing.T) {
	one := func(login uint32) []*codegenv1.Source {
		return []*codegenv1.Source{{Flow: flowOf("Click Save"), Login: login}}
	}
	for want, req := range map[string]*codegenv1.ExportRequest{
		"no framework": {Sources: one(0)},
		"no flow":      {Framework: typeScript},
		"is missing":   {Framework: typeScript, Sources: one(2)},
		"needs itself": {Framework: typeScript, Sources: one(1)},
		"steps":        {Framework: typeScript, Sources: []*codegenv1.Source{{Flow: flowOf()}}},
	} {
		_, err := server{}.Export(t.Context(), req)
		assert.Equal(t, codes.InvalidArgument, status.Code(err), want)
		assert.ErrorContains(t, err, want)
	}
}
