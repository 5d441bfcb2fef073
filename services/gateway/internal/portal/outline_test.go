package portal

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/services/gateway/internal/portal/kit"
)

func formOf(rows ...row) kit.Form {
	form := kit.Form{Values: url.Values{}}
	for _, r := range rows {
		for name, value := range map[string]any{"kind": r.kind, "depth": r.depth, "text": r.text, "times": r.times, "group": r.group, "with": r.with, "screenshot": int(r.screenshot), "soft": when(r.soft, "true")} {
			form.Add("steps."+name, fmt.Sprint(value))
		}
	}
	return form
}

func TestEveryKindOfStepComesBackFromTheEditor(t *testing.T) {
	want := &gatewayv1.TestCase{}
	require.NoError(t, prototext.Unmarshal([]byte(`
		steps {text: "Type 'two\nlines' in Notes" screenshot: SCREENSHOT_POLICY_NEVER soft: true}
		steps {if: "a" then {if: "b" then {text: "c"} else {text: "d"}} else {repeat: 3 until: "e" steps {text: "f" steps {text: "g"}}}}
		steps {if: "h" then {if: "i" then {text: "j"}}}
		steps {group_id: "id" with {name: "n" value: " v\n"}}`), want))
	steps, err := readSteps(formOf(append(flatten(want.GetSteps(), 0), row{kind: plainRow})...), "steps")
	require.NoError(t, err)
	assert.True(t, proto.Equal(want, &gatewayv1.TestCase{Steps: steps}), steps)
}

func TestAnOutlineThatWouldLoseAStepIsRefused(t *testing.T) {
	inner := row{kind: plainRow, depth: 1, text: "a"}
	for want, rows := range map[string][]row{
		"row 2: it is indented":         {{kind: plainRow, text: "a"}, inner},
		"row 1: “Otherwise” must":       {{kind: elseRow}, inner},
		"row 1: say what the condition": {{kind: ifRow}, inner},
		"row 1: a loop takes":           {{kind: repeatRow, times: "many"}, inner},
		"row 1: a section needs":        {{kind: sectionRow, text: "Click Delete"}},
		"row 1: of its values, line 1":  {{kind: useRow, group: "id", with: "no value"}},
	} {
		_, err := readSteps(formOf(rows...), "steps")
		assert.ErrorContains(t, err, want)
	}
}

func TestRowsComeBackFromTheEditor(t *testing.T) {
	for _, value := range []string{"plain", "a, b", "a;b", `say "hi"`, " edge ", "two\nlines", "tab\there", "sep=;"} {
		for _, others := range []map[string]string{{}, {"b": ""}} {
			others["a"] = value
			rows, err := readRows(writeRows([]*gatewayv1.DataRow{{Values: others}}))
			require.NoError(t, err, value)
			assert.Equal(t, others, rows[0].GetValues())
		}
	}
	_, err := readRows("a,b\n1,2,3")
	assert.ErrorContains(t, err, "line 2")
}

func TestAMeaningIsPartedAtItsElements(t *testing.T) {
	assert.Equal(t, []string{"fill ", `field "a[1]" in form`, ` with "\"]"`}, partsOf(`fill [field "a[1]" in [form]] with "\"]"`))
}
