package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEndedAt(t *testing.T) {
	a := failedSignup("").Attempt
	for step, want := range map[int]string{0: "", 2: "step 2: Click Create", 4: "success criteria: An account exists", 9: "step 9"} {
		a.FailedStep = step
		assert.Equal(t, want, a.endedAt())
	}
}

func TestShortDuration(t *testing.T) {
	for ms, want := range map[int64]string{0: "0ms", 999: "999ms", 1840: "1.8s", 59_990: "1m00s", 125_000: "2m05s"} {
		assert.Equal(t, want, shortDuration(ms))
	}
}
