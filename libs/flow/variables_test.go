package flow

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
)

func TestBindExpandsEveryStringOnce(t *testing.T) {
	order := &corev1.OrderCheck{Texts: []string{"${A}-{timestamp}", "$${A}"}, Within: &corev1.Target{Name: "${A}"}}
	bound := Bind(&corev1.Instruction{Kind: &corev1.Instruction_Check{Check: &corev1.Check{Kind: &corev1.Check_Order{Order: order}}}},
		map[string]string{"A": "${B}", "B": "no", Timestamp: "7"}).GetCheck().GetOrder()
	assert.Equal(t, []string{"${B}-7", "${A}"}, bound.GetTexts())
	assert.Equal(t, "${B}", bound.GetWithin().GetName())
	assert.Equal(t, "${A}", order.GetWithin().GetName(), "the original is not changed")
}

func TestAnEmptyOrUnknownValueIsNeverLookedFor(t *testing.T) {
	check := func(k *corev1.Check) *corev1.Instruction {
		return &corev1.Instruction{Kind: &corev1.Instruction_Check{Check: k}}
	}
	url := func(operator corev1.Operator) *corev1.Instruction {
		return check(&corev1.Check{Kind: &corev1.Check_Url{Url: &corev1.Comparison{Operator: operator, Text: "${A}"}}})
	}
	text := check(&corev1.Check{Kind: &corev1.Check_Text{Text: &corev1.TextCheck{Text: "${A}"}}})
	empty := map[string]string{"A": " "}
	assert.ErrorContains(t, CheckValues(text, nil), "${A} has no value yet")
	assert.ErrorContains(t, CheckValues(text, empty), "${A} is empty")
	assert.ErrorContains(t, CheckValues(url(corev1.Operator_OPERATOR_CONTAINS), empty), "${A} is empty")
	assert.NoError(t, CheckValues(url(corev1.Operator_OPERATOR_EQUALS), empty))
	assert.NoError(t, CheckValues(text, map[string]string{"A": "a"}))
}

func TestGeneratedValues(t *testing.T) {
	const text = "{today} {today+7} {today-28} {timestamp} {uuid} {random_digits} {random_digits:3} {unique_email} {other}"
	f := &corev1.Flow{Steps: []*corev1.Step{{Block: &corev1.Step_Loop{Loop: &corev1.StepLoop{Steps: []*corev1.Step{{Text: text}}}}}}}
	now := time.Date(2028, 2, 28, 12, 0, 0, 0, time.UTC)
	first := Generate(f, now, "")
	assert.Regexp(t, `^2028-02-28 2028-03-06 2028-01-31 1835352000000 [\da-f-]{36} [1-9]\d{5} [1-9]\d\d qa-[\d-]+@example.com \{other\}$`, Expand(text, first))
	assert.NotEqual(t, first["uuid"], Generate(f, now, "")["uuid"])
	assert.Regexp(t, `^ann\+qa-[\d-]+@corp.test$`, Generate(f, now, "ann@corp.test")["unique_email"])
	assert.Regexp(t, `^qa-[\d-]+@corp.test$`, Generate(f, now, "@corp.test")["unique_email"])
}
