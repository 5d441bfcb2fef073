package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTwoFactorLoginOnGitea(t *testing.T) {
	t.Parallel()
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
`), "run", "gitea.yaml", "--base-url", "http://"+address, "--secret", "PASSWORD", "--evidence", "none", "--timeout", "30s").env("PASSWORD=QaPass456!").wait(0)
	assert.Equal(t, `${TOTP_SECRET} is "⟦TOTP_SECRET⟧".`, results[0].Steps[4].Seen)
}
