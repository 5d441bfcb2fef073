package environment

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readEnv(t *testing.T, content string) (Variables, error) {
	path, v := filepath.Join(t.TempDir(), ".env"), Variables{}
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return v, v.ReadFile(path)
}

func TestAnEnvFileAsPeopleWriteIt(t *testing.T) {
	const content = `# staging
export HOST = staging.test # the host

URL="https://${HOST}/a#b"
PASSWORD=pa$SWORD#1
QUOTED='a "b" # c'
UNKNOWN=${NOT_IN_A_FILE}
KEY="one
two"
EMPTY=
LAST=a=b`
	want := Variables{
		"HOST": "staging.test", "URL": "https://staging.test/a#b", "PASSWORD": "pa$SWORD#1", "QUOTED": `a "b" # c`, "UNKNOWN": "${NOT_IN_A_FILE}", "KEY": "one\ntwo", "EMPTY": "", "LAST": "a=b",
	}
	for _, saved := range []string{content, "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")} {
		got, err := readEnv(t, saved)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestABadLineIsNamedButNotRepeated(t *testing.T) {
	for _, content := range []string{"A=1\nPASSWORD s3cret\n", "A=1\nPASSWORD='s3cret\nB=2", "A=1\ns3cret", "A=1\n=s3cret"} {
		_, err := readEnv(t, content)
		require.ErrorContains(t, err, ".env:2: the line is not NAME=VALUE", content)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}
