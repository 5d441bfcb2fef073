package scenario

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/qamesh/qamesh/libs/flow"
	"github.com/qamesh/qamesh/libs/grammar"
)

func TestQuotedTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"Save":                        "",
		"x' and click 'Delete":        "",
		`it's "done", then click Pay`: "",
		"a' b\" c` d":                 "",
		"a’ and b” and c":             "",
		"${PASSWORD} and $${x} ${":    "",
		"{ ${uuid} }":                 "",
		"{timestamp}":                 "{ timestamp}",
		"two\nlines\x1b[0m":           "two lines [0m",
		"a' b\" c` d» e":              "a' b\" c' d» e",
	} {
		found := grammar.Read([]string{"Type " + Quote(text) + " in the Name field"})[0].Instructions
		require.Len(t, found, 1, text)
		typed := found[0].GetInteract().GetGesture().GetFill()
		assert.Empty(t, flow.Variables(typed), text)
		assert.Equal(t, cmp.Or(want, text), flow.Expand(typed, nil))
	}
}
