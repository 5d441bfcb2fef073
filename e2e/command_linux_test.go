package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommandsExitOrJUnitFileIsItsResult(t *testing.T) {
	t.Parallel()
	const passed, failed, skipped = `<testcase classname="cart" name="adds"/>`, `<testcase name="pays"><failure message="No money"/></testcase>`, `<testcase name="later"><skipped/></testcase>`
	writes := func(cases, then string) string {
		return fmt.Sprintf(`command: %s, junit: "out-*.xml"`, quoted(`echo '<testsuites><testsuite>`+cases+`</testsuite></testsuites>' >out-$$.xml; `+then))
	}
	trials := [][3]string{
		{"PASS", "", `command: 'test "$BASE_URL $SELENIUM_REMOTE_URL $WHO" = ''http://127.0.0.1:1 http://127.0.0.1:2 $(touch ran)'' -a -f near.txt', variables: {WHO: $(touch ran)}`},
		{"FAIL", "exited with 4.\n  It is [TOKEN]", `command: 'echo It is $TOKEN >&2; exit 4'`},
		{"ERROR", "not found", `command: no-such-runner`},
		{"ERROR", "did not end in 1s", `command: 'sleep 600 & echo $! >slow.pid; wait', time_limit: 1s`},
		{"PASS", "", `command: 'sleep 600 & echo $! >left.pid'`},
		{"PASS", "", writes(passed+skipped, "true")},
		{"FAIL", "1 of 2 tests failed. The first is pays: No money", writes(passed+failed, "true")},
		{"FAIL", "exited with 1", writes(passed, "false")},
		{"ERROR", "ran no test", writes(skipped, "true")},
		{"ERROR", "could not be read", writes("<", "true")},
		{"ERROR", "did not write stale.xml", `command: "true", junit: stale.xml`},
	}
	var flows string
	for _, trial := range trials {
		flows += "- {" + trial[2] + "}\n"
	}
	files := map[string]string{"tests/flows.yaml": flows, "tests/near.txt": "a", "tests/stale.xml": "<testsuite>" + passed + "</testsuite>"}
	args := []string{"tests/flows.yaml", "--base-url", "http://127.0.0.1:1", "--grid-url", "http://127.0.0.1:2", "--secret", "TOKEN", "--workers", "1", "--browser-path", "none"}

	refused := project(t, files, args...).env("TOKEN=a-secret-token")
	require.Error(t, refused.cmd.Run())
	assert.Equal(t, 2, refused.cmd.ProcessState.ExitCode())
	assert.Contains(t, refused.stderr.String(), "--allow-setup")
	assert.NoFileExists(t, filepath.Join(refused.dir, "tests/left.pid"))

	r := project(t, files, append(args, "--allow-setup")...).env("TOKEN=a-secret-token")
	results := r.wait(1)
	for i, trial := range trials {
		assert.Equal(t, trial[0], results[i].Status, "%s\n%s", trial[2], results[i].Reason)
		assert.Contains(t, results[i].Reason, trial[1])
	}
	assert.Contains(t, r.stdout.String(), "Cause (application): The command exited with 4.")
	assert.Equal(t, "cart adds", results[5].Steps[0].Steps[0].Text)
	assert.Contains(t, string(read(t, results[1].Evidence["console"])), "It is ⟦TOKEN⟧")
	assertNowhere(t, outputsOf(t, r), "a-secret-token")
	for _, name := range []string{"slow.pid", "left.pid"} {
		text, _ := os.ReadFile(filepath.Join(r.dir, "tests", name))
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		require.NoError(t, err)
		requireGone(t, []int{pid})
	}
}
