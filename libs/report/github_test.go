package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestAnnotationsKeepTextAsText(t *testing.T) {
	root := t.TempDir()
	failed, flaky := failedSignup(root), flowWith("Shaky", Pass, "It passed at attempt 2.")
	failed.Name, failed.Reason, failed.FailedAt = "A, b::c", "100%0A\n::warning::x\r##[error]y", &Place{filepath.Join(root, "web", "a,b.yaml"), 7}
	flaky.Flaky = true
	var out strings.Builder
	require.NoError(t, WriteAnnotations(&out, root, []Flow{flowWith("Fine", Pass), failed, flaky}))
	assert.Equal(t, `::error file=web/a%2Cb.yaml,line=7,title=FAIL A%2C b%3A%3Ac::step 2: Click Create%0A100%250A%0A::warning::x\x0d## [error]y
::warning file=shop.yaml,line=1,title=FLAKY Shaky::It passed at attempt 2.
`, out.String())
}

func TestInertOutputGivesNoCommands(t *testing.T) {
	var out strings.Builder
	_, err := io.WriteString(Inert{&out}, "::a\n \u00a0:::b\r::c p::before ##[d]\n")
	require.NoError(t, err)
	assert.Equal(t, ": :a\n \u00a0: ::b\r: :c p::before ## [d]\n", out.String())
}

func TestJobSummaryKeepsTextAsText(t *testing.T) {
	failed := failedSignup("")
	failed.Name, failed.Reason = "a|b\n`` <img src=x> ![i](u) www.example.com", strings.Repeat("long ", 1000)
	var markdown, page strings.Builder
	require.NoError(t, WriteJobSummary(&markdown, append(slices.Repeat([]Flow{flowWith("Fine", Pass)}, 120), failed)))
	require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown.String()), &page))
	assert.Contains(t, page.String(), "<h3>qamesh: 120 passed, 1 failed</h3>")
	assert.Contains(t, page.String(), "<tbody>\n<tr>\n<td><strong>FAIL</strong></td>\n<td><code>a|b `` &lt;img src=x&gt; ![i](u) www.example.com</code></td>")
	assert.Contains(t, page.String(), "…</code>")
	assert.Contains(t, page.String(), "And 21 more.")
}
