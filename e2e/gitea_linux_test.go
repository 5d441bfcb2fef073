package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serveGitea serves one until the test ends, and returns its URL.
func serveGitea(t *testing.T) string {
	const script = "../../shared/realapps/apps/gitea"
	if _, err := os.Stat(script); err != nil {
		t.Skip("the corpus of real applications is not beside this repository")
	} else if _, err := exec.LookPath("micromamba"); err != nil {
		t.Skip("micromamba, which installs Gitea, is not on PATH")
	}
	output, err := exec.CommandContext(t.Context(), script, "install").CombinedOutput()
	require.NoError(t, err, string(output))
	address := freeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	server := exec.Command(script, "serve", port)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	require.Eventually(t, func() bool {
		response, err := http.Get("http://" + address)
		return err == nil && response.Body.Close() == nil
	}, 2*patience, 200*time.Millisecond)
	return "http://" + address
}

func TestTwoFactorLoginOnGitea(t *testing.T) {
	t.Parallel()
	base := serveGitea(t)
	results := command(t, unpack(t, `
-- gitea.yaml --
- name: Enrol and sign in
  steps:
    - Navigate to /user/login
    - Log in as bob with password ${PASSWORD}
    - Navigate to /user/settings/security
    - Click 'Enroll in Two-Factor Authentication'
    - Remember the text after 'Or enter the secret:' as TOTP_SECRET
    - Type the one-time code for ${TOTP_SECRET} in the Passcode field and click Verify
    - The page says 'Your account has been successfully enrolled'
    - Log out
    - Log in as bob with password ${PASSWORD}
    - Type '000000' in the Passcode field and click Verify
    - The page says 'Your passcode is incorrect'
    - Type the one-time code for ${TOTP_SECRET} in the Passcode field and click Verify
    - I am logged in as bob
`), "run", "gitea.yaml", "--base-url", base, "--secret", "PASSWORD", "--evidence", "none", "--timeout", "30s").env("PASSWORD=QaPass456!").wait(0)
	assert.Equal(t, `${TOTP_SECRET} is "⟦TOTP_SECRET⟧".`, results[0].Steps[4].Seen)
}

// It is a measurement: it logs how many flows of each kind pass, and why the others do not.
func TestGeneratedFlowsOnGitea(t *testing.T) {
	if os.Getenv("MEASURE_GITEA") == "" {
		t.Skip("it takes minutes: run make measure-gitea")
	}
	base := serveGitea(t)
	r := command(t, t.TempDir(), "generate", "openapi", base+"/swagger.v1.json", "-o", "gitea.yaml", "--base-url", base, "--verify",
		"--var", "API_USER=alice", "--secret", "API_PASSWORD", "--evidence", "none", "--timeout", "1m").env("API_PASSWORD=QaPass456!")
	_ = r.cmd.Run() // Some flows fail.
	var results []result
	require.NoError(t, json.Unmarshal(read(t, r.json), &results), r.stderr.String())
	facts, _, _ := strings.Cut(r.stdout.String(), "\n\n")
	t.Log(facts)

	kind, varying := regexp.MustCompile(`works$|makes what|refuses (the wrong type|a request without( credentials)?)?`), regexp.MustCompile(`qa\d+\w|\d{4,}`)
	works, tally := map[string]bool{}, map[string]int{}
	for _, got := range results {
		words := strings.Fields(got.Flow)
		operation, found := words[0]+" "+words[1], kind.FindString(got.Flow)
		if found == "works" {
			works[operation] = got.Status == "PASS"
		}
		tally["all: "+got.Status]++
		tally[fmt.Sprintf("%q, valid request passes: %t: %s", found, works[operation], got.Status)]++
		if got.Status != "PASS" && (works[operation] || found == "works") {
			t.Logf("%s: %s", got.Flow, varying.ReplaceAllString(got.Reason, "…"))
		}
	}
	for _, line := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%4d %s", tally[line], line)
	}
	assert.Zero(t, tally["all: ERROR"], "each flow gets a verdict")
	assert.NotZero(t, tally["all: PASS"])
}
