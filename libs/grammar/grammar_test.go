package grammar

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const allCases = "testdata/*.txt"

func cases(t testing.TB, glob string) (steps, readings []string) {
	files, err := filepath.Glob(glob)
	require.NoError(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for line := range strings.Lines(string(data)) {
			if step, reading, ok := strings.Cut(strings.TrimSpace(line), " => "); ok {
				steps, readings = append(steps, step), append(readings, reading)
			}
		}
	}
	require.NotEmpty(t, steps)
	return steps, readings
}

func described(reading Reading) string {
	var parts []string
	for _, instruction := range reading.Instructions {
		parts = append(parts, Describe(instruction))
	}
	if parts == nil {
		return "?"
	}
	return strings.Join(parts, " ; ")
}

func TestReadings(t *testing.T) {
	files, err := filepath.Glob(allCases)
	require.NoError(t, err)
	for _, file := range files {
		steps, want := cases(t, file)
		for i, reading := range Read(steps) {
			assert.Equal(t, want[i], described(reading), steps[i])
			assert.Equal(t, want[i] == "?", reading.Problem != "" && reading.Advice != "", "advice for: %s", steps[i])
		}
	}
}

func TestTheManualsExamplesAreUnderstood(t *testing.T) {
	var manual []byte
	for _, name := range []string{"steps", "browser", "visual", "escapes", "environments", "logins", "mail"} {
		text, err := os.ReadFile("../../docs/" + name + ".md")
		require.NoError(t, err)
		tables := regexp.MustCompile(`(?m)^.*\| Write \|\n(\|.*\n)+`).FindAll(text, -1)
		require.NotEmpty(t, tables, name)
		manual = append(manual, slices.Concat(tables...)...)
	}
	var steps []string
	for _, row := range regexp.MustCompile("(?m)^\\|[^|]*\\| (`.*)").FindAllStringSubmatch(string(manual), -1) {
		for _, example := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			steps = append(steps, example[1])
		}
	}
	require.Greater(t, len(steps), 50)
	for i, reading := range Read(steps) {
		assert.NotEmpty(t, reading.Instructions, steps[i])
	}
}

func TestEveryRewordingIsItselfUnderstood(t *testing.T) {
	for _, r := range rewordings {
		_, example, _ := strings.Cut(r.advice, ": ")
		assert.NotEmpty(t, Read([]string{example})[0].Instructions, example)
	}
}

func TestACheckThatIsNotUnderstoodIsAdvisedAsOne(t *testing.T) {
	for _, reading := range Read([]string{"No row contains both 'North' and 'Bergen'", "The table has no row with Region 'North' and City 'Bergen'"}) {
		assert.Equal(t, checkAdvice, reading.Advice)
	}
}

func TestSuccessCriteriaCannotAct(t *testing.T) {
	assert.Equal(t, `check text "A"`, described(Glossary(nil).ReadCondition("'A' is shown")))
	for _, text := range []string{"Click Pay", "'A' is shown, then click Pay", "Screenshot: it"} {
		assert.Equal(t, "?", described(Glossary(nil).ReadCondition(text)), text)
	}
}

func TestPasswordsAreFound(t *testing.T) {
	for step, want := range map[string][]string{
		"Enter username 'ann' and password “s3cret é”":        {"s3cret é"},
		"Type hunter2! in both Password and Confirm Password": {"hunter2!"},
		"Click the Password field and type 'abc'":             {"abc"},
		"The Password field has the value 'abc'":              {"abc"},
		"Log in as 'ann' with the password 'abc'":             {"abc"},
		"Log in with password swordfish":                      {"swordfish"},
		"Slowly type 'abc' in the Password field":             {"abc"},
		"The password error says 'Too short'":                 nil,
		"Click 'Forgot password'":                             nil,
		"Slowly type 'abc' in Name":                           nil,
	} {
		var got []string
		for _, at := range Read([]string{step})[0].Passwords {
			got = append(got, step[at[0]:at[1]])
		}
		assert.Equal(t, want, got, step)
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	effort := func(step string) int {
		tokens, err := tokenize(step)
		if err != nil {
			return 0
		}
		p := newParser(step, context{}, false)
		p.whole(tokens)
		return p.effort
	}
	steps, _ := cases(t, allCases)
	for _, step := range steps {
		assert.Less(t, effort(step), maxEffort/10, step)
	}
	long := strings.Repeat("type 'a' in the Name field, ", 10) + "and click Save"
	assert.Len(t, Read([]string{long})[0].Instructions, 11)
	assert.Less(t, effort(strings.Repeat("click a and ", 25)+"or"), 2*maxEffort)
	assert.Contains(t, Read([]string{strings.Repeat("click ", maxTokens+1)})[0].Problem, "more than 80 words")
}

func FuzzRead(f *testing.F) {
	steps, _ := cases(f, allCases)
	for _, step := range steps {
		f.Add(step)
	}
	f.Fuzz(func(t *testing.T, step string) {
		if !utf8.ValidString(step) {
			t.Skip("flows are UTF-8")
		}
		reading := Read([]string{"Click the Name field", step})[1]
		assert.NotEqual(t, len(reading.Instructions) > 0, reading.Problem != "", described(reading))
		end := 0
		for _, at := range reading.Passwords {
			require.True(t, end <= at[0] && at[0] <= at[1] && at[1] <= len(step), "passwords at %v", reading.Passwords)
			end = at[1]
		}
	})
}
