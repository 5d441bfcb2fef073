package report

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"
)

func TestANameStaysTextInSlack(t *testing.T) {
	const name = "<!channel> *a* <http://a.invalid|b> &"
	flows := []Flow{{Name: "Fine", Attempt: Attempt{Status: Pass}}, {Name: name + "\n", Attempt: Attempt{Status: Fail, FailedStep: 2, Reason: "No <b>.\nTry: more"}}}
	flows = append(flows, slices.Repeat([]Flow{{Name: "Odd", Attempt: Attempt{Reason: "Unclear."}}}, 30)...)
	body := gjson.ParseBytes(SlackSummary(flows, false, 3*time.Second, "").JSON())
	text := body.Get("text").Str
	assert.True(t, strings.HasPrefix(text, "❌ *QA Run Complete* (3s)\n\n*Passed:* 1/32\n*Failed:* 1\n*Errors:* 30\n\n❌ *&lt;!channel&gt; "), text)
	assert.Contains(t, text, " — Step 2: No &lt;b&gt;.\n⚠️ *Odd* — Unclear.\n")
	assert.True(t, strings.HasSuffix(text, "\nand 11 more"))
	assert.NotContains(t, text, "<")
	assert.Equal(t, "text", body.Get(`blocks.0.elements.0.elements.#(text=="`+name+`").type`).Str)
}
