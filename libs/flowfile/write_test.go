package flowfile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWrittenFlowIsReadBackTheSame(t *testing.T) {
	const text = `- name: Everything
  base_url: http://localhost:3000
  viewport: {height: 812, width: 375}
  tags: [smoke]
  variables:
    b: "007"
    a: ${b} {uuid}
  groups:
    add:
      parameters:
        - item
      steps:
        - 'Type ''${item} #1: x'' in Name'
  steps:
    - use: add
      with:
        item: ${a}
    - text: Verify 'x' is shown
      soft: true
      screenshot: never
    - if: '''More'' is shown'
      then:
        - repeat: 3
          until: '''End'' is shown'
          steps:
            - Click More
      else:
        - Go back
  success_criteria: The URL is /done
`
	dir, want := t.TempDir(), []byte(text)
	file := filepath.Join(dir, "flows.yaml")
	require.NoError(t, os.WriteFile(file, want, 0o600))
	suite, err := Load([]string{file}, nil, nil)
	require.NoError(t, err)
	var written bytes.Buffer
	require.NoError(t, Write(&written, dir, suite.Flows))
	assert.Equal(t, string(want), written.String())
}
