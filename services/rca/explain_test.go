package rca

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	rcav1 "github.com/qamesh/qamesh/libs/gen/qamesh/rca/v1"
)

// request merges text into a failure at step 2 that nothing explains.
func request(t *testing.T, text string) *rcav1.ExplainRequest {
	req, more := &rcav1.ExplainRequest{}, &rcav1.ExplainRequest{}
	require.NoError(t, prototext.Unmarshal([]byte(`url: "https://www.shop.example/"
		failure {step: 2 text: "I should see 'Done'" outcome {status: STATUS_FAIL} instruction {check {text {text: "Done"}}}}
		footprint {base_url: "https://www.shop.example" steps {index: 1 text: "Click Go" acted: true} steps {index: 2 text: "I should see 'Done'"}}
		facts {action: 2 inputs {step: 1 action: 2 role: "button" name: "Go" stirs: true}
			exchanges {method: "GET" url: "https://www.shop.example/" status: 200 step: 1 action: 1 resource: RESOURCE_PAGE}}`), req))
	require.NoError(t, prototext.Unmarshal([]byte(strings.ReplaceAll(text, "SAME_STEPS", `steps {index: 1 text: "Click Go" acted: true} steps {index: 2 text: "I should see 'Done'"}`)), more))
	proto.Merge(req, more)
	return req
}

func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.txt")
	require.NoError(t, err)
	for _, c := range strings.Split(string(data), "\n\n")[1:] {
		lines := strings.SplitN(c, "\n", 3)
		t.Run(strings.TrimPrefix(lines[0], "# "), func(t *testing.T) {
			class, said, _ := strings.Cut(lines[1], ": ")
			cause := explain(request(t, lines[2]))
			assert.Equal(t, "CAUSE_CLASS_"+strings.ToUpper(class), cause.GetClass().String(), cause.GetSummary())
			told := cause.GetSummary() + " " + cause.GetAdvice()
			for _, clue := range cause.GetEvidence() {
				told += " " + clue.GetText()
			}
			for part := range strings.SplitSeq(said, " | ") {
				if unsaid, never := strings.CutPrefix(part, "!"); never {
					assert.NotContains(t, told, unsaid)
				} else {
					assert.Contains(t, told, part)
				}
			}
		})
	}
}

func TestOnlyAFailureThatComesAndGoesIsFlaky(t *testing.T) {
	group := explain(request(t, "")).GetGroup()
	// Oldest first: Pass, Fail with this cause or an Other, pass on a Retry, or a pass of an Edited flow.
	for history, want := range map[string]bool{
		"": false, "PPPP": false, "PPPF": false, "PPPFF": false, "POP": false, "FE": false, "PFFFP": false, "PFPFF": false,
		"FP": false, "PFPPP": false, "FPFPFF": false, "FPFP": true, "PFPPFPF": true, "PRP": true, "R": true,
	} {
		req := request(t, "")
		for _, letter := range history {
			req.History = append([]*rcav1.Run{map[rune]*rcav1.Run{
				'P': {Passed: true}, 'F': {Groups: []string{group}}, 'O': {Groups: []string{"other"}},
				'R': {Passed: true, Groups: []string{group}}, 'E': {Passed: true, Version: 1},
			}[letter]}, req.GetHistory()...)
		}
		cause := explain(req)
		assert.Equal(t, want, cause.GetClass() == flaky, history)
		assert.Equal(t, group, cause.GetGroup())
	}
}

func TestAGroupOutlastsIdsPortsAndSteps(t *testing.T) {
	group := func(port, id, status int) string {
		return explain(request(t, fmt.Sprintf(`failure {step: %[2]d} footprint {base_url: "http://localhost:%[1]d"}
			facts {exchanges {method: "POST" url: "http://localhost:%[1]d/orders/%[2]d" status: %[3]d step: 1 action: 2 resource: RESOURCE_DATA}}`, port, id, status))).GetGroup()
	}
	assert.Equal(t, group(3000, 7, 500), group(4000, 81, 500))
	assert.NotEqual(t, group(3000, 7, 500), group(3000, 7, 404))
}

func TestEveryReasonHasACauseWithNoOtherFacts(t *testing.T) {
	for reason := range corev1.Reason_name {
		for _, status := range []corev1.Status{corev1.Status_STATUS_FAIL, corev1.Status_STATUS_ERROR} {
			cause := explain(&rcav1.ExplainRequest{Failure: &rcav1.Failure{Outcome: &corev1.Outcome{Status: status, Reason: corev1.Reason(reason)}}})
			assert.NotContains(t, []any{cause.GetClass().String(), cause.GetSummary(), cause.GetAdvice(), cause.GetGroup()}, "", reason)
			assert.NotZero(t, cause.GetClass(), reason)
		}
	}
}

func TestNearNames(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"Submit order", "Place order"}: true, {"Sign in", "Log in"}: true, {"Save", "Save changes"}: true, {"Chekout", "Checkout"}: true,
		{"Sign in", "Sign up"}: false, {"Subscribe", "Unsubscribe"}: false, {"Export", "Import"}: false, {"Order", "Cancel order"}: false,
		{"Add to cart", "Add to wishlist"}: false, {"Page 2", "Page 3"}: false, {"Save", "Sale"}: false, {"Delete", "Delete all"}: false,
	} {
		assert.Equal(t, want, renames(pair[0], pair[1]), pair)
	}
	assert.False(t, misspelt("Registered", "Register"))
	assert.False(t, paraphrases("Saved changes", "Save changes"))
	assert.True(t, paraphrases("Added to cart", "It was added to your basket"))
	assert.True(t, paraphrases("Changes saved successfully", "Your changes have been saved"))
	assert.False(t, paraphrases("Changes saved", "Draft saved"))
	assert.False(t, paraphrases("Cart total $30", "Basket total $40"))
	assert.False(t, paraphrases("Order placed", "Order not placed"))
}
