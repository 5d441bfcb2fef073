package catalog

import (
	"context"

	"github.com/qamesh/qamesh/libs/flow"
	corev1 "github.com/qamesh/qamesh/libs/gen/qamesh/core/v1"
	gatewayv1 "github.com/qamesh/qamesh/libs/gen/qamesh/gateway/v1"
	"github.com/qamesh/qamesh/libs/grammar"
	"github.com/qamesh/qamesh/libs/intake"
	"github.com/qamesh/qamesh/libs/scenario"
	"github.com/qamesh/qamesh/services/gateway/internal/call"
)

func (s *Tests) CheckSteps(ctx context.Context, req *gatewayv1.CheckStepsRequest) (*gatewayv1.CheckStepsResponse, error) {
	glossary, err := NewLibrary(s.cases.DB.Read(ctx)).glossary()
	if err != nil {
		return nil, err
	}
	f, size := &corev1.Flow{Glossary: glossary.Terms()}, 0
	for _, each := range req.GetSteps() {
		step := &corev1.Step{Block: &corev1.Step_Branch{Branch: &corev1.StepBranch{Condition: &corev1.Step{Text: each.GetText()}}}}
		if size += len(each.GetText()); size > mostChecked {
			return nil, call.Invalid("steps", "they are more than the %d KiB that a flow may have", mostChecked>>10)
		} else if !each.GetCondition() {
			if step, err = glossary.Step(each.GetText()); err != nil {
				return nil, Unusable("steps", err)
			}
		}
		f.Steps = append(f.Steps, step)
	}
	readings, answer := intake.Read(f), &gatewayv1.CheckStepsResponse{HasModel: s.hasModel}
	for i, step := range f.GetSteps() {
		passwords := scenario.Passwords([]string{req.GetSteps()[i].GetText()})
		mask, shown := scenario.Mask(passwords), &gatewayv1.StepReading{Understood: true, HasPassword: len(passwords) > 0}
		// A step that the glossary has stands for several.
		for _, part := range flow.Parts[*corev1.Step](step) {
			reading, isRead := readings[part]
			if isRead && len(reading.Instructions) == 0 && shown.GetUnderstood() {
				shown.Understood, shown.Problem, shown.Advice = false, mask.Replace(reading.Problem), mask.Replace(reading.Advice)
			}
			shown.Defines = append(shown.Defines, reading.Defines...)
			for _, instruction := range reading.Instructions {
				shown.Meaning = append(shown.Meaning, mask.Replace(grammar.Describe(instruction)))
			}
		}
		answer.Readings = append(answer.Readings, shown)
	}
	return answer, nil
}

const mostChecked = 128 << 10
