package kit

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
)

var someFields = Fields{{Name: "base_url"}, {Name: "retries"}, {Name: "variables", Lines: 2}, {Name: "options.timeout"}, {Name: "options.heal"}, {Name: "options.strict"}, {Name: "flow.tags"}}

func TestAFormIsReadAsPeopleTypeIt(t *testing.T) {
	got, want := &gatewayv1.CreateExecutionRequest{}, &gatewayv1.CreateExecutionRequest{}
	require.NoError(t, someFields.Read(Form{Values: url.Values{
		"base_url": {" http://a\u00a0"}, "retries": {"0"}, "variables": {"\n a = b=c \nd: \" e\\n\"\n"}, "options.timeout": {"2 Min"}, "options.heal": {"2"}, "options.strict": {"true"}, "flow.tags": {"x, ,y,"},
	}}, got))
	require.NoError(t, prototext.Unmarshal([]byte(`base_url: "http://a" retries: 0 variables {key: "a" value: "b=c"} variables {key: "d" value: " e\n"}
		options {timeout {seconds: 120} heal: HEAL_MODE_SUGGEST strict: true} flow {tags: ["x", "y"]}`), want))
	assert.True(t, proto.Equal(want, got), got)

	require.NoError(t, someFields.Read(Form{}, got))
	assert.Zero(t, proto.Size(got), "what is emptied is cleared, with the message that held it")
}

func TestWhatWasNotTouchedStays(t *testing.T) {
	got := &gatewayv1.CreateExecutionRequest{BaseUrl: " two\nlines", Flow: &gatewayv1.TestCase{Tags: []string{"a,b"}}, Options: &gatewayv1.Options{}}
	want := proto.CloneOf(got)
	require.NoError(t, someFields.Read(Form{Values: url.Values{"base_url": {" twolines"}, "flow.tags": {"a,b"}, "options.timeout": {""}}}, got))
	assert.True(t, proto.Equal(want, got), got)
}

func TestABadValueNamesItsField(t *testing.T) {
	for name, value := range map[string]string{"retries": "-1", "options.timeout": "10", "variables": "a = 1\na = 2", "options.heal": "x"} {
		assert.ErrorContains(t, someFields.Read(Form{Values: url.Values{name: {value}}}, &gatewayv1.CreateExecutionRequest{}), name+": ")
	}
}

func TestPairsComeBackWhole(t *testing.T) {
	for _, value := range []string{"", " a ", `"quoted"`, "two\nlines", "a = b: c", `back\slash`, "`a`", "'a'"} {
		pairs, err := ReadPairs(WritePairs([]*corev1.FlowVariable{{Name: "n", Value: value}}))
		require.NoError(t, err)
		assert.Equal(t, value, pairs[0].GetValue())
	}
}
