package scenario

import (
	"cmp"
	"strings"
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

func TestPasswordsAreMasked(t *testing.T) {
	for _, text := range []string{
		"Type Zq8!aaab in the Password field", `With password="Zq8!aaab" they get in`, "With password:Zq8!aaab they get in",
		"Anyone whose password is Zq8!aaab.", "Get in with bob/Zq8!aaab and wait", `Get in as "bob" / "Zq8!aaab"`,
	} {
		assert.Equal(t, strings.Replace(text, "Zq8!aaab", "⟦password⟧", 1), Masked([]string{text})[0])
	}
	for _, text := range []string{"The password must be long", "Start with /orders/2024"} {
		assert.Equal(t, text, Masked([]string{text})[0])
	}
}
