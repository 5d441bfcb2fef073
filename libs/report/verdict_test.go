package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExitCodeAndCounts(t *testing.T) {
	for _, c := range []struct {
		statuses []Status
		code     int
		counts   string
	}{
		{nil, 0, "0 passed, 0 failed"},
		{[]Status{Pass, Pass}, 0, "2 passed, 0 failed"},
		{[]Status{Error, Fail, Pass}, 1, "1 passed, 1 failed, 1 error"},
		{[]Status{Pass, Error}, 3, "1 passed, 0 failed, 1 error"},
		{[]Status{Pass, Skipped}, 3, "1 passed, 0 failed, 1 skipped"},
		{[]Status{"", "pass"}, 3, "0 passed, 0 failed, 2 errors"},
	} {
		var flows []Flow
		for _, s := range c.statuses {
			flows = append(flows, flowWith("a", s))
		}
		assert.Equal(t, c.code, ExitCode(flows), "%q", c.statuses)
		assert.Equal(t, c.counts, tallyOf(flows).String())
	}
}
